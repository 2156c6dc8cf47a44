"""Layers of weights, with a rectifier between each two."""

from itertools import pairwise
from typing import Any, Self

import numpy as np

from tmcli.arrays import Floats, Longs
from tmcli.frozen import frozen
from tmcli.learners.shapes.shape import Shape
from tmcli.sparse import Csr


@frozen
class Network(Shape):
    # The features that the first layer takes, out of `inputs`.
    columns: Longs
    inputs: int
    weights: list[Floats]
    biases: list[Floats]
    losses: tuple[float, ...] = ()

    @property
    def width(self) -> int:
        return self.inputs

    @property
    def outputs(self) -> int:
        return len(self.biases[-1])

    def scores(self, vectors: Csr) -> Floats:
        sums = vectors.keep_columns(self.columns).dot(self.weights[0]) + self.biases[0]
        for weights, biases in zip(self.weights[1:], self.biases[1:], strict=True):
            sums = np.maximum(sums, 0) @ weights + biases
        return sums

    def state(self) -> dict[str, Any]:
        return {"columns": self.columns, "inputs": self.inputs, "weights": self.weights, "biases": self.biases}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        columns, inputs = np.asarray(state["columns"], np.int64).ravel(), int(state["inputs"])
        weights = [np.ascontiguousarray(layer, np.float32) for layer in state["weights"]]
        biases = [np.asarray(layer, np.float32).ravel() for layer in state["biases"]]
        sizes = [len(columns), *map(len, biases)]
        if not weights or [layer.shape for layer in weights] != list(pairwise(sizes)):
            raise ValueError("the layers of its network do not fit together")
        if columns.min(initial=0) < 0 or columns.max(initial=-1) >= inputs:
            raise ValueError("its network reads features that it does not have")
        return cls(columns, inputs, weights, biases)
