"""Metrics of the labels that were given, from each class's counts of hits, predictions and members."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import Doubles, offsets_of, owners
from tmcli.evaluation.names import LEVEL, PER_LEVEL, levels_of
from tmcli.evaluation.scored import Scored
from tmcli.evaluation.statistic import Groups, Statistic
from tmcli.truth import Truth

# Along the last axis but one.
HITS, GIVEN, MEMBERS = range(3)


def class_counts(scored: Scored, groups: Groups) -> Doubles:
    """By group, kind of count and class."""
    said, truth, width = scored.said, scored.truth, len(scored.classes)
    speakers = owners(said.offsets)
    hits, given = groups.table(speakers, said.ids, width, scored.hits), groups.table(speakers, said.ids, width)
    return np.stack([hits, given, groups.table(owners(truth.offsets), truth.ids, width)], axis=1, dtype=float)


def of_classes(counts: Doubles) -> dict[str, Statistic]:
    _, given, members = counts.sum(axis=0)
    return {
        "precision": Statistic(counts, lambda t: t[..., HITS, :] / t[..., GIVEN, :], given),
        "recall": Statistic(counts, lambda t: t[..., HITS, :] / t[..., MEMBERS, :], members),
        "f1": Statistic(counts, lambda t: 2 * t[..., HITS, :] / _involved(t), np.maximum(given, members)),
    }


def overall(scored: Scored, groups: Groups, counts: Doubles) -> dict[str, Statistic]:
    pooled, size = counts.sum(axis=2, keepdims=True), len(scored)
    micro = {f"micro_{name}": statistic.of_class(0) for name, statistic in of_classes(pooled).items()}
    return {
        "accuracy": Statistic.mean(scored.errors == 0, groups),
        **micro,
        "macro_f1": Statistic(counts, lambda t: _macro(t, _f1(t)), size),
        "weighted_f1": Statistic(counts, _weighted_f1, size),
        "macro_precision": Statistic(counts, lambda t: _macro(t, _share(t[..., HITS, :], t[..., GIVEN, :])), size),
        "macro_recall": Statistic(counts, lambda t: _macro(t, _share(t[..., HITS, :], t[..., MEMBERS, :])), size),
        "mcc": Statistic(counts, _matthews, size),
    }


def of_levels(scored: Scored, groups: Groups) -> dict[str, Statistic]:
    """In a hierarchy, with each true and given label cut back to its first steps."""
    statistics: dict[str, Statistic] = {}
    for depth, ancestors in levels_of(scored.classes).items():
        cut = replace(scored, truth=_renamed(scored.truth, ancestors), said=_renamed(scored.said, ancestors))
        found = overall(cut, groups, class_counts(cut, groups))
        statistics |= {f"{name}{LEVEL}{depth}": found[name] for name in PER_LEVEL}
    return statistics


def _renamed(truth: Truth, names: list[str]) -> Truth:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    cells = owners(truth.offsets) * len(numbers) + np.array([numbers[name] for name in names])[truth.ids]
    documents, ids = np.divmod(np.unique(cells), len(numbers))
    offsets = offsets_of(np.bincount(documents, minlength=len(truth)))
    return replace(truth, classes=list(numbers), offsets=offsets, ids=ids.astype(np.int32))


def _involved(totals: Doubles) -> Doubles:
    return totals[..., GIVEN, :] + totals[..., MEMBERS, :]


def _share(part: Doubles, whole: Doubles) -> Doubles:
    """Of counts; 0 where there is nothing."""
    return part / np.maximum(whole, 1)


def _f1(totals: Doubles) -> Doubles:
    return _share(2 * totals[..., HITS, :], _involved(totals))


def _macro(totals: Doubles, scores: Doubles) -> Doubles:
    """Over the classes that were true or given at least once."""
    return scores.sum(axis=-1) / np.count_nonzero(_involved(totals), axis=-1)  # type: ignore[no-any-return]


def _weighted_f1(totals: Doubles) -> Doubles:
    members = totals[..., MEMBERS, :]
    return np.vecdot(_f1(totals), members) / members.sum(axis=-1)  # type: ignore[no-any-return]


def _matthews(totals: Doubles) -> Doubles:
    hits, given, members = np.moveaxis(totals, -2, 0)
    size = members.sum(axis=-1)
    spreads = (size**2 - np.vecdot(given, given)) * (size**2 - np.vecdot(members, members))
    return (hits.sum(axis=-1) * size - np.vecdot(given, members)) / np.sqrt(spreads)  # type: ignore[no-any-return]
