"""Dual coordinate descent for linear models with a squared loss (Hsieh et al., ICML 2008).

Minimises ½‖w‖² + ½b² + Σ Cᵢ·lossᵢ, where the loss is max(0, 1 − y·f)² for a class and (y − f)² for a number.
It stops on the duality gap, which bounds the distance to the optimum.

Up to `LANES` outputs share each pass over the matrix. A feature's weights for them fill one cache line, so they cost
little more than one output does.
"""

import time
from collections.abc import Callable, Mapping

import numpy as np

from tmcli.arrays import Array, Doubles, Floats, Ints, Longs, aligned_zeros
from tmcli.checkpoints import Checkpoints
from tmcli.kernels import kernel
from tmcli.lanes import LANES, add_products, new_lanes, prefetch
from tmcli.piles import Piles
from tmcli.sparse import Csr

_MOST_SWEEPS = 1000
# Steps go past each coordinate's own minimum (successive over-relaxation), which saves about a tenth of the sweeps.
_OVERSHOOT = np.float32(1.3)
SECONDS_BETWEEN_CHECKPOINTS = 20
_UNSTRETCHED = np.ones(1, np.float32)

# For some rows: the targets and the costs, each with a column for every output.
Goals = Callable[[Longs], tuple[Floats, Floats]]


class Problem:
    """Some outputs, and the state of their solution."""

    def __init__(self, piles: Piles, outputs: int, goals: Goals, hinge: bool, stretch: Floats | None = None) -> None:
        """`stretch` holds squared scales of the columns, as `table` lays them out. Weights are for unscaled columns."""
        self._outputs, self._goals, self._hinge, self._stretch = outputs, goals, hinge, stretch
        # A row for each column of the matrix, and a last one for the biases.
        self._weights = table(piles.width + 1, outputs)
        self._duals = table(piles.height, outputs)
        self.objectives = np.zeros(self._weights.shape[1])
        # Every step moves the bias, so its mean over the last sweep is nearer the optimum than its last value.
        self._biases = np.zeros_like(self.objectives)
        # Over piles on disk: the next sweep, or -1 once it is solved.
        self.sweep = np.zeros(1, np.int64)

    @property
    def state(self) -> list[Array]:
        """All that solving changes, in place."""
        return [self._weights, self._duals, self.objectives, self._biases, self.sweep]

    @property
    def solution(self) -> tuple[Floats, Floats]:
        return self._weights[:-1, : self._outputs], self._biases[: self._outputs].astype(np.float32)

    def visit(self, matrix: Csr, rows: Longs, tolerance: float, sweeps: int, seed: int) -> Doubles:
        """Improve the solution on some rows. Returns their share of each duality gap as the visit found it."""
        targets, costs = table(len(rows), self._outputs), table(len(rows), self._outputs)
        costs[:] = 1  # Spare lanes aim at zero, where they start.
        targets[:, : self._outputs], costs[:, : self._outputs] = self._goals(rows)
        is_whole = len(rows) == len(self._duals)
        duals, gaps = self._duals if is_whole else self._duals[rows], np.zeros_like(self.objectives)
        stretch = _UNSTRETCHED if self._stretch is None else self._stretch
        _descend(
            matrix.indptr, matrix.indices, matrix.data, len(rows), matrix.width, len(gaps), self._stretch is not None,
            stretch, targets, costs, self._hinge, tolerance, sweeps, seed, np.arange(len(rows), dtype=np.int32),
            np.empty_like(costs), self._weights, duals, self.objectives, gaps, self._biases,
        )  # fmt: skip
        if not is_whole:
            self._duals[rows] = duals
        return gaps


def table(rows: int, outputs: int) -> Floats:
    """Zeros, with a column for each lane that these outputs take."""
    return aligned_zeros(rows, 1 if outputs == 1 else LANES)


def solve(problems: Mapping[Problem, Checkpoints], piles: Piles, tolerance: float, seed: int) -> None:
    """Solve problems together, so that each pile is loaded once for all of them."""
    if len(piles) == 1:
        for problem in problems:
            problem.visit(piles.whole(), piles.rows[0], tolerance, _MOST_SWEEPS, seed)
        return
    for problem, checkpoint in problems.items():
        for array, saved in zip(problem.state, checkpoint.load() or (), strict=False):
            array[:] = saved
    saved_at = time.monotonic()
    # One sweep a visit, over piles that are mixed anew: otherwise each pile settles on weights of its own.
    for sweep in range(_MOST_SWEEPS):
        gaps = {problem: np.zeros_like(problem.objectives) for problem in problems if problem.sweep == sweep}
        for matrix, rows in piles.reshuffled(np.random.default_rng([seed, sweep])) if gaps else ():
            for problem, gap in gaps.items():
                gap += problem.visit(matrix, rows, tolerance, 1, seed + sweep)
        for problem, gap in gaps.items():
            problem.sweep[0] = sweep + 1 if (2 * gap > tolerance * problem.objectives).any() else -1
        if all(problem.sweep < 0 for problem in problems):
            return
        if gaps and time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
            for problem, checkpoint in problems.items():
                checkpoint.save(problem.state)
            saved_at = time.monotonic()


def _start(zeros: Floats, ones: Floats) -> None:
    for lane in range(LANES):
        zeros[lane], ones[lane] = 0, 1


def _project(
    indices: Ints, data: Floats, start: int, end: int, squared: bool, by: Floats, lanes: int, sums: Floats
) -> None:
    """A row, or its square, times a table."""
    if lanes == 1:
        total = np.float32(0)
        for at in range(start, end):
            total += (data[at] * data[at] if squared else data[at]) * by[indices[at]]
        sums[0] = total
        return
    totals, ones = new_lanes(), new_lanes()
    _start(totals, ones)
    for at in range(start, end):
        add_products(totals, 0, by, indices[at] * LANES, ones, data[at] * data[at] if squared else data[at])
    for lane in range(LANES):
        sums[lane] = totals[lane]


def _move(
    indices: Ints, data: Floats, start: int, end: int, stretched: bool, stretch: Floats, lanes: int, by: Floats,
    weights: Floats,
) -> None:  # fmt: skip
    if lanes == 1:
        step = by[0]
        for at in range(start, end):
            weights[indices[at]] += step * data[at] * (stretch[indices[at]] if stretched else np.float32(1))
        return
    steps, ones = new_lanes(), new_lanes()
    _start(steps, ones)
    add_products(steps, 0, by, 0, ones, 1.0)
    for at in range(start, end):
        place = indices[at] * LANES
        if stretched:
            add_products(weights, place, stretch, place, steps, data[at])
        else:
            add_products(weights, place, ones, 0, steps, data[at])


@kernel
def _descend(
    indptr: Longs, indices: Ints, data: Floats, rows: int, width: int, lanes: int, stretched: bool, stretch: Floats,
    targets: Floats, costs: Floats, hinge: bool, tolerance: float, sweeps: int, seed: int, order: Ints, norms: Floats,
    weights: Floats, duals: Floats, objectives: Doubles, first_gaps: Doubles, mean_biases: Doubles,
) -> None:  # fmt: skip
    """`objectives` holds the dual objectives. `order` and `norms` are working space."""
    scores, steps, gaps, gains, drifts = new_lanes(), new_lanes(), new_lanes(), new_lanes(), new_lanes()
    zero, half = np.float32(0), np.float32(0.5)
    state, active = np.uint64(seed), rows
    for sweep in range(sweeps):
        for place in range(active - 1, 0, -1):
            state = state * np.uint64(6364136223846793005) ^ np.uint64(1442695040888963407)
            other = (np.int64(state) >> 32 & 0x7FFFFFFF) * (place + 1) >> 31
            order[place], order[other] = order[other], order[place]
        kept, complete = 0, active == rows
        for lane in range(lanes):
            gaps[lane] = gains[lane] = drifts[lane] = 0
        for place in range(active):
            row, later = order[place], order[min(place + 2, active - 1)]
            for at in range(indptr[later], indptr[later + 1], LANES):
                prefetch(indices, at)
                prefetch(data, at)
            prefetch(targets, later * lanes)
            prefetch(costs, later * lanes)
            prefetch(duals, later * lanes)
            prefetch(norms, later * lanes)
            if sweep == 0:  # Here, so that the row's stretches are still in the cache when it moves the weights.
                plain = zero
                if stretched:
                    _project(indices, data, indptr[row], indptr[row + 1], True, stretch, lanes, scores)
                else:
                    for at in range(indptr[row], indptr[row + 1]):
                        plain += data[at] * data[at]
                for lane in range(lanes):
                    norms[row * lanes + lane] = np.float32(1) + (scores[lane] if stretched else plain)
            _project(indices, data, indptr[row], indptr[row + 1], False, weights, lanes, scores)
            moving = near = 0
            for lane in range(lanes):
                cell = row * lanes + lane
                target, dual, slack = targets[cell], duals[cell], half / costs[cell]
                error = scores[lane] + weights[width * lanes + lane] - target
                gradient, curvature = error + slack * dual, norms[cell] + slack
                loss = zero if hinge & (error * target > 0) else costs[cell] * error * error
                gaps[lane] += loss + dual * (error + half * slack * dual)
                updated = dual - _OVERSHOOT * gradient / curvature
                updated = zero if hinge & (updated * target < 0) else updated
                step = steps[lane] = updated - dual
                gains[lane] -= step * (gradient + half * curvature * step)
                duals[cell] = updated
                weights[width * lanes + lane] += step
                drifts[lane] += step * np.float32(place)
                moving += step != 0
                near += (updated != 0) | ((target != 0) & (error * target < np.float32(0.05)))
            if moving:
                if stretched:
                    _move(indices, data, indptr[row], indptr[row + 1], True, stretch, lanes, steps, weights)
                else:
                    _move(indices, data, indptr[row], indptr[row + 1], False, stretch, lanes, steps, weights)
            # Rows well outside every margin rest until the next complete sweep.
            if near or not hinge:
                order[place], order[kept] = order[kept], row
                kept += 1
        excess = 0.0
        for lane in range(lanes):
            objectives[lane] += gains[lane]
            mean_biases[lane] = weights[width * lanes + lane] - drifts[lane] / max(active, 1)
            excess = max(excess, gaps[lane] / (tolerance * objectives[lane] + 1e-12))
            if sweep == 0:
                first_gaps[lane] = gaps[lane]
        if complete and excess <= 1:
            break
        active = rows if excess <= 2 or 4 * kept > 3 * rows or sweep % 16 == 15 else kept
