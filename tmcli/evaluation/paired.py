"""Whether two systems truly differ on the same items: a paired permutation test, and a leaderboard built on it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tmcli.arrays import Array, Doubles
from tmcli.evaluation.metrics import interval
from tmcli.evaluation.names import scale_of
from tmcli.evaluation.statistic import Statistic, plain, student

SIGNIFICANCE = 0.05
# With this few differing items, every way of swapping them is tried.
_MOST_ENUMERATED = 14
_MOST_SWAPPED = 1000
_ROUNDS_AT_ONCE = 250


def p_value(first: Statistic, second: Statistic, seed: int = 0) -> float | None:
    """How often swapping the two systems' answers, item by item at random, leaves them at least this far apart."""
    observed = abs(float(second.value - first.value))
    if math.isnan(observed):
        return None
    shape, random = first.sums.shape[1:], np.random.default_rng(seed)
    gaps = (second.sums - first.sums).reshape(len(first.sums), -1)
    gaps = gaps[gaps.any(axis=1)]
    if len(gaps) > _MOST_SWAPPED:  # Swapping whole bundles of items is as exact a test.
        starts = np.arange(_MOST_SWAPPED) * len(gaps) // _MOST_SWAPPED
        gaps = np.add.reduceat(random.permutation(gaps), starts)
    totals, rounds, extreme = (first.sums.sum(axis=0), second.sums.sum(axis=0)), 0, 0
    for swaps in _swaps(len(gaps), 10_000 if gaps.shape[1] < 2000 else 2000, random):
        moved = (swaps @ gaps).reshape(len(swaps), *shape)
        distances = np.abs(second.at(totals[1] - moved) - first.at(totals[0] + moved))
        rounds, extreme = rounds + len(swaps), extreme + int((~(distances < observed * (1 - 1e-9) - 1e-12)).sum())
    return extreme / rounds


def _swaps(items: int, rounds: int, random: np.random.Generator) -> Iterator[Doubles]:
    """Rows of 0 and 1. The first swaps nothing, so that what was observed counts among the rounds."""
    is_exhaustive = items <= _MOST_ENUMERATED
    for start in range(0, 2**items if is_exhaustive else rounds, _ROUNDS_AT_ONCE):
        if is_exhaustive:
            swaps: Array = np.arange(start, min(start + _ROUNDS_AT_ONCE, 2**items))[:, None] >> np.arange(items) & 1
        else:
            swaps = random.integers(2, size=(_ROUNDS_AT_ONCE, items), dtype=bool)
            swaps[0] &= start > 0
        yield swaps.astype(np.float64)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Raised so that the chance of any false finding among them stays at the level of one test."""
    ordered = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted, floor = list(p_values), 0.0
    for rank, (p, place) in enumerate(ordered):
        adjusted[place] = floor = max(floor, min((len(ordered) - rank) * p, 1.0))
    return adjusted


def leaderboard(metric: str, statistics: Mapping[str, Statistic], seed: int = 0) -> list[dict[str, Any]]:
    """A row for each system in the order given, each later one tested against the first."""
    first, *others = statistics.values()
    rows: list[dict[str, Any]] = [
        {"name": name, "score": plain(statistic.value), "interval": interval(metric, statistic)}
        for name, statistic in statistics.items()
    ]
    rows[0]["verdict"] = "baseline"
    for row, other, p in zip(rows[1:], others, holm([p_value(first, o, seed) for o in others]), strict=True):
        difference, freedom = float(other.value - first.value), len(first.sums) - 1
        reach = student(freedom) * math.sqrt((other.shifts() - first.shifts()).var() * freedom)
        direction = "better" if (difference > 0) == scale_of(metric).higher_is_better else "worse"
        row["difference"] = plain(difference)
        row["difference_interval"] = [plain(difference - reach), plain(difference + reach)]
        row["p_value"] = p
        row["verdict"] = "undefined" if p is None else direction if p < SIGNIFICANCE else "no clear difference"
    return rows
