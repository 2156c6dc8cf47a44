"""A compressed sparse row matrix with the few operations that the default path needs, so that it can skip SciPy."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tmcli.arrays import Array, Doubles, Floats, Ints, Longs, aligned_zeros, offsets_of
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.lanes import LANES, add_products, new_lanes


@frozen
class Csr:
    """Row `i` holds `data[indptr[i]:indptr[i + 1]]` in the columns `indices[...]`, in any order."""

    indptr: Longs
    indices: Ints
    data: Floats
    width: int

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @classmethod
    def of(cls, indptr: Array, indices: Array, data: Array, width: int) -> "Csr":
        return cls(np.asarray(indptr, np.int64), np.asarray(indices, np.int32), np.asarray(data, np.float32), width)

    @classmethod
    def from_dense(cls, values: Array) -> "Csr":
        rows, columns = np.nonzero(values)
        return cls.of(offsets_of(np.count_nonzero(values, axis=1)), columns, values[rows, columns], values.shape[1])

    def state(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Csr":
        """Raises ValueError where an index is out of bounds."""
        matrix = cls.of(state["indptr"].ravel(), state["indices"].ravel(), state["data"].ravel(), int(state["width"]))
        indptr, indices = matrix.indptr, matrix.indices
        is_whole = indptr[0] == 0 and indptr[-1] == len(indices) == len(matrix.data)
        is_whole = is_whole and (indptr[:-1] <= indptr[1:]).all()
        if not is_whole or indices.min(initial=0) < 0 or indices.max(initial=-1) >= matrix.width:
            raise ValueError("the parts of a sparse matrix do not fit together")
        return matrix

    def to_scipy(self) -> Any:
        from scipy import sparse

        # Given the raw arrays, SciPy picks the narrowest index type, and sorting does not touch ours.
        matrix = sparse.csr_matrix((self.data, self.indices, self.indptr), (len(self), self.width), copy=True)
        matrix.eliminate_zeros()
        matrix.sort_indices()
        return matrix

    def with_data(self, data: Floats) -> "Csr":
        return Csr(self.indptr, self.indices, data, self.width)

    def take(self, rows: Array) -> "Csr":
        if len(rows) and (np.diff(rows) == 1).all():
            indptr = self.indptr[rows[0] : rows[-1] + 2]
            entries = slice(indptr[0], indptr[-1])
            return Csr(indptr - indptr[0], self.indices[entries], self.data[entries], self.width)
        return assemble([([self], rows)])

    @classmethod
    def unfilled(cls, lengths: Array, width: int) -> "Csr":
        indptr = offsets_of(lengths)
        return cls(indptr, np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32), width)

    def fill(self, places: Array, blocks: Sequence["Csr"], rows: Array) -> None:
        """Copy some rows of matrices that stand side by side into the rows `places`, which are just as long."""
        cursors, taken, shift = self.indptr[places], np.ascontiguousarray(rows, np.int64), 0
        if (self.indptr[places + 1] - cursors != _lengths(blocks, taken)).any():
            raise ValueError("the rows do not fit their places")
        for block in blocks:
            arrays = block.indptr, block.indices, block.data
            _copy_rows(*arrays, taken, len(taken), shift, cursors, self.indices, self.data)
            shift += block.width

    def keep_columns(self, columns: Array) -> "Csr":
        """The given columns, renumbered in that order."""
        renumbered = np.full(self.width, -1, np.int32)
        renumbered[columns] = np.arange(len(columns))
        indptr, indices, data = np.zeros_like(self.indptr), np.empty_like(self.indices), np.empty_like(self.data)
        _renumber(self.indptr, self.indices, self.data, len(self), renumbered, indptr, indices, data)
        kept = Csr(indptr, indices[: indptr[-1]], data[: indptr[-1]], len(columns))
        # A small remainder is copied, so that it does not hold on to the room for all.
        return kept if 2 * indptr[-1] > len(data) else Csr(indptr, kept.indices.copy(), kept.data.copy(), kept.width)

    def row_counts(self, rows: Array | None = None) -> Ints:
        """For each column, the number of rows (among `rows`) that have an entry in it."""
        rows = np.arange(len(self)) if rows is None else np.ascontiguousarray(rows, np.int64)
        counts = np.zeros(self.width, np.int32)
        _count_entries(self.indptr, self.indices, rows, len(rows), counts)
        return counts

    def column_sums(self) -> Floats:
        sums = np.zeros(self.width, np.float64)
        _add_entries(self.indices, self.data, len(self.data), sums)
        return sums.astype(np.float32)

    def dot(self, dense: Array) -> Floats:
        """The product with a matrix of `width` rows."""
        if len(dense) != self.width:
            raise ValueError(f"{self.width} columns cannot meet {len(dense)} rows")
        product = np.empty((len(self), dense.shape[1]), np.float32)
        # Copying pays only where each row of `dense` is read several times.
        if dense.shape[1] > LANES and len(self.data) > 2 * self.width:
            for columns, panel in panels(*dense.shape):
                panel[:] = dense[:, columns]
                product[:, columns] = self.dot(panel)
        else:
            dense = np.ascontiguousarray(dense, np.float32)
            _multiply(self.indptr, self.indices, self.data, len(self), dense, dense.size, dense.shape[1], product)
        return product

    def dot_sparse(self, other: "Csr") -> Floats:
        """The product with a sparse matrix of `width` rows, as a dense one."""
        if len(other) != self.width:
            raise ValueError(f"{self.width} columns cannot meet {len(other)} rows")
        product = np.zeros((len(self), other.width), np.float32)
        _multiply_sparse(
            self.indptr, self.indices, self.data, len(self), other.indptr, other.indices, other.data, other.width,
            product,
        )  # fmt: skip
        return product

    def sum_rows(self, rows: Array, offsets: Longs, *, presence: bool = False) -> "Csr":
        """Row `g` sums the rows `rows[offsets[g]:offsets[g + 1]]`; with `presence`, each entry counts as 1."""
        rows = np.ascontiguousarray(rows, np.int64)
        groups = len(offsets) - 1
        room = min(int((self.indptr[rows + 1] - self.indptr[rows]).sum()), groups * self.width) + 1
        indptr, indices, data = np.zeros(groups + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
        sums = np.zeros(self.width, np.float32)
        _sum_rows(self.indptr, self.indices, self.data, presence, rows, offsets, groups, sums, indptr, indices, data)
        return Csr(indptr, indices[: indptr[-1]], data[: indptr[-1]], self.width)

    def transposed(self) -> "Csr":
        indptr = offsets_of(self.row_counts())
        indices, data = np.empty_like(self.indices), np.empty_like(self.data)
        _transpose(self.indptr, self.indices, self.data, len(self), indptr.copy(), indices, data)
        return Csr(indptr, indices, data, len(self))


def panels(rows: int, columns: int) -> Iterator[tuple[slice, Floats]]:
    """Room for a few columns of a table at a time, whose rows are visited at random and so should stay in the cache.

    A whole set of lanes can be reached past the last row.
    """
    room = aligned_zeros(1, rows * min(columns, LANES) + LANES)[0]
    for first in range(0, columns, LANES):
        used = min(LANES, columns - first)
        yield slice(first, first + used), room[: rows * used].reshape(rows, used)


def assemble(pieces: Sequence[tuple[Sequence[Csr], Array]]) -> Csr:
    """Stack pieces from top to bottom. A piece is some matrices that stand side by side, and the rows to take."""
    matrix = Csr.unfilled(np.concatenate([_lengths(*piece) for piece in pieces]), sum(b.width for b in pieces[0][0]))
    first = 0
    for blocks, rows in pieces:
        matrix.fill(np.arange(first, first + len(rows)), blocks, rows)
        first += len(rows)
    return matrix


def _lengths(blocks: Sequence[Csr], rows: Array) -> Longs:
    return sum((block.indptr[rows + 1] - block.indptr[rows] for block in blocks), np.zeros(len(rows), np.int64))


def side_by_side(blocks: Sequence[Csr]) -> Csr:
    return blocks[0] if len(blocks) == 1 else assemble([(blocks, np.arange(len(blocks[0])))])


def top_to_bottom(matrices: Sequence[Csr]) -> Csr:
    return matrices[0] if len(matrices) == 1 else assemble([([matrix], np.arange(len(matrix))) for matrix in matrices])


def occurrences(ids: Ints, width: int) -> Ints:
    """`np.bincount` for 32-bit ids below `width`, without its copy and without the GIL."""
    return Csr(np.array([0, len(ids)]), ids, np.empty(0, np.float32), width).row_counts()


def count_ids(layers: Sequence[Ints], widths: Sequence[int], offsets: Longs) -> Csr:
    """Count the ids in each run of some parallel sequences, whose columns stand side by side.

    An id that is negative, or beyond its layer's width, is not counted.
    """
    runs, width = len(offsets) - 1, sum(widths)
    room = len(layers) * int(offsets[-1]) + 1
    indptr, indices, data = np.zeros(runs + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
    stacked = layers[0] if len(layers) == 1 else np.concatenate(layers)
    counts = np.zeros(width + 1, np.int32)
    _count_ids(stacked, offsets_of(widths), len(layers), offsets, runs, counts, indptr, indices, data)
    return Csr(indptr, indices[: indptr[-1]], data[: indptr[-1]], width)


@kernel
def _count_ids(
    ids: Ints, bases: Longs, layers: int, offsets: Longs, runs: int, counts: Ints, indptr: Longs, indices: Ints,
    data: Floats,
) -> None:  # fmt: skip
    # Uncounted ids go to a spare column that is never new, which keeps the inner loop free of branches.
    spare, total, size = bases[layers], offsets[runs], 0
    for run in range(runs):
        counts[spare] = 1
        for layer in range(layers):
            base, width = bases[layer], bases[layer + 1] - bases[layer]
            for at in range(layer * total + offsets[run], layer * total + offsets[run + 1]):
                column = base + ids[at] if (ids[at] >= 0) & (ids[at] < width) else spare
                before = counts[column]
                counts[column] = before + 1
                indices[size] = column
                size += before == 0
        for at in range(indptr[run], size):
            data[at] = counts[indices[at]]
            counts[indices[at]] = 0
        indptr[run + 1] = size


@kernel
def _count_entries(indptr: Longs, indices: Ints, rows: Longs, count: int, counts: Ints) -> None:
    for taken in range(count):
        for at in range(indptr[rows[taken]], indptr[rows[taken] + 1]):
            counts[indices[at]] += 1


@kernel
def _add_entries(indices: Ints, data: Floats, count: int, sums: Doubles) -> None:
    for at in range(count):
        sums[indices[at]] += data[at]


@kernel
def _copy_rows(
    indptr: Longs, indices: Ints, data: Floats, rows: Longs, count: int, shift: int, cursors: Longs, to_indices: Ints,
    to_data: Floats,
) -> None:  # fmt: skip
    for taken in range(count):
        start, to = indptr[rows[taken]], cursors[taken]
        length = indptr[rows[taken] + 1] - start
        for at in range(length):
            to_indices[to + at] = indices[start + at] + shift
        for at in range(length):
            to_data[to + at] = data[start + at]
        cursors[taken] = to + length


@kernel
def _renumber(
    indptr: Longs, indices: Ints, data: Floats, rows: int, numbers: Ints, to_indptr: Longs, to_indices: Ints,
    to_data: Floats,
) -> None:  # fmt: skip
    size = 0
    for row in range(rows):
        for at in range(indptr[row], indptr[row + 1]):
            to_indices[size], to_data[size] = numbers[indices[at]], data[at]
            size += numbers[indices[at]] >= 0
        to_indptr[row + 1] = size


def _add_lanes(sums: Floats, dense: Floats, size: int, start: int, ones: Floats, factor: float) -> None:
    """Lanes may reach into the next row of `dense`, but not past its end."""
    if start + LANES > size:
        rest = new_lanes()
        for lane in range(LANES):
            rest[lane] = dense[min(start + lane, size - 1)]
        add_products(sums, 0, rest, 0, ones, factor)
    else:
        add_products(sums, 0, dense, start, ones, factor)


@kernel
def _multiply(
    indptr: Longs, indices: Ints, data: Floats, rows: int, dense: Floats, size: int, outputs: int, product: Floats
) -> None:
    # Two sums, so that one addition need not wait for the last.
    even, odd, ones = new_lanes(), new_lanes(), new_lanes()
    for lane in range(LANES):
        ones[lane] = 1
    for row in range(rows):
        start, end = indptr[row], indptr[row + 1]
        if outputs == 1:
            total = np.float32(0)
            for at in range(start, end):
                total += data[at] * dense[indices[at]]
            product[row] = total
            continue
        for first in range(0, outputs, LANES):
            for lane in range(LANES):
                even[lane] = odd[lane] = 0
            for at in range(start + 1, end, 2):
                _add_lanes(even, dense, size, indices[at - 1] * outputs + first, ones, data[at - 1])
                _add_lanes(odd, dense, size, indices[at] * outputs + first, ones, data[at])
            if (end - start) & 1:
                _add_lanes(even, dense, size, indices[end - 1] * outputs + first, ones, data[end - 1])
            for lane in range(min(LANES, outputs - first)):
                product[row * outputs + first + lane] = even[lane] + odd[lane]


@kernel
def _multiply_sparse(
    indptr: Longs, indices: Ints, data: Floats, rows: int, by_indptr: Longs, by_indices: Ints, by_data: Floats,
    outputs: int, product: Floats,
) -> None:  # fmt: skip
    for row in range(rows):
        for at in range(indptr[row], indptr[row + 1]):
            value, start = data[at], by_indptr[indices[at]]
            for by in range(start, by_indptr[indices[at] + 1] if value != 0 else start):
                product[row * outputs + by_indices[by]] += value * by_data[by]


@kernel
def _sum_rows(
    indptr: Longs, indices: Ints, data: Floats, presence: bool, rows: Longs, offsets: Longs, groups: int,
    sums: Floats, to_indptr: Longs, to_indices: Ints, to_data: Floats,
) -> None:  # fmt: skip
    size = 0
    for group in range(groups):
        for taken in range(offsets[group], offsets[group + 1]):
            for at in range(indptr[rows[taken]], indptr[rows[taken] + 1]):
                before = sums[indices[at]]
                after = before + (np.float32(1) if presence else data[at])
                # A sum of zero would look like a column not met yet.
                sums[indices[at]] = after if after != 0 else np.float32(1e-30)
                to_indices[size] = indices[at]
                size += before == 0
        for at in range(to_indptr[group], size):
            to_data[at] = sums[to_indices[at]]
            sums[to_indices[at]] = 0
        to_indptr[group + 1] = size


@kernel
def _transpose(
    indptr: Longs, indices: Ints, data: Floats, rows: int, cursors: Longs, to_indices: Ints, to_data: Floats
) -> None:
    for row in range(rows):
        for at in range(indptr[row], indptr[row + 1]):
            to = cursors[indices[at]]
            to_indices[to], to_data[to] = row, data[at]
            cursors[indices[at]] = to + 1
