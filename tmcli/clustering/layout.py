"""Places documents on a plane, neighbours close together, by t-SNE (van der Maaten and Hinton 2008)."""

import numpy as np

from tmcli.arrays import Floats, owners
from tmcli.clustering import matrices
from tmcli.clustering.factors import singular_vectors
from tmcli.clustering.graph import Graph
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points
from tmcli.parallel import SERIAL
from tmcli.sparse import Csr

# Steps, how much the pull of neighbours is exaggerated, and momentum.
_PHASES = ((60, 8, 0.5), (140, 1.2, 0.8))
_LSA_DIMENSIONS = 50
# Rows of the table of all pairs that stay in the processor's cache.
_BLOCK = 64


def layout(vectors: Matrix, seed: int = 0) -> Floats:
    """An x and a y from 0 to 1 for each row. Time grows with the square of their number."""
    size = len(vectors)
    places = np.random.default_rng(seed).standard_normal((size, 2), np.float32) * np.float32(0.01)
    if size > 3:
        if isinstance(vectors, Csr) and size > 4 * _LSA_DIMENSIONS:
            vectors = matrices.product(vectors, singular_vectors(Points.of(vectors), _LSA_DIMENSIONS, seed)[1])
        graph = Graph.of(matrices.unit_rows(vectors), SERIAL)
        places = _descended(graph.normalized, places + graph.embedding(3, seed)[1][:, 1:])
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return (places / max(2 * float(places.max()), 1e-9) + 0.5).clip(0, 1)


def _descended(weights: Csr, places: Floats) -> Floats:
    size, sources = len(places), owners(weights.indptr)
    affinities, velocity = weights.data / max(float(weights.data.sum()), 1e-9), np.zeros_like(places)
    for steps, exaggeration, momentum in _PHASES:
        for _ in range(steps):
            x, y = (axis[sources] - axis[weights.indices] for axis in places.T.copy())
            pulls = _weighted_gaps(
                matrices.product(weights.with_data(affinities / (1 + x * x + y * y)), _with_ones(places)), places
            )
            velocity = momentum * velocity - (exaggeration * pulls - _pushes(places)) * (size / exaggeration)
            places = places + velocity
    return places


def _pushes(places: Floats) -> Floats:
    """Σⱼ wᵢⱼ² (yᵢ − yⱼ) / Σ w, where wᵢⱼ = 1 / (1 + |yᵢ − yⱼ|²)."""
    extended, squares = _with_ones(places), matrices.squared_lengths(places)
    left, right = np.column_stack([extended, squares]), np.vstack([-2 * places.T, 1 + squares, extended[:, 2]])
    sums, total = np.empty_like(extended), -float(len(places))
    for start in range(0, len(places), _BLOCK):
        nearness = np.reciprocal(left[start : start + _BLOCK] @ right)
        total += float(nearness.sum())
        sums[start : start + _BLOCK] = np.square(nearness, out=nearness) @ extended
    return _weighted_gaps(sums, places) / max(total, 1e-3)


def _with_ones(places: Floats) -> Floats:
    return np.column_stack([places, np.ones(len(places), np.float32)])


def _weighted_gaps(sums: Floats, places: Floats) -> Floats:
    """Σⱼ wᵢⱼ (yᵢ − yⱼ), from the product of the weights with the places and a column of ones."""
    return sums[:, 2:] * places - sums[:, :2]
