"""Merges a ranking by words with one by meaning."""

import numpy as np

from tmcli.arrays import Floats
from tmcli.retrieval.index import Index
from tmcli.retrieval.top import Hits

POOL = 1000
MEANING = 0.5


def _scaled(hits: Hits) -> Floats:
    """From 1 for the best hit to 0 for the last of a full pool. The pool is fixed, so that --top changes no score."""
    floor = hits.scores[:, POOL - 1 : POOL] if hits.scores.shape[1] >= POOL else np.float32(0)
    scaled: Floats = (hits.scores - floor) / np.maximum(hits.scores[:, :1] - floor, np.float32(1e-20))
    return np.maximum(scaled, 0)


def fused(index: Index, by_words: Hits, by_meaning: Hits, depth: int) -> tuple[Hits, dict[str, Floats]]:
    """The best of a weighted mean of scaled scores, and each side's share of theirs."""
    documents = np.hstack([by_words.documents, by_meaning.documents])
    order = np.argsort(documents, axis=1, kind="stable")
    documents = np.take_along_axis(documents, order, axis=1)
    scores = np.take_along_axis(np.hstack([(1 - MEANING) * _scaled(by_words), MEANING * _scaled(by_meaning)]), order, 1)
    words = np.where(order < by_words.documents.shape[1], scores, 0)
    # A document that both sides found now stands twice in a row.
    is_repeat = documents[:, 1:] == documents[:, :-1]
    scores[:, :-1] += np.where(is_repeat, scores[:, 1:], 0)
    candidates = documents.copy()
    candidates[:, 1:][is_repeat] = -1
    hits = Hits.best_of(index, candidates, scores, depth)
    places = np.array([np.searchsorted(row, found) for row, found in zip(documents, hits.documents, strict=True)])
    from_words = np.take_along_axis(words, places, axis=1)
    return hits, {"words": from_words, "meaning": hits.scores - from_words}
