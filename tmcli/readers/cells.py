"""Cells as text, and what a column's content looks like."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any

# What stands for "no value" in a column of numbers or dates. In text, labels and ids these are ordinary words.
MISSING = frozenset({"", "na", "n/a", "#n/a", "n.a.", "nan", "nat", "null", "none", "-", "–", "—", "?", "\\n"})
_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d\s.,:/'TZ+-]*([eE][-+]?\d+)?")
_BINARY = {"0": False, "0.0": False, "false": False, "": False, "1": True, "1.0": True, "true": True}

# The faults of a column's cells, by position.
Faults = dict[int, str]


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, list):
        return "\n".join(map(as_text, cell))
    if isinstance(cell, dict):
        return as_text(list(cell.values()))
    if isinstance(cell, datetime | date | time):
        return cell.isoformat()
    return str(cell)


def as_texts(cells: list[Any]) -> list[str]:
    return cells if set(map(type, cells)) == {str} else list(map(as_text, cells))


def filled(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells if (text := as_text(cell).strip())]


def is_numeric(text: str) -> bool:
    """Whether this is a number, or a date or time in digits."""
    return _NUMERIC.fullmatch(text) is not None


def as_flag(cell: Any) -> bool | None:
    return _BINARY.get(as_text(cell).strip().lower())


def is_binary(cells: Sequence[Any]) -> bool:
    return all(as_flag(cell) is not None for cell in cells) and bool(filled(cells))


def is_categorical(cells: Sequence[Any]) -> bool:
    """Whether a few short values recur."""
    values = filled(cells)
    distinct = set(values)
    return 1 <= len(distinct) <= min(len(values) - 1, max(len(values) // 2, 3)) and max(map(len, distinct)) <= 80


def wordiness(cells: Sequence[Any]) -> float:
    """Roughly the mean number of words in a cell; near zero for codes, numbers, addresses and repeated values."""
    values = {text for text in filled(cells) if not is_numeric(text)}
    # Scripts without spaces take three bytes a character, and about two characters a word.
    words = sum(max(text.count(" ") + 1, (len(text.encode(errors="ignore")) - len(text)) // 4) for text in values)
    return words / max(len(cells), 1)


def quoted(cell: Any, width: int = 40) -> str:
    text = " ".join(as_text(cell).split())
    return repr(text if len(text) <= width else f"{text[: width - 1]}…")
