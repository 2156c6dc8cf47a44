"""The metrics by name: which task has which, and what values they can take. Imports no array library."""

import math
import unicodedata
from collections.abc import Collection, Sequence

from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.phrasing import listed


@frozen
class Scale:
    low: float = 0.0
    high: float = 1.0
    higher_is_better: bool = True


_SHARE, _CORRELATION, _ERROR = Scale(), Scale(-1.0), Scale(0.0, math.inf, False)
_AVERAGES = dict.fromkeys(
    ("accuracy", "micro_f1", "macro_f1", "weighted_f1", "macro_precision", "macro_recall"), _SHARE
)
_OF_PROBABILITIES = {
    **dict.fromkeys(("break_even", "roc_auc", "pr_auc"), _SHARE),
    "log_loss": _ERROR,
    "calibration_error": Scale(higher_is_better=False),
}
_ONE_LABEL = {**_AVERAGES, "mcc": _CORRELATION, **_OF_PROBABILITIES}
BY_TASK = {
    "binary": _ONE_LABEL,
    "multi-class": _ONE_LABEL,
    "multi-label": {**_AVERAGES, "micro_precision": _SHARE, "micro_recall": _SHARE, **_OF_PROBABILITIES},
    "tagging": dict.fromkeys(("token_accuracy", "macro_f1", "exact_match"), _SHARE),
    "span-tagging": dict.fromkeys(
        (
            *("span_f1", "span_precision", "span_recall", "macro_f1", "token_accuracy", "exact_match"),
            *("relation_f1", "relation_precision", "relation_recall", "relation_f1_given_spans"),
        ),
        _SHARE,
    ),
    "regression": {
        "mae": _ERROR,
        "rmse": _ERROR,
        "r2": Scale(-math.inf),
        "pearson": _CORRELATION,
        "spearman": _CORRELATION,
    },
}
PER_CLASS = ("precision", "recall", "f1", "roc_auc", "pr_auc")
PER_LEVEL = ("accuracy", "micro_f1", "macro_f1")
LEVEL = "@level"
_SCALES = {name: scale for metrics in BY_TASK.values() for name, scale in metrics.items()}


def headline(task: str) -> list[str]:
    """The few metrics that stand for a model where there is no room for all; the first is the one compared by."""
    return {
        "regression": ["rmse", "pearson"],
        "multi-label": ["micro_f1", "macro_f1"],
        "tagging": ["token_accuracy", "macro_f1"],
        "span-tagging": ["span_f1", "token_accuracy"],
    }.get(task, ["accuracy", "macro_f1"])


def scale_of(metric: str) -> Scale:
    """Those of single classes, of levels and of search are all shares."""
    return _SCALES.get(metric, _SHARE)


def is_known(metric: str) -> bool:
    return metric.partition(":")[0].partition("@")[0] in (*_SCALES, *PER_CLASS)


def label_key(label: str) -> str:
    """Equal for labels that differ only in case, spacing or Unicode form, and for `1` and a data frame's `1.0`."""
    key = " ".join(unicodedata.normalize("NFC", label.casefold()).split())
    return key[:-2] if key.endswith(".0") and key[:-2].removeprefix("-").isdecimal() else key


def levels_of(classes: Collection[str]) -> dict[int, list[str]]:
    """For each level of a hierarchy above its last, every class's ancestor there.

    A level counts only if it joins some classes, and not all: a lone `N/A` makes no hierarchy.
    """
    paths = [[step.strip() for step in name.split("/")] for name in classes]
    cuts = {depth: ["/".join(path[:depth]) for path in paths] for depth in range(1, max(map(len, paths), default=0))}
    return {depth: names for depth, names in cuts.items() if 1 < len(set(names)) < len(paths)}


def spelled(written: str) -> str:
    """A metric's name in its usual form; the name of a class, after a colon, stays as it is."""
    metric, colon, label = written.partition(":")
    return metric.strip().lower().replace("-", "_") + colon + label.strip()


def resolve(written: str, task: str, classes: Sequence[str]) -> str:
    """The metric that a user means, as `macro_f1`, `recall:spam` or `accuracy@level1`."""
    metric, colon, label = spelled(written).partition(":")
    levels, per_class = ({}, PER_CLASS[:3]) if task.endswith("tagging") else (levels_of(classes), PER_CLASS)
    names = [*BY_TASK[task], *(f"{name}{LEVEL}{depth}" for depth in levels for name in PER_LEVEL)]
    if not colon and metric in names:
        return metric
    if colon and classes and metric in per_class:
        if found := [name for name in classes if label_key(name) == label_key(label)]:
            return f"{metric}:{found[0]}"
        raise InputError(f"there is no class {label!r} for the metric {metric}; choose from: {listed(classes, 30)}")
    of_class = f"; or for one class {', '.join(per_class)}, as in recall:{classes[-1]}" if classes else ""
    raise InputError(f"there is no metric {written!r} for a {task} task; choose from: {', '.join(names)}{of_class}")
