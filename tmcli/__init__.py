"""A command-line text mining workbench."""

__version__ = "0.1.0"
