"""Dual coordinate descent for linear models with a squared loss (Hsieh et al., ICML 2008).

Minimises ½‖w‖² + ½b² + Σ Cᵢ·lossᵢ, where the loss is max(0, 1 − y·f)² for a class and (y − f)² for a number.
It stops on the duality gap, which bounds the distance to the optimum.
"""

from dataclasses import dataclass

import numpy as np

from tmcli.arrays import Doubles, Floats, Ints, Longs
from tmcli.kernels import kernel
from tmcli.piles import Piles
from tmcli.sparse import Csr

_MOST_SWEEPS = 1000
_SWEEPS_PER_VISIT = 3


@dataclass
class Problem:
    """One output's targets, and the state of its solution."""

    targets: Floats
    # A row whose cost is zero is left out.
    costs: Floats
    hinge: bool
    # The bias comes last.
    weights: Floats
    duals: Floats
    # Squared scales of the columns. The weights then apply to the unscaled matrix.
    stretch: Floats | None = None
    objective: float = 0.0

    @classmethod
    def start(cls, targets: Floats, costs: Floats, hinge: bool, width: int, stretch: Floats | None = None) -> "Problem":
        return cls(targets, costs, hinge, np.zeros(width + 1, np.float32), np.zeros(len(targets), np.float32), stretch)

    def visit(self, matrix: Csr, rows: Longs, norms: Floats, tolerance: float, sweeps: int, seed: int) -> float:
        """Improve the solution on some rows. Returns their share of the duality gap as the visit found it."""
        costs, duals = self.costs[rows], self.duals[rows]
        order = np.flatnonzero(costs).astype(np.int32)
        stretch = _UNSTRETCHED
        if self.stretch is not None:
            stretch, norms = self.stretch, squared_norms(matrix, self.stretch)
        progress = np.array([self.objective, 0.0])
        _descend(
            matrix.indptr, matrix.indices, matrix.data, matrix.width, norms, self.stretch is not None, stretch,
            self.targets[rows], costs, self.hinge, order, len(order), tolerance, sweeps, seed, self.weights, duals,
            progress,
        )  # fmt: skip
        self.duals[rows], self.objective = duals, float(progress[0])
        return float(progress[1])


_UNSTRETCHED = np.ones(1, np.float32)


def squared_norms(matrix: Csr, stretch: Floats | None = None) -> Floats:
    norms = np.empty(len(matrix), np.float32)
    scales = _UNSTRETCHED if stretch is None else stretch
    _square(matrix.indptr, matrix.indices, matrix.data, len(matrix), stretch is not None, scales, norms)
    return norms


def solve(problems: list[Problem], piles: Piles, norms: Floats, tolerance: float, seed: int) -> None:
    """Solve problems together, so that each pile is loaded once for all of them. `norms` are `squared_norms`."""
    if len(piles) == 1:
        for problem in problems:
            problem.visit(piles.whole(), piles.rows[0], norms, tolerance, _MOST_SWEEPS, seed)
        return
    for round_ in range(_MOST_SWEEPS // _SWEEPS_PER_VISIT):
        gaps = np.zeros(len(problems))
        for matrix, rows in piles:
            share = tolerance / len(piles)
            gaps += [p.visit(matrix, rows, norms[rows], share, _SWEEPS_PER_VISIT, seed + round_) for p in problems]
        problems = [p for p, gap in zip(problems, gaps, strict=True) if gap > tolerance * p.objective]
        if not problems:
            return


@kernel
def _square(indptr: Longs, indices: Ints, data: Floats, rows: int, stretched: bool, by: Floats, norms: Floats) -> None:
    for row in range(rows):
        total = np.float32(0)
        for at in range(indptr[row], indptr[row + 1]):
            total += data[at] * data[at] * (by[indices[at]] if stretched else np.float32(1))
        norms[row] = total


@kernel
def _descend(
    indptr: Longs, indices: Ints, data: Floats, width: int, norms: Floats, stretched: bool, stretch: Floats,
    targets: Floats, costs: Floats, hinge: bool, order: Ints, rows: int, tolerance: float, sweeps: int, seed: int,
    weights: Floats, duals: Floats, progress: Doubles,
) -> None:  # fmt: skip
    """`progress` holds the dual objective, and receives the first sweep's gap."""
    state, objective, active = seed, progress[0], rows
    for sweep in range(sweeps):
        for place in range(active - 1, 0, -1):
            state = state * 6364136223846793005 ^ 1442695040888963407
            other = (state >> 32 & 0x7FFFFFFF) * (place + 1) >> 31
            order[place], order[other] = order[other], order[place]
        gap, kept, complete = 0.0, 0, active == rows
        for place in range(active):
            row = order[place]
            score = weights[width]
            for at in range(indptr[row], indptr[row + 1]):
                score += data[at] * weights[indices[at]]
            target, dual, slack = targets[row], duals[row], 0.5 / costs[row]
            error = score - target
            gradient = error + slack * dual
            loss = 0.0 if hinge and error * target > 0 else costs[row] * error * error
            gap += loss + dual * (error + 0.5 * slack * dual)
            curvature = norms[row] + 1 + slack
            updated = dual - gradient / curvature
            if hinge and updated * target < 0:
                updated = 0.0
            step = np.float32(updated - dual)
            if step != 0:
                objective -= step * (gradient + 0.5 * curvature * step)
                duals[row] = updated
                weights[width] += step
                for at in range(indptr[row], indptr[row + 1]):
                    weights[indices[at]] += step * data[at] * (stretch[indices[at]] if stretched else np.float32(1))
            # Rows well outside the margin rest until the next complete sweep.
            if not hinge or updated != 0 or error * target < 0.05:
                order[place], order[kept] = order[kept], row
                kept += 1
        if sweep == 0:
            progress[1] = gap
        if complete and gap <= tolerance * objective:
            break
        active = rows if gap <= 0.5 * tolerance * objective or sweep % 16 == 15 else kept
    progress[0] = objective
