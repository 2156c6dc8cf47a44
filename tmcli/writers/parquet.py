"""Parquet. A column keeps its type; one whose cells are of several types is written as text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from itertools import chain
from typing import IO

import polars as pl

from tmcli.writers.batches import Cells, Columns, as_list, as_text, each_as_json, spooled
from tmcli.writers.files import staged

_SCALARS: dict[type, pl.DataType] = {
    str: pl.String(),
    bool: pl.Boolean(),
    int: pl.Int64(),
    float: pl.Float64(),
    datetime: pl.Datetime("us"),
    date: pl.Date(),
}


class _Shape:
    """The types met in a column so far, and within its lists and objects."""

    def __init__(self) -> None:
        self._types: set[type] = set()
        self._largest = 0
        self._inner: defaultdict[str | None, _Shape] = defaultdict(_Shape)

    def add(self, cells: Cells) -> None:
        if not isinstance(cells, list):
            is_told_by_one = cells.dtype in (pl.String, pl.List(pl.String))
            cells = (cells.drop_nulls().head(1) if is_told_by_one else cells).to_list()
        types = set(map(type, cells)) - {type(None)}
        self._types |= {list if kind is tuple else kind for kind in types}
        if int in types:
            self._largest = max(self._largest, *(abs(cell) for cell in cells if type(cell) is int))
        if types & {list, tuple}:
            self._inner[None].add(list(chain.from_iterable(cell for cell in cells if type(cell) in (list, tuple))))
        if dict in types:
            fields = defaultdict(list)
            for key, item in (pair for cell in cells if isinstance(cell, dict) for pair in cell.items()):
                fields[key].append(item)
            for key, items in fields.items():
                self._inner[key].add(items)

    def dtype(self) -> pl.DataType | None:
        """None where no one type holds every cell exactly."""
        if self._types == {int, float}:
            return pl.Float64() if self._largest <= 2**53 else None
        if len(self._types) > 1 or self._largest >= 2**63:
            return None
        kind = next(iter(self._types), str)
        inner = {key: dtype for key, shape in self._inner.items() if (dtype := shape.dtype()) is not None}
        if not inner or len(inner) < len(self._inner):
            return _SCALARS.get(kind)
        if kind is list:
            return pl.List(inner[None])
        fields = {key: dtype for key, dtype in inner.items() if isinstance(key, str)}
        return pl.Struct(fields) if len(fields) == len(inner) else None


def write(file: IO[bytes], batches: Iterable[Columns], _verbatim: bool) -> int:
    shapes: defaultdict[str, _Shape] = defaultdict(_Shape)

    def measured() -> Iterator[Columns]:
        for batch in batches:
            for name, cells in batch.items():
                shapes[name].add(cells)
            yield batch

    with spooled(measured()) as spool, staged(file) as path:
        dtypes = {name: shape.dtype() for name, shape in shapes.items()}
        frames = (pl.DataFrame([_series(name, batch[name], dtypes[name]) for name in batch]) for batch in spool)
        if len(spool.held) == len(spool.heights):
            pl.concat([*frames] or [pl.DataFrame()]).write_parquet(path)
        else:
            pieces = [path.with_name(str(number)) for number in range(len(spool.heights))]
            for piece, frame in zip(pieces, frames, strict=True):
                frame.write_ipc(piece)
            pl.scan_ipc(pieces, glob=False).sink_parquet(path)
    return sum(spool.heights)


def _series(name: str, cells: Cells, dtype: pl.DataType | None) -> pl.Series:
    if not isinstance(cells, list) and cells.dtype == dtype:
        return cells.alias(name)
    cells = as_list(cells)
    if dtype is None:
        return pl.Series(name, [cell if cell is None else as_text(cell) for cell in cells], pl.String)
    if dtype == pl.List(pl.String):  # From Python's lists, Polars would make a series for each cell.
        return pl.Series(name, each_as_json(cells, b" "), pl.Binary).cast(pl.String).str.json_decode(dtype)
    return pl.Series(name, cells, dtype, strict=False)
