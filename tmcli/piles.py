"""A matrix that may be larger than memory, held as piles of rows that are loaded one at a time.

Rows are dealt out to the piles like cards. So each pile is a fair sample even when a file is sorted by label, which
solvers that visit one pile at a time depend on.
"""

import errno
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from tmcli.arrays import Array, Floats, Longs, offsets_of
from tmcli.parallel import SERIAL, Workers
from tmcli.sparse import Csr, assemble, top_to_bottom

PILE_ENTRIES = 32_000_000
# Piles on disk are smaller, since each core holds one or two.
_SPILLED_TO_ONE_IN_MEMORY = 4
_RUNS_IN_A_PILE = 64

Piece = tuple[Sequence[Csr], Array]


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
        count = -(-entries * _SPILLED_TO_ONE_IN_MEMORY // PILE_ENTRIES)
        spills = [_Spill(scratch) for _ in range(count)]
        # At random, since rows that alternate between classes would defeat dealing in turn.
        generator, dealt = np.random.default_rng(0), []
        for blocks, rows in pieces:
            dealt.append((generator.random(len(rows)) * count).astype(np.int32))
            for number, spill in enumerate(spills):
                spill.append(assemble([(blocks, rows[dealt[-1] == number])]))
        pile_of_row = np.concatenate(dealt)
        places = np.split(np.argsort(pile_of_row, kind="stable"), np.cumsum(np.bincount(pile_of_row, minlength=count)))
        filled = [number for number in range(count) if len(places[number])]
        return _SpilledPiles([spills[n] for n in filled], [places[n] for n in filled])

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[tuple[Csr, Longs]]:
        return map(self.pile, range(len(self)))

    def pile(self, number: int) -> tuple[Csr, Longs]:
        return self._loaders[number](), self.rows[number]

    def reshuffled(self, generator: np.random.Generator) -> Iterator[tuple[Csr, Longs]]:
        """Every row once; rows that are on disk come in piles that are made anew."""
        return iter(self)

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
    def __init__(self, spills: Sequence["_Spill"], rows: Sequence[Longs]) -> None:
        super().__init__([spill.load for spill in spills], rows, spills[0].width)
        self._spills = spills

    def reshuffled(self, generator: np.random.Generator) -> Iterator[tuple[Csr, Longs]]:
        cuts = [np.linspace(0, len(rows), _RUNS_IN_A_PILE + 1).astype(np.int64).tolist() for rows in self.rows]
        for drawn in generator.permutation(len(self) * _RUNS_IN_A_PILE).reshape(len(self), -1):
            runs = [
                (n, *cuts[n][run : run + 2]) for n, run in (divmod(int(i), _RUNS_IN_A_PILE) for i in np.sort(drawn))
            ]
            rows = np.concatenate([self.rows[n][start:end] for n, start, end in runs])
            if len(rows):
                yield _read([(self._spills[n], start, end) for n, start, end in runs]), rows

    def map(self, function: Callable[[Csr], Csr], workers: Workers = SERIAL) -> Piles:
        mapped = workers.each(lambda spill: _Spill(spill.folder.parent).append(function(spill.load())), self._spills)
        return _SpilledPiles(mapped, self.rows)


class _Spill:
    """A matrix in files. They go when it does, but not when a copy of it in another process does."""

    def __init__(self, scratch: Path) -> None:
        self.folder, self.width = Path(tempfile.mkdtemp(dir=scratch)), 0
        self._lengths: list[Array] = []
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def append(self, matrix: Csr) -> "_Spill":
        for name in "indices", "data":
            with (self.folder / name).open("ab") as file:
                file.write(getattr(matrix, name).data)
        self._lengths.append(np.diff(matrix.indptr).astype(np.int32))
        self.width = matrix.width
        return self

    def load(self) -> Csr:
        return _read([(self, 0, len(self.indptr) - 1)])

    @cached_property
    def indptr(self) -> Longs:
        """Only once all rows are in."""
        return offsets_of(np.concatenate(self._lengths))


def _read(runs: Sequence[tuple[_Spill, int, int]]) -> Csr:
    """Runs of rows, each from a start to an end, as one matrix."""
    lengths = np.concatenate([np.diff(spill.indptr[start : end + 1]) for spill, start, end in runs])
    matrix, at = Csr.unfilled(lengths, runs[0][0].width), 0
    for spill, start, end in runs:
        first, size = int(spill.indptr[start]), int(spill.indptr[end] - spill.indptr[start])
        for name in "indices", "data":
            into = getattr(matrix, name)[at : at + size]
            with (spill.folder / name).open("rb") as file:
                file.seek(first * into.itemsize)
                if file.readinto(into.data) != into.nbytes:
                    raise OSError(errno.EIO, "a working file was cut short", file.name)
        at += size
    return matrix
