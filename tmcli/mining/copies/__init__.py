"""Exact copies, near copies and shared passages. docs/duplicates.md gives the method."""
