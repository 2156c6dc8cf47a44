"""A weight for each feature and output."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from tmcli.arrays import Array, Floats, Ints, Longs
from tmcli.clustering.matrices import dense
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.learners.shapes.shape import Shape
from tmcli.sparse import Csr, top_to_bottom

# Beyond this many weights, each output keeps only those above a share of its largest.
MOST_DENSE_WEIGHTS = 32_000_000
_NEGLIGIBLE_SHARE = 0.01
# A pruned feature is worth making dense again if it keeps this share of its weights, and so many documents hold it.
_FULL_SHARE, _FEWEST_HOLDERS = 0.25, 16

# Some outputs' weights, as columns or as the state of a pruned matrix with a row for each; and their biases.
Part = tuple[Array | dict[str, Any], Any]


@frozen
class Linear(Shape):
    # A row for each feature.
    weights: Floats | Csr
    biases: Floats

    @staticmethod
    def part(weights: Array, biases: Any, outputs: int) -> Part:
        """Of one output or of several as columns, among so many in all."""
        columns = weights[:, None] if weights.ndim == 1 else weights
        return columns if len(columns) * outputs <= MOST_DENSE_WEIGHTS else _pruned(columns).state(), biases

    @classmethod
    def of(cls, parts: Iterable[Part], width: int, outputs: int) -> Self:
        """From the weights and biases of one output after another, or of several at a time."""
        is_dense = width * outputs <= MOST_DENSE_WEIGHTS
        table, biases = np.empty((width, outputs * is_dense), np.float32), np.empty(outputs, np.float32)
        rows: list[Csr] = []
        end = 0
        for given, own_biases in parts:
            weights = given if isinstance(given, dict) else cls.part(given, own_biases, outputs)[0]
            if isinstance(weights, dict):
                rows.append(Csr(**weights))
                start, end = end, end + len(rows[-1])
            else:
                start, end = end, end + weights.shape[1]
                table[:, start:end] = weights
            biases[start:end] = own_biases
        return cls(table if is_dense else top_to_bottom(rows).transposed(), biases)

    @property
    def width(self) -> int:
        return len(self.weights)

    @property
    def outputs(self) -> int:
        return len(self.biases)

    def column(self, output: int) -> Floats:
        """One output's weights."""
        if isinstance(self.weights, Csr):
            return self.weights.dot(np.eye(self.outputs, 1, -output, np.float32))[:, 0]
        return self.weights[:, output]

    def scores(self, vectors: Csr) -> Floats:
        products = _by_pruned(vectors, self.weights) if isinstance(self.weights, Csr) else vectors.dot(self.weights)
        products += self.biases
        return products

    def state(self) -> dict[str, Any]:
        return {
            "weights": self.weights.state() if isinstance(self.weights, Csr) else self.weights,
            "biases": self.biases,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        stored, biases = state["weights"], np.asarray(state["biases"], np.float32)
        weights = Csr.from_state(stored) if isinstance(stored, dict) else np.ascontiguousarray(stored, np.float32)
        if biases.shape != ((weights.width,) if isinstance(weights, Csr) else weights.shape[1:]) or biases.ndim != 1:
            raise ValueError("its weights do not fit its outputs")
        return cls(weights, biases)


def _by_pruned(vectors: Csr, weights: Csr) -> Floats:
    """Common features keep a weight for most outputs, and would take most of the time."""
    if len(vectors) < _FEWEST_HOLDERS:
        return vectors.dot_sparse(weights)
    is_full = (np.diff(weights.indptr) > _FULL_SHARE * weights.width) & (vectors.row_counts() >= _FEWEST_HOLDERS)
    full = np.flatnonzero(is_full)
    products = vectors.with_data(vectors.data * ~is_full[vectors.indices]).dot_sparse(weights)
    products += vectors.keep_columns(full).dot(dense(weights.take(full)))
    return products


def _pruned(columns: Array) -> Csr:
    """With a row for each output."""
    table, outputs = np.ascontiguousarray(columns, np.float32), columns.shape[1]
    indptr = np.zeros(outputs + 2, np.int64)
    indices, data = np.empty(table.size, np.int32), np.empty(table.size, np.float32)
    _prune(table, len(table), outputs, np.zeros(outputs, np.float32), indptr, indices, data)
    return Csr(indptr[:-1], indices[: indptr[-2]].copy(), data[: indptr[-2]].copy(), len(table))


@kernel
def _prune(table: Floats, rows: int, outputs: int, largest: Floats, ends: Longs, indices: Ints, data: Floats) -> None:
    share = np.float32(_NEGLIGIBLE_SHARE)
    for row in range(rows):
        for output in range(outputs):
            largest[output] = max(largest[output], abs(table[row * outputs + output]))
    for row in range(rows):
        for output in range(outputs):
            ends[output + 2] += abs(table[row * outputs + output]) > share * largest[output]
    for output in range(outputs):
        ends[output + 2] += ends[output + 1]
    for row in range(rows):
        for output in range(outputs):
            if abs(table[row * outputs + output]) > share * largest[output]:
                indices[ends[output + 1]], data[ends[output + 1]] = row, table[row * outputs + output]
                ends[output + 1] += 1
