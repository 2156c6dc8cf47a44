"""Reuters-21578 in its original SGML, with the ModApte split."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, BinaryIO

from tmcli.readers.decoding import decode_and_name
from tmcli.readers.formats._sgml import element, field, plain, split_elements
from tmcli.readers.formats._titles import titled
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError, Record

_CATEGORIES = ("topics", "places", "people", "orgs", "exchanges", "companies")
_LISTS = re.compile(rf"<({'|'.join(_CATEGORIES).upper()})(?:\s[^<>]*)?>((?:[^<]*+<D>[^<]*+</D>)++)")
_ATTRIBUTE = re.compile(r'\b(\w++)="([^"]*+)"')
_ITEM = re.compile(r"<D>([^<]+)</D>")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_DATE = re.compile(r"\s*(\d\d?)-([A-Z]{3})-(\d{4})(?:\s+(\d\d):(\d\d):(\d\d))?")
_MOD_APTE = {("TRAIN", "YES"): "train", ("TEST", "YES"): "test"}


def split(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    return split_elements(stream, "REUTERS")


def parse(data: bytes, options: ReadOptions) -> Iterator[Record]:
    piece, encoding = decode_and_name(data, options.encoding)
    written, content = element(piece, "REUTERS")
    attributes = dict(_ATTRIBUTE.findall(written))
    story = field(content, "TEXT")
    if story is None:
        raise MalformedError("this <REUTERS> element has no <TEXT>")
    title, body = field(story, "TITLE"), field(story, "BODY")
    if title is None and body is None:  # Not cut into fields. A brief has a title, and filler for a body.
        body = story

    columns: dict[str, Any] = {"title": plain(title or ""), **_categories(content)}
    columns |= {name: plain(field(story, name.upper()) or "") or None for name in ("dateline", "author")}
    columns |= {name: attributes.get(name.upper()) for name in ("lewissplit", "cgisplit", "oldid")}
    yield Record(
        titled(columns["title"], plain(body or "")),
        id=attributes.get("NEWID"),
        labels=tuple(columns["topics"]),
        date=_date(field(content, "DATE") or ""),
        part=_MOD_APTE.get((attributes.get("LEWISSPLIT", ""), attributes.get("TOPICS", "")), "unused"),
        columns=columns,
        encoding=encoding,
        multi_label=True,
    )


def _categories(content: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {name: [] for name in _CATEGORIES}
    for name, listed in reversed(_LISTS.findall(content)):
        found[name.lower()] = list(dict.fromkeys(_ITEM.findall(listed)))
    return found


def _date(written: str) -> datetime | None:
    """Many dates are followed by noise, and one has a time that cannot be read."""
    found = _DATE.match(written)
    if not found:
        return None
    day, month, year, hour, minute, second = found.groups("0")
    try:
        return datetime(int(year), _MONTHS.index(month) + 1, int(day), int(hour), int(minute), int(second))
    except ValueError:
        raise MalformedError(f"{found[0].strip()!r} is not a date") from None
