"""The same few operations on sparse and dense rows, so that each method is written once."""

from typing import Any

import numpy as np

from tmcli.arrays import Array, Floats, Ints, Longs, offsets_of, owners
from tmcli.kernels import kernel
from tmcli.lanes import LANES, add_products, new_lanes
from tmcli.sparse import Csr, top_to_bottom

Matrix = Csr | Floats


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


def unit(table: Array, axis: int = 1) -> Floats:
    """Rows, or columns, of length 1; one of zeros stays so."""
    lengths = np.sqrt(np.einsum("ij,ij->i" if axis else "ij,ij->j", table, table))
    return np.asarray(table / np.expand_dims(np.maximum(lengths, 1e-20), axis), np.float32)


def unit_rows(matrix: Matrix) -> Matrix:
    return unit_sparse_rows(matrix) if isinstance(matrix, Csr) else unit(matrix)


def unit_sparse_rows(matrix: Csr) -> Csr:
    lengths = np.maximum(np.sqrt(squared_lengths(matrix)), np.float32(1e-20))
    return matrix.with_data(matrix.data / np.repeat(lengths, np.diff(matrix.indptr)))


def product(matrix: Matrix, table: Array) -> Floats:
    """`matrix @ table`"""
    if not isinstance(matrix, Csr):
        return matrix @ np.asarray(table, np.float32)
    if len(table) != matrix.width:
        raise ValueError(f"{matrix.width} columns cannot meet {len(table)} rows")
    outputs, padded = table.shape[1], _with_slack(*table.shape)
    sums = np.empty((len(matrix), outputs), np.float32)
    padded[: len(table)] = table
    _multiply(matrix.indptr, matrix.indices, matrix.data, len(matrix), False, padded, outputs, sums)
    return sums


def transposed_product(matrix: Matrix, table: Array) -> Floats:
    """`matrix.T @ table`"""
    table = np.ascontiguousarray(table, np.float32)
    if not isinstance(matrix, Csr):
        return matrix.T @ table
    if len(table) != len(matrix):
        raise ValueError(f"{len(matrix)} rows cannot meet {len(table)}")
    sums = _with_slack(matrix.width, table.shape[1])
    _multiply(matrix.indptr, matrix.indices, matrix.data, len(matrix), True, table, table.shape[1], sums)
    return sums[: matrix.width]


def _with_slack(rows: int, columns: int) -> Floats:
    """Zeros, with room for the kernel to reach a whole set of lanes past the last row."""
    return np.zeros((rows + LANES // max(columns, 1) + 1, columns), np.float32)


def softmax(scores: Floats) -> tuple[Floats, Floats]:
    """Each row as shares, and the logarithm of what it was divided by."""
    highest = scores.max(axis=1, keepdims=True)
    # Shares too small for a normal float would slow down all that is computed from them.
    shares = np.exp(np.maximum(scores - highest, -30))
    totals = shares.sum(axis=1, keepdims=True)
    return shares / totals, (np.log(totals) + highest)[:, 0]


def cosine_distances(matrix: Matrix) -> Floats:
    """Between every two rows, which have length 1."""
    rows = matrix.to_scipy() if isinstance(matrix, Csr) else matrix
    distances = np.empty((len(matrix), len(matrix)), np.float32)
    for start in range(0, len(matrix), 1000):
        # Each pair is computed once, so that rounding cannot break the symmetry.
        block = rows[start : start + 1000] @ rows[start:].T
        block = (1 - (block if isinstance(block, np.ndarray) else block.toarray())).clip(0)
        corner = np.triu(block[:, : len(block)], 1)
        block[:, : len(block)] = corner + corner.T
        distances[start : start + 1000, start:], distances[start:, start : start + 1000] = block, block.T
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
def _multiply(
    indptr: Longs, indices: Ints, data: Floats, rows: int, transposed: bool, table: Floats, outputs: int, sums: Floats
) -> None:
    """Lanes past the end of a row overlap the next one, to which they add zero."""
    held, ones = new_lanes(), new_lanes()
    for lane in range(LANES):
        ones[lane] = 1
    for row in range(rows):
        for first in range(0, outputs, LANES):
            used = min(LANES, outputs - first)
            if transposed:
                for lane in range(LANES):
                    held[lane] = table[row * outputs + first + lane] if lane < used else 0
                for at in range(indptr[row], indptr[row + 1]):
                    add_products(sums, indices[at] * outputs + first, held, 0, ones, data[at])
            else:
                for lane in range(LANES):
                    held[lane] = 0
                for at in range(indptr[row], indptr[row + 1]):
                    add_products(held, 0, table, indices[at] * outputs + first, ones, data[at])
                for lane in range(used):
                    sums[row * outputs + first + lane] = held[lane]
