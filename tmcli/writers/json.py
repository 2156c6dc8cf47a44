"""JSON Lines, and a JSON array of objects."""

from collections.abc import Iterable
from typing import IO

from tmcli.writers.batches import Columns, each_as_json, has_series, height, rows_of


def write_lines(file: IO[bytes], batches: Iterable[Columns], _verbatim: bool) -> int:
    count = 0
    for batch in batches:
        file.write(_lines(batch))
        file.flush()  # Somebody may be waiting at the other end of a pipe.
        count += height(batch)
    return count


def write_array(file: IO[bytes], batches: Iterable[Columns], _verbatim: bool) -> int:
    count = 0
    file.write(b"[")
    for batch in filter(height, batches):
        file.write(b",\n" if count else b"\n")
        file.write(memoryview(_lines(batch).replace(b"\n", b",\n"))[:-2])
        count += height(batch)
    file.write(b"\n]\n")
    return count


def _lines(batch: Columns) -> bytes:
    if has_series(batch):
        from tmcli.writers.columns import json_lines

        if (lines := json_lines(batch)) is not None:
            return lines
    return b"".join(each_as_json(rows_of(batch), b"\n"))
