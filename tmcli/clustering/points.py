"""Documents as vectors, visited a block at a time, so that they need not fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np

from tmcli.arrays import Array, Floats, Longs
from tmcli.clustering import matrices
from tmcli.clustering.matrices import Matrix
from tmcli.frozen import frozen
from tmcli.parallel import SERIAL, Workers
from tmcli.piles import Piles
from tmcli.sparse import Csr

R = TypeVar("R")

# Blocks are cut by size, never by the number of workers, so that sums are always taken in one order.
_BLOCK_ENTRIES = 1_200_000
_BLOCK_ROWS = 30_000


@frozen
class Points:
    # Matrices, each with the places of its rows among all; it can be gone through many times.
    piles: Iterable[tuple[Matrix, Longs]]
    height: int
    width: int
    is_sparse: bool
    workers: Workers = SERIAL

    @classmethod
    def of(cls, source: Matrix | Piles, workers: Workers = SERIAL) -> "Points":
        if isinstance(source, Piles):
            return cls(source, source.height, source.width, True, workers)
        piles = [(source, np.arange(len(source)))]
        return cls(piles, len(source), matrices.width_of(source), isinstance(source, Csr), workers)

    def __len__(self) -> int:
        return self.height

    def map(self, function: Callable[[Matrix, Longs], R]) -> Iterator[tuple[R, Longs]]:
        """Apply a function to each block and its places."""
        for matrix, rows in self.piles:
            blocks = _blocks(matrix, rows)
            workers = self.workers if len(blocks) > 1 else SERIAL
            yield from workers.map(lambda block: (function(*block), block[1]), blocks)

    def spread(self, function: Callable[[Matrix, Longs], R]) -> Iterator[tuple[R, Longs]]:
        """As `map`, for a function that changes nothing; piles on disk then go to a cluster, if there is one."""
        piles = self.piles
        if not (self.workers.cluster and isinstance(piles, Piles) and len(piles) > 1):
            return self.map(function)

        def visit(number: int) -> list[tuple[R, Longs]]:
            return [(function(*block), block[1]) for block in _blocks(*piles.pile(number))]

        return chain.from_iterable(self.workers.spread(visit, range(len(piles))))

    def gather(self, function: Callable[[Matrix, Longs], Array]) -> Array:
        """From a function that gives a value, or a row of them, for each row of a block."""
        whole = None
        for values, rows in self.map(function):
            if whole is None:
                whole = np.empty((self.height, *values.shape[1:]), values.dtype)
            whole[rows] = values
        return np.empty(0) if whole is None else whole

    def total(self, function: Callable[[Matrix, Longs], Array]) -> Array:
        results = (values for values, _ in self.map(function))
        return sum(results, next(results))

    def product(self, table: Array) -> Floats:
        table = np.ascontiguousarray(table, np.float32)
        return self.gather(lambda block, _: matrices.product(block, table))

    def transposed_product(self, table: Array) -> Floats:
        return self.total(lambda block, rows: matrices.transposed_product(block, table[rows]))

    def group_sums(self, labels: Array, groups: int) -> Floats:
        return self.total(lambda block, rows: matrices.group_sums(block, labels[rows], groups))

    def mean(self) -> Floats:
        return self.transposed_product(np.full((self.height, 1), 1 / self.height))[:, 0]

    def take(self, wanted: Array) -> Matrix:
        """Some rows, whose places ascend, in memory."""
        is_wanted = np.zeros(self.height, bool)
        is_wanted[wanted] = True
        pieces, places = [], []
        for matrix, rows in self.piles:
            if len(wanted) == len(rows) == self.height:
                return matrix
            pieces.append(matrices.take(matrix, np.flatnonzero(is_wanted[rows])))
            places.append(rows[is_wanted[rows]])
        whole = matrices.stacked(pieces)
        return whole if len(pieces) == 1 else matrices.take(whole, np.argsort(np.concatenate(places)))


def _blocks(matrix: Matrix, rows: Longs) -> list[tuple[Matrix, Longs]]:
    entries = len(matrix.data) if isinstance(matrix, Csr) else matrix.size // 8
    count = 1 + max(entries // _BLOCK_ENTRIES, len(rows) // _BLOCK_ROWS)
    bounds = np.linspace(0, len(rows), count + 1).astype(int).tolist()
    return [(matrices.stretch(matrix, a, b), rows[a:b]) for a, b in pairwise(bounds)]


def sample_of(rows: Array, most: int, seed: int) -> Longs:
    """At most `most` of some rows, at random, in their order."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(seed).choice(len(rows), most, replace=False))]
