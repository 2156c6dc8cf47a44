"""Solves a support vector machine from the similarities K of its documents, by coordinate descent on the dual.

Minimises ½ βᵀKβ − yᵀβ + ε Σ|βᵢ| within bounds, where Σβᵢ = 0. That condition is held by the method of multipliers,
whose multiplier is the bias.
"""

import numpy as np

from tmcli.arrays import Array, Doubles, Floats, Longs
from tmcli.kernels import kernel

# In units of the margin.
_TOLERANCE = 0.001
_MOST_SWEEPS = 5000
# A step reads a whole row of K, so a sweep takes only those whose fault is this share of the worst.
_WORTH_A_STEP = 0.4


def solve(
    gram: Floats, targets: Array, lowest: Array, highest: Array, epsilon: float, seed: int
) -> tuple[Doubles, float]:
    """β, and the bias."""
    weights, bias, size = np.zeros(len(gram)), np.zeros(1), len(gram)
    lowest, highest = (np.ascontiguousarray(bound, np.float64) for bound in (lowest, highest))
    stiffness = 0.02 * float(gram.diagonal().mean(dtype=np.float64)) or 1.0
    order = np.random.default_rng(seed).permutation(size)
    _solve(gram, size, -targets.astype(np.float32), lowest, highest, epsilon, stiffness, order, weights, bias)
    return weights, float(bias[0])


@kernel
def _solve(
    gram: Floats, size: int, errors: Floats, lowest: Doubles, highest: Doubles, epsilon: float, stiffness: float,
    order: Longs, weights: Doubles, bias: Doubles,
) -> None:  # fmt: skip
    """`errors` holds Kβ − y. `pull` is the stiffness times Σβᵢ, which acts as a part of the bias."""
    pull, bar, state = 0.0, 0.0, 1
    for _ in range(_MOST_SWEEPS):
        worst = 0.0
        for place in range(size):
            state = state * 48271 % 0x7FFFFFFF  # Lehmer's generator, which cannot overflow.
            other = place + (state * (size - place) >> 31)
            row, order[other] = order[other], order[place]
            order[place] = row
            slope, before = errors[row] + bias[0] + pull, weights[row]
            rising = -slope - (epsilon if before >= 0 else -epsilon) if before < highest[row] else 0.0
            falling = slope - (epsilon if before <= 0 else -epsilon) if before > lowest[row] else 0.0
            worst = max(worst, rising, falling)
            if max(rising, falling) > bar:
                curvature = gram[row * size + row] + stiffness
                free = before - slope / curvature
                shrunk = max(abs(free) - epsilon / curvature, 0.0) * (1 if free > 0 else -1)
                weights[row] = min(max(shrunk, lowest[row]), highest[row])
                step = np.float32(weights[row] - before)
                pull += stiffness * (weights[row] - before)
                for column in range(size):
                    errors[column] += step * gram[row * size + column]
        if max(worst, abs(pull)) <= _TOLERANCE:
            break
        if worst <= abs(pull):
            bias[0] += pull
        bar = _WORTH_A_STEP * worst
    bias[0] += pull
