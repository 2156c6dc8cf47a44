"""`--where`: the documents whose labels, dates or other columns meet some conditions."""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from tmcli.arrays import Array, Bools, Longs, owners
from tmcli.errors import InputError, unknown
from tmcli.frozen import frozen
from tmcli.readers.cells import Faults, as_text
from tmcli.readers.dates import DateParser, holds_dates
from tmcli.readers.numbers import NumberParser
from tmcli.stages.stored.corpus import Corpus

_CONDITION = re.compile(r"\s*+(.+?)(!=|!~|>=|<=|==|=|>|<|~)(.*)", re.DOTALL)
_PERIOD = re.compile(r"\d{4}(-\d\d(-\d\d)?)?")
_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
}


@frozen
class _Condition:
    written: str
    column: str
    # One of `_ORDERS`, or "~" for "contains".
    relation: str
    negated: bool
    # Any of these will do. An empty one stands for a missing value.
    values: list[str]

    @classmethod
    def parse(cls, written: str) -> "_Condition":
        if not (match := _CONDITION.fullmatch(written)):
            raise InputError(
                f"--where {written!r} is no condition; write one such as label=sport, 'stars>3', 'date>=2020-01-01'"
                " or subject~refund, in quotes if it holds > or <"
            )
        column, sign, value = map(str.strip, match.groups())
        if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
            values = [value[1:-1]]
        else:
            values = list(dict.fromkeys([value, *map(str.strip, value.split("|"))]))
        return cls(written, column, sign[-1] if sign in ("!=", "!~", "==") else sign, sign[0] == "!", values)


def rows_where(corpus: Corpus, conditions: Sequence[str]) -> Longs:
    """The documents that meet every condition, in ascending order; there may be none."""
    kept = np.ones(len(corpus), bool)
    for condition in map(_Condition.parse, conditions):
        kept &= _meeting(corpus, condition) != condition.negated
    return np.flatnonzero(kept)


def role_of(corpus: Corpus, column: str) -> str | None:
    """Whether a name stands for the label, the date or the text, which supersede the cells they were read from."""
    name, choices = column.casefold(), corpus.choices
    for role, columns in ("label", choices.label), ("date", [choices.date or ""]), ("text", choices.text):
        if [name] == [*map(str.casefold, columns)]:
            return role
    if name in map(str.casefold, corpus.facts["columns"]):
        return None
    return {"label": "label", "labels": "label", "date": "date", "text": "text"}.get(name)


def _meeting(corpus: Corpus, condition: _Condition) -> Bools:
    role = role_of(corpus, condition.column)
    if role == "label":
        return _labels_meeting(corpus, condition)
    if role == "date":
        if np.isnat(corpus.arrays["dates"]).all():
            raise InputError(f"--where {condition.written}: no document has a date; ingest with --date COLUMN")
        return _dates_meeting(corpus.arrays["dates"], condition)
    if role == "text":
        return np.concatenate([_cells_meeting(corpus.texts(shard), condition) for shard in corpus.shards])
    cells = [cell for shard in corpus.shards for cell in corpus.column(shard, _stored_as(corpus, condition.column))]
    return _cells_meeting(cells, condition)


def _stored_as(corpus: Corpus, column: str) -> str:
    """The column of ids or targets may be kept only under the name of its role."""
    if column.casefold() in map(str.casefold, corpus.facts["columns"]):
        return column
    roles = {str(corpus.choices.target).casefold(): "target", str(corpus.choices.id).casefold(): "id"}
    return roles.get(column.casefold(), column)


def _labels_meeting(corpus: Corpus, condition: _Condition) -> Bools:
    truth = corpus.truth
    if not truth.classes:
        raise InputError(f"--where {condition.written}: the corpus has no labels; ingest with --label COLUMN")
    wanted = _cells_meeting(truth.classes, condition)
    if condition.relation == "=" and not wanted.any() and "" not in condition.values:
        raise unknown("label", condition.values[0], truth.classes)
    found = (np.diff(truth.offsets) == 0) & ("" in condition.values)
    found[owners(truth.offsets)[wanted[truth.ids]]] = True
    return found  # type: ignore[no-any-return]


def _cells_meeting(cells: Sequence[Any], condition: _Condition) -> Bools:
    """A cell that holds a list meets a condition if one of its items does."""
    numbers: dict[str, int] = {}
    items = [cell or [None] if isinstance(cell, list) else [cell] for cell in cells]
    ids = [numbers.setdefault(as_text(item), len(numbers)) for cell in items for item in cell]
    found = np.zeros(len(cells), bool)
    found[np.repeat(np.arange(len(cells)), [*map(len, items)])[_texts_meeting(list(numbers), condition)[ids]]] = True
    return found


def _texts_meeting(texts: list[str], condition: _Condition) -> Bools:
    wanted = [_folded(value) for value in condition.values]
    if condition.relation == "~":
        return np.array([any(part in text for part in wanted) for text in map(_folded, texts)], bool)
    bounds = _numbers(condition.values)
    if condition.relation == "=":
        equal = np.array([_folded(text) in wanted for text in texts], bool)
        # 4 is 4.0, but the id 007 is not 7.
        fractions = [text if "." in text or "." in condition.values[0] else "" for text in texts]
        return equal if np.isnan(bounds).all() else equal | np.isin(_numbers(fractions), bounds)
    if not np.isnan(bounds[0]) and not np.isnan(numbers := _numbers(texts)).all():
        return _ORDERS[condition.relation](numbers, bounds[0])  # type: ignore[no-any-return]
    if holds_dates(texts, None):
        return _dates_meeting(np.array(DateParser().parse(texts, {}), "datetime64[us]"), condition)
    raise InputError(
        f"--where {condition.written}: {condition.relation} compares numbers or dates, and {condition.column} and"
        f" {condition.values[0]!r} are not both of one kind; for text use =, != or ~"
    )


def _dates_meeting(dates: Array, condition: _Condition) -> Bools:
    """A year, month or day stands for all of it, so that `date<=2020` includes December."""
    if condition.relation == "~":
        raise InputError(f"--where {condition.written}: compare dates with =, > or <, as in date=2020-03")
    found = np.isnat(dates) & ("" in condition.values)
    for value in (value for value in condition.values if value and "|" not in value):
        bound = _moment(value, condition)
        found |= _ORDERS[condition.relation](dates.astype(bound.dtype), bound)
    return found


def _moment(value: str, condition: _Condition) -> np.datetime64:
    if _PERIOD.fullmatch(value):
        try:
            return np.datetime64(value)
        except ValueError:
            pass
    elif moment := DateParser().parse([value], {})[0]:
        return np.datetime64(moment, "s" if ":" in value else "D")
    raise InputError(f"--where {condition.written}: {value!r} is no clear date; write it as 2020-12-31")


def _numbers(texts: Iterable[str]) -> Array:
    faults: Faults = {}
    return np.array(NumberParser().parse(list(texts), faults), np.float64)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()
