"""Writes rows and matrices to the files that users name."""
