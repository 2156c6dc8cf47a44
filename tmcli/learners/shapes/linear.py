"""A weight for each feature and output."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tmcli.arrays import Array, Floats
from tmcli.learners.shapes.shape import Shape
from tmcli.sparse import Csr, top_to_bottom

# Beyond this many weights, each output keeps only those above a share of its largest.
MOST_DENSE_WEIGHTS = 32_000_000
_NEGLIGIBLE_SHARE = 0.002


@dataclass(frozen=True)
class Linear(Shape):
    # A row for each feature.
    weights: Floats | Csr
    biases: Floats

    @classmethod
    def of(cls, by_output: Iterable[tuple[Array, float]], width: int, outputs: int) -> Self:
        """From each output's weights and bias."""
        is_dense = width * outputs <= MOST_DENSE_WEIGHTS
        rows: list[Any] = []
        biases = np.empty(outputs, np.float32)
        for output, (weights, bias) in enumerate(by_output):
            biases[output] = bias
            rows.append(weights if is_dense else _pruned(weights))
        if not is_dense:
            return cls(top_to_bottom(rows).transposed(), biases)
        table = np.empty((width, outputs), np.float32)
        step = max(65536 // outputs, 256)  # A stretch that stays in the cache while it is filled.
        for start in range(0, width, step):
            table[start : start + step] = np.array([row[start : start + step] for row in rows]).T
        return cls(table, biases)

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
        products = vectors.dot_sparse(self.weights) if isinstance(self.weights, Csr) else vectors.dot(self.weights)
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


def _pruned(weights: Array) -> Csr:
    sizes = np.abs(weights)
    kept = np.flatnonzero(sizes > _NEGLIGIBLE_SHARE * sizes.max())
    return Csr.of(np.array([0, len(kept)]), kept, weights[kept], len(weights))
