"""Cells that are in Polars' columns already, and are written from there to the same bytes as lists would be."""

import io
from collections.abc import Callable
from typing import Any

import orjson
import polars as pl

from tmcli.writers.batches import Cells, Columns, as_texts

_STRINGS = pl.List(pl.String)
# Polars spells these as Python and orjson do, which it does not for floats and dates.
_SPELLED_ALIKE = (pl.String, pl.Int64, _STRINGS)


def as_list(cells: pl.Series) -> list[Any]:
    if cells.dtype == _STRINGS:  # Polars would make a series for each cell.
        return list(orjson.loads(f"[{_as_json(cells).str.join(',')[0]}]"))
    return cells.to_list()


def texts_of(cells: Cells) -> pl.Series:
    """As `as_texts`."""
    if isinstance(cells, list) or cells.dtype not in _SPELLED_ALIKE:
        return pl.Series(as_texts(cells if isinstance(cells, list) else cells.to_list()), dtype=pl.String)
    if cells.dtype == _STRINGS:
        return _as_json(cells).replace("null", "")
    return cells.cast(pl.String).fill_null("")


def amended(texts: pl.Series, chosen: pl.Series, amend: Callable[[list[str]], list[str]]) -> pl.Series:
    """With only the chosen few taken through Python."""
    rows = chosen.arg_true()
    return texts.clone().scatter(rows, pl.Series(amend(texts[rows].to_list()), dtype=pl.String)) if len(rows) else texts


def delimited_lines(texts: Columns, delimiter: str) -> bytes:
    frame = pl.DataFrame([pl.Series(str(number), cells, pl.String) for number, cells in enumerate(texts.values())])
    # Polars quotes an empty text, which is needed only where the line would be empty.
    frame = frame.select(pl.when(pl.all() != "").then(pl.all())) if frame.width > 1 else frame
    frame.write_csv(lines := io.BytesIO(), include_header=False, separator=delimiter)
    return lines.getvalue()


def json_lines(batch: Columns) -> bytes | None:
    """None if a column is of a type that Polars spells in another way."""
    found = {name: _spelled_alike(cells) for name, cells in batch.items()}
    if any(cells is None for cells in found.values()):
        return None
    pl.DataFrame(found).write_ndjson(lines := io.BytesIO())
    return lines.getvalue()


def _spelled_alike(cells: Cells) -> pl.Series | None:
    if not isinstance(cells, list):
        if cells.dtype == pl.Datetime:
            return texts_of(cells).replace("", None)
        return cells if cells.dtype in _SPELLED_ALIKE else None
    types = set(map(type, cells)) - {type(None)}
    if types <= {str}:
        return pl.Series(cells, dtype=pl.String)
    is_narrow = types == {int} and max(map(abs, filter(None, cells)), default=0) < 2**63
    return pl.Series(cells, dtype=pl.Int64) if is_narrow else None


def _as_json(cells: pl.Series) -> pl.Series:
    objects = cells.to_frame("").to_struct().struct.json_encode()
    return objects.str.strip_prefix('{"":').str.strip_suffix("}")
