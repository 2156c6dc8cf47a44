"""Labels from cells: one in a cell, a list, a separated cell, or a 0/1 column for each."""

import re
from collections.abc import Sequence
from typing import Any

from tmcli.readers import names
from tmcli.readers.cells import Faults, as_flag, as_text, as_texts, filled, quoted

# A list as Python, JSON or NumPy prints it, which is how data frames save lists to CSV.
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|(-?\d+)""")
_PRINTED_LIST = re.compile(rf"\[\s*(?:(?:{_ITEM.pattern})(?:\s*,\s*|\s+|(?=\])))*\]")


def holds_lists(cells: list[Any]) -> bool:
    if list in set(map(type, cells)):
        return True
    values = filled(list(set(as_texts(cells))))
    return bool(values) and all(map(_PRINTED_LIST.fullmatch, values))


def find_separator(column: str, cells: Sequence[Any]) -> str | None:
    """What separates several labels in a cell, where that is unmistakable: `Food, drink` may well be one class."""
    values = set(filled(cells))
    for separator in "|;,":
        pieces = {piece.strip() for value in values if separator in value for piece in value.split(separator)}
        stand_alone = len(pieces & values) >= max(2, len(pieces) / 2)
        if pieces and (stand_alone or names.is_among(column, names.PLURAL_LABEL)):
            return separator
    return None


def from_cells(cells: list[Any], separator: str | None, lists: bool) -> list[tuple[str, ...]]:
    if list in set(map(type, cells)):
        return [
            _distinct(cell) if isinstance(cell, list) else _split(as_text(cell), separator, lists) for cell in cells
        ]
    texts = as_texts(cells)
    labels = {text: _split(text, separator, lists) for text in set(texts)}
    return list(map(labels.__getitem__, texts))


def from_indicators(columns: dict[str, list[Any]], faults: Faults) -> list[tuple[str, ...]]:
    """Each row's labels are the names of the columns in which it has a 1."""
    flags = []
    for name, cells in columns.items():
        texts = as_texts(cells)
        meaning = {text: as_flag(text) for text in set(texts)}
        flags.append(list(map(meaning.__getitem__, texts)))
        if None in meaning.values():
            for position, text in enumerate(texts):
                if meaning[text] is None:
                    faults[position] = (
                        f"{quoted(text)} in column {name!r} is not 0 or 1, as several --label columns must be"
                    )
    rows = list(zip(*flags, strict=True))
    labels = {row: tuple(name for name, flag in zip(columns, row, strict=True) if flag) for row in set(rows)}
    return list(map(labels.__getitem__, rows))


def _split(text: str, separator: str | None, lists: bool) -> tuple[str, ...]:
    if lists and _PRINTED_LIST.fullmatch(text.strip()):
        return _distinct(["".join(groups) for groups in _ITEM.findall(text)])
    return _distinct(text.split(separator) if separator else [text])


def _distinct(labels: Sequence[Any]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filled(labels)))
