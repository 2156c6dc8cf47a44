"""Periods of time, numbered from 1970."""

import numpy as np

from tmcli.arrays import Array, Bools, Longs

# numpy's unit, and how many of those make one.
PERIODS = {
    "hour": ("h", 1),
    "day": ("D", 1),
    "week": ("D", 7),
    "month": ("M", 1),
    "quarter": ("M", 3),
    "year": ("Y", 1),
    "decade": ("Y", 10),
}
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# 1970 began on a Thursday.
EPOCH_WEEKDAY = 3
_MOST_PERIODS = 400
_STRAY_SPANS = 5


def numbered(dates: Array, period: str) -> Longs:
    unit, length = PERIODS[period]
    numbers: Longs = (dates.astype(f"datetime64[{unit}]").astype(np.int64) + _shift(period)) // length
    return numbers


def named(number: int, period: str) -> str:
    """When the period starts, in ISO form."""
    unit, length = PERIODS[period]
    start = np.array(number * length - _shift(period)).astype(f"datetime64[{unit}]")
    return f"{start}:00" if period == "hour" else str(start)


def _shift(period: str) -> int:
    return EPOCH_WEEKDAY if period == "week" else 0


def _bulk(numbers: Longs) -> Longs:
    return np.quantile(numbers, [0.02, 0.98], method="nearest").astype(np.int64)


def strays(dates: Array) -> Bools:
    """Dates far from the bulk, as from a clock that was never set. A few would decide every slope and axis."""
    is_stray, is_dated = np.zeros(len(dates), bool), ~np.isnat(dates)
    if is_dated.any():
        low, high = _bulk(days := numbered(dates[is_dated], "day"))
        reach = max(_STRAY_SPANS * (high - low), 366)
        is_stray[is_dated] = (days < low - reach) | (days > high + reach)
    return is_stray


def fitting_period(dates: Array) -> str:
    """The shortest of which the bulk of the dates spans a few hundred, and that is no finer than the dates are."""
    chosen, filled = "", 0
    for period in ("hour", "day", "week", "month", "year", "decade"):
        numbers = numbered(dates, period)
        low, high = _bulk(numbers)
        count = len(np.unique(numbers))
        if (not chosen and (high - low < _MOST_PERIODS or period == "decade")) or (count == filled and count > 2):
            chosen, filled = period, count
    return chosen
