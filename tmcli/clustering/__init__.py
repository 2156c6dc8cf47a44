"""Groups documents without labels."""
