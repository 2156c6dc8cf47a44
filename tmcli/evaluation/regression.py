"""Metrics of predicted numbers."""

import math

import numpy as np

from tmcli.arrays import Array, Doubles
from tmcli.evaluation.scored import Scored
from tmcli.evaluation.statistic import Groups, Statistic, linearised


def of_numbers(scored: Scored, groups: Groups) -> dict[str, Statistic]:
    said, targets = scored.said.targets, scored.truth.targets
    centred = targets - targets.mean() if np.ptp(targets) else np.zeros(len(targets))
    squares = groups.sums(scored.errors**2, None, centred, centred**2)
    return {
        "mae": Statistic.mean(scored.errors, groups),
        "rmse": Statistic(squares, lambda t: np.sqrt(np.maximum(t[..., 0], 0) / t[..., 1])),
        "r2": Statistic(squares, lambda t: 1 - t[..., 0] / (t[..., 3] - t[..., 2] ** 2 / t[..., 1])),
        "pearson": linearised(*_correlation(said, targets, ranked=False), groups),
        "spearman": linearised(*_correlation(said, targets, ranked=True), groups),
    }


def _correlation(first: Doubles, second: Doubles, ranked: bool) -> tuple[float, Doubles]:
    """With each document's influence on it."""
    size = len(first)
    if not (np.ptp(first) and np.ptp(second)):
        return math.nan, np.zeros(size)
    ties = [np.unique(values, return_inverse=True)[1] for values in (first, second)] if ranked else []
    if ranked:
        first, second = (_below(numbers, np.ones(size)) for numbers in ties)
    x, y = ((values - values.mean()) / values.std() for values in (first, second))
    value = float(x @ y / size)
    influences = (x * y - value * (x**2 + y**2) / 2) / size
    # A document also moves the ranks of all those above it.
    for numbers, ranks, pulls in zip(ties, (first, second), (y - value * x, x - value * y), strict=False):
        influences -= _below(numbers, pulls) / (ranks.std() * size)
    return value, influences


def _below(numbers: Array, weights: Doubles) -> Doubles:
    """For each item, the weight of those with a lower number, and half of that of its equals."""
    sums = np.bincount(numbers, weights)
    return (sums.cumsum() - sums / 2)[numbers]  # type: ignore[no-any-return]
