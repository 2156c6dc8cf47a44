"""Leading eigenvectors and singular vectors by subspace iteration, which needs only products with the matrix."""

import numpy as np

from tmcli.arrays import Array, Floats
from tmcli.clustering import matrices
from tmcli.clustering.points import Points

_EXACT_SIZE = 400


def leading_eigenvectors(symmetric: Points, count: int, seed: int) -> tuple[Floats, Floats]:
    """Values, from the highest, and vectors of a matrix whose eigenvalues lie in [−1, 1].

    Each round applies a Chebyshev polynomial that is small on the unwanted values (Zhou and Saad 2007).
    """
    vectors: Array
    size, columns = len(symmetric), _padded(count + 4)
    if size <= max(_EXACT_SIZE, 2 * columns):
        values, vectors = np.linalg.eigh(matrices.dense(symmetric.take(np.arange(size))))
        return values[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count])
    vectors, cut = np.random.default_rng(seed).standard_normal((size, columns), np.float32), 0.2
    for degree in (5, 6, 6):
        centre, radius = np.float32((cut - 1) / 2), np.float32((cut + 1) / 2)
        before, vectors = vectors, (symmetric.product(vectors) - centre * vectors) * (1 / radius)
        for _ in range(degree - 1):
            after = symmetric.product(vectors)
            after -= centre * vectors
            after *= 2 / radius
            after -= before
            before, vectors = vectors, after
        vectors = _orthonormal(vectors)
        values, rotation = np.linalg.eigh(vectors.T @ symmetric.product(vectors))
        vectors, cut = vectors @ rotation, float(np.clip(values[0], 0, 0.95))
    return values[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count])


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
    precise = vectors.astype(np.float64)
    squares, rotation = np.linalg.eigh(precise.T @ precise)
    kept = squares >= squares[-1] * 1e-11
    return np.asarray(precise @ (rotation[:, kept] / np.sqrt(squares[kept].clip(1e-60))), np.float32)
