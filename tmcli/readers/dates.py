"""Dates in their usual spellings, as UTC without a time zone attached."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from tmcli.readers.cells import MISSING, Faults, as_text, quoted

_ORDERS = {"dmy": True, "mdy": False}
_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d),?\s*(.*)")
_YEAR_FIRST = re.compile(r"(\d{4})[./年-] ?(\d\d?)[./月-] ?(\d\d?)(?!\d)[日.]?,?\s*(.*)")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))? ?([AaPp][Mm])?")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class AmbiguousDateError(ValueError):
    """A day and a month that could be swapped."""


def holds_dates(cells: Sequence[Any], date_format: str | None) -> bool:
    """Whether most of a column's values are dates, in whichever order of day and month."""
    sample = [cell for cell in cells if as_text(cell).strip().lower() not in MISSING][:30]
    found = (DateParser(date_format or order).parse(sample, {}) for order in _ORDERS)
    return any(dates.count(None) * 2 < len(sample) for dates in found)


class DateParser:
    """Reads one column, batch after batch. A day over 12 anywhere in it shows how to read `01/02/2024`."""

    def __init__(self, date_format: str | None = None) -> None:
        self._day_first = _ORDERS.get(date_format or "")
        self._pattern = None if date_format in _ORDERS else date_format
        self.ambiguous = False

    def parse(self, cells: Sequence[Any], faults: Faults) -> list[datetime | None]:
        # Dates that a file stores as such become ISO text, which any --date-format lets through.
        texts = [as_text(cell).strip() for cell in cells]
        typed = (
            {text for cell, text in zip(cells, texts, strict=True) if isinstance(cell, date)} if self._pattern else ()
        )
        distinct = dict.fromkeys(texts)
        if self._day_first is None:
            self._day_first = _shown_order(list(distinct))
        dates: dict[str, datetime | None] = {}
        reasons = {}
        for text in distinct:
            try:
                dates[text] = _utc(datetime.fromisoformat(text) if text in typed else self._parse(text))
            except AmbiguousDateError:
                self.ambiguous = True
                reasons[text] = "may have the day or the month first; give --date-format dmy or --date-format mdy"
            except (ValueError, OverflowError):
                reasons[text] = "is not a date; give --date-format, as in '%d %b %Y', or --date none"
        if reasons:
            faults.update({at: f"{quoted(text)} {reasons[text]}" for at, text in enumerate(texts) if text in reasons})
        return list(map(dates.get, texts))

    def _parse(self, text: str) -> datetime | None:
        if text.lower() in MISSING:
            return None
        if self._pattern:
            return datetime.strptime(text, self._pattern)
        if _NUMBER.fullmatch(text):
            return _from_number(text)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if match := _YEAR_FIRST.fullmatch(text):
            return _at_time(datetime(int(match[1]), int(match[2]), int(match[3])), match[4])
        if match := _YEAR_LAST.fullmatch(text):
            first, second, year = int(match[1]), int(match[3]), int(match[4])
            # Nobody writes the month first with dots.
            day_first = True if self._day_first is None and match[2] == "." else self._day_first
            if day_first is None and first != second:
                raise AmbiguousDateError
            if len(match[4]) == 2:
                year += 2000 if year < 69 else 1900
            day, month = (first, second) if day_first else (second, first)
            return _at_time(datetime(year, month, day), match[5])
        # Whatever the text lacks comes from the default; without a year it is no date.
        found = _spelled_out(text, datetime(1, 1, 1))
        if found.year == 1:
            raise ValueError(text)
        return found


def _shown_order(texts: list[str]) -> bool | None:
    for match in filter(None, map(_YEAR_LAST.match, texts)):
        if max(int(match[1]), int(match[3])) > 12:
            return int(match[1]) > 12
    return None


def _from_number(text: str) -> datetime:
    number, digits = float(text), len(text.partition(".")[0])
    if len(text) == digits and digits in (4, 6, 8, 14):
        return datetime.strptime(text, "%Y%m%d%H%M%S"[: digits - 2])
    if digits == 5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    if digits in (9, 10, 12, 13):
        return _EPOCH + timedelta(seconds=number if digits <= 10 else number / 1000)
    raise ValueError(text)


def _at_time(day: datetime, clock: str) -> datetime:
    if not clock:
        return day
    match = _CLOCK.fullmatch(clock)
    if not match:
        return _spelled_out(clock, day)
    hour = int(match[1]) % 12 + 12 * (match[4].lower() == "pm") if match[4] else int(match[1])
    return day.replace(hour=hour, minute=int(match[2]), second=int(match[3] or 0))


def _spelled_out(text: str, default: datetime) -> datetime:
    from dateutil import parser

    # dateutil reads "GMT+1" as POSIX does, as an hour behind; exports and people mean an hour ahead.
    text = re.sub(r"(?:GMT|UTC) ?(?=[-+]\d)", "", text)
    # JavaScript adds the zone's name: "(Central European Time)".
    text = re.sub(r"\([A-Za-z ]+\)$", "", text)
    return parser.parse(text, default=default, tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> Any:
    # Left to itself, dateutil reads zone names by the machine's own zone.
    if offset is None and name is not None:
        if name not in _ZONES:
            raise ValueError(name)
        return _ZONES[name] * 3600
    return offset


def _utc(moment: datetime | None) -> datetime | None:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment
