"""Documents as one run of tokens, and the tags, spans and relations that are on them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property
from itertools import chain, count, pairwise
from typing import Any

import numpy as np

from tmcli.arrays import Array, Longs, offsets_of
from tmcli.frozen import frozen
from tmcli.readers.documents import RELATIONS, SPANS, TAGS, TOKENS
from tmcli.tagging import schemes
from tmcli.tagging.schemes import Span
from tmcli.tagging.tokenizing import Habits, bounded, cut_texts

Cells = Mapping[str, Sequence[Any]]
# The numbers of two spans, and what the first is to the second.
Relation = tuple[int, int, str]


@frozen
class Passages:
    texts: Sequence[str]
    forms: list[str]
    # Offsets among the tokens. No sentence is empty.
    documents: Longs
    sentences: Longs
    # A value for each token, by the name of a given column.
    columns: dict[str, list[str]] = field(default_factory=dict)
    known_bounds: Longs | None = None

    @classmethod
    def of(cls, texts: Sequence[str], cells: Cells, habits: Habits, wanted: Sequence[str] = ()) -> "Passages":
        """A document with `tokens` among its cells is one sentence. Of the `wanted` columns, whole ones are kept."""
        tokens: list[Any] = [own if is_words(own) else None for own in cells.get(TOKENS) or [None] * len(texts)]
        raw = [row for row, own in enumerate(tokens) if own is None]
        cut = cut_texts([texts[row] for row in raw], habits) if raw else None
        if cut and len(raw) == len(texts):
            return cls(texts, cut.forms, cut.documents, cut.sentences, {}, cut.bounds)
        for row, (start, end) in zip(raw, pairwise(cut.documents.tolist() if cut else ()), strict=True):
            tokens[row] = cut.forms[start:end] if cut else []
        sizes = [*map(len, tokens)]
        columns = {
            name: [*map(str, chain.from_iterable(cells[name]))]
            for name in wanted
            if name in cells and [len(own) if isinstance(own, list) else -1 for own in cells[name]] == sizes
        }
        documents = offsets_of(sizes)
        return cls(texts, [*chain.from_iterable(tokens)], documents, bounded(documents), columns)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def bounds(self) -> Longs:
        """A row for each token: its first character in its own text, and the one after its last."""
        if self.known_bounds is not None:
            return self.known_bounds
        edges = []
        for text, (first, last) in zip(self.texts, pairwise(self.documents.tolist()), strict=True):
            end = 0
            for form in self.forms[first:last]:
                start = text.find(form, end)
                start, end = (start, start + len(form)) if start >= 0 else (end, end)
                edges += [start, end]
        return np.array(edges, np.int64).reshape(-1, 2)

    @cached_property
    def distinct(self) -> tuple[list[str], Longs]:
        """The distinct forms, and each token's place among them."""
        return numbered(self.forms)

    def document_of(self, tokens: Array | Sequence[int]) -> Longs:
        return np.searchsorted(self.documents, tokens, "right") - 1

    def sentence_of(self, tokens: Array | Sequence[int]) -> Longs:
        return np.searchsorted(self.sentences, tokens, "right") - 1

    def quote(self, start: int, end: int) -> str:
        """Some tokens of one document, as it has them."""
        return self.texts[int(self.document_of([start])[0])][self.bounds[start, 0] : self.bounds[end - 1, 1]]

    def around(self, spans: Sequence[Span]) -> "Passages":
        """With no sentence ending inside one of these spans."""
        is_inside = np.zeros(len(self.forms) + 1, bool)
        for start, end, _ in spans:
            is_inside[start + 1 : end] = True
        return replace(self, sentences=self.sentences[~is_inside[self.sentences]])


@frozen
class Marks:
    """What people, or a tagger, put on some passages."""

    tags: list[str]
    # In order. None where each tag stands alone, as parts of speech do.
    spans: list[Span] | None = None
    scheme: str = "iob2"
    relations: list[Relation] = field(default_factory=list)
    # The numbers of the spans that start or end inside a token. They stand here widened, and nothing can match them.
    inexact: frozenset[int] = frozenset()

    @classmethod
    def of(cls, passages: Passages, cells: Cells, has_spans: bool) -> "Marks":
        """From the cells that the readers make. Every document has its `tags` or its `spans`."""
        blank = [None] * len(passages)
        written, stretches, links = (cells.get(name) or blank for name in (TAGS, SPANS, RELATIONS))
        if all(own is not None for own in written):
            tags: list[str] = [*chain.from_iterable(own or () for own in written)]
            spans = schemes.spans_of(tags, passages.documents.tolist()) if has_spans else None
            return cls(tags, spans, schemes.scheme_of(tags, spans) if spans else "iob2")
        spans, inexact, relations = [], set(), list[Relation]()
        for row, (first, last) in enumerate(pairwise(passages.documents.tolist())):
            if (own := written[row]) is not None:
                spans += [
                    (first + start, first + end, kind) for start, end, kind in schemes.spans_of(own, [0, len(own)])
                ]
            elif first < last:
                starts, ends = passages.bounds[first:last].T
                relations += [(len(spans) + head, len(spans) + tail, kind) for head, tail, kind in links[row] or ()]
                for start, end, kind in stretches[row] or ():
                    left = min(int(ends.searchsorted(start, "right")), len(ends) - 1)
                    right = max(int(starts.searchsorted(end)), left + 1)
                    if (starts[left], ends[right - 1]) != (start, end):
                        inexact.add(len(spans))
                    spans.append((first + left, first + right, kind))
        tags = schemes.tags_of(apart(spans), len(passages.forms), "iob2")
        return cls(tags, spans, "iob2", relations, frozenset(inexact))


def apart(spans: Sequence[Span]) -> list[Span]:
    """Of spans that share a token, the first."""
    kept: list[Span] = []
    for span in spans:
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept


def numbered(values: Sequence[str]) -> tuple[list[str], Longs]:
    """The distinct values in the order met, and each value's place among them."""
    numbers = defaultdict[str, int](count().__next__)
    places = np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))
    return list(numbers), places


def is_words(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and isinstance(cell[0], str)
