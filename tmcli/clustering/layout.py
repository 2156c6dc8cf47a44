"""Places documents on a plane, neighbours close together, by t-SNE (van der Maaten and Hinton 2008)."""

import numpy as np

from tmcli.arrays import Floats, Ints, Longs
from tmcli.clustering import matrices
from tmcli.clustering.factors import singular_vectors
from tmcli.clustering.graph import Graph
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points
from tmcli.kernels import kernel
from tmcli.parallel import SERIAL
from tmcli.sparse import Csr

# Steps, how much the pull of neighbours is exaggerated, and momentum.
_PHASES = ((60, 8, 0.5), (140, 1.2, 0.8))
_LSA_DIMENSIONS = 50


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
    size, affinities = len(places), weights.data / max(float(weights.data.sum()), 1e-9)
    places = places.T.copy()
    velocity, pulls, pushes = np.zeros((3, 2, size), np.float32)
    for steps, exaggeration, momentum in _PHASES:
        for _ in range(steps):
            total = _forces(weights.indptr, weights.indices, affinities, size, places[0], places[1], pulls, pushes)
            velocity = momentum * velocity - (exaggeration * pulls - pushes / max(total, 1e-3)) * (size / exaggeration)
            places += velocity
    return places.T


@kernel
def _forces(
    indptr: Longs, indices: Ints, affinities: Floats, size: int, x: Floats, y: Floats, pulls: Floats, pushes: Floats
) -> float:
    """Pulls are Σⱼ pᵢⱼ wᵢⱼ (zᵢ − zⱼ) and pushes Σⱼ wᵢⱼ² (zᵢ − zⱼ), for wᵢⱼ = 1 / (1 + |zᵢ − zⱼ|²). Returns Σ w."""
    total, one = 0.0, np.float32(1)
    for own in range(size):
        own_x, own_y = x[own], y[own]
        along = across = nearness = np.float32(0)
        for at in range(indptr[own], indptr[own + 1]):
            gap_x, gap_y = own_x - x[indices[at]], own_y - y[indices[at]]
            pull = affinities[at] / (one + gap_x * gap_x + gap_y * gap_y)
            along, across = along + pull * gap_x, across + pull * gap_y
        pulls[own], pulls[size + own] = along, across
        along = across = np.float32(0)
        for other in range(own):
            gap_x, gap_y = own_x - x[other], own_y - y[other]
            weight = one / (one + gap_x * gap_x + gap_y * gap_y)
            push_x, push_y = weight * weight * gap_x, weight * weight * gap_y
            along, across, nearness = along + push_x, across + push_y, nearness + weight
            pushes[other] -= push_x
            pushes[size + other] -= push_y
        pushes[own], pushes[size + own] = along, across
        total += 2 * float(nearness)
    return total
