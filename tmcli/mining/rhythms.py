"""What comes back at fixed intervals, and what tends to follow what."""

from collections.abc import Iterator

import numpy as np

from tmcli.arrays import Array, Bools, Longs
from tmcli.frozen import frozen
from tmcli.mining.association import Tables, excess
from tmcli.mining.calendar import EPOCH_WEEKDAY, WEEKDAYS
from tmcli.mining.series import Series

_LONGEST = {"hour": 24, "day": 31, "week": 13, "month": 12, "quarter": 4, "year": 10, "decade": 0}
_CALENDAR_CYCLES = (("hour", 24), ("day", 7), ("day", 14), ("month", 3), ("month", 12), ("quarter", 4))
_FEWEST_RETURNS = 4
_MIN_LIFT = 1.5
LONGEST_LAG = 7
_MOST_LAGGED = 1000


@frozen
class Cycle:
    length: int
    period: str
    # It follows the day of the month, whatever the month's length.
    is_monthly: bool = False

    @property
    def regularity(self) -> float:
        """The share of its turns that an event must exceed: more, in a cycle that no calendar has."""
        return 0.5 if self.is_monthly or (self.period, self.length) in _CALENDAR_CYCLES else 0.7

    def phases(self, times: Longs) -> Longs:
        if not self.is_monthly:
            return times % self.length
        days = times.astype("datetime64[D]")
        return np.asarray(days - days.astype("datetime64[M]"), np.int64)

    def described(self, phase: int) -> str:
        if self.is_monthly:
            return f"day {phase + 1} of every month"
        if self.period == "day" and self.length % 7 == 0:
            weekday = WEEKDAYS[(phase + EPOCH_WEEKDAY) % 7]
            return f"every {weekday}" if self.length == 7 else f"{weekday}, every {self.length // 7} weeks"
        special = {("hour", 24): f"every day at {phase:02}:00", ("month", 12): f"month {phase + 1} of every year"}
        return special.get((self.period, self.length), f"every {self.length} {self.period}s")


@frozen
class Recurrence:
    row: int
    cycle: Cycle
    phase: int
    # The periods in which it came, and how many it was due in between the first and the last.
    times: Longs
    due: int
    # None if it has stopped coming.
    next_time: int | None
    lift: float
    score: float


def recurrences(series: Series) -> Iterator[Recurrence]:
    """For each series, the cycle and phase that hold most more than their share, if it keeps coming back there."""
    times, period = series.times, series.period
    span = int(times[-1] - times[0]) + 1
    cycles = [Cycle(n, period) for n in range(2, min(_LONGEST[period], span // (_FEWEST_RETURNS - 1)) + 1)]
    cycles += [Cycle(31, period, True)] * (period == "day" and span > 28 * (_FEWEST_RETURNS - 1))
    slots = [(cycle, phase) for cycle in cycles for phase in range(cycle.length)]
    if not slots:
        return
    is_due = np.column_stack([cycle.phases(times) == phase for cycle, phase in slots])
    folding = is_due.astype(np.float32)
    observed, expected = (table.astype(np.float32) @ folding for table in (series.counts, series.expected))
    scores = excess(observed, expected, series.totals[:, None]) / series.clumping[:, None]
    threshold = series.threshold(len(slots) / 10)
    for row in np.flatnonzero(scores.max(axis=1) >= threshold).tolist():
        slot = int(scores[row].argmax())
        (cycle, phase), due = slots[slot], np.flatnonzero(is_due[:, slot])
        counts, usual = series.counts[row, due], series.expected[row, due]
        came = np.flatnonzero(counts > _MIN_LIFT * usual)
        if len(came) < _FEWEST_RETURNS or len(came) <= cycle.regularity * (came[-1] - came[0] + 1):
            continue
        # One great day, or a burst that spans a few cycles, must not carry it.
        span_of, peak = slice(due[came[0]], due[came[-1]] + 1), due[counts.argmax()]
        is_on, near, near_usual = is_due[span_of, slot], series.counts[row, span_of], series.expected[row, span_of]
        is_counted = np.arange(span_of.start, span_of.stop) != peak
        total = near[is_counted].sum()
        share = near_usual[is_on & is_counted].sum() / near_usual[is_counted].sum()
        if excess(near[is_on & is_counted].sum(), total * share, total) / series.clumping[row] < threshold[row] / 2:
            continue
        ahead = times[-1] + np.arange(1, 2 * cycle.length + 1)
        upcoming = int(ahead[cycle.phases(ahead) == phase][0]) if len(due) - came[-1] <= _FEWEST_RETURNS else None
        lift, chances = float(counts.sum() / usual.sum()), int(came[-1] - came[0]) + 1
        yield Recurrence(row, cycle, phase, times[due[came]], chances, upcoming, lift, float(scores[row, slot]))


@frozen
class Succession:
    first: int
    then: int
    lag: int
    # The periods in which the first surged and was followed, and the number in which it surged.
    times: Longs
    surges: int
    lift: float
    log_p: float


def successions(series: Series) -> list[Succession]:
    """Pairs whose surges begin a fixed time apart more often than chance allows for so many pairs. Surest first."""
    is_high = series.counts >= series.expected + 1.5 * np.sqrt(series.expected * series.clumping[:, None]) + 1e-9
    begins: Bools = is_high.copy()
    begins[:, 1:] &= ~(is_high[:, :-1] & (np.diff(series.times) == 1))
    rows = np.flatnonzero(begins.sum(axis=1) >= _FEWEST_RETURNS)[:_MOST_LAGGED]
    surges, found = begins[rows].astype(np.float32), []
    limit, together = np.log(0.01 / max(LONGEST_LAG * len(rows) ** 2, 1)), surges @ surges.T
    for lag in range(1, LONGEST_LAG + 1):
        _, later, earlier = np.intersect1d(series.times, series.times + lag, return_indices=True)
        before, after = surges[:, earlier], surges[:, later]
        both: Array = before @ after.T
        # What surges with a thing as often as after it shares its rhythm, and does not follow it.
        first, then = np.nonzero((both >= _FEWEST_RETURNS) & (both > together))
        tables = Tables.of(both[first, then], before.sum(axis=1)[first], after.sum(axis=1)[then], len(later))
        near = np.flatnonzero(tables.log_likelihood > -limit)
        tables, first, then = tables.take(near), first[near], then[near]
        for at in np.flatnonzero(tables.log_p < limit).tolist():
            times = series.times[earlier[before[first[at]] * after[then[at]] > 0]]
            measures = int(tables.first[at]), float(tables.lift[at]), float(tables.log_p[at])
            found.append(Succession(int(rows[first[at]]), int(rows[then[at]]), lag, times, *measures))
    return sorted(found, key=lambda succession: succession.log_p)
