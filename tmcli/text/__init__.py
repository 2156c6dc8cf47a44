"""Turns text into tokens, and tokens into terms."""
