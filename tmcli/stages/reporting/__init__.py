"""Gathers the sections of `tmcli report` from a project."""
