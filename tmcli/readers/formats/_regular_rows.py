"""Cutting a block of delimited UTF-8 into columns all at once, where it is strictly regular."""

from typing import NamedTuple

import numpy as np

from tmcli.arrays import Bytes, Longs
from tmcli.kernels import kernel

_CELL_END, _LINE_FEED, _RETURN, _QUOTE = b'\x01\n\r"'
# Decoding all at once would widen every cell to the widest character in the block, which costs more for longer ones.
_LONG_CELL = 100


class Regular(NamedTuple):
    columns: list[list[str]]
    # The line on which each row starts, and then that on which the rest does.
    lines: list[int]
    # The start of a row whose closing quote has not come yet.
    rest: bytes


def cut_regular(data: bytes, line: int, delimiter: str) -> Regular | None:
    """What `csv.reader` finds, with LF for CRLF. None unless all rows have one width, sound quotes and sound UTF-8."""
    if not (data.endswith(b"\n") and delimiter.isascii()) or _CELL_END in data:
        return None
    marked, lines, totals = np.empty(len(data), np.uint8), np.empty(len(data) + 1, np.int64), np.empty(3, np.int64)
    lines[0] = line
    if not (rows := _mark_cells(np.frombuffer(data, np.uint8), len(data), ord(delimiter), marked, lines, totals)):
        return None
    width, used, size = totals.tolist()
    joined = marked[: size - 1].tobytes()
    try:
        if size > _LONG_CELL * rows * width:
            cells = list(map(bytes.decode, joined.split(bytes([_CELL_END]))))
        else:
            cells = joined.decode().split(chr(_CELL_END))
        data[used:].decode()
    except UnicodeDecodeError:
        return None
    return Regular([cells[at::width] for at in range(width)], lines[: rows + 1].tolist(), data[used:])


@kernel
def _mark_cells(data: Bytes, size: int, delimiter: int, marked: Bytes, lines: Longs, totals: Longs) -> int:
    """Copies the cells without their quotes, each with `_CELL_END` after it, and returns the number of whole rows.

    `totals` gets their width, and the bytes that they take in `data` and in `marked`. `data` ends in a line feed.
    """
    at = written = rows = cells = 0
    line = lines[0]
    while at < size:
        if data[at] == _QUOTE:
            at += 1
            while True:
                while data[at] != _QUOTE and data[at] > _RETURN:
                    marked[written] = data[at]
                    at, written = at + 1, written + 1
                byte = data[at]
                at += 1
                if at == size:
                    return rows
                if byte == _QUOTE:
                    if data[at] != _QUOTE:
                        break
                    at += 1
                line += byte == _LINE_FEED
                marked[written] = byte
                written += byte != _RETURN or data[at] != _LINE_FEED
        else:
            while data[at] != delimiter and data[at] != _LINE_FEED and data[at] != _RETURN:
                marked[written] = data[at]
                at, written = at + 1, written + 1
        marked[written] = _CELL_END
        written, cells = written + 1, cells + 1
        if data[at] != delimiter:
            at += data[at] == _RETURN
            if data[at] != _LINE_FEED or (rows and cells != totals[0]):
                return 0
            totals[0], totals[1], totals[2] = cells, at + 1, written
            rows, line, cells = rows + 1, line + 1, 0
            lines[rows] = line
        at += 1
    return rows
