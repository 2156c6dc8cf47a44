"""Latent semantic analysis. A topic is a singular vector, so its terms' weights have signs."""

from tmcli.clustering.factors import singular_vectors
from tmcli.clustering.points import Points
from tmcli.topics.result import Topics, Weighted, as_shares


def fit(vectors: Points, weighted: Weighted, k: int, seed: int) -> Topics:
    """A document's mixture is how the square of its length divides among the topics."""
    axes = singular_vectors(vectors, k, seed, rounds=7)[1]
    return Topics(axes, as_shares(vectors.product(axes) ** 2, 1))
