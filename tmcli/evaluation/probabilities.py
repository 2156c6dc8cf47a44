"""Metrics of a model's probabilities: how well they order the documents, and how much they give the truth."""

import math

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Floats, Longs
from tmcli.evaluation.scored import Scored
from tmcli.evaluation.statistic import FEW, ClassMean, Groups, Statistic, linearised, wilson
from tmcli.frozen import frozen

AREAS = ("roc_auc", "pr_auc")


@frozen
class Ranking:
    # By class, in the order of `AREAS`; NaN for a class that no document has, or that all have.
    areas: Doubles
    statistics: dict[str, Statistic]


def ranking(scored: Scored, groups: Groups, only: int | None = None) -> Ranking:
    """The areas are averaged over the classes, and the break-even point pools them; or all are of `only` one."""
    truth, groups = scored.truth.take(scored.ranked), groups.take(scored.ranked)
    members, offsets = truth.members()
    areas, influences = np.full((len(truth.classes), 2), np.nan), np.zeros((2, len(truth)))
    by_class, averaged = np.ascontiguousarray(scored.probabilities.T), []
    biases, sizes = np.zeros_like(areas), np.zeros(len(areas))
    for number, size in enumerate(np.diff(offsets).tolist()):
        if 0 < size < len(truth):
            is_counted = only in (None, number)
            own = members[offsets[number] : offsets[number + 1]]
            roc, average, biases[number, 1] = _areas(by_class[number], own, influences if is_counted else None)
            areas[number] = roc, average
            sizes[number] = min(size, len(truth) - size)
            averaged += [number] * is_counted
    statistics = {
        name: _mean_area(areas[averaged, n], biases[averaged, n], sizes[averaged], influences[n], groups)
        for n, name in enumerate(AREAS)
    }
    columns = slice(None) if only is None else slice(only, only + 1)
    point = _break_even(scored.probabilities[:, columns], truth.indicator()[:, columns])
    return Ranking(areas, {"break_even": linearised(*point, groups), **statistics})


def _mean_area(areas: Doubles, biases: Doubles, sizes: Doubles, influences: Doubles, groups: Groups) -> Statistic:
    """A class with only a few documents on one side is as unsure as a share of that many."""
    count = max(len(areas), 1)
    mean = linearised(areas.mean() if len(areas) else math.nan, influences / count, groups)
    return ClassMean(
        **{**vars(mean), "trials": max(sizes.sum(), 1)},
        reaches=lambda: (np.array(wilson(areas.clip(0, 1), sizes)) - areas) * (sizes <= FEW) / count,
        bias=biases.sum() / count,
    )


def _areas(scores: Floats, members: Longs, influences: Doubles | None) -> tuple[float, float, float]:
    """A class's ROC area, its average precision and that one's bias; adds each document's influence on the two."""
    size, others = len(members), len(scores) - len(members)
    members = members[np.argsort(scores[members])]
    steps = scores[members]
    # Most documents score below every member, and need no sorting.
    rivals = np.flatnonzero(scores >= steps[0])
    rivals = rivals[np.argsort(scores[rivals])]
    ordered = scores[rivals]
    under, reached = np.searchsorted(ordered, steps), np.searchsorted(ordered, steps, "right")
    own_under, own_reached = np.searchsorted(steps, steps), np.searchsorted(steps, steps, "right")
    taken = len(rivals) - under
    precisions = (size - own_under) / taken
    beaten = 1 - (len(rivals) - size - (under - own_under + reached - own_reached) / 2) / others
    roc, average = beaten.sum() / size, precisions.sum() / size
    if influences is not None:

        def passed(places: Longs, weights: Doubles | None = None) -> Array:
            return np.bincount(places, weights, len(rivals) + 1)[:-1].cumsum()

        on_roc = np.full(len(scores), (1 - roc) / others)
        on_roc[rivals] -= (passed(under) + passed(reached)) / (2 * size * others)
        on_roc[members] = (beaten - roc) / size
        influences[0] += on_roc
        influences[1][rivals] -= passed(under, precisions / taken) / size
        influences[1][members] += (precisions - average + (1 / taken).cumsum()[own_reached - 1]) / size
    # A member counts itself among the hits at its own rank. The true precision lies between that and leaving it out.
    unaided = np.where(taken > 1, (size - own_under - 1) / np.maximum(taken - 1, 1), 0.5)
    return roc, average, (average - unaided.sum() / size) / 2


def _break_even(scores: Floats, actual: Bools) -> tuple[float, Doubles]:
    """The precision where as many pairs of document and class are taken as are true; tied ones are taken in part."""
    size, width = int(np.count_nonzero(actual)), scores.shape[1]
    if not size:
        return math.nan, np.zeros(len(scores))
    # The precision of the pairs around the threshold says what a shift of it gains.
    margin, flat, is_true = 2 * math.isqrt(size), scores.ravel(), actual.ravel()
    ordered = np.sort(flat)[::-1]
    top, threshold, bottom = (ordered[min(max(size - 1 + step, 0), len(flat) - 1)] for step in (-margin, 0, margin))
    cells = np.flatnonzero(flat >= bottom)
    values, hits = flat[cells], is_true[cells]
    taken = (values > threshold).astype(float)
    taken[values == threshold] = (size - taken.sum()) / np.count_nonzero(values == threshold)
    point, marginal = float(taken[hits].sum() / size), hits[values <= top].mean()
    gained = np.bincount(cells // width, taken * (hits - marginal), len(scores))
    owed = np.bincount(np.flatnonzero(is_true) // width, minlength=len(scores))
    return point, (gained + (marginal - point) * owed) / size


def log_loss(scored: Scored, groups: Groups) -> Statistic:
    return Statistic.mean(scored.losses / (1 if scored.task.is_single_label else len(scored.classes)), groups)
