"""A matrix that may be larger than memory, held as piles of rows that are loaded one at a time.

Rows are dealt out to the piles like cards. So each pile is a fair sample even when a file is sorted by label, which
solvers that visit one pile at a time depend on.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from tmcli.arrays import Array, Floats, Longs, offsets_of
from tmcli.sparse import Csr, assemble, top_to_bottom

PILE_ENTRIES = 32_000_000

Piece = tuple[Sequence[Csr], Array]


def fits_one_pile(entries: int) -> bool:
    return entries <= PILE_ENTRIES


class Piles:
    def __init__(self, loaders: Sequence[Callable[[], Csr]], rows: Sequence[Longs], width: int, scratch: Path | None):
        self._loaders, self._scratch = loaders, scratch
        # For each pile, the places of its rows in the whole matrix.
        self.rows = rows
        self.width = width
        self.height = sum(map(len, rows))

    @classmethod
    def of(cls, matrix: Csr) -> "Piles":
        return cls([lambda: matrix], [np.arange(len(matrix))], matrix.width, None)

    @classmethod
    def deal(cls, pieces: Iterable[Piece], entries: int, scratch: Path) -> "Piles":
        """From pieces as `assemble` takes them, with about `entries` entries in all."""
        count = -(-entries // PILE_ENTRIES)
        if count <= 1:
            return cls.of(assemble(list(pieces)))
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
        return cls([spills[n].load for n in filled], [places[n] for n in filled], spills[0].width, scratch)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[tuple[Csr, Longs]]:
        return ((load(), rows) for load, rows in zip(self._loaders, self.rows, strict=True))

    def map(self, function: Callable[[Csr], Csr]) -> "Piles":
        """Apply a function that treats each row on its own."""
        if self._scratch is None:
            return Piles.of(function(self.whole()))
        spills = [_Spill(self._scratch).append(function(matrix)) for matrix, _ in self]
        return Piles([spill.load for spill in spills], self.rows, spills[0].width, self._scratch)

    def whole(self) -> Csr:
        stacked = top_to_bottom([matrix for matrix, _ in self])
        return stacked if len(self) == 1 else stacked.take(np.argsort(np.concatenate(self.rows)))

    def dot(self, dense: Floats) -> Floats:
        product = np.empty((self.height, dense.shape[1]), np.float32)
        for matrix, rows in self:
            product[rows] = matrix.dot(dense)
        return product


class _Spill:
    """A matrix in files, which go when it does."""

    def __init__(self, scratch: Path) -> None:
        self._folder = tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True)
        self.width = 0

    def append(self, matrix: Csr) -> "_Spill":
        for name, array in ("lengths", np.diff(matrix.indptr)), ("indices", matrix.indices), ("data", matrix.data):
            with Path(self._folder.name, name).open("ab") as file:
                file.write(array.data)
        self.width = matrix.width
        return self

    def load(self) -> Csr:
        def read(name: str, dtype: type) -> Array:
            return np.fromfile(Path(self._folder.name, name), dtype)

        return Csr(
            offsets_of(read("lengths", np.int64)), read("indices", np.int32), read("data", np.float32), self.width
        )
