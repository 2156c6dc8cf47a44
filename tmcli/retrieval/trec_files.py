"""Judgements and runs, in the formats of trec_eval and BEIR."""

import math
import re
from collections.abc import Sequence
from urllib.parse import quote

from tmcli.errors import InputError
from tmcli.readers import names
from tmcli.retrieval.query_files import lines_of

Judgements = dict[str, dict[str, float]]
Run = dict[str, list[str]]
_JUDGEMENT_COLUMNS = (
    ("query_id", "qid", "query", "topic"),
    ("corpus_id", "doc_id", "docno", "document_id", "document", "doc"),
    ("score", "relevance", "rel", "grade", "label"),
)
_SPACE = re.compile(r"\s")


def spaceless(ids: Sequence[str]) -> Sequence[str]:
    """Spaces divide the fields of a run, so one inside an id is written as in a URL: %20."""
    joined = "".join(ids)
    if joined.isprintable() and " " not in joined:
        return ids
    return [_SPACE.sub(lambda space: quote(space[0]), id) for id in ids]


def _number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def _cells(line: str) -> list[str]:
    cells = line.split("\t") if line.count("\t") >= 2 else line.split()
    if len(cells) < 3 or cells[0].endswith((",", ";")):
        cells = re.split("[,;]", line)
    return list(spaceless([cell.strip().strip('"') for cell in cells]))


def _places(header: list[str]) -> list[int] | None:
    """Where the query, the document and the grade stand, if the header names all three."""
    found = [names.matching(usual, header, nested=False) for usual in _JUDGEMENT_COLUMNS]
    return [header.index(columns[0]) for columns in found] if all(found) else None


def read_judgements(path: str, text: str) -> Judgements:
    """Lines of query, document and grade. TREC has an unused field after the query, and BEIR a header."""
    judgements: Judgements = {}
    lines = [(number, line.strip()) for number, line in enumerate(lines_of(text), 1) if line.strip()[:1] not in "#"]
    has_header = bool(lines) and not any(map(str.isdigit, lines[0][1]))
    places = _places(_cells(lines[0][1])) if has_header else None
    for number, line in lines[has_header:]:
        cells = _cells(line)
        is_whole = len(cells) > max(places) if places else len(cells) in (3, 4)
        query, document, written = (cells[place] if is_whole else "" for place in places or (0, -2, -1))
        if not (query and document) or (grade := _number(written)) is None:
            raise InputError(
                f"{path}, line {number}: a judgement is a query's id, a document's id and a grade, as in"
                f" 'q1 0 doc7 1', not {line[:60]!r}"
            )
        if judgements.setdefault(query, {}).setdefault(document, grade) != grade:
            raise InputError(f"{path}, line {number}: {document!r} already has another grade for query {query!r}")
    if not judgements:
        raise InputError(f"{path} holds no judgements")
    return judgements


def read_run(path: str, text: str) -> Run:
    """As for trec_eval, the scores decide the order, and among equal ones the greater id comes first."""
    scored: dict[str, dict[str, float]] = {}
    for number, line in enumerate(lines_of(text), 1):
        cells = line.split()
        if not cells or cells[0].startswith("#"):
            continue
        if len(cells) < 5 or (score := _number(cells[4])) is None:
            raise InputError(
                f"{path}, line {number}: a run's line looks like 'q1 Q0 doc7 1 12.5 tag', not {line[:60]!r}"
            )
        if cells[2] in (hits := scored.setdefault(cells[0], {})):
            raise InputError(f"{path}, line {number}: {cells[2]!r} is listed twice for query {cells[0]!r}")
        hits[cells[2]] = score
    return {
        query: [id for _, id in sorted(zip(hits.values(), hits, strict=True))[::-1]] for query, hits in scored.items()
    }
