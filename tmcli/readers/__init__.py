"""Turns users' files into documents."""
