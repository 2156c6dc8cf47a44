"""The same few operations on sparse and dense rows, so that each method is written once."""

from typing import Any

import numpy as np

from tmcli import arrays
from tmcli.arrays import Array, Floats, Ints, Longs, offsets_of, owners
from tmcli.kernels import kernel
from tmcli.lanes import LANES, add_products, new_lanes
from tmcli.sparse import Csr, panels, top_to_bottom

Matrix = Csr | Floats
_CACHED_ROWS = 16


def width_of(matrix: Matrix) -> int:
    return matrix.width if isinstance(matrix, Csr) else int(matrix.shape[1])


def state_of(matrix: Matrix) -> Any:
    return matrix.state() if isinstance(matrix, Csr) else matrix


def from_state(state: Any) -> Matrix:
    if isinstance(state, dict):
        return Csr.from_state(state)
    if np.ndim(state) != 2:
        raise ValueError("it has something else in place of a matrix")
    return np.asarray(state, np.float32)


def take(matrix: Matrix, rows: Array) -> Matrix:
    return matrix.take(rows) if isinstance(matrix, Csr) else matrix[rows]


def stretch(matrix: Matrix, start: int, end: int) -> Matrix:
    """Consecutive rows, not copied."""
    if not isinstance(matrix, Csr):
        return matrix[start:end]
    indptr = matrix.indptr[start : end + 1]
    entries = slice(indptr[0], indptr[-1])
    return Csr(indptr - indptr[0], matrix.indices[entries], matrix.data[entries], matrix.width)


def stacked(matrices: list[Matrix]) -> Matrix:
    sparse = [matrix for matrix in matrices if isinstance(matrix, Csr)]
    return top_to_bottom(sparse) if sparse else np.concatenate([dense(matrix) for matrix in matrices])


def dense(matrix: Matrix) -> Floats:
    if not isinstance(matrix, Csr):
        return matrix
    table = np.zeros((len(matrix), matrix.width), np.float32)
    table[owners(matrix.indptr), matrix.indices] = matrix.data
    return table


def squared_lengths(matrix: Matrix) -> Floats:
    if not isinstance(matrix, Csr):
        return np.einsum("ij,ij->i", matrix, matrix)  # type: ignore[no-any-return]
    squares, filled = np.zeros(len(matrix), np.float32), np.diff(matrix.indptr) > 0
    squares[filled] = np.add.reduceat(matrix.data * matrix.data, matrix.indptr[:-1][filled])
    return squares


def unit_rows(matrix: Matrix) -> Matrix:
    return unit_sparse_rows(matrix) if isinstance(matrix, Csr) else arrays.unit_rows(matrix)


def unit_sparse_rows(matrix: Csr) -> Csr:
    lengths = np.maximum(np.sqrt(squared_lengths(matrix)), np.float32(1e-20))
    return matrix.with_data(matrix.data / np.repeat(lengths, np.diff(matrix.indptr)))


def product(matrix: Matrix, table: Array) -> Floats:
    """`matrix @ table`"""
    return matrix.dot(table) if isinstance(matrix, Csr) else matrix @ np.asarray(table, np.float32)


def transposed_product(matrix: Matrix, table: Array) -> Floats:
    """`matrix.T @ table`"""
    table = np.ascontiguousarray(table, np.float32)
    if not isinstance(matrix, Csr):
        return matrix.T @ table
    if len(table) != len(matrix):
        raise ValueError(f"{len(matrix)} rows cannot meet {len(table)}")
    sums = np.empty((matrix.width, table.shape[1]), np.float32)
    for columns, panel in panels(*sums.shape):
        panel[:] = 0
        parts = matrix.indptr, matrix.indices, matrix.data
        _scatter(*parts, len(matrix), table, columns.start, table.shape[1], panel, panel.shape[1])
        sums[:, columns] = panel
    return sums


def softmax(scores: Floats) -> tuple[Floats, Floats]:
    """Each row as shares, and the logarithm of what it was divided by."""
    highest = scores.max(axis=1, keepdims=True)
    # Shares too small for a normal float would slow down all that is computed from them.
    shares = np.exp(np.maximum(scores - highest, -30))
    totals = shares.sum(axis=1, keepdims=True)
    return shares / totals, (np.log(totals) + highest)[:, 0]


def cosine_distances(matrix: Matrix) -> Floats:
    """Between every two rows, which have length 1."""
    distances = matrix.dot_sparse(matrix.transposed()) if isinstance(matrix, Csr) else matrix @ matrix.T.copy()
    for start in range(0, len(distances), _CACHED_ROWS):
        block = distances[start : start + _CACHED_ROWS]
        np.subtract(1, block, out=block).clip(0, 2, out=block)
    np.fill_diagonal(distances, 0)
    return distances


def members(labels: Array, groups: int) -> tuple[Longs, Longs]:
    """Rows in order of their group, and where each group starts. A negative label is in none."""
    rows = np.flatnonzero(labels >= 0)
    return rows[np.argsort(labels[rows], kind="stable")], offsets_of(np.bincount(labels[rows], minlength=groups))


def group_sums(matrix: Matrix, labels: Array, groups: int) -> Floats:
    """A column for each group: the sum of its rows."""
    if isinstance(matrix, Csr):
        return dense(matrix.sum_rows(*members(labels, groups))).T
    indicator = Csr.of(offsets_of(labels >= 0), labels[labels >= 0], np.ones((labels >= 0).sum()), groups)
    return transposed_product(indicator, matrix).T


@kernel
def _scatter(
    indptr: Longs, indices: Ints, data: Floats, rows: int, table: Floats, first: int, columns: int, panel: Floats,
    used: int,
) -> None:  # fmt: skip
    """From `used` columns of the table. Lanes past the end of a panel's row overlap the next, and add zero to it."""
    held, ones = new_lanes(), new_lanes()
    for row in range(rows):
        for lane in range(LANES):
            held[lane], ones[lane] = table[row * columns + first + lane] if lane < used else 0, 1
        for at in range(indptr[row], indptr[row + 1]):
            add_products(panel, indices[at] * used, held, 0, ones, data[at])
