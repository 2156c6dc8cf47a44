"""Examples as scikit-learn takes them: one matrix in memory, perhaps of only the most telling features."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from tmcli.arrays import Array, Doubles, Floats, Longs
from tmcli.errors import InputError
from tmcli.features import statistics
from tmcli.learners import memory
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import Linear
from tmcli.sparse import Csr
from tmcli.truth import Task

T = TypeVar("T")
L = TypeVar("L", bound=Linear)

# Ours, SciPy's, and the solver's own copy.
_BYTES_PER_ENTRY = 40
TARGET_RANGES = 3
# In documents; keeps a term that a small class has once from looking telling.
_RARITY_PENALTY = 3

# Stopping early is how these learners keep to their time, and a corpus may well have many small classes.
warnings.filterwarnings("ignore", category=ConvergenceWarning)
warnings.filterwarnings("ignore", "The number of unique classes is greater than")
# Both last as long as the versions of scikit-learn that pyproject.toml allows.
warnings.filterwarnings("ignore", "('C'|The solver 'liblinear') was deprecated", FutureWarning)


@dataclass(frozen=True)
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
            strata = examples.truth.strata(TARGET_RANGES)
            columns = _best(examples, statistics.information_gain(examples.class_frequencies(), strata), most_features)
            piles = piles.map(lambda matrix: matrix.keep_columns(columns))
        memory.require(
            _BYTES_PER_ENTRY * float(examples.frequencies[columns].sum(dtype=np.float64)),
            f"holding the features of {piles.height:,} documents at once",
            "use --learner svm, ridge or sgd, which work from disk",
        )
        return cls(piles.whole(), columns, examples.vectors.width)

    @cached_property
    def matrix(self) -> Any:
        return self.vectors.to_scipy()

    def linear(self, by_output: Iterable[tuple[Array, float]], outputs: int, kind: type[L]) -> L:
        """From each output's weights for these columns, and its bias."""

        def widened(weights: Array) -> Floats:
            every = np.zeros(self.width, np.float32)
            every[self.columns] = weights
            return every

        return kind.of(((widened(weights), bias) for weights, bias in by_output), self.width, outputs)


def telling_columns(examples: Examples, count: int) -> Callable[[int], Longs]:
    """For a class, the features whose presence best tells it from the rest, by chi-squared."""
    table, holders, documents = examples.class_frequencies(), examples.frequencies, len(examples.truth)
    shares, spreads = examples.truth.class_sizes() / documents, (holders + _RARITY_PENALTY) * (documents - holders + 1)

    def columns(label: int) -> Longs:
        surplus = table.take(np.array([label])).column_sums() - holders * shares[label]
        return _best(examples, surplus**2 / spreads, count)

    return columns


def _best(examples: Examples, merits: Doubles, count: int) -> Longs:
    """Presence says nothing of dense features, so those are kept besides."""
    is_kept = examples.is_dense
    is_kept[np.argsort(-np.where(is_kept, -np.inf, merits), kind="stable")[:count]] = True
    return np.flatnonzero(is_kept)


def output_count(examples: Examples) -> int:
    return 1 if examples.truth.task is Task.REGRESSION else len(examples.outputs)


def for_each_output(examples: Examples, fit: Callable[[Array, Floats], T], always: T, class_weight: str) -> Iterator[T]:
    """Fit each class against the rest, from its members and row weights. A label of all documents gets `always`."""

    def one(output: int) -> T:
        members = examples.signs(output) > 0
        return always if members.all() else fit(members, examples.row_weights(class_weight, output))

    return examples.workers.map(one, examples.outputs, "Training")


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


def exclusive_weights(examples: Examples, class_weight: str) -> Floats | None:
    """Row weights for a learner that fits all classes at once."""
    if class_weight == "none":
        return None
    if not examples.truth.task.is_single_label:
        raise InputError(f"this learner has no class weights for a {examples.truth.task} task; drop --set class_weight")
    return examples.row_weights(class_weight)


def random_state(examples: Examples) -> int:
    return examples.seed % 2**32
