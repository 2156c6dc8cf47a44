"""Finds sequences among all their kind, and the documents that hold some columns."""

from collections.abc import Sequence

import numpy as np

from tmcli.arrays import Array, Ints, Longs
from tmcli.kernels import kernel
from tmcli.parallel import SERIAL, Workers
from tmcli.sparse import Csr
from tmcli.text.tokens import Sequences

EXAMPLES = 3
_SETS_AT_ONCE = 20_000


class Levels:
    """Table `i` has sorted rows of `i + 1` numbers, and holds the prefix of every row in the next table."""

    def __init__(self, tables: Sequence[Array]) -> None:
        self._keys: list[Longs] = []
        for table in tables:
            self._keys.append(self.find(table[:, :-1]) << 32 | table[:, -1])

    def find(self, rows: Array) -> Longs:
        """The place of each row in the table of its length, which must hold it."""
        places = np.zeros(len(rows), np.int64)
        for keys, column in zip(self._keys, rows.T, strict=False):
            places = np.searchsorted(keys, places << 32 | column)
        return places


def first_holders(holders: Csr, sets: Sequences, workers: Workers = SERIAL) -> Ints:
    """For each set of columns, the first few rows that hold them all, then -1. `holders` is the transposed matrix."""
    found = np.full((len(sets), EXAMPLES), -1, np.int32)

    def fill(start: int) -> None:
        own = found[start : start + _SETS_AT_ONCE]
        _first_holders(holders.indptr, holders.indices, sets.ids, sets.offsets[start:], len(own), EXAMPLES, own)

    workers.each(fill, range(0, len(sets), _SETS_AT_ONCE))
    return found


def sets_of(table: Array) -> Sequences:
    """Each row as a sequence."""
    return Sequences(np.ascontiguousarray(table, np.int32).ravel(), np.arange(len(table) + 1) * table.shape[1])


def _holds(rows: Ints, low: int, end: int, row: int) -> bool:
    high = end
    while low < high:
        middle = (low + high) >> 1
        is_before = rows[middle] < row
        low, high = (middle + 1 if is_before else low), (high if is_before else middle)
    return bool(low < end and rows[low] == row)


@kernel
def _first_holders(starts: Longs, rows: Ints, items: Ints, offsets: Longs, sets: int, most: int, found: Ints) -> None:
    for number in range(sets):
        rarest, size = items[offsets[number]], 0
        for at in range(offsets[number], offsets[number + 1]):
            if starts[items[at] + 1] - starts[items[at]] < starts[rarest + 1] - starts[rarest]:
                rarest = items[at]
        for entry in range(starts[rarest], starts[rarest + 1]):
            at = offsets[number + 1] - 1
            while at >= offsets[number] and (
                items[at] == rarest or _holds(rows, starts[items[at]], starts[items[at] + 1], rows[entry])
            ):
                at -= 1
            if at < offsets[number]:
                found[number * most + size] = rows[entry]
                size += 1
                if size == most:
                    break
