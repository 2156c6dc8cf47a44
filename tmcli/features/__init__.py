"""Turns terms into weighted vectors."""
