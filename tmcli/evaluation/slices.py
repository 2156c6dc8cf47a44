"""Scores for each value of a column."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from tmcli.arrays import Longs
from tmcli.evaluation.metrics import groups_for, interval, statistic_for, values
from tmcli.evaluation.names import headline
from tmcli.evaluation.scored import Scored
from tmcli.readers.cells import Faults, as_text
from tmcli.readers.numbers import NumberParser

MISSING, OTHERS = "(none)", "(all others)"
_MOST_SLICES = 100
_MOST_NUMBERS, _RANGES = 12, 5
_MOST_PERIODS = 36


def sliced(scored: Scored, cells: Sequence[Any]) -> list[dict[str, Any]]:
    metrics = headline(scored.task)

    def judged(rows: Longs) -> tuple[dict[str, float | None], list[float] | None]:
        part = scored.take(rows)
        return values(metrics, part), interval(metrics[0], statistic_for(metrics[0], part, groups_for(part)))

    return judged_slices(cells, judged)


def judged_slices(cells: Sequence[Any], judged: Callable[[Longs], tuple[Any, Any]]) -> list[dict[str, Any]]:
    """`cells` has each document's value; one that holds a list is in the slice of each item.

    `judged` gives some documents' metrics, and the interval of the first.
    """
    members: dict[Any, list[int]] = {}
    for row, cell in enumerate(cells):
        for item in cell or [None] if isinstance(cell, list | tuple) else [cell]:
            members.setdefault(item if isinstance(item, datetime) else as_text(item).strip(), []).append(row)
    missing = members.pop("", [])
    slices: dict[str, list[int]] = {}
    for value, name in _names({value: len(own) for value, own in members.items()}).items():
        slices.setdefault(name, []).extend(members[value])
    if missing:
        slices.setdefault(MISSING, []).extend(missing)
    found = []
    for name, listed in slices.items():
        metrics, bounds = judged(rows := np.unique(listed))
        found.append({"value": name, "documents": len(rows), "metrics": metrics, "interval": bounds})
    return found


def _names(sizes: dict[Any, int]) -> dict[Any, str]:
    """Each value's slice, in the order shown: periods for dates, ranges for many numbers, and else the commonest."""
    if all(isinstance(value, datetime) for value in sizes):
        for length in (10, 7, 4):  # A day, a month, a year.
            periods = {moment: moment.isoformat()[:length] for moment in sorted(sizes)}
            if len(set(periods.values())) <= _MOST_PERIODS:
                break
        return periods
    faults: Faults = {}
    parsed = NumberParser().parse([*map(str, sizes)], faults)
    numbers = {value: number for value, number in zip(sizes, parsed, strict=True) if number is not None}
    if len(numbers) < len(sizes):
        commonest = sorted(sizes, key=lambda value: (-sizes[value], str(value)))
        return {value: str(value) if rank < _MOST_SLICES else OTHERS for rank, value in enumerate(commonest)}
    ordered = sorted(sizes, key=numbers.__getitem__)
    if len(ordered) <= _MOST_NUMBERS:
        return {value: value for value in ordered}
    counts = np.array([sizes[value] for value in ordered])
    ranges = ((counts.cumsum() - counts / 2) * _RANGES // counts.sum()).tolist()
    last, first = dict(zip(ranges, ordered, strict=True)), dict(zip(ranges[::-1], ordered[::-1], strict=True))
    return {value: " to ".join(dict.fromkeys([first[n], last[n]])) for value, n in zip(ordered, ranges, strict=True)}
