"""`tmcli mine trends`: what rises, falls, bursts, recurs, and follows something else."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, TypeVar

import numpy as np

from tmcli import feedback
from tmcli.arrays import Longs
from tmcli.errors import InputError
from tmcli.mining import calendar
from tmcli.mining.ranking import best_first
from tmcli.mining.rhythms import Recurrence, Succession, recurrences, successions
from tmcli.mining.series import Burst, Series, bursts
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.stages.mining.material import Material
from tmcli.stages.mining.settings import TOP
from tmcli.stages.mining.timeline import MOST_PERIODS, Timeline

T = TypeVar("T")
# A row, the subjects that it is about, and the documents to take examples from.
_Found = tuple[Json, list[int], Longs]

KINDS = ("series", "burst", "recurring", "follows", "rising", "falling")
_EACH = 10
_NAMES = 8
_MOST_GROUPED = 3000


def trends(
    material: Material,
    top: int | None = None,
    *,
    words: Sequence[str] = (),
    of: Sequence[str] = (),
    kinds: Sequence[str] = (),
    period: str | None = None,
) -> list[Json]:
    """Up to `top` rows of each kind."""
    timeline = Timeline.of(material, of, words)
    period = period or calendar.fitting_period(timeline.dates[~np.isnat(timeline.dates)])
    times = timeline.periods(period)[0]
    if not 2 <= len(times) <= MOST_PERIODS:
        raise InputError(
            f"the dates fall in {counted(len(times), period)}, and trends need from 2 to {MOST_PERIODS:,}; choose"
            " another --period, or other documents"
        )
    first, last = (calendar.named(time, period) for time in times[[0, -1]].tolist())
    feedback.note(f"by {period}, from {first} to {last}")
    series = timeline.series(period)
    finders: dict[str, Callable[[], Iterator[_Found]]] = {
        "series": lambda: _series(timeline, series, len(timeline.facets[0].values) if words else 0),
        "burst": lambda: _bursts(timeline, series),
        "recurring": lambda: _recurring(timeline, series),
        "follows": lambda: _follows(timeline, series),
        "rising": lambda: _slopes(timeline, series, 1),
        "falling": lambda: _slopes(timeline, series, -1),
    }
    rows, examples, quoted = [], [], []
    for kind in (kind for kind in KINDS if kind in (kinds or KINDS) and timeline.subjects):
        most = (TOP if kind == "burst" else _EACH) if top is None else top
        for row, subjects, documents in islice(finders[kind](), most or None):
            names = _names(timeline, subjects)
            rows.append({"kind": kind, "terms": names, **row, "sparkline": series.sparkline(subjects[0])})
            examples.append(timeline.examples(subjects, documents))
            quoted.append(names[0] if timeline.is_textual[subjects[0]] else "")
    if absent := [kind for kind in kinds or KINDS[1:] if all(row["kind"] != kind for row in rows)]:
        feedback.note(f"nothing beyond chance is found of the kind: {', '.join(absent)}")
    return material.add_examples(rows, examples, quoted)


def _names(timeline: Timeline, subjects: Sequence[int]) -> list[str]:
    pairs = (timeline.subjects[subject] for subject in dict.fromkeys(subjects))
    return [value if facet in ("term", "entity") else f"{facet}={value}" for facet, value in pairs][:_NAMES]


def _series(timeline: Timeline, series: Series, named: int) -> Iterator[_Found]:
    """The words that were asked for, or else the values of the facets; or, without any, the leading keywords."""
    changes = series.slopes()[1]
    periods = [calendar.named(time, series.period) for time in series.times.tolist()]
    for subject in [*range(named), *np.flatnonzero(~timeline.is_textual).tolist()] or range(len(changes)):
        counts = series.counts[subject].astype(np.int64).tolist()
        row = {
            "count": sum(counts),
            "change": float(changes[subject]),
            "counts": dict(zip(periods, counts, strict=True)),
        }
        yield row, [subject], timeline.documents(subject)


def _slopes(timeline: Timeline, series: Series, sign: int) -> Iterator[_Found]:
    scores, changes = series.slopes()
    is_clear = (scores**2 >= series.threshold(1)) & (sign * scores > 0) & (sign * np.log(changes) > 0)
    for subject in best_first(sign * scores * is_clear, 0)[: np.count_nonzero(is_clear)].tolist():
        row = {"count": int(series.totals[subject]), "change": float(changes[subject]), "score": float(scores[subject])}
        yield row, [subject], timeline.documents(subject)


@dataclass
class _Event(Generic[T]):
    """Findings about several subjects that are one matter. The strongest leads."""

    lead: T
    documents: Longs
    members: list[T] = field(default_factory=list)


def _events(
    findings: Sequence[T], documents_of: Callable[[T], Longs], coincide: Callable[[T, T], bool]
) -> list[_Event[T]]:
    """A finding joins the first event that it coincides with, and has half the documents of the smaller with."""
    events: list[_Event[T]] = []
    for finding in findings[:_MOST_GROUPED]:
        if len(documents := documents_of(finding)) < 2:
            continue
        for event in events:
            if coincide(event.lead, finding):
                shared = len(np.intersect1d(documents, event.documents, assume_unique=True))
                if 2 * shared >= min(len(documents), len(event.documents)):
                    event.members.append(finding)
                    break
        else:
            events.append(_Event(finding, documents, [finding]))
    return events


def _bursts(timeline: Timeline, series: Series) -> Iterator[_Found]:
    def documents_of(burst: Burst) -> Longs:
        return timeline.documents(burst.row, series.period, series.times[burst.start : burst.end])

    def coincide(one: Burst, other: Burst) -> bool:
        shared = min(one.end, other.end) - max(one.start, other.start)
        return 3 * shared >= max(one.end, other.end) - min(one.start, other.start)

    def impact(event: _Event[Burst]) -> float:
        """An event is the greater for bringing many words with it, and for being sudden."""
        return float(sum(burst.score / (burst.end - burst.start) ** 0.5 for burst in event.members[:_NAMES]))

    for event in sorted(_events(bursts(series), documents_of, coincide), key=impact, reverse=True):
        lead = event.lead
        start, end = (calendar.named(int(series.times[at]), series.period) for at in (lead.start, lead.end - 1))
        row = {"start": start, "end": end, "documents": len(event.documents), "lift": lead.lift, "score": lead.score}
        yield row, [burst.row for burst in event.members], event.documents


def _recurring(timeline: Timeline, series: Series) -> Iterator[_Found]:
    """Days and months are searched too, since longer periods hide a weekly rhythm and shorter ones a yearly."""
    found = list(recurrences(series))
    for period in sorted({"day", "month"} - {series.period}):
        times = timeline.periods(period)[0]
        # Too few of the periods have documents for a rhythm in them to show.
        if len(times) <= MOST_PERIODS and 4 * len(times) > times[-1] - times[0]:
            found += recurrences(timeline.series(period))
    strongest = {one.row: one for one in sorted(found, key=lambda one: one.score)}

    def documents_of(one: Recurrence) -> Longs:
        return timeline.documents(one.row, one.cycle.period, one.times)

    ranked = sorted(strongest.values(), key=lambda one: -one.score)
    for event in _events(ranked, documents_of, lambda one, other: (one.cycle, one.phase) == (other.cycle, other.phase)):
        lead, cycle = event.lead, event.lead.cycle
        row = {
            "when": cycle.described(lead.phase),
            "period": 1 if cycle.is_monthly else cycle.length,
            "unit": "month" if cycle.is_monthly else cycle.period,
            "times": len(lead.times),
            "due": lead.due,
            "last": calendar.named(int(lead.times[-1]), cycle.period),
            "next": None if lead.next_time is None else calendar.named(lead.next_time, cycle.period),
            "lift": lead.lift,
            "score": lead.score,
        }
        yield row, [one.row for one in event.members], event.documents


def _follows(timeline: Timeline, series: Series) -> Iterator[_Found]:
    def documents_of(one: Succession) -> Longs:
        return timeline.documents(one.first, series.period, one.times)

    for event in _events(successions(series), documents_of, lambda one, other: one.lag == other.lag):
        lead = event.lead
        row = {
            "then": _names(timeline, [one.then for one in event.members]),
            "lag": lead.lag,
            "unit": series.period,
            "times": len(lead.times),
            "due": lead.surges,
            "lift": lead.lift,
            "p_value": float(np.exp(lead.log_p)),
        }
        yield row, [one.first for one in event.members], event.documents
