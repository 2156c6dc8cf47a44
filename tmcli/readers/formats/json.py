"""A JSON file: an array of objects, objects one after another, or one object that wraps the table."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise
from typing import Any

import orjson

from tmcli.readers import limits, names
from tmcli.readers.decoding import UTF8, decode_and_name
from tmcli.readers.formats import jsonl
from tmcli.readers.objects import as_rows, may_be_rounded, without_surrogates
from tmcli.readers.records import MalformedError, Rows
from tmcli.readers.source import Source

_SPACE = re.compile(r"\s*")
_JSON_LINES = re.compile(rb"\s*\{[^\n]*\}\s*\n\{")
# An array of objects, and how the first begins, as all then usually do.
_ARRAY = re.compile(rb'(?:\xef\xbb\xbf)?\s*\[\s*(\{\s*"[^"]{0,200}")')
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def read(source: Source) -> Iterator[Rows]:
    if _JSON_LINES.match(source.stream.peek(1)):
        yield from jsonl.read(source)
        return
    data, done = source.read_whole(), 0
    if not source.options.encoding:
        source.encoding = UTF8
        for values, lines, is_last in _sound_blocks(data):
            yield as_rows(source, values, lines)
            if is_last:
                return
            done += len(values)
    text, source.encoding = decode_and_name(data, source.options.encoding)
    del data
    yield from _one_by_one(source, text, done)


def _sound_blocks(data: bytes) -> Iterator[tuple[list[Any], list[int], bool]]:
    """An array's objects and their lines, a block at a time, for as long as that goes well; and whether it is the last.

    A block ends where an object seems to. That it parses shows that this was no object within another.
    """
    if not (opening := _ARRAY.match(data)):
        return
    gap = re.compile(rb"\}(\s*+,\s*+)(?=%b)" % re.escape(opening[1]))
    start = opening.start(1)
    line = 1 + data.count(b"\n", 0, start)
    while start < len(data):
        cut = gap.search(data, start + limits.BLOCK_BYTES)
        end, following = cut.span(1) if cut else (len(data), len(data))
        try:
            values = orjson.loads(b"".join([b"[", memoryview(data)[start:end], b"]" if cut else b""]))
        except orjson.JSONDecodeError:
            return
        if data.find(b"\n", start, following) < 0:
            lines = [line] * (len(values) + 1)
        else:
            starts = [start, *(found.end() for found in gap.finditer(data, start, end)), following]
            lines = list(accumulate((data.count(b"\n", *own) for own in pairwise(starts)), initial=line))
        if len(lines) != len(values) + 1 or may_be_rounded(values):
            return
        start, line = following, lines.pop()
        yield values, lines, not cut


def _one_by_one(source: Source, text: str, skipped: int) -> Iterator[Rows]:
    values: list[Any] = []
    lines: list[int] = []
    line, counted, batch_start = 1, 0, 0
    try:
        for position, value in islice(_records(source, text), skipped, None):
            line += text.count("\n", counted, position)
            counted = position
            values.append(value)
            lines.append(line)
            if position - batch_start >= limits.BLOCK_BYTES:
                yield as_rows(source, values, lines)
                values, lines, batch_start = [], [], position
    except json.JSONDecodeError as error:
        raise MalformedError(f"not valid JSON: {error.msg} (column {error.colno})", error.lineno) from None
    except RecursionError:
        raise MalformedError(limits.TOO_DEEP, line) from None
    except ValueError as error:  # A number of thousands of digits.
        raise MalformedError(f"not valid JSON: {error}", line) from None
    yield as_rows(source, values, lines)


def _skip(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _records(source: Source, text: str) -> Iterator[tuple[int, Any]]:
    """Each record and where it starts. They are parsed one by one, so that a fault in one can name its line."""
    decoder = json.JSONDecoder()

    def parse(start: int) -> tuple[Any, int]:
        value, end = decoder.raw_decode(text, start)
        return without_surrogates(value) if _SURROGATE_ESCAPE.search(text, start, end) else value, _skip(text, end)

    first = at = _skip(text, 0)
    while at < len(text):
        if text[at] != "[":
            value, end = parse(at)
            whole_file = at == first and end == len(text) and isinstance(value, dict)
            yield from ((at, record) for record in (_unwrapped(source, value) if whole_file else [value]))
            at = end
            continue
        at = _skip(text, at + 1)
        while not text.startswith("]", at):
            value, end = parse(at)
            yield at, value
            if not text.startswith((",", "]"), end):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, end)
            at = _skip(text, end + 1) if text[end] == "," else end
        at = _skip(text, at + 1)


def _unwrapped(source: Source, value: dict[str, Any]) -> list[Any]:
    """The records in a file's one object, which may be a record itself."""
    text_keys = names.matching((*names.TEXT, *source.wanted), value)
    if any(isinstance(value[key], str) and key not in ("description", "message") for key in text_keys):
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # pandas' "split"
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"] if type(row) is list]
    tables = {key: item for key, item in value.items() if type(item) is list and item and type(item[0]) is dict}
    if len(tables) > 1 and all(key in names.PARTS for key in tables):
        return [{**row, "split": key} if type(row) is dict else row for key, rows in tables.items() for row in rows]
    if tables:
        longest = max(tables, key=lambda key: len(tables[key]))
        if len(tables) > 1:
            source.note(f"read only the longest of several lists, {longest!r}")
        return tables[longest]
    kinds = set(map(type, value.values()))
    if kinds == {list} and len(set(map(len, value.values()))) == 1:  # A list for each column.
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if kinds == {dict} and text_keys and all(map(str.isdecimal, value[text_keys[0]])):  # pandas' default
        return [{name: column.get(row) for name, column in value.items()} for row in value[text_keys[0]]]
    if kinds == {dict} and len(value) > 1 and len({frozenset(item) for item in value.values()}) == 1:  # By id.
        return [{"id": key} | item for key, item in value.items()]
    return [value]
