"""Metrics of the labels that were given, from each class's counts of hits, predictions and members."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import Array, Doubles, offsets_of, owners
from tmcli.evaluation.names import LEVEL, PER_LEVEL, Scale, levels_of
from tmcli.evaluation.scored import Scored
from tmcli.evaluation.statistic import FEW, ClassMean, Groups, Statistic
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
    # Copies share a group, so the groups that hold a small class tell how many distinct texts it has.
    holding = np.count_nonzero(counts, axis=0)
    _, given, members = np.where(holding <= FEW, holding, counts.sum(axis=0))
    return {
        "precision": Statistic(counts, lambda t: t[..., HITS, :] / t[..., GIVEN, :], given),
        "recall": Statistic(counts, lambda t: t[..., HITS, :] / t[..., MEMBERS, :], members),
        "f1": Statistic(counts, lambda t: 2 * t[..., HITS, :] / _involved(t), np.maximum(given, members)),
    }


def micro(counts: Doubles) -> dict[str, Statistic]:
    return {name: statistic.of_class(0) for name, statistic in of_classes(counts.sum(axis=2, keepdims=True)).items()}


def macro(by_class: Statistic, trials: float, *, weighted: bool = False) -> Statistic:
    """Over the classes that were true or given at least once. An undefined score counts as 0, and may be anything."""

    def weights_of(totals: Doubles) -> Array:
        return totals[..., MEMBERS, :] if weighted else _involved(totals) > 0

    def formula(totals: Doubles) -> Doubles:
        weights = weights_of(totals)
        return np.nansum(by_class.formula(totals) * weights, axis=-1) / weights.sum(axis=-1)  # type: ignore[no-any-return]

    def reaches() -> Doubles:
        found, weights = np.array(by_class.interval(Scale())) - by_class.value, weights_of(by_class.sums.sum(axis=0))
        return np.where(np.isnan(found), [[0], [1]], found) * weights / max(weights.sum(), 1)  # type: ignore[no-any-return]

    return ClassMean(by_class.sums, formula, trials, reaches=reaches)


def overall(scored: Scored, groups: Groups, counts: Doubles) -> dict[str, Statistic]:
    size, by_class = len(scored), of_classes(counts)
    return {
        "accuracy": Statistic.mean(scored.errors == 0, groups),
        **{f"micro_{name}": statistic for name, statistic in micro(counts).items()},
        **{f"macro_{name}": macro(statistic, size) for name, statistic in by_class.items()},
        "weighted_f1": macro(by_class["f1"], size, weighted=True),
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


def _matthews(totals: Doubles) -> Doubles:
    hits, given, members = np.moveaxis(totals, -2, 0)
    size = members.sum(axis=-1)
    spreads = (size**2 - np.vecdot(given, given)) * (size**2 - np.vecdot(members, members))
    return (hits.sum(axis=-1) * size - np.vecdot(given, members)) / np.sqrt(spreads)  # type: ignore[no-any-return]
