"""Linear models that improve one row at a time, up to `LANES` outputs in each pass over the matrix.

| Rule | A row's step |
|---|---|
| `LOG`, `HINGE`, `SQUARED` | Down the gradient of that loss |
| `LOGISTIC_DUAL` | To the best dual value for ½‖w‖² + ½b² + Σ Cᵢ ln(1 + exp(−y f)) (Yu, Huang and Lin 2011) |
| `TUBE_DUAL` | To the best dual value for ½‖w‖² + ½b² + Σ Cᵢ max(0, ∣y − f∣ − ε) (Ho and Lin 2012) |
"""

import math
from collections.abc import Sequence

import numpy as np

from tmcli.arrays import Array, Doubles, Floats, Ints, Longs
from tmcli.kernels import kernel
from tmcli.lanes import LANES, add_products, new_lanes
from tmcli.learners.descent import table
from tmcli.sparse import Csr

LOG, HINGE, SQUARED, LOGISTIC_DUAL, TUBE_DUAL = range(5)
_MOST_SWEEPS = 1000
# Every row moves the bias, and few move a term's weight, so the bias takes shorter steps down a gradient.
_BIAS_PACE = 0.01


def lane_groups(outputs: Sequence[int]) -> list[Array]:
    """The outputs that share a pass. Two are quicker apart."""
    return np.array_split(np.array(outputs), len(outputs) if len(outputs) < 3 else -(-len(outputs) // LANES))


class Sweeper:
    def __init__(self, rule: int, width: int, targets: Array, costs: Array, seed: int, bias: float = 0) -> None:
        """`targets` and `costs` have a row for each document, and a column for each output. `bias` is a start."""
        self._rule, self._outputs, self._generator = rule, targets.shape[1], np.random.default_rng(seed)
        self._targets, self._costs = (np.ascontiguousarray(values, np.float32) for values in (targets, costs))
        self._weights, self._biases = table(width, self._outputs), np.full(self._outputs, float(bias))
        self._duals = np.zeros(targets.shape if rule >= LOGISTIC_DUAL else 0)

    @property
    def solution(self) -> tuple[Floats, Floats]:
        return self._weights[:, : self._outputs], self._biases.astype(np.float32)

    def descend(self, matrix: Csr, rows: Longs, stride: float, penalty: float) -> float:
        """A gradient step for each of some documents. Returns the sum of their losses, each before its step."""
        return float(self._sweep(matrix, rows, stride, max(1 - stride * penalty, 1e-6), 0)[0].sum())

    def solve(self, matrix: Csr, tolerance: float, epsilon: float = 0) -> tuple[Floats, Floats]:
        """Dual steps, until each output's distance from the optimum is that share of its size."""
        for _ in range(_MOST_SWEEPS):
            distances, sizes = self._sweep(matrix, np.arange(len(matrix)), 0, 1, epsilon)
            if (distances <= tolerance * sizes).all():
                break
        return self.solution

    def _route(self, rows: int) -> tuple[Longs, Floats, Doubles]:
        """The order of the rows, and the weights and biases that their steps are added to."""
        return self._generator.permutation(rows), self._weights, self._biases

    def _sweep(self, matrix: Csr, rows: Longs, stride: float, decay: float, epsilon: float) -> Doubles:
        sums = np.zeros((2, self._outputs))
        _sweep(
            matrix.indptr, matrix.indices, matrix.data, matrix.width, rows, len(rows), self._rule, stride, decay,
            epsilon, self._outputs, self._targets, self._costs, self._duals, self._weights, self._biases,
            *self._route(len(rows)), sums,
        )  # fmt: skip
        return sums


class Leaper(Sweeper):
    """Saves up the steps of an epoch and takes them as one, with Nesterov's momentum.

    Documents are scored by weights that lie ahead of the solution.
    """

    def __init__(self, rule: int, width: int, targets: Array, costs: Array) -> None:
        super().__init__(rule, width, targets, costs, 0)
        self._reached, self._next = table(width, self._outputs), table(width, self._outputs)
        self._reached_biases, self._bias_steps = np.zeros((2, self._outputs))

    @property
    def solution(self) -> tuple[Floats, Floats]:
        return self._reached[:, : self._outputs], self._reached_biases.astype(np.float32)

    def leap(self, decay: float, bias_pace: float, momentum: float) -> None:
        """Ends an epoch. The penalty shrinks weights by `decay`, and the biases' steps count `bias_pace` times."""
        ahead, reached = self._weights, self._next
        np.subtract(reached, self._reached, out=ahead)
        ahead *= np.float32(momentum)
        ahead += reached
        self._reached, self._next = reached, np.multiply(ahead, np.float32(decay), out=self._reached)
        biases = self._biases + self._bias_steps * (bias_pace / _BIAS_PACE)
        self._biases = biases + momentum * (biases - self._reached_biases)
        self._reached_biases, self._bias_steps = biases, np.zeros_like(biases)

    def _route(self, rows: int) -> tuple[Longs, Floats, Doubles]:
        return np.arange(rows), self._next, self._bias_steps


def _loss_and_slope(rule: int, score: float, target: float) -> tuple[float, float]:
    if rule == SQUARED:
        return (score - target) * (score - target) / 2, score - target
    margin = score * target
    if rule == HINGE:
        return max(1 - margin, 0.0), -target * (margin < 1)
    odds = math.exp(-abs(margin))
    return max(-margin, 0.0) + math.log1p(odds), -target * (odds if margin > 0 else 1.0) / (1 + odds)


def _logistic_dual(margin: float, dual: float, cost: float, norm: float) -> tuple[float, float]:
    """The best dual value, and how far the present one is from what the margin asks for.

    Newton's method on the logit of dual / cost. It cannot overshoot twice while it keeps to the root's side of zero.
    """
    logit, distance, is_positive = -margin, 0.0, margin + norm * (cost / 2 - dual) < 0
    for turn in range(50):
        share = 1 / (1 + math.exp(min(-logit, 40.0)))
        if turn == 0:
            distance = abs(cost * share - dual)
        excess = logit + margin + norm * (cost * share - dual)
        change = excess / (1 + norm * cost * share * (1 - share))
        if abs(change) < 0.05:
            return cost * share * (1 - (1 - share) * change), distance
        logit = max(logit - change, 0.0) if is_positive else min(logit - change, 0.0)
    return dual, distance


def _rescale(weights: Floats, count: int, scale: float) -> None:
    for at in range(count):
        weights[at] *= np.float32(scale)


@kernel
def _sweep(
    indptr: Longs, indices: Ints, data: Floats, width: int, documents: Longs, rows: int, rule: int, stride: float,
    decay: float, epsilon: float, outputs: int, targets: Floats, costs: Floats, duals: Doubles, weights: Floats,
    biases: Doubles, order: Longs, to_weights: Floats, to_biases: Doubles, sums: Doubles,
) -> None:  # fmt: skip
    """`sums` gets each output's loss or distance, and then its size. The penalty shrinks `scale`, not every weight."""
    products, steps, ones = new_lanes(), new_lanes(), new_lanes()
    for lane in range(LANES):
        steps[lane], ones[lane] = 0, 1
    scale, cells = 1.0, width * (1 if outputs == 1 else LANES)
    for place in range(rows):
        start, end = indptr[order[place]], indptr[order[place] + 1]
        norm, product = np.float32(1), np.float32(0)
        for at in range(start, end if rule >= LOGISTIC_DUAL else start):
            norm += data[at] * data[at]
        for lane in range(LANES):
            products[lane] = 0
        if outputs == 1:
            for at in range(start, end):
                product += data[at] * weights[indices[at]]
            products[0] = product
        else:
            for at in range(start, end):
                add_products(products, 0, weights, indices[at] * LANES, ones, data[at])

        moving = 0
        for lane in range(outputs):
            cell = documents[order[place]] * outputs + lane
            score, target, cost = scale * products[lane] + biases[lane], float(targets[cell]), float(costs[cell])
            if rule == LOGISTIC_DUAL:
                dual, distance = _logistic_dual(score * target, duals[cell], cost, float(norm))
                step, size, duals[cell] = (dual - duals[cell]) * target, dual, dual
            elif rule == TUBE_DUAL:
                before, error = duals[cell], score - target
                loss, free = cost * max(abs(error) - epsilon, 0.0), before - error / norm
                dual = min(max(abs(free) - epsilon / norm, 0.0), cost) * (1 if free > 0 else -1)
                distance, size = loss + before * error + epsilon * abs(before), loss + before * score / 2
                step, duals[cell] = dual - before, dual
            else:
                loss, slope = _loss_and_slope(rule, score, target)
                step, distance, size = -stride * cost * slope, cost * loss, 0.0
            sums[lane] += distance
            sums[outputs + lane] += size
            to_biases[lane] += step if rule >= LOGISTIC_DUAL else _BIAS_PACE * step
            steps[lane] = step / (scale * decay)
            moving += step != 0

        scale *= decay
        if moving and outputs == 1:
            for at in range(start, end):
                to_weights[indices[at]] += steps[0] * data[at]
        elif moving:
            for at in range(start, end):
                add_products(to_weights, indices[at] * LANES, ones, 0, steps, data[at])
        if scale < 1e-6:
            _rescale(weights, cells, scale)
            scale = 1.0
    if scale != 1:
        _rescale(weights, cells, scale)
