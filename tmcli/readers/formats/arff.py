"""Weka's ARFF: attribute declarations, then dense or sparse rows, quoted with ' or " and escaped with backslashes."""

import re
from collections.abc import Iterator
from typing import Any

from tmcli.readers import names
from tmcli.readers.blocks import numbered_lines
from tmcli.readers.header import column_names
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,\t%]*+) *+(,|\t|%.*|$)""")
_SPARSE_CELL = re.compile(rf"\s*+(\d{{1,9}})\s++({_QUOTED}|[^,]*+)\s*+(?:,|$)")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")
_ESCAPE = re.compile(r"\\(u[0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|u[dD][0-7][0-9a-fA-F]{2}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


def read(source: Source) -> Iterator[Rows]:
    attributes: list[tuple[str, str]] = []
    columns: list[str] = []
    defaults: list[Any] = []
    nominals: dict[int, frozenset[str | None]] = {}
    for numbers, lines in numbered_lines(source):
        rows, kept = [], []
        for number, line in zip(numbers, lines, strict=True):
            if line.startswith("%"):
                continue
            if columns:
                try:
                    row = _row(_WEIGHT.sub("", line) if line.endswith("}") else line, defaults)
                    _check_nominals(row, nominals)
                    rows.append(row)
                    kept.append(number)
                except ValueError as error:
                    source.reject(number, str(error), line)
            elif match := _ATTRIBUTE.fullmatch(line):
                attributes.append((_value(match[1]) or "", match[2]))
            elif line.lower().startswith("@data") and attributes:
                columns, defaults = _column_names(source, attributes), [_default(kind) for _, kind in attributes]
                declared = enumerate(_nominal_values(kind) for _, kind in attributes)
                nominals = {at: frozenset([*values, None]) for at, values in declared if values}
            elif not line.lower().startswith("@relation"):
                raise source.error("expected @relation, @attribute or @data", number)
        yield Rows({name: [row[at] for row in rows] for at, name in enumerate(columns)}, kept)
    if attributes and not columns:
        raise source.error("there is no @data line")


def _column_names(source: Source, attributes: list[tuple[str, str]]) -> list[str]:
    columns = column_names([name for name, _ in attributes], len(attributes))
    # Weka's own converters call the class this, to keep it apart from the word "class".
    renamed = "@@class@@" not in source.wanted and not names.matching(["class"], columns)
    return ["class" if name == "@@class@@" and renamed else name for name in columns]


def _nominal_values(kind: str) -> list[str | None]:
    inside = kind[1:].rpartition("}")[0] if kind.startswith("{") else ""
    return [_value(match[1]) for match in _CELL.finditer(inside) if match[1]]


def _check_nominals(row: list[Any], nominals: dict[int, frozenset[str | None]]) -> None:
    for at, values in nominals.items():
        if row[at] not in values:
            raise ValueError(f"{row[at]!r} is not among the values that attribute {at + 1} declares")


def _default(kind: str) -> str | None:
    """What a sparse row means by leaving a cell out: zero, or a nominal attribute's first value."""
    if values := _nominal_values(kind):
        return values[0]
    return "0" if kind.lower().startswith(("numeric", "real", "integer")) else ""


def _row(line: str, defaults: list[Any]) -> list[Any]:
    if line.startswith("{") and line.endswith("}"):
        return _sparse_row(line[1:-1].strip(), defaults)
    row: list[Any] = []
    at = 0
    while match := _CELL.match(line, at):
        row.append(_value(match[1]))
        at = match.end()
        if match[2] not in (",", "\t"):
            if len(row) != len(defaults):
                raise ValueError(f"the row has {len(row)} values and the header {len(defaults)} attributes")
            return row
    raise ValueError("a quote is not closed at the end of its value; within a value, write it as \\'")


def _sparse_row(line: str, defaults: list[Any]) -> list[Any]:
    row, at = list(defaults), 0
    while at < len(line):
        match = _SPARSE_CELL.match(line, at)
        if not match or int(match[1]) >= len(row):
            raise ValueError(f"a sparse row takes pairs of an index below {len(row)} and a value")
        row[int(match[1])], at = _value(match[2]), match.end()
    return row


def _value(cell: str) -> str | None:
    cell = cell.strip()
    if cell.startswith(("'", '"')):
        return _ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if m[1][1:] else _ESCAPED.get(m[1], m[1]), cell[1:-1])
    return None if cell == "?" else cell
