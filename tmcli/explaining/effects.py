"""What some features do to a model's scores: exactly where it is linear, and by an estimate where it is not."""

from collections.abc import Callable

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Floats, offsets_of, owners
from tmcli.learners.shapes.ensemble import Ensemble
from tmcli.learners.shapes.exemplars import KernelMachine, Nearest, Resemblance
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.shapes.network import Network
from tmcli.learners.shapes.presence import Presence
from tmcli.learners.shapes.rules import Rules
from tmcli.learners.shapes.shape import Shape
from tmcli.learners.shapes.trees import LEAF, Trees
from tmcli.sparse import Csr

_MOST_TESTED_FEATURES = 5000
_ENTRIES_SAMPLED = 4_000_000
_FEWEST_ORDERS, _MOST_ORDERS = 4, 64

# From vectors to a row for each, with a column for each output.
Effect = Callable[[Csr], Floats]


def is_additive(shape: Shape) -> bool:
    """Whether its scores are a constant plus something for each feature."""
    if isinstance(shape, Ensemble):
        return not shape.hard and all(map(is_additive, shape.members))
    return isinstance(shape, Linear) or (isinstance(shape, KernelMachine) and shape.kernel.name == "linear")


def resting_scores(shape: Shape) -> Floats:
    """Those of a text with no feature, as one row."""
    return shape.scores(empty_rows(1, shape.width))


def empty_rows(height: int, width: int) -> Csr:
    return Csr.unfilled(np.zeros(height, np.int64), width)


def used_columns(shape: Shape) -> Array | None:
    """Where a model reads only some, those; of a large forest, the ones that it tests most often."""
    if isinstance(shape, Trees):
        columns, tests = np.unique(shape.features[shape.features != LEAF], return_counts=True)
        return columns[np.argsort(-tests, kind="stable")[:_MOST_TESTED_FEATURES]]
    if isinstance(shape, Rules):
        return np.unique(shape.conditions.table.indices)
    return shape.columns if isinstance(shape, Network) else None


def touches(shape: Shape, vectors: Csr) -> Bools:
    """For each row, whether it has a feature that the model reads."""
    used = used_columns(shape)
    return np.diff((vectors if used is None else vectors.keep_columns(used)).indptr) > 0


def effect_of(shape: Shape, whole: Csr | None = None) -> Effect:
    """What each vector adds to the scores by itself. `whole` is given where the vectors are parts of it."""
    if isinstance(shape, Ensemble):
        members = [(effect_of(member, whole), w) for member, w in zip(shape.members, shape.weights, strict=True)]
        return lambda vectors: np.sum([weight * effect(vectors) for effect, weight in members], axis=0)
    if isinstance(shape, Presence) and whole is not None:
        values, plain = whole.column_sums(), effect_of(Linear(shape.weights, shape.biases))
        divisors = np.where(values > 0, values, np.float32(np.inf))
        return lambda parts: plain(parts.with_data(np.divide(parts.data, divisors[parts.indices])))
    if isinstance(shape, Linear):
        return type(shape)(shape.weights, np.zeros_like(shape.biases)).scores
    if isinstance(shape, KernelMachine):
        weights = shape.kernel.points.transposed().dot(np.ascontiguousarray(shape.weights))
        return lambda vectors: vectors.dot(weights)
    if isinstance(shape, Nearest):
        return _votes(shape)
    if isinstance(shape, Resemblance):
        votes = _votes(shape.nearest, beyond_mean=shape.nearest.outputs > 1)
        return lambda vectors: np.pad(votes(vectors), [(0, 0), (0, 1)])  # Nothing moves the threshold.
    resting = resting_scores(shape)

    def alone(vectors: Csr) -> Floats:
        effects, rows = np.zeros((len(vectors), shape.outputs), np.float32), np.flatnonzero(touches(shape, vectors))
        if len(rows):
            effects[rows] = shape.scores(vectors.take(rows)) - resting
        return effects

    return alone


def _votes(shape: Nearest, *, beyond_mean: bool = True) -> Effect:
    """A term speaks for the answers of the documents that it brings nearer."""
    product = (shape.points.to_scipy().T @ shape.answers.to_scipy()).tocsr()
    votes = Csr.of(product.indptr, product.indices, product.data, shape.outputs)
    reach = shape.points.column_sums()[:, None]
    usual = shape.answers.column_sums() / len(shape.answers) * beyond_mean
    return lambda vectors: np.divide(vectors.dot_sparse(votes) - vectors.dot(reach) * usual, shape.count)


def shapley_values(value: Callable[[Csr], Doubles], players: Csr) -> Doubles:
    """The mean of what each row adds as the rows join in a random order. They add up to what all rows add."""
    count, width = len(players), players.width
    columns, places = np.unique(players.indices, return_inverse=True)
    orders = int(np.clip(_ENTRIES_SAMPLED // max(count * len(columns), 1), _FEWEST_ORDERS, _MOST_ORDERS))
    table = np.zeros((count, len(columns)))
    table[owners(players.indptr), places] = players.data
    random, gains = np.random.default_rng(0), np.zeros(count)
    for _ in range(orders):
        drawn = random.permutation(count)
        for order in drawn, drawn[::-1]:  # An order's reverse cancels much of its luck.
            sums = np.vstack([np.zeros(len(columns)), table[order].cumsum(axis=0)])
            rows, filled = np.nonzero(sums)
            lengths = np.bincount(rows, minlength=count + 1)
            gains[order] += np.diff(value(Csr.of(offsets_of(lengths), columns[filled], sums[rows, filled], width)))
    return gains / (2 * orders)
