"""Registries name their entries' code, so that listing them imports none of it."""

from importlib import import_module
from typing import Any


def load(location: str) -> Any:
    """The object at `package.module:name`."""
    module, _, name = location.partition(":")
    return getattr(import_module(module), name)
