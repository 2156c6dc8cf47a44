"""Adam (Kingma and Ba 2015) for a table of which each step touches only some rows.

A row that gets no gradient still drifts on its momentum. That drift is a geometric series, so it is added in one go
when the row is next read.
"""

import math

import numpy as np

from tmcli.arrays import Doubles, Floats, Ints, Longs
from tmcli.kernels import kernel
from tmcli.lanes import LANES, add_products, new_lanes
from tmcli.sparse import Csr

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
        # For each number of missed steps, what is left of the drift and of the two averages. Numbers too small for a
        # normal float would slow down all that is computed from them.
        left = np.array([_FADING, _MOMENTUM, _MEMORY]) ** np.arange(steps + 1)[:, None]
        self._left = np.where(left > 1e-9, left, 0)

    def product(self, holders: Csr) -> Floats:
        """The transpose of `holders`, which has a row for each row of weights, times the weights."""
        sums = np.zeros((holders.width, self._weights.shape[1]), np.float32)
        _read(*self._arrays(holders), self._drifts, self._left, sums)
        return sums

    def step(self, holders: Csr, slopes: Floats, penalty: float) -> None:
        """The gradient is `holders` times `slopes`, plus `penalty` times the weights.

        Only the rows that it has entries for move. Those that missed a step must have been read by `product` since.
        """
        gradient = np.zeros(self._weights.shape[1], np.float32)
        _step(*self._arrays(holders), slopes, penalty, self._rates[self._now], gradient)
        self._now += 1

    def _arrays(self, holders: Csr) -> tuple[Longs, Ints, Floats, int, int, Floats, Floats, Floats, Longs, int]:
        rows, width = self._weights.shape
        tables = self._weights, self._means, self._squares
        return holders.indptr, holders.indices, holders.data, rows, width, *tables, self._updated, self._now


def _add_row(into: Floats, at: int, source: Floats, source_at: int, width: int, ones: Floats, factor: float) -> None:
    whole = width - width % LANES
    for column in range(0, whole, LANES):
        add_products(into, at + column, source, source_at + column, ones, factor)
    for column in range(width % LANES):
        into[at + whole + column] += factor * source[source_at + whole + column]


def _fill(lanes: Floats) -> None:
    for lane in range(LANES):
        lanes[lane] = 1


@kernel
def _read(
    indptr: Longs, indices: Ints, data: Floats, rows: int, width: int, weights: Floats, means: Floats, squares: Floats,
    updated: Longs, now: int, drifts: Doubles, left: Doubles, sums: Floats,
) -> None:  # fmt: skip
    ones = new_lanes()
    _fill(ones)
    for row in range(rows):
        missed = now - updated[row]
        if missed and indptr[row] < indptr[row + 1]:
            drift = np.float32(drifts[updated[row]] - left[3 * missed] * drifts[now])
            momentum, memory, updated[row] = np.float32(left[3 * missed + 1]), np.float32(left[3 * missed + 2]), now
            for column in range(width):
                cell = row * width + column
                weights[cell] -= drift * means[cell] / (np.sqrt(squares[cell]) + np.float32(_EPSILON))
                means[cell] *= momentum
                squares[cell] *= memory
        for at in range(indptr[row], indptr[row + 1]):
            _add_row(sums, indices[at] * width, weights, row * width, width, ones, data[at])


@kernel
def _step(
    indptr: Longs, indices: Ints, data: Floats, rows: int, width: int, weights: Floats, means: Floats, squares: Floats,
    updated: Longs, now: int, slopes: Floats, penalty: float, rate: float, gradient: Floats,
) -> None:  # fmt: skip
    ones = new_lanes()
    _fill(ones)
    for row in range(rows):
        if indptr[row] == indptr[row + 1]:
            continue
        for at in range(indptr[row], indptr[row + 1]):
            _add_row(gradient, 0, slopes, indices[at] * width, width, ones, data[at])
        for column in range(width):
            cell = row * width + column
            slope, gradient[column] = gradient[column] + np.float32(penalty) * weights[cell], 0
            slope = np.float32(1e-15) if abs(slope) < np.float32(1e-15) else slope
            mean = means[cell] = means[cell] + np.float32(1 - _MOMENTUM) * (slope - means[cell])
            square = squares[cell] = squares[cell] + np.float32(1 - _MEMORY) * (slope * slope - squares[cell])
            weights[cell] -= np.float32(rate) * mean / (np.sqrt(square) + np.float32(_EPSILON))
        updated[row] = now + 1
