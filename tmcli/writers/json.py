"""JSON Lines, and a JSON array of objects."""

from collections.abc import Iterable
from typing import IO

from tmcli.writers.batches import Batch, each_as_json, height, rows_of


def write_lines(file: IO[bytes], batches: Iterable[Batch], _verbatim: bool) -> int:
    count = 0
    for batch in batches:
        file.write(b"".join(each_as_json(rows_of(batch), b"\n")))
        file.flush()  # Somebody may be waiting at the other end of a pipe.
        count += height(batch)
    return count


def write_array(file: IO[bytes], batches: Iterable[Batch], _verbatim: bool) -> int:
    count = 0
    file.write(b"[")
    for batch in filter(height, batches):
        file.write(b",\n" if count else b"\n")
        file.write(b"".join(each_as_json(rows_of(batch), b",\n")).removesuffix(b",\n"))
        count += height(batch)
    file.write(b"\n]\n")
    return count
