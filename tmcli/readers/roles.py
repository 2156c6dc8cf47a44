"""Which column is the text, the label, the id…: by flag, by an earlier choice, by name, and last by content."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tmcli.errors import InputError
from tmcli.readers import cells, labels, names
from tmcli.readers.dates import holds_dates
from tmcli.readers.documents import Choices
from tmcli.readers.numbers import holds_measurements
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

_SAMPLE_ROWS = 400
# As the value of a column flag: look for no such column.
NONE = "none"


def choose(source: Source, rows: Rows, like: Choices | None, need_text: bool) -> Choices:
    return _Chooser(source, rows, like or Choices(source.format, None, ())).choose(need_text)


def extend(choices: Choices, source: Source, rows: Rows, seen: set[str]) -> Choices:
    """The choices with each vacant role given to a new column, if one has the name for it."""
    usual = names.LABEL + names.TARGET + names.CATEGORY + names.ID + names.DATE
    late = {name: rows.columns[name] for name in names.matching(usual, rows.columns) if name not in seen}
    options = source.options
    unflagged = replace(source, options=replace(options, text=(), label=(), target=None, id=None, date=None))
    found = choose(unflagged, Rows(late, rows.line), None, need_text=False)
    if not (choices.label or choices.target or options.label or options.target):
        choices = replace(found, text=choices.text, id=choices.id, date=choices.date, part=choices.part)
    return replace(
        choices,
        id=choices.id or (None if options.id else found.id),
        date=choices.date or (None if options.date else found.date),
    )


def find_column(name: str, columns: Sequence[str]) -> str | None:
    """The column of exactly this name, or of this name in another case, or at this position from 1."""
    if name in columns:
        return name
    if alike := names.matching([name], columns, nested=False):
        return alike[0]
    return columns[int(name) - 1] if name.isdecimal() and 0 < int(name) <= len(columns) else None


class _Chooser:
    def __init__(self, source: Source, rows: Rows, like: Choices) -> None:
        self._source, self._options, self._like, self._all = source, source.options, like, rows.columns
        # Spread over the rows, since files are often sorted by label. An odd step sees both of alternating classes.
        step = len(rows.line) // _SAMPLE_ROWS | 1
        self._sample = {name: column[::step] for name, column in rows.columns.items()}
        self._free = list(self._sample)

    def choose(self, need_text: bool) -> Choices:
        options, like = self._options, self._like
        text, label, target, id, date = (
            self._flagged(flag, _as_tuple(getattr(options, flag))) for flag in ("text", "label", "target", "id", "date")
        )
        text = text or self._earlier(like.text)
        if not (options.label or options.target):
            label, target = self._earlier(like.label), self._earlier(_as_tuple(like.target))
        if not options.id:
            id = self._earlier(_as_tuple(like.id)) or self._take(names.matching(names.ID, self._free, nested=False)[:1])
        if not options.date:
            date = self._earlier(_as_tuple(like.date)) or self._take(self._date())
        part = self._take(self._part())
        text = text or self._take(self._named_text())
        search = not (label or target or options.label or options.target)
        if search:
            label, target = self._named_outcome()
        if not text and need_text:
            text = self._take(self._text_by_content())
        if search and not (label or target):
            label, target = self._outcome_by_content()
        choices = Choices(self._source.format, None, text, label, _one(target), _one(id), _one(date), part=_one(part))
        return self._with_label_shape(choices)

    def _take(self, columns: Sequence[str]) -> tuple[str, ...]:
        self._free = [name for name in self._free if name not in columns]
        return tuple(columns)

    def _flagged(self, flag: str, given: tuple[str, ...]) -> tuple[str, ...]:
        found = []
        for name in given:
            if column := find_column(name, list(self._sample)):
                found.append(column)
            elif name != NONE or flag == "text":
                raise self._error(f"there is no column {name!r} for --{flag}")
        return self._take(found)

    def _earlier(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        found = [column for name in columns if (column := find_column(name, self._free))]
        # Without a header, a column's place says little: a file to predict has no label before its text.
        if len(found) < len(columns) or any(re.fullmatch(r"column\d+", name) for name in found):
            return ()
        return self._take(found)

    def _date(self) -> list[str]:
        for name in names.matching(names.DATE, self._free, nested=False):
            if holds_dates(self._sample[name], self._options.date_format):
                return [name]
            if cells.filled(self._sample[name]):
                self._source.note(f"column {name!r} was not read as dates; --date and --date-format would")
        return []

    def _part(self) -> list[str]:
        for name in names.matching(names.PART, self._free):
            values = {value.lower() for value in cells.filled(self._all[name])}
            if values and values <= names.PARTS.keys():
                return [name]
        return []

    def _named_text(self) -> list[str]:
        if {"_id", "title", "text"} <= self._sample.keys():  # BEIR
            return ["title", "text"]
        named = [name for name in names.matching(names.TEXT, self._free) if not self._is_code(name)]
        if not named:
            return []
        if names.is_among(named[0], ["text"]):
            return named[:1]
        # `email` may hold addresses and `comment` a rare remark, so among lesser names the content decides.
        best = max(named, key=lambda name: cells.wordiness(self._sample[name]))
        rivals = [name for name in self._free if name != best and not names.is_among(name, names.HEADING)]
        most = max((cells.wordiness(self._sample[name]) for name in rivals), default=0)
        return [best] if cells.wordiness(self._sample[best]) * 3 >= most else []

    def _is_code(self, name: str) -> bool:
        values = cells.filled(self._sample[name])
        return not names.is_among(name, ["text"]) and bool(values) and all(map(cells.is_numeric, values))

    def _text_by_content(self) -> list[str]:
        ranked = sorted(((cells.wordiness(self._sample[name]), name) for name in self._free), reverse=True)
        if len(self._sample) == 1 and ranked:
            return [ranked[0][1]]
        second = ranked[1][0] if len(ranked) > 1 else 0
        if ranked and ranked[0][0] > 1 and ranked[0][0] >= (3 if second > 1.5 else 1.5) * second:
            return [ranked[0][1]]
        raise self._error("cannot tell which column holds the text; name it with --text")

    def _named_outcome(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        for usual in (names.LABEL, names.TARGET, names.CATEGORY, names.SCORE):
            found = names.matching(usual, self._free)
            # A column that is still empty is the label all the same, unless another has values.
            found.sort(key=lambda name: not any(map(cells.as_text, self._all[name])))
            if found:
                if len(found) > 1:
                    self._source.note(f"took {found[0]!r} to learn from, not {found[1]!r}; --label chooses")
                return self._label_or_target(found[0], numbers=usual in (names.TARGET, names.SCORE))
        return (), ()

    def _label_or_target(self, name: str, numbers: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
        column = self._all[name]
        # Class numbers can be many, and codes such as 1.2 recur; measurements under a label's name do neither.
        fractions = {value for value in cells.filled(self._sample[name]) if "." in value or "," in value}
        measured = (
            (numbers or len(fractions) > min(20, len(column) // 2))
            and not labels.holds_lists(column)
            and holds_measurements(column)
        )
        return ((), self._take([name])) if measured else (self._take([name]), ())

    def _outcome_by_content(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if self._source.place.label:
            return (), ()
        binary = [name for name in self._free if cells.is_binary(self._sample[name])]
        classes = [name for name in self._free if name not in binary and cells.is_categorical(self._sample[name])]
        if len(binary) > 1 and all(len(set(cells.filled(self._sample[name]))) == 1 for name in classes):
            return self._take(binary), ()
        if len(binary + classes) == 1:
            return self._label_or_target((binary + classes)[0], numbers=False)
        if binary or classes:
            self._source.note(f"no label was chosen among {', '.join(map(repr, classes + binary))}; --label names one")
        return (), ()

    def _with_label_shape(self, choices: Choices) -> Choices:
        if len(choices.label) != 1:
            return replace(choices, multi_label=len(choices.label) > 1)
        name = choices.label[0]
        if labels.holds_lists(self._all[name]):
            return replace(choices, multi_label=True)
        separator = self._options.label_separator
        if separator is None:
            same = choices.label == self._like.label and self._like.label_separator
            separator = same or labels.find_separator(name, list(set(cells.as_texts(self._all[name]))))
        separator = None if separator in ("", NONE) else separator
        return replace(choices, multi_label=separator is not None, label_separator=separator)

    def _error(self, reason: str) -> InputError:
        listing = (f"  {name}: {_first_values(column)}" for name, column in self._sample.items())
        return self._source.error(f"{reason}. The columns are:\n" + "\n".join(listing))


def _first_values(column: list[Any]) -> str:
    return ", ".join(map(cells.quoted, list(dict.fromkeys(cells.filled(column)))[:2])) or "(empty)"


def _as_tuple(value: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())


def _one(columns: tuple[str, ...]) -> str | None:
    return columns[0] if columns else None
