"""Rows in batches, a list for each column. A later batch may bring new columns, or other types."""

import json
import math
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time
from itertools import repeat
from typing import IO, Any

import orjson

Batch = dict[str, list[Any]]


def height(batch: Batch) -> int:
    return len(next(iter(batch.values()), ()))


def rows_of(batch: Batch) -> Iterator[dict[str, Any]]:
    return map(dict, map(zip, repeat(list(batch)), zip(*batch.values(), strict=True)))


@dataclass
class Spool:
    """All the batches, on disk, for formats that must name every column before their first row."""

    file: IO[bytes]
    columns: list[str]
    heights: list[int]
    # For the cells of a column that a batch lacks.
    blank: Any

    def __iter__(self) -> Iterator[Batch]:
        self.file.seek(0)
        for rows in self.heights:
            batch = pickle.load(self.file)
            yield {name: batch.get(name) or [self.blank] * rows for name in self.columns}


@contextmanager
def spooled(batches: Iterable[Batch], blank: Any = None) -> Iterator[Spool]:
    with tempfile.TemporaryFile() as file:
        columns: dict[str, None] = {}
        heights = []
        for batch in batches:
            columns |= dict.fromkeys(batch)
            heights.append(height(batch))
            pickle.dump(batch, file, pickle.HIGHEST_PROTOCOL)
        yield Spool(file, list(columns), heights, blank)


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
