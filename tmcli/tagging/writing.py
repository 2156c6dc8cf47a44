"""Tagged documents as CoNLL."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from tmcli.readers.documents import TOKENS
from tmcli.readers.formats._sentences import OTHER_LINES
from tmcli.readers.formats.conllu import COLUMNS
from tmcli.tagging.passages import Cells
from tmcli.tagging.tagger import Tagged


def conll_lines(tagged: Tagged, cells: Cells, as_conllu: bool, field: str) -> Iterator[str]:
    """The input's own columns and then the tags, as conlleval takes them. In CoNLL-U the tags go in `field`."""
    passages, edges = tagged.passages, tagged.passages.documents.tolist()
    sentence_edges, offsets = np.searchsorted(passages.sentences, edges).tolist(), passages.sentences.tolist()
    for row, (first, last) in enumerate(pairwise(edges)):
        own = {name: column[row] for name, column in cells.items()}
        is_given = own.get(TOKENS) == passages.forms[first:last]
        columns = {n: c for n, c in own.items() if is_given and n != OTHER_LINES and _is_column(c, last - first)}
        columns = columns or {
            TOKENS: passages.forms[first:last],
            **{n: c[first:last] for n, c in passages.columns.items()},
        }
        # Comments and contractions belong to the format that they came in.
        others = (own.get(OTHER_LINES) or []) if is_given and as_conllu == ("upos" in columns) else []
        cuts = [first, last] if is_given else offsets[sentence_edges[row] : sentence_edges[row + 1] + 1]
        for start, end in pairwise(cuts):
            table = {name: column[start - first : end - first] for name, column in columns.items()}
            lines = _lines(table, tagged.marks.tags[start:end], as_conllu, field)
            for place, line in reversed(others):
                lines.insert(place, f"{line} O\n" if line.startswith("-DOCSTART-") else line)
            yield "\n".join([*lines, "\n"])


def _is_column(cell: Any, size: int) -> bool:
    return isinstance(cell, list) and len(cell) == size and all(isinstance(item, str | int) for item in cell)


def _lines(table: Mapping[str, list[Any]], tags: list[str], as_conllu: bool, field: str) -> list[str]:
    columns = [*table.values(), tags]
    if as_conllu:
        whole = {"number": [*range(1, len(tags) + 1)], **table}
        if field in COLUMNS:
            whole[field] = tags
        else:
            notes = zip(table.get("misc") or "_" * len(tags), tags, strict=True)
            whole["misc"] = [f"Tag={tag}" if note == "_" else f"{note}|Tag={tag}" for note, tag in notes]
        columns = [whole.get(name) or ["_"] * len(tags) for name in COLUMNS]
    return ["\t".join(map(str, row)) for row in zip(*columns, strict=True)]
