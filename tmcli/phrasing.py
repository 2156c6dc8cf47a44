"""Small pieces of messages."""

from collections.abc import Sequence
from typing import SupportsInt


def counted(number: SupportsInt, noun: str, plural: str | None = None) -> str:
    return f"{int(number):,} {noun if int(number) == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 10) -> str:
    shown = ", ".join(map(repr, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
