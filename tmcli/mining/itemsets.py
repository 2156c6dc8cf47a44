"""Frequent, closed and maximal sets of columns, by a depth-first search that hands each set its transactions.

A set grows only by items commoner than its last one, so it is met once. For closed sets that is the
prefix-preserving extension of LCM (Uno et al. 2004).
"""

import numpy as np

from tmcli.arrays import Array, Ints, Longs, offsets_of, owners, select_runs
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.parallel import SERIAL, Workers
from tmcli.sparse import Csr
from tmcli.text.tokens import Sequences

KINDS = ("frequent", "closed", "maximal")
_FREQUENT, _CLOSED, _MAXIMAL = range(3)
_TOO_MANY, _NO_ROOM = -1, -2
# The search is cut into this many parts whatever the number of workers.
_PARTS = 4
# A set of more items than this counts as several against the limit.
_ITEMS_A_SET = 8
_TASK = 5


@frozen
class Itemsets:
    sets: Sequences
    counts: Ints
    # The bounds within which the list is complete.
    support: int
    max_size: int

    @property
    def sizes(self) -> Longs:
        return np.diff(self.sets.offsets)

    def take(self, rows: Array) -> "Itemsets":
        positions, offsets = select_runs(self.sets.offsets, rows)
        return Itemsets(Sequences(self.sets.ids[positions], offsets), self.counts[rows], self.support, self.max_size)

    def of_size(self, size: int) -> tuple[Ints, Ints]:
        """A sorted table with an ascending row for each such set, and their counts."""
        chosen = self.take(np.flatnonzero(self.sizes == size))
        table = np.sort(chosen.sets.ids.reshape(-1, size), axis=1)
        order = np.lexsort(table.T[::-1])
        return table[order], chosen.counts[order]


def mine_itemsets(
    matrix: Csr,
    support: int,
    max_size: int | None,
    kind: str,
    most: int,
    workers: Workers = SERIAL,
    modest_size: int | None = None,
) -> Itemsets:
    """While over `most` sets must be examined: lower the size to `modest_size`, raise the support, lower the size."""
    frequencies = matrix.row_counts()
    by_frequency = np.argsort(-frequencies, kind="stable").astype(np.int32)
    ceiling = int(frequencies.max(initial=0))
    size = max_size or max(int(np.diff(matrix.indptr).max(initial=0)), 1)
    holders = matrix.transposed()
    while True:
        columns = by_frequency[: np.count_nonzero(frequencies >= support)]
        if found := _attempt(holders.take(columns).transposed(), support, size, kind, most, workers):
            return Itemsets(Sequences(columns[found.sets.ids], found.sets.offsets), found.counts, support, size)
        if modest_size and size > modest_size:
            size = modest_size
        elif (raised := support + (support + 1) // 2) <= ceiling:
            support = raised
        elif size > 1:  # Items that are in every transaction outlast any support.
            size = min(size - 1, max(size // 2, 4))
        else:
            raise InputError(f"{len(columns):,} single terms are frequent, over the limit; raise --max-sets")


def _attempt(matrix: Csr, support: int, size: int, kind: str, most: int, workers: Workers) -> Itemsets | None:
    """The matrix's rows ascend, and its columns go from the commonest down."""
    transactions, width = len(matrix), matrix.width
    if len(matrix.indices) + transactions >= 2**31 - 1:
        raise InputError("the transactions hold over 2 billion items; raise --min-support, or narrow with --where")
    # A -1 stands on both sides of each transaction, so one position is all that the search needs to know of it.
    items = np.full(len(matrix.indices) + transactions + 1, -1, np.int32)
    items[np.arange(len(matrix.indices)) + owners(matrix.indptr) + 1] = matrix.indices
    ends = matrix.indptr[1:] + np.arange(1, transactions + 1)

    def search(part: int) -> tuple[Ints, Ints, Ints, int] | None:
        room, found = len(items) + transactions, _NO_ROOM
        members, sizes, counts = (np.empty(n, np.int32) for n in (most * _ITEMS_A_SET, most, most))
        examined = np.zeros(1, np.int64)
        while found == _NO_ROOM:
            places, tasks = np.empty(room, np.int32), np.empty(_TASK * (room // support + 2), np.int64)
            places[:transactions] = ends
            tally, met, path, taken = np.zeros((4, width + 1), np.int32)
            found = _search(
                items, transactions, support, size, KINDS.index(kind), part, most, room, places, tasks, tally,
                np.zeros(width + 1, np.int64), met, path, taken, members, sizes, counts, examined,
            )  # fmt: skip
            room *= 4
        if found == _TOO_MANY:
            return None
        return members[: sizes[:found].sum()], sizes[:found], counts[:found], int(examined[0])

    parts = []
    for part in workers.map(search, range(_PARTS)):
        parts += [part] if part else []
        if not part or sum(max(examined, len(counts)) for *_, counts, examined in parts) > most:
            return None
    members, sizes, counts = (np.concatenate([part[field] for part in parts]) for field in range(3))
    return Itemsets(Sequences(members, offsets_of(sizes)), counts, support, size)


def _tally(items: Ints, places: Ints, start: int, end: int, step: int, tally: Ints, met: Ints, distinct: int) -> int:
    """Count the items on one side of each place, and list those that are new."""
    for entry in range(start, end):
        at = places[entry] + step
        while items[at] >= 0:
            item = items[at]
            before = tally[item]
            tally[item] = before + 1
            met[distinct] = item
            distinct += before == 0
            at += step
    return distinct


@kernel
def _search(
    items: Ints, transactions: int, support: int, max_size: int, kind: int, part: int, most: int, room: int,
    places: Ints, tasks: Longs, tally: Ints, cursors: Longs, met: Ints, path: Ints, taken: Ints, members: Ints,
    sizes: Ints, counts: Ints, examined: Longs,
) -> int:  # fmt: skip
    """A task is an item to add to the first `size` of `path`, its stretch of `places`, and where those are free."""
    tasks[0], tasks[1], tasks[2], tasks[3], tasks[4] = -1, 0, 0, transactions, transactions
    pending, found, filled, held, examined[0] = _TASK, 0, 0, 0, 0
    while pending:
        pending -= _TASK
        last, size, start, end = tasks[pending], tasks[pending + 1], tasks[pending + 2], tasks[pending + 3]
        free, count = tasks[pending + 4], end - start
        while held > size:
            held -= 1
            taken[path[held]] = 0
        if last >= 0:
            path[held], taken[last] = last, 1
            held += 1
            examined[0] += 1
        commoner = distinct = 0
        if kind != _FREQUENT or held < max_size:
            commoner = distinct = _tally(items, places, start, end, -1, tally, met, 0)
        is_new, can_grow = True, False
        if kind != _FREQUENT:
            if last >= 0:
                distinct = _tally(items, places, start, end, 1, tally, met, commoner)
            for at in range(distinct):
                item = met[at]
                if not taken[item] and tally[item] == count:
                    is_new &= at < commoner
                    path[held], taken[item] = item, 1
                    held += 1
                can_grow |= (taken[item] == 0) & (tally[item] >= support)
        is_new &= held <= max_size
        is_listed = is_new and held > 0 and (last >= 0 or part == 0) and not (kind == _MAXIMAL and can_grow)
        # The largest frequent sets need no transactions of their own, and are listed here.
        is_last = kind == _FREQUENT and held + 1 == max_size
        first_task, top = pending, free
        for at in range(-1, commoner):
            item = met[max(at, 0)]
            if at >= 0:
                cursors[item] = -1
                is_listed = is_new and held < max_size and tally[item] >= support and not taken[item]
                is_listed = is_listed and (last >= 0 or item % _PARTS == part)
            if is_listed and (at < 0 or is_last):
                length = held + (at >= 0)
                examined[0] += at >= 0
                if found >= most or filled + length > most * _ITEMS_A_SET:
                    return _TOO_MANY
                for member in range(length):
                    members[filled + member] = path[member] if member < held else item
                sizes[found], counts[found] = length, count if at < 0 else tally[item]
                found, filled = found + 1, filled + length
            elif is_listed:
                if top + tally[item] > room:
                    return _NO_ROOM
                tasks[pending], tasks[pending + 1], tasks[pending + 2] = item, held, top
                cursors[item], top = top, top + tally[item]
                tasks[pending + 3] = top
                pending += _TASK
        if examined[0] > most:
            return _TOO_MANY
        for at in range(distinct):
            tally[met[at]] = 0
        for task in range(first_task, pending, _TASK):
            tasks[task + 4] = top
        for entry in range(start, end if top > free else start):
            at = places[entry] - 1
            while items[at] >= 0:
                if cursors[items[at]] >= 0:
                    places[cursors[items[at]]] = at
                    cursors[items[at]] += 1
                at -= 1
    return found
