"""Each plot is one SVG element, which the page shows and image files are made from."""
