"""The files in which users list terms or patterns, as editors and spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tmcli.errors import InputError
from tmcli.readers.cells import MISSING
from tmcli.readers.numbers import NumberParser

# Not `#happy` or `;)`, which are terms.
_COMMENT = re.compile(r"\s*(#(\s|#|$)|;+(\s(?!\s*[-\d])|$))")
_HEADINGS = {"word", "term", "phrase", "token", "entry", "keyword", "lemma", "expression"}
_SPACED_SCORE = re.compile(r"(.*\S) +([-+−]?\d+([.,]\d+)?) *")
SCORE = "score"


class Entry(NamedTuple):
    where: str
    term: str
    category: str | None
    weight: float


def entry_lines(kind: str, path: str | None, files: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each line that is neither blank nor a comment, after its place for messages."""
    if not path:
        raise InputError(f"--type {kind} needs a file, as in {kind}:FILE")
    name = re.sub(r"^(\.\.?/)+", "", path)
    lines = enumerate(re.split(r"\r\n?|\n", unicodedata.normalize("NFC", files[path])), 1)
    found = [(f"{name}, line {n}", line) for n, line in lines if line.strip() and not _COMMENT.match(line)]
    if not found:
        raise InputError(f"{name} lists nothing; write one entry on each line")
    return found


def lexicon_entries(path: str | None, files: Mapping[str, str]) -> Iterator[Entry]:
    """From rows of a term and then nothing, categories, a score, a category and its weight, or headed scores."""
    rows = _rows(entry_lines("lexicon", path, files), is_table=str(path).lower().endswith((".csv", ".tsv")))
    first = rows[0][1]
    headings = [cell.casefold() for cell in first[1:]]
    is_named = first[0].casefold().removesuffix("s") in _HEADINGS and all(_number(cell) is None for cell in headings)
    seconds = [_number(cells[1]) is not None for _, cells in rows if cells[1:] and cells[1].lower() not in MISSING]
    are_scores = sum(seconds[1:]) * 2 > len(seconds[1:]) or seconds == [True]
    has_header = len(rows) > 1 and (is_named or (are_scores and bool(headings) and not seconds[0]))
    for where, (term, *rest) in rows[has_header:]:
        if not term:
            continue
        if are_scores:
            # With no header, what follows the score is its spread or its raters' votes.
            for heading, cell in zip(headings if has_header else [SCORE], rest or [""], strict=False):
                if (score := _number(cell)) is not None:
                    yield Entry(where, term, heading, score)
                elif heading == (headings[0] if has_header else SCORE) and cell.lower() not in MISSING:
                    raise InputError(f"{where}: {cell!r} is no number, and the other terms have scores")
        elif len(rest) == 2 and (weight := _number(rest[1])) is not None:
            yield Entry(where, term, rest[0].casefold(), weight)
        else:
            categories: list[str | None] = [cell.casefold() for cell in rest if cell]
            yield from (Entry(where, term, category, 1.0) for category in categories or [None])


def _rows(lines: list[tuple[str, str]], is_table: bool) -> list[tuple[str, list[str]]]:
    if lines[0][1].lower().startswith("sep=") and lines[1:]:
        lines = lines[1:]
    texts = [line for _, line in lines]
    delimiter = next((mark for mark in "\t;,|" if sum(mark in line for line in texts) * 2 > len(texts)), None)
    if delimiter is None and any("\t" in line.strip() for line in texts):
        delimiter = "\t"
    spaced = [_SPACED_SCORE.fullmatch(line) for line in texts]
    if delimiter in (None, ",") and all(match and "," not in match[1] for match in spaced):
        return [(where, [m[1].strip(), m[2]]) for (where, _), m in zip(lines, spaced, strict=True) if m]
    rows = [(where, _cells(line, delimiter or ("," if is_table else "\t"))) for where, line in lines]
    if len(rows) == 1 and len(rows[0][1]) > 2 and all(_number(cell) is None for cell in rows[0][1]):
        return [(rows[0][0], [cell]) for cell in rows[0][1]]
    return rows


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:  # The quote is part of a term.
        cells = line.split(delimiter)
    cells = [cell.strip() for cell in cells]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _number(cell: str) -> float | None:
    if not cell[:1].isalpha():
        for mark in ",." if "," in cell else ".":
            if (number := NumberParser(mark).parse([cell], {})[0]) is not None:
                return number
    return None
