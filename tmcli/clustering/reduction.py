"""Maps from weighted features to a few dense dimensions, which apply to new documents too."""

import numpy as np

from tmcli.arrays import Array, Floats, unit_rows
from tmcli.clustering import matrices
from tmcli.clustering.factors import singular_vectors
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points
from tmcli.clustering.problem import Problem
from tmcli.errors import InputError
from tmcli.frozen import frozen

MOST_STANDARDIZED = 4096
_AUTOENCODER_INPUTS = 256


@frozen
class Encoder:
    """Layers of `x @ weights + bias`. After each comes "unit" (scaling to length 1), "tanh" or nothing."""

    layers: list[tuple[Floats, Floats, str]]

    def encode(self, block: Matrix) -> Matrix:
        if not self.layers:
            return block
        is_filled = matrices.squared_lengths(block) > 0
        for weights, bias, then in self.layers:
            sums = matrices.product(block, weights) + bias
            block = unit_rows(sums) if then == "unit" else np.tanh(sums) if then == "tanh" else sums
        return matrices.dense(block) * is_filled[:, None]

    def applied(self, points: Points) -> Points:
        if not self.layers:
            return points
        return Points.of(points.gather(lambda block, _: matrices.dense(self.encode(block))), points.workers)

    def width_from(self, width: int) -> int:
        """Raises ValueError where the layers do not fit together."""
        for weights, bias, _ in self.layers:
            if weights.shape != (width, len(bias)):
                raise ValueError("its layers do not fit together")
            width = len(bias)
        return width


def fit_encoder(name: str, problem: Problem, dimensions: int) -> Encoder:
    """`name` is one of the registry's `REDUCTIONS`."""
    if name == "none":
        return Encoder([])
    sample = Points.of(problem.sample, problem.points.workers)
    if name == "autoencoder":
        return _autoencoder(sample, dimensions, problem.seed)
    centre = sample.mean() if name in ("pca", "standard") and len(sample) > 1 else None
    if name == "standard":
        weights = _standardizing(sample)
    elif name == "spectral":
        weights = _spectral(problem, sample, dimensions)
    else:
        weights = singular_vectors(sample, dimensions, problem.seed, centre=centre)[1]
    bias = np.zeros(weights.shape[1], np.float32) if centre is None else -centre @ weights
    return Encoder([(weights, bias, "" if problem.euclidean else "unit")])


def _standardizing(sample: Points) -> Floats:
    """z-scores: with cosines between relative frequencies of function words, this is the Cosine Delta of stylometry."""
    if sample.width > MOST_STANDARDIZED:
        raise InputError(
            f"--reduce standard takes up to {MOST_STANDARDIZED:,} features, and there are {sample.width:,}; use"
            " --reduce pca, or --features of a narrower type"
        )
    mean = sample.mean()
    spread = np.sqrt(sample.total(lambda block, _: ((matrices.dense(block) - mean) ** 2).sum(axis=0)) / len(sample))
    return np.diag(1 / np.where(spread > 1e-7, spread, 1)).astype(np.float32)


def _spectral(problem: Problem, sample: Points, dimensions: int) -> Floats:
    """A term stands where its documents stand in the neighbour graph's eigenvectors, and a document among its terms."""
    values, vectors = problem.graph.embedding(min(dimensions, max(len(sample) // 4, 4)), problem.seed)
    if values[0] <= 0:
        return singular_vectors(sample, dimensions, problem.seed)[1]
    places = unit_rows(vectors * values.clip(0))
    masses = sample.total(lambda block, _: _magnitudes(block))
    # A rare term's place is uncertain, and is drawn towards the middle.
    return sample.transposed_product(places - places.mean(axis=0)) / (masses + masses.mean() / 2)[:, None]  # type: ignore[no-any-return]


def _magnitudes(block: Matrix) -> Array:
    if isinstance(block, np.ndarray):
        return np.abs(block).sum(axis=0)  # type: ignore[no-any-return]
    return block.with_data(np.abs(block.data)).column_sums()


def _autoencoder(sample: Points, dimensions: int, seed: int) -> Encoder:
    """A network that learns to pass the leading LSA dimensions through a narrow layer."""
    from tmcli.clustering.autoencoder import encoding_layers

    axes = singular_vectors(sample, max(_AUTOENCODER_INPUTS, dimensions), seed, rounds=3)[1]
    projected = unit_rows(sample.product(axes))
    mean, scale = projected.mean(axis=0), np.float32(np.sqrt(axes.shape[1]) / 2)
    (first, first_bias), (second, second_bias) = encoding_layers((projected - mean) * scale, dimensions, seed)
    return Encoder([
        (axes, np.zeros(axes.shape[1], np.float32), "unit"),
        (first * scale, first_bias - scale * mean @ first, "tanh"),
        (second, second_bias, "tanh"),
        (np.eye(dimensions, dtype=np.float32), np.zeros(dimensions, np.float32), "unit"),
    ])  # fmt: skip
