"""`tmcli mine concordance`: each use of a word or phrase, with the text on both sides."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array, Bools, Longs
from tmcli.errors import InputError
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.stages.mining.material import Material
from tmcli.stages.mining.settings import TOP, WIDTH
from tmcli.text.spans import PackedTexts

_SORTED_WORDS = 3
_LINES_AT_ONCE = 20_000


def concordance(
    material: Material, query: str, top: int = TOP, width: int = WIDTH, sort: str = "position", *, stems: bool = False
) -> list[Json]:
    pattern, lexicon = _pattern(material, query, stems), material.tokens.lexicon
    steps = {"left": -1 - np.arange(_SORTED_WORDS), "right": len(pattern) + np.arange(_SORTED_WORDS)}
    pieces = []
    for documents, places in material.forms():
        forms, offsets = documents.ids, documents.offsets
        starts = np.flatnonzero(pattern[0][forms[: max(len(forms) - len(pattern) + 1, 0)]])
        for step, matches in enumerate(pattern[1:], 1):
            starts = starts[matches[forms[starts + step]]]
        rows = np.searchsorted(offsets, starts, "right") - 1
        is_within = starts + len(pattern) <= offsets[rows + 1]
        starts, rows = starts[is_within], rows[is_within]
        around = starts[:, None] + steps.get(sort, np.empty(0, np.int64))
        is_there = (around >= offsets[rows, None]) & (around < offsets[rows + 1, None])
        words = np.where(is_there, lexicon.word_of_form[forms[around * is_there]], -1)
        pieces.append(np.column_stack([places[rows], starts - offsets[rows], words]))
    hits = np.concatenate(pieces)
    told = f"{counted(len(hits), 'match', 'matches')} in {counted(len(np.unique(hits[:, 0])), 'document')}"
    feedback.note(told + "; --top 0 lists all" * (0 < top < len(hits)))
    if sort in steps:
        ranks = np.append(np.argsort(sorted(range(len(lexicon.words)), key=lexicon.words.__getitem__)), -1)
        hits = hits[np.lexsort(ranks[hits[:, 2:]].T[::-1])]
    hits = hits[: top or None, :2]
    order = np.lexsort(hits.T[::-1])
    batches = (hits[order[start : start + _LINES_AT_ONCE]] for start in range(0, len(hits), _LINES_AT_ONCE))
    lines = [line for batch in batches for line in _lines(material, batch, len(pattern), width)]
    return [lines[place] for place in np.argsort(order).tolist()]


def _pattern(material: Material, query: str, stems: bool) -> list[Bools]:
    """For each token of the query, the forms that match it. `word*` matches every word that begins so."""
    lexicon, analyzer = material.tokens.lexicon, replace(material.tokens.analyzer, strip=())
    analyzer = replace(analyzer.for_topics() if stems else analyzer, stop_words=())
    known, pattern = analyzer.terms(lexicon, punctuation=True), []
    numbers = {name: number for number, name in enumerate(known.names)}
    for piece in query.split():
        is_prefix = piece.endswith("*")
        tokens, own = analyzer.tokenize([piece.removesuffix("*")])
        forms, terms = tokens.sequences.ids, analyzer.terms(own, punctuation=True)
        pattern += [known.of_form == numbers.get(terms.names[term], -2) for term in terms.of_form[forms].tolist()]
        if piece == "*":
            pattern.append(~lexicon.is_punctuation[lexicon.word_of_form])
        elif is_prefix and len(forms):
            prefix = own.words[own.word_of_form[forms[-1]]]
            pattern[-1] = np.array([word.startswith(prefix) for word in lexicon.words], bool)[lexicon.word_of_form]
    if not pattern:
        raise InputError(f"{query!r} holds no word to look for")
    return pattern


def _lines(material: Material, hits: Longs, length: int, width: int) -> Iterator[Json]:
    """`hits` are ascending pairs of a place in the selection and a token's number."""
    analyzer, places = material.tokens.analyzer, np.unique(hits[:, 0])
    ids, texts = zip(*material.corpus.ids_and_texts(material.rows[places]), strict=True)
    packed = PackedTexts.of(analyzer.stripped(texts))
    spans = analyzer.spans(packed)
    for number, (_, own) in enumerate(groupby(hits.tolist(), lambda hit: hit[0])):
        first, last = packed.offsets[number], packed.offsets[number + 1] - 1
        for _, token in own:
            at = spans.offsets[number] + token
            start, end = spans.bounds[at, 0], spans.bounds[at + length - 1, 1]
            # A character has up to four bytes, and runs of spaces shrink.
            left = _flat(packed.data[max(start - 8 * width, first) : start]).lstrip()
            right = _flat(packed.data[end : min(end + 8 * width, last)]).rstrip()
            match = _flat(packed.data[start:end])
            yield {"id": ids[number], "token": token, "left": left[-width:], "match": match, "right": right[:width]}


def _flat(data: Array) -> str:
    """With each run of white space as one space, at the ends too."""
    return " ".join(f"|{data.tobytes().decode(errors='ignore')}|".split())[1:-1]
