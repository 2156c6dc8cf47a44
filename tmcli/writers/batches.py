"""Rows in batches, column by column. A later batch may bring new columns, or other types."""

import json
import math
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time
from itertools import repeat
from typing import IO, TYPE_CHECKING, Any, TypeAlias

import orjson

if TYPE_CHECKING:
    import polars as pl

Batch = dict[str, list[Any]]
# What comes from a corpus may stay in Polars' columns. Polars is slow to import, so lists are written without it.
Cells: TypeAlias = "list[Any] | pl.Series"
Columns = Mapping[str, Cells]

# A batch of series is at most a shard of a corpus. Lists may take many times as much room.
_HELD_BATCHES = 8


def height(batch: Columns) -> int:
    return len(next(iter(batch.values()), ()))


def has_series(batch: Columns) -> bool:
    return not all(isinstance(cells, list) for cells in batch.values())


def as_list(cells: Cells) -> list[Any]:
    if isinstance(cells, list):
        return cells
    from tmcli.writers import columns

    return columns.as_list(cells)


def rows_of(batch: Columns) -> Iterator[dict[str, Any]]:
    return map(dict, map(zip, repeat(list(batch)), zip(*map(as_list, batch.values()), strict=True)))


@dataclass
class Spool:
    """All the batches, for formats that must name every column before their first row."""

    # The first few are in memory, and the rest in the file.
    held: list[Columns]
    file: IO[bytes]
    columns: list[str]
    heights: list[int]
    # For the cells of a column that a batch lacks.
    blank: Any

    def __iter__(self) -> Iterator[Columns]:
        self.file.seek(0)
        for number, rows in enumerate(self.heights):
            batch = self.held[number] if number < len(self.held) else pickle.load(self.file)
            yield {name: batch[name] if name in batch else [self.blank] * rows for name in self.columns}


@contextmanager
def spooled(batches: Iterable[Columns], blank: Any = None) -> Iterator[Spool]:
    with tempfile.TemporaryFile() as file:
        columns: dict[str, None] = {}
        held: list[Columns] = []
        heights: list[int] = []
        for batch in batches:
            columns |= dict.fromkeys(batch)
            is_light = not any(isinstance(cells, list) for cells in batch.values())
            if not heights or (is_light and len(held) == len(heights) < _HELD_BATCHES):
                held.append(batch)
            else:
                pickle.dump(batch, file, pickle.HIGHEST_PROTOCOL)
            heights.append(height(batch))
        yield Spool(held, file, list(columns), heights, blank)


def as_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value, str, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError:  # An integer beyond 64 bits, or half of a surrogate pair.
        return json.dumps(value, default=as_text, separators=(",", ":")).encode()


def each_as_json(values: Iterable[Any], ending: bytes) -> list[bytes]:
    """Adding the ending also frees the kilobytes that orjson reserves for each result."""
    values = list(values)
    try:
        return [own + ending for own in map(orjson.dumps, values)]  # Faster without options, which few values need.
    except orjson.JSONEncodeError:
        return [as_json(value) + ending for value in values]


def as_texts(cells: list[Any]) -> list[str]:
    types = set(map(type, cells))
    if types <= {str}:
        return cells
    if types <= {int} or (types <= {float} and not any(map(math.isnan, cells))):
        return list(map(repr, cells))
    return list(map(as_text, cells))


def as_text(cell: Any) -> str:
    match cell:
        case str():
            return cell
        case None:
            return ""
        case float() if math.isnan(cell):
            return ""
        case bool() | list() | tuple() | dict():
            return as_json(cell).decode()
        case date() | time():
            return cell.isoformat()
    return str(cell)
