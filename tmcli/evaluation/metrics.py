"""Every metric of a task with its interval and baseline, or one metric by name. An undefined score is None."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tmcli.arrays import Array, Doubles
from tmcli.evaluation import decisions, probabilities
from tmcli.evaluation.baseline import baseline
from tmcli.evaluation.calibration import calibration_error
from tmcli.evaluation.curves import confusions
from tmcli.evaluation.names import BY_TASK, LEVEL, Scale, scale_of
from tmcli.evaluation.probabilities import AREAS
from tmcli.evaluation.regression import of_numbers
from tmcli.evaluation.scored import Scored
from tmcli.evaluation.statistic import Groups, Statistic, plain
from tmcli.truth import Task, Truth

# With more classes the summary lists only the commonest confusions.
_MOST_IN_MATRIX = 30
_LISTED_CONFUSIONS = 10


def groups_for(scored: Scored) -> Groups:
    """Enough of them for a steady variance, and few enough to count every class in each."""
    return Groups.dealt(scored.fingerprints, min(max(16_000 // max(len(scored.classes), 1), 200), 2000))


def positive_class(training: Truth) -> int | None:
    """Of two classes, the rarer: the one that ROC, PR and break-even figures are about."""
    if not training.task.is_single_label or len(training.classes) != 2:
        return None
    first, second = training.class_sizes()
    return int(second <= first)


def score(scored: Scored, training: Truth) -> dict[str, Any]:
    """`training`, which has the same classes, is what the baseline learns from."""
    groups, positive = groups_for(scored), positive_class(training)
    details: dict[str, Any] = {}
    if scored.task is Task.REGRESSION:
        statistics = of_numbers(scored, groups)
    else:
        counts, ranking = decisions.class_counts(scored, groups), probabilities.ranking(scored, groups, positive)
        found = {
            **decisions.overall(scored, groups, counts),
            **ranking.statistics,
            "log_loss": probabilities.log_loss(scored, groups),
            "calibration_error": calibration_error(scored, groups),
        }
        statistics = {**{name: found[name] for name in BY_TASK[scored.task]}, **decisions.of_levels(scored, groups)}
        details = {
            "positive": None if positive is None else scored.classes[positive],
            "ranked_documents": len(scored.ranked),
            "classes": _classes(scored.classes, counts, ranking.areas),
            **(_confused(scored) if scored.task.is_single_label else {}),
        }
    trivial = baseline(scored, training, positive)
    return {
        "metrics": {name: plain(statistic.value) for name, statistic in statistics.items()},
        "intervals": {name: interval(name, statistic) for name, statistic in statistics.items()},
        "baseline": {name: trivial.get(name) for name in statistics},
        **details,
    }


def statistic_for(metric: str, scored: Scored, groups: Groups, positive: int | None = None) -> Statistic:
    """`metric` is as `names.resolve` gives it."""
    name, colon, label = metric.partition(":")
    only = scored.classes.index(label) if colon else positive
    if scored.task is Task.REGRESSION:
        return of_numbers(scored, groups)[name]
    if name in (*AREAS, "break_even"):
        return probabilities.ranking(scored, groups, only).statistics[name]
    if name == "log_loss":
        return probabilities.log_loss(scored, groups)
    if name == "calibration_error":
        return calibration_error(scored, groups)
    if LEVEL in name:
        return decisions.of_levels(scored, groups)[name]
    counts = decisions.class_counts(scored, groups)
    if colon and only is not None:
        return decisions.of_classes(counts)[name].of_class(only)
    return decisions.overall(scored, groups, counts)[name]


def values(metrics: Sequence[str], scored: Scored, positive: int | None = None) -> dict[str, float | None]:
    return {name: plain(statistic_for(name, scored, Groups.single(len(scored)), positive).value) for name in metrics}


def interval(metric: str, statistic: Statistic) -> list[float] | None:
    return _ends(*statistic.interval(scale_of(metric)))


def _ends(low: Array | float, high: Array | float) -> list[float] | None:
    ends = [plain(low), plain(high)]
    return None if None in ends else [end for end in ends if end is not None]


def _classes(classes: list[str], counts: Doubles, areas: Doubles) -> dict[str, dict[str, Any]]:
    statistics, totals = decisions.of_classes(counts), counts.sum(axis=0).astype(np.int64)
    columns: dict[str, Any] = {name: map(plain, statistic.value.tolist()) for name, statistic in statistics.items()}
    columns |= {"support": totals[decisions.MEMBERS].tolist(), "predicted": totals[decisions.GIVEN].tolist()}
    columns |= {name: map(plain, column) for name, column in zip(AREAS, areas.T.tolist(), strict=True)}
    for name, statistic in statistics.items():
        columns[f"{name}_interval"] = map(_ends, *(ends.tolist() for ends in statistic.interval(Scale())))
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return dict(zip(classes, rows, strict=True))


def _confused(scored: Scored) -> dict[str, Any]:
    true, given, counts = confusions(scored)
    wrong, names = np.flatnonzero(true != given)[:_LISTED_CONFUSIONS], scored.classes
    found: dict[str, Any] = {
        "confusions": [{"true": names[true[n]], "predicted": names[given[n]], "count": int(counts[n])} for n in wrong]
    }
    if len(names) <= _MOST_IN_MATRIX:
        matrix = np.zeros((len(names), len(names)), np.int64)
        matrix[true, given] = counts
        found["confusion"] = matrix.tolist()
    return found
