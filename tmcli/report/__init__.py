"""Turns summaries and arrays into one HTML page, and its plots into image files."""
