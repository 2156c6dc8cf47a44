"""Adam (Kingma and Ba 2015) for a table of which each step touches only some rows.

A row that gets no gradient still drifts on its momentum. That drift is a geometric series, so it is added in one go
when the row is next read.
"""

import math

import numpy as np

from tmcli.arrays import Doubles, Floats, Longs
from tmcli.kernels import kernel

_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.999, 1e-8
# What is left of the drift after one step without a gradient.
_FADING = _MOMENTUM / math.sqrt(_MEMORY)
# After so many steps, no drift is left.
_HORIZON = 200


class Adam:
    def __init__(self, weights: Floats, rate: float, steps: int) -> None:
        """`weights` is changed in place, in up to `steps` steps."""
        self._weights, self._means, self._squares = weights, np.zeros_like(weights), np.zeros_like(weights)
        self._now, self._updated = 0, np.zeros(len(weights), np.int64)
        times = np.arange(1, steps + _HORIZON + 1)
        self._rates = rate * np.sqrt(1 - _MEMORY**times) / (1 - _MOMENTUM**times)
        # For each time, all the drift that is still to come.
        self._drifts = np.correlate(self._rates, _FADING ** np.arange(1, _HORIZON + 1))

    def settle(self, rows: Longs) -> None:
        """Bring these rows up to date."""
        _settle(
            self._weights, self._means, self._squares, self._weights.shape[1], rows, len(rows), self._updated,
            self._now, self._drifts,
        )  # fmt: skip

    def step(self, rows: Longs, gradients: Floats, penalty: float) -> None:
        """`gradients` has a row for each of `rows`, which are settled. `penalty` times the weights is added to it."""
        _step(
            self._weights, self._means, self._squares, self._weights.shape[1], rows, len(rows), gradients, penalty,
            self._rates[self._now],
        )  # fmt: skip
        self._now += 1
        self._updated[rows] = self._now


@kernel
def _settle(
    weights: Floats, means: Floats, squares: Floats, width: int, rows: Longs, count: int, updated: Longs, now: int,
    drifts: Doubles,
) -> None:  # fmt: skip
    for taken in range(count):
        row = rows[taken]
        missed = float(now - updated[row])
        if missed:
            drift = np.float32(drifts[updated[row]] - _FADING**missed * drifts[now])
            # Numbers too small for a normal float would slow down all that is computed from them.
            momentum, memory = np.float32(_MOMENTUM**missed * (missed < _HORIZON)), np.float32(_MEMORY**missed)
            for column in range(width):
                at = np.uint64(row * width + column)
                weights[at] -= drift * means[at] / (np.sqrt(squares[at]) + np.float32(_EPSILON))
                means[at] *= momentum
                squares[at] *= memory
            updated[row] = now


@kernel
def _step(
    weights: Floats, means: Floats, squares: Floats, width: int, rows: Longs, count: int, gradients: Floats,
    penalty: float, rate: float,
) -> None:  # fmt: skip
    for taken in range(count):
        row = rows[taken]
        for column in range(width):
            at = np.uint64(row * width + column)
            gradient = gradients[taken * width + column] + np.float32(penalty) * weights[at]
            gradient = gradient if abs(gradient) > np.float32(1e-15) else np.float32(1e-15)
            mean = means[at] = means[at] + np.float32(1 - _MOMENTUM) * (gradient - means[at])
            square = squares[at] = squares[at] + np.float32(1 - _MEMORY) * (gradient * gradient - squares[at])
            weights[at] -= np.float32(rate) * mean / (np.sqrt(square) + np.float32(_EPSILON))
