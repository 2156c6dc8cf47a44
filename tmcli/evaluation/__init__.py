"""Splits documents into parts, and scores predictions."""
