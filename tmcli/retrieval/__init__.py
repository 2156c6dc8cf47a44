"""Ranks documents against a query."""
