"""Fits models to vectors, and applies them."""
