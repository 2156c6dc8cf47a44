"""The passage of a document that shows best why it was found."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from tmcli.frozen import frozen
from tmcli.retrieval.vocabulary import Vocabulary
from tmcli.text.interning import intern, split_lines
from tmcli.text.spans import PackedTexts

SNIPPET_CHARACTERS = 180
_LEAD_CHARACTERS = 40
_ELLIPSIS = "…"


@frozen
class Snippet:
    text: str
    # The stretches (start, end) of the text that match the query.
    matches: list[tuple[int, int]]


def snippets(vocabulary: Vocabulary, texts: Sequence[str], weights: Mapping[int, float]) -> list[Snippet]:
    """`weights` are by term. Line breaks and runs of spaces become one space."""
    texts = [" ".join(text.split()) for text in texts]
    packed = PackedTexts.of(texts)
    spans = vocabulary.analyzer.spans(packed)
    forms, lines = intern(spans)
    lexicon = vocabulary.analyzer.lexicon(split_lines(lines))
    terms = vocabulary.terms_of(lexicon)[0][lexicon.word_of_form][forms]
    is_match = np.isin(terms, list(weights))
    found = []
    for number, text in enumerate(texts):
        places = spans.offsets[number] + np.flatnonzero(is_match[spans.offsets[number] : spans.offsets[number + 1]])
        bounds = spans.bounds[places] - packed.offsets[number]
        if not text.isascii():
            data = packed.data[packed.offsets[number] : packed.offsets[number + 1]]
            bounds = np.searchsorted(np.flatnonzero(data & 0xC0 != 0x80), bounds)
        found.append(_cut(text, bounds.tolist(), terms[places].tolist(), weights))
    return found


def _best_start(bounds: list[list[int]], terms: list[int], weights: Mapping[int, float]) -> int:
    """Where the first of the windows begins whose distinct terms weigh most."""
    inside: Counter[int] = Counter()
    first, weight, best, best_start = 0, 0.0, 0.0, 0
    for last, term in enumerate(terms):
        weight += weights[term] * (not inside[term])
        inside[term] += 1
        while first < last and bounds[last][1] - bounds[first][0] > SNIPPET_CHARACTERS - _LEAD_CHARACTERS:
            inside[terms[first]] -= 1
            weight -= weights[terms[first]] * (not inside[terms[first]])
            first += 1
        if weight > best + 1e-9:
            best, best_start = weight, bounds[first][0]
    return best_start


def _cut(text: str, bounds: list[list[int]], terms: list[int], weights: Mapping[int, float]) -> Snippet:
    focus = _best_start(bounds, terms, weights)
    start = max(min(focus - _LEAD_CHARACTERS, len(text) - SNIPPET_CHARACTERS), 0)
    end = start + SNIPPET_CHARACTERS
    if start and (space := text.find(" ", start - 1, focus)) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", end - _LEAD_CHARACTERS // 2, end + 1)) >= 0:
        end = space
    lead = _ELLIPSIS * (start > 0)
    matches: list[tuple[int, int]] = []
    for left, right in bounds:
        if start <= left < end:
            left, right = left - start + len(lead), min(right, end) - start + len(lead)
            matches.append((matches.pop()[0] if matches and matches[-1][1] == left else left, right))
    return Snippet(lead + text[start:end] + _ELLIPSIS * (end < len(text)), matches)
