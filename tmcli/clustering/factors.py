"""Leading eigenvectors and singular vectors by subspace iteration, which needs only products with the matrix."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tmcli.arrays import Array, Floats
from tmcli.clustering import matrices
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points
from tmcli.lanes import LANES

_EXACT_SIZE = 400
# Single precision does while a Gram matrix's least eigenvalue is above this share of its greatest.
_WELL_CONDITIONED = 1e-4


def leading_eigenvectors(symmetric: Points, count: int, seed: int) -> tuple[Floats, Floats]:
    """Values, from the highest, and vectors of a matrix whose eigenvalues lie in [−1, 1].

    Each round applies a Chebyshev polynomial that is small on the unwanted values (Zhou and Saad 2007).
    """
    vectors: Array
    size, columns = len(symmetric), _padded(count + 4)
    matrix = symmetric.take(np.arange(size))
    if size <= max(_EXACT_SIZE, 2 * columns):
        values, vectors = np.linalg.eigh(matrices.dense(matrix))
        return values[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count])

    def by_columns(function: Callable[[Floats], Floats], table: Floats) -> Floats:
        """A few at a time, which stay in the processor's cache."""
        return np.hstack(symmetric.workers.each(function, np.hsplit(table, range(LANES, table.shape[1], LANES))))

    vectors, cut = np.random.default_rng(seed).standard_normal((size, columns), np.float32), 0.2
    for degree in (5, 6, 6):
        vectors = _orthonormal(by_columns(partial(_filtered, matrix, cut, degree), vectors))
        values, rotation = np.linalg.eigh(vectors.T @ by_columns(partial(matrices.product, matrix), vectors))
        vectors, cut = vectors @ rotation, float(np.clip(values[0], 0, 0.95))
    return values[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count])


def _filtered(matrix: Matrix, cut: float, degree: int, vectors: Floats) -> Floats:
    """Times the Chebyshev polynomial of the matrix that is small from −1 to `cut`."""
    centre, radius, before = np.float32((cut - 1) / 2), np.float32((cut + 1) / 2), vectors.copy()
    vectors = (matrices.product(matrix, before) - centre * before) * (1 / radius)
    for _ in range(degree - 1):
        after = matrices.product(matrix, vectors)
        after -= centre * vectors
        after *= 2 / radius
        after -= before
        before, vectors = vectors, after
    return vectors


def singular_vectors(
    points: Points, count: int, seed: int, *, centre: Floats | None = None, rounds: int = 5
) -> tuple[Floats, Floats]:
    """Values and right vectors (Halko, Martinsson and Tropp 2011), of the points less `centre`.

    There are fewer than `count` if the rank is lower. Each vector's largest entry is positive.
    """

    def forth(vectors: Floats) -> Floats:
        return points.product(vectors) if centre is None else points.product(vectors) - centre @ vectors

    def back(scores: Floats) -> Floats:
        sums = points.transposed_product(scores)
        return sums if centre is None else sums - np.outer(centre, scores.sum(axis=0))

    vectors = np.random.default_rng(seed).standard_normal((points.width, _padded(count + 10)), np.float32)
    for _ in range(rounds):
        vectors = _orthonormal(back(_orthonormal(forth(vectors))))
    scores = forth(vectors).astype(np.float64)
    squares, rotation = np.linalg.eigh(scores.T @ scores)
    vectors = vectors @ rotation[:, ::-1][:, :count].astype(np.float32)
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])
    return np.sqrt(squares[::-1][:count].clip(0)).astype(np.float32), vectors * signs


def _padded(columns: int) -> int:
    """Sparse products take no longer for a whole number of vector registers."""
    return -(-columns // 8) * 8


def _orthonormal(vectors: Array) -> Floats:
    """A basis of the columns' span, from their Gram matrix, which is several times as fast as a QR factorization."""
    squares, rotation = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    if squares[0] <= squares[-1] * _WELL_CONDITIONED:
        vectors = vectors.astype(np.float64)
        squares, rotation = np.linalg.eigh(vectors.T @ vectors)
    kept = squares >= squares[-1] * 1e-11
    scaled = rotation[:, kept] / np.sqrt(squares[kept].clip(1e-60))
    return np.asarray(vectors @ scaled.astype(vectors.dtype), np.float32)
