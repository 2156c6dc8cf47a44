"""Examples as most learners take them: one matrix in memory, perhaps of only the most telling features."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from tmcli.arrays import Array, Doubles, Floats, Longs
from tmcli.clustering.matrices import transposed_product
from tmcli.errors import InputError
from tmcli.features import statistics
from tmcli.frozen import frozen
from tmcli.learners import memory
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import Linear
from tmcli.sparse import Csr
from tmcli.truth import Task

T = TypeVar("T")
L = TypeVar("L", bound=Linear)

# The counts, the vectors, and a copy by columns.
_BYTES_PER_ENTRY = 32
# In documents; keeps a term that a small class has once from looking telling.
_RARITY_PENALTY = 3
# The log-odds that each of several labels starts at, so that it takes evidence to give one.
UNLIKELY = -4.0


@frozen
class Table:
    vectors: Csr
    # The features that it holds, out of `width`.
    columns: Longs
    width: int

    @classmethod
    def of(cls, examples: Examples, most_features: int | None = None) -> "Table":
        piles = examples.vectors
        columns = np.arange(piles.width)
        if most_features and most_features < piles.width:
            columns = _best(examples, _merits(examples), most_features)
            piles = piles.map(lambda matrix: matrix.keep_columns(columns))
        memory.require(
            _BYTES_PER_ENTRY * float(examples.frequencies[columns].sum(dtype=np.float64)),
            f"holding the features of {piles.height:,} documents at once",
            "use --learner svm, ridge or sgd, which work from disk",
        )
        return cls(piles.whole(), columns, examples.vectors.width)

    def linear(self, pieces: Iterable[tuple[Array, Any]], outputs: int, kind: type[L]) -> L:
        """From weights for these columns and biases, as `Linear.of` takes them."""

        def widened(weights: Array) -> Array:
            if len(self.columns) == self.width:
                return weights
            every = np.zeros((self.width, *weights.shape[1:]), np.float32)
            every[self.columns] = weights
            return every

        return kind.of(((widened(weights), biases) for weights, biases in pieces), self.width, outputs)


def telling_columns(examples: Examples, count: int) -> Callable[[int], Longs]:
    """For a class, the features whose presence best tells it from the rest, by chi-squared."""
    table, holders, documents = examples.class_frequencies(), examples.frequencies, len(examples.truth)
    shares, spreads = examples.truth.class_sizes() / documents, (holders + _RARITY_PENALTY) * (documents - holders + 1)

    def columns(label: int) -> Longs:
        surplus = table.take(np.array([label])).column_sums() - holders * shares[label]
        return _best(examples, surplus**2 / spreads, count)

    return columns


def _merits(examples: Examples) -> Doubles:
    """For classes, information gain. For numbers, the variance that each feature explains on its own."""
    truth, holders = examples.truth, examples.frequencies
    if truth.task is not Task.REGRESSION:
        return statistics.information_gain(examples.class_frequencies(), truth)
    factors = np.column_stack([np.ones(len(truth)), standardised(truth.targets)[0]])
    totals, squares = np.zeros((examples.vectors.width, 2)), np.zeros(examples.vectors.width)
    for matrix, rows in examples.vectors:
        totals += transposed_product(matrix, factors[rows])
        squares += matrix.with_data(matrix.data**2).column_sums()
    sums, covariances = totals.T
    spreads = np.maximum(squares - sums**2 / len(truth), 1e-6 * squares + 1e-30)
    return covariances**2 / spreads * holders / (holders + _RARITY_PENALTY)


def _best(examples: Examples, merits: Doubles, count: int) -> Longs:
    """Presence says nothing of dense features, so those are kept besides."""
    is_kept = examples.is_dense
    merits, count = np.where(is_kept, -np.inf, merits), min(count, len(merits))
    least = np.sort(merits)[-count]
    is_better = merits > least
    is_kept |= is_better
    is_kept[np.flatnonzero(merits == least)[: count - np.count_nonzero(is_better)]] = True
    return np.flatnonzero(is_kept)


def output_count(examples: Examples) -> int:
    return 1 if examples.truth.task is Task.REGRESSION else len(examples.outputs)


def for_each_output(examples: Examples, fit: Callable[[Array, Floats], T], always: T, class_weight: str) -> Iterator[T]:
    """Fit each class against the rest, from its members and row weights. A label of all documents gets `always`."""

    def one(output: int) -> T:
        members = examples.signs(output) > 0
        return always if members.all() else fit(members, examples.row_weights(class_weight, output))

    return examples.workers.map(one, examples.outputs, "Training")


def signs_and_weights(examples: Examples, outputs: Iterable[int], class_weight: str) -> tuple[Floats, Floats]:
    """Each with a row for every document, and a column for each of these classes against the rest."""
    signs, weights = zip(*((examples.signs(n), examples.row_weights(class_weight, n)) for n in outputs), strict=True)
    return np.column_stack(signs), np.column_stack(weights)


def standardised(targets: Doubles) -> tuple[Doubles, float, float]:
    """The targets with mean 0 and deviation 1, so that settings suit any unit; and the mean and deviation."""
    mean, spread = float(targets.mean()), float(targets.std()) or 1.0
    return (targets - mean) / spread, mean, spread


def answers(examples: Examples) -> Csr:
    """A row for each document: 1 for each output that it belongs to, or its target."""
    truth = examples.truth
    if truth.task is Task.REGRESSION:
        return Csr.from_dense(truth.targets[:, None])
    return memberships(examples).keep_columns(np.array(examples.outputs))


def memberships(examples: Examples) -> Csr:
    """A row for each document: 1 for each class that it belongs to."""
    truth = examples.truth
    return Csr.of(truth.offsets, truth.ids, np.ones(len(truth.ids)), len(truth.classes))


def exclusive_weights(examples: Examples, class_weight: str) -> Floats:
    """Row weights for a learner that fits all classes at once."""
    if class_weight == "none":
        return np.ones(len(examples.truth), np.float32)
    if not examples.truth.task.is_single_label:
        raise InputError(f"this learner has no class weights for a {examples.truth.task} task; drop --set class_weight")
    return examples.row_weights(class_weight)
