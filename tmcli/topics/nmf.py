"""Non-negative matrix factorization by least squares, one topic at a time (Cichocki and Phan 2009)."""

import numpy as np

from tmcli import feedback
from tmcli.arrays import Floats
from tmcli.clustering import matrices
from tmcli.clustering.factors import singular_vectors
from tmcli.clustering.points import Points
from tmcli.topics.result import Topics, Weighted, as_shares

_MOST_ROUNDS = 100
# A round that adds less than this share to the explained sum of squares is the last.
_TOLERANCE = 2e-4


def fit(vectors: Points, weighted: Weighted, k: int, seed: int) -> Topics:
    documents, terms = factorize(vectors, k, seed)
    return Topics(as_shares(terms, 0), as_shares(documents * terms.sum(axis=0), 1))


def factorize(vectors: Points, k: int, seed: int, tolerance: float = _TOLERANCE) -> tuple[Floats, Floats]:
    """W and H, each with a column for each topic, so that `W @ H.T` is near the vectors."""
    documents, terms = _start(vectors, k, seed)
    explained = 0.0
    with feedback.progress("Finding topics", None) as advance:
        for done in range(_MOST_ROUNDS):
            _descend(terms, vectors.transposed_product(documents.T), documents @ documents.T)
            products, overlaps = vectors.product(terms.T), terms @ terms.T
            _descend(documents, products, overlaps)
            before = explained
            explained = float(2 * np.vdot(documents, products.T) - np.vdot(overlaps, documents @ documents.T))
            advance(done + 1)
            if explained - before <= tolerance * explained:
                break
    return documents.T.copy(), terms.T.copy()


def _descend(factor: Floats, products: Floats, overlaps: Floats) -> None:
    """Make each row of `factor` the best that it can be, given the others."""
    targets = products.T.copy()
    for topic in np.flatnonzero(overlaps.diagonal() > 1e-20):
        factor[topic] += (targets[topic] - overlaps[topic] @ factor) / overlaps[topic, topic]
        np.maximum(factor[topic], 0, out=factor[topic])


def _start(vectors: Points, k: int, seed: int) -> tuple[Floats, Floats]:
    """The larger side of each pair of singular vectors (Boutsidis and Gallopoulos 2008), a row for each topic."""
    right = singular_vectors(vectors, k, seed, rounds=3)[1]
    sides = [(sign * vectors.product(right).T, sign * right.T) for sign in (1, -1)]
    (left, right), (other_left, other_right) = ((a.clip(0), b.clip(0)) for a, b in sides)
    lengths = matrices.squared_lengths
    is_larger = (lengths(left) * lengths(right) >= lengths(other_left) * lengths(other_right))[:, None]
    return np.where(is_larger, left, other_left).copy(), np.where(is_larger, right, other_right).copy()
