"""What each section of the page says of the data that it is handed."""
