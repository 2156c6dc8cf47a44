"""Reads queries from JSON Lines, a table, plain lines or TREC topics. The content tells which."""

import csv
import html
import io
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import orjson

from tmcli.errors import InputError, unknown
from tmcli.readers import names

TOPIC_FIELDS = ("title", "desc", "narr")
_ID_NAMES = ("_id", "id", "qid", "query_id", "topic", "topic_id", "number", "num")
_TEXT_NAMES = ("text", "query", "query_text", "question", "title")
_MOST_TITLE_ROWS = 10
_TEXT_TYPES = (str, int, type(None))
_TOPIC = re.compile(r"<(top|topic)(\s[^<>]*)?>", re.IGNORECASE)
_TOPIC_TAGS = {"query": "title", "description": "desc", "question": "desc", "narrative": "narr"}
_TOPIC_LABEL = re.compile(r"^\s*(number|topic|description|narrative):", re.IGNORECASE)

# Line, id and text.
_Entries = Iterator[tuple[int, str, str]]


def lines_of(text: str) -> list[str]:
    """Unlike `splitlines`, this does not cut at the form feeds and separators that a query may hold."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def unquoted(cells: list[str]) -> list[str]:
    """Quotes around every cell are a spreadsheet's. Around one they are a part of the query."""
    if len(cells) > 1 and all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells):
        return [cell[1:-1].replace('""', '"') for cell in cells]
    return cells


def read_queries(path: str, text: str, topic_fields: Sequence[str] = ()) -> dict[str, str]:
    """Texts by id. A query that has no id gets the number of its line."""
    for field in set(topic_fields) - set(TOPIC_FIELDS):
        raise unknown("topic field", field, TOPIC_FIELDS)
    lines = [(number, line) for number, line in enumerate(lines_of(text), 1) if line.strip()]
    first, name = lines[0][1].lstrip() if lines else "", path.lower().removesuffix(".gz")
    if first.startswith("<") and _TOPIC.search(text):
        entries = _topics(path, text, topic_fields or TOPIC_FIELDS[:1])
    elif name.endswith((".json", ".jsonl")) and first.startswith("["):
        entries = (_of_object(path, number, item) for number, item in enumerate(_parsed(path, 1, text), 1))
    elif re.match(r'\{\s*"', first) or name.endswith((".jsonl", ".ndjson", ".json")):
        entries = (_of_object(path, number, _parsed(path, number, line)) for number, line in lines)
    elif name.endswith(".csv"):
        entries = _table(path, _csv_rows(path, text, max(",;\t", key=first.count)))
    elif name.endswith((".tsv", ".tab")) or 2 * sum("\t" in line.strip() for _, line in lines) > len(lines):
        entries = _table(path, [(number, unquoted(line.split("\t"))) for number, line in lines])
    else:
        entries = ((number, str(number), line) for number, line in lines)
    queries: dict[str, str] = {}
    first_lines: dict[str, int] = {}
    for line, id, query in entries:
        if not id or id in queries:
            problem = f"the id {id!r} is also on line {first_lines[id]}" if id else "the query has no id"
            raise InputError(f"{path}, line {line}: {problem}")
        queries[id], first_lines[id] = query, line
    if not queries:
        raise InputError(f"{path} holds no queries")
    return queries


def _parsed(path: str, line: int, text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}, line {line + error.lineno - 1}: this is not JSON ({error.msg})") from None


def _of_object(path: str, line: int, item: Any) -> tuple[int, str, str]:
    if isinstance(item, str):
        return line, str(line), item
    if isinstance(item, dict):
        id, text = _named(tuple(item))
        if text and isinstance(item[text], _TEXT_TYPES):
            return line, str(item[id]).strip() if id and item[id] is not None else str(line), str(item[text] or "")
    raise InputError(f'{path}, line {line}: a query should look like {{"id": "1", "text": "late refund"}}')


@lru_cache(64)
def _named(columns: tuple[str, ...]) -> list[str | None]:
    """The id's column and the text's."""
    return [next(iter(names.matching(usual, columns, nested=False)), None) for usual in (_ID_NAMES, _TEXT_NAMES)]


def _csv_rows(path: str, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, strict=True)
    try:
        return [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: this is not CSV ({error})") from None


def _table(path: str, rows: list[tuple[int, list[str]]]) -> _Entries:
    # Titles and Excel's "sep=" line may stand above a header that names both columns.
    named = (at for at, (_, cells) in enumerate(rows[:_MOST_TITLE_ROWS]) if all(_named(tuple(map(str.strip, cells)))))
    rows = rows[next(named, 0) :]
    header = [cell.strip() for cell in rows[0][1]] if rows else []
    id, text = _named(tuple(header))
    if text is None or not (id or header[0] == text):
        yield from _headless(path, rows)
        return
    for number, (line, cells) in enumerate(rows[1:], 1):
        if len(cells) < len(header) or any(map(str.strip, cells[len(header) :])):
            raise InputError(f"{path}, line {line}: there are {len(cells)} cells, and {len(header)} in the header")
        yield line, cells[header.index(id)].strip() if id else str(number), cells[header.index(text)]


def _headless(path: str, rows: list[tuple[int, list[str]]]) -> _Entries:
    if all(len(cells) == 1 for _, cells in rows):
        if rows and all(re.match(r"[^\s,;]+[,;]\S", cells[0]) for _, cells in rows):
            raise InputError(f"{path} has commas or semicolons where tabs should be; name it .csv")
        yield from ((line, str(line), cells[0]) for line, cells in rows)
        return
    for line, cells in rows:
        if len(cells) == 1:
            raise InputError(f"{path}, line {line}: there is one cell, where other lines have an id and a query")
        if any(map(str.strip, cells[2:])):
            raise InputError(f"{path}, line {line}: there are {len(cells)} cells; add a header that names id and text")
        yield line, cells[0].strip(), cells[1]
    if len(rows) > 1 and all(cells[0].count(" ") > 1 and " " not in cells[1].strip() for _, cells in rows):
        raise InputError(f"{path}: the ids should come before the queries; or add a header that names text and id")


def _topics(path: str, text: str, wanted: Sequence[str]) -> _Entries:
    """Classic topics close none of their fields, so each runs to the next tag."""
    head, *pieces = _TOPIC.split(text)
    line = head.count("\n") + 1
    for attributes, content in zip(pieces[1::3], pieces[2::3], strict=True):
        fields = {
            _TOPIC_TAGS.get(tag.lower(), tag.lower()): " ".join(html.unescape(_TOPIC_LABEL.sub("", value)).split())
            for tag, value in re.findall(r"<(\w+)[^<>]*>([^<]*)", content)
        }
        if not fields.keys() & set(wanted):
            raise InputError(f"{path}, line {line}: the topic has no <{wanted[0]}>; --topic-field chooses another")
        numbered = re.search(r"number=[\"']([^\"']+)", attributes or "")
        id = numbered[1] if numbered else fields.get("num", "")
        # Early topics are numbered 051, and their judgements 51.
        yield line, re.sub(r"^0+(?=\d+$)", "", id), " ".join(fields.get(field, "") for field in wanted)
        line += content.count("\n")
