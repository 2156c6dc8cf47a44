"""A matrix that may be larger than memory, held as piles of rows that are loaded one at a time.

Rows are dealt out to the piles like cards. So each pile is a fair sample even when a file is sorted by label, which
solvers that visit one pile at a time depend on.
"""

import errno
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from tmcli.arrays import Array, Floats, Ints, Longs, offsets_of
from tmcli.frozen import frozen
from tmcli.parallel import SERIAL, Workers
from tmcli.sparse import Csr, assemble, top_to_bottom

PILE_ENTRIES = 32_000_000
# Piles on disk are smaller, since each core holds one or two.
_SPILLED_TO_ONE_IN_MEMORY = 4
_RUNS_IN_A_PILE = 64

R = TypeVar("R")
Piece = tuple[Sequence[Csr], Array]
# Rows of a file, from a start to an end.
_Run = tuple["_Spill", int, int]


def fits_one_pile(entries: int) -> bool:
    return entries <= PILE_ENTRIES


class Piles:
    def __init__(self, loaders: Sequence[Callable[[], Csr]], rows: Sequence[Longs], width: int) -> None:
        self._loaders = loaders
        # For each pile, the places of its rows in the whole matrix.
        self.rows = rows
        self.width = width
        self.height = sum(map(len, rows))

    @staticmethod
    def of(matrix: Csr) -> "Piles":
        return Piles([lambda: matrix], [np.arange(len(matrix))], matrix.width)

    @staticmethod
    def deal(pieces: Iterable[Piece], entries: int, scratch: Path) -> "Piles":
        """From pieces as `assemble` takes them, with about `entries` entries in all."""
        if fits_one_pile(entries):
            return Piles.of(assemble(list(pieces)))
        folder, count = _Folder(scratch), _pile_count(entries)
        hands = [_hand(piece, number, count, folder.path) for number, piece in enumerate(pieces)]
        return _SpilledPiles.of_hands(hands, folder, SERIAL)

    @staticmethod
    def deal_out(pieces: Sequence[Callable[[], Piece]], entries: int, scratch: Path, workers: Workers) -> "Piles":
        """As `deal` does with what does not fit in one pile. The workers load the pieces, and share later passes."""
        folder, count = _Folder(scratch), _pile_count(entries)
        path = folder.path
        hands = workers.spread(lambda n: _hand(pieces[n](), n, count, path), range(len(pieces)), "Dealing out rows")
        return _SpilledPiles.of_hands([*hands], folder, workers)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[tuple[Csr, Longs]]:
        return map(self.pile, range(len(self)))

    def pile(self, number: int) -> tuple[Csr, Longs]:
        return self._loaders[number](), self.rows[number]

    def reshuffled(self, generator: "np.random.Generator") -> Iterator[tuple[Csr, Longs]]:
        """Every row once; rows that are on disk come in piles that are made anew."""
        return iter(self)

    def by_share(self, function: Callable[["Piles"], R]) -> list[R]:
        """Apply a function to runs of piles, in order. Their number depends on the workers, so sums must be exact."""
        return [function(self)]

    def map(self, function: Callable[[Csr], Csr], workers: Workers = SERIAL) -> "Piles":
        """Apply a function that treats each row on its own."""
        return Piles.of(function(self.whole()))

    def whole(self) -> Csr:
        stacked = top_to_bottom([matrix for matrix, _ in self])
        return stacked if len(self) == 1 else stacked.take(np.argsort(np.concatenate(self.rows)))

    def dot(self, dense: Floats) -> Floats:
        product = np.empty((self.height, dense.shape[1]), np.float32)
        for matrix, rows in self:
            product[rows] = matrix.dot(dense)
        return product


class _SpilledPiles(Piles):
    def __init__(
        self, runs_of: Callable[[int], list[_Run]], rows: Sequence[Longs], folder: "_Folder", workers: Workers
    ) -> None:
        loaders = [partial(_read_pile, runs_of, number) for number in range(len(rows))]
        super().__init__(loaders, rows, runs_of(0)[0][0].width)
        self._runs_of, self._folder, self._workers = runs_of, folder, workers

    @staticmethod
    def of_hands(hands: list[tuple["_Spill", Ints, Longs]], folder: "_Folder", workers: Workers) -> "_SpilledPiles":
        """Each pile is a run from every hand."""
        spills, pile_of_row = [hand[0] for hand in hands], np.concatenate([hand[1] for hand in hands])
        cuts, sizes = np.array([hand[2] for hand in hands]), np.bincount(pile_of_row)
        places, filled = np.split(np.argsort(pile_of_row, kind="stable"), np.cumsum(sizes)), np.flatnonzero(sizes)

        def runs_of(number: int) -> list[_Run]:
            pile = filled[number]
            return list(zip(spills, cuts[:, pile].tolist(), cuts[:, pile + 1].tolist(), strict=True))

        return _SpilledPiles(runs_of, [places[pile] for pile in filled], folder, workers)

    def reshuffled(self, generator: "np.random.Generator") -> Iterator[tuple[Csr, Longs]]:
        cuts = [np.linspace(0, len(rows), _RUNS_IN_A_PILE + 1).astype(np.int64).tolist() for rows in self.rows]
        for drawn in generator.permutation(len(self) * _RUNS_IN_A_PILE).reshape(len(self), -1):
            parts = [
                (n, *cuts[n][run : run + 2]) for n, run in (divmod(int(i), _RUNS_IN_A_PILE) for i in np.sort(drawn))
            ]
            rows = np.concatenate([self.rows[n][start:end] for n, start, end in parts])
            if len(rows):
                yield _read([run for n, start, end in parts for run in _within(self._runs_of(n), start, end)]), rows

    def by_share(self, function: Callable[[Piles], R]) -> list[R]:
        def apply(numbers: Array) -> R:
            return function(Piles([self._loaders[n] for n in numbers], [self.rows[n] for n in numbers], self.width))

        shares = np.array_split(np.arange(len(self)), min(self._workers.breadth, len(self)))
        return list(self._workers.spread(apply, shares))

    def map(self, function: Callable[[Csr], Csr], workers: Workers = SERIAL) -> Piles:
        folder = _Folder(self._folder.path.parent)
        loaders, path = self._loaders, folder.path
        spills = [*workers.spread(lambda n: _Spill.of(function(loaders[n]()), path / str(n)), range(len(self)))]
        return _SpilledPiles(lambda n: [(spills[n], 0, len(spills[n].indptr) - 1)], self.rows, folder, workers)


class _Folder:
    """It goes when this object does, but not when a copy of it in another process does."""

    def __init__(self, scratch: Path) -> None:
        self.path = Path(tempfile.mkdtemp(dir=scratch)).resolve()
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@frozen
class _Spill:
    """A matrix whose indices, and then its values, are in a file."""

    path: Path
    indptr: Longs
    width: int

    @staticmethod
    def of(matrix: Csr, path: Path) -> "_Spill":
        with path.open("wb") as file:
            file.writelines([matrix.indices.data, matrix.data.data])
        return _Spill(path, matrix.indptr, matrix.width)


def _pile_count(entries: int) -> int:
    return -(-entries * _SPILLED_TO_ONE_IN_MEMORY // PILE_ENTRIES)


def _hand(piece: Piece, number: int, piles: int, folder: Path) -> tuple[_Spill, Ints, Longs]:
    """A piece's rows in order of their piles, each row's pile, and where each pile starts."""
    blocks, rows = piece
    # At random, since rows that alternate between classes would defeat dealing in turn.
    dealt = np.random.default_rng(number).integers(piles, size=len(rows), dtype=np.int32)
    spill = _Spill.of(assemble([(blocks, rows[np.argsort(dealt, kind="stable")])]), folder / str(number))
    return spill, dealt, offsets_of(np.bincount(dealt, minlength=piles))


def _within(runs: list[_Run], start: int, end: int) -> Iterator[_Run]:
    """The rows from a start to an end among those of all the runs."""
    for spill, first, last in runs:
        if end > 0 and start < last - first:
            yield spill, first + max(start, 0), min(first + end, last)
        start, end = start - (last - first), end - (last - first)


def _read_pile(runs_of: Callable[[int], list[_Run]], number: int) -> Csr:
    return _read(runs_of(number))


def _read(runs: Sequence[_Run]) -> Csr:
    lengths = np.concatenate([np.diff(spill.indptr[start : end + 1]) for spill, start, end in runs])
    matrix, at = Csr.unfilled(lengths, runs[0][0].width), 0
    for spill, start, end in runs:
        first, size = int(spill.indptr[start]), int(spill.indptr[end] - spill.indptr[start])
        with spill.path.open("rb") as file:
            for before, array in (0, matrix.indices), (int(spill.indptr[-1]), matrix.data):
                into = array[at : at + size]
                file.seek((before + first) * into.itemsize)
                if file.readinto(into.data) != into.nbytes:
                    raise OSError(errno.EIO, "a working file was cut short", file.name)
        at += size
    return matrix
