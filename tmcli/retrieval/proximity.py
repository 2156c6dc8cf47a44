"""Raises the scores of documents in which neighbouring words of the query stand close together."""

import numpy as np

from tmcli.arrays import Bytes, Doubles, Floats, Ints, Longs, offsets_of, owners
from tmcli.kernels import kernel
from tmcli.parallel import Workers
from tmcli.retrieval.index import Index
from tmcli.retrieval.models import half_ways, term_weights
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.settings import Settings
from tmcli.retrieval.vocabulary import STOP, pair_keys, pair_terms
from tmcli.text.tokens import Sequences

# Positions are read for this many of the best hits. A bonus is never negative, so the others stay below them.
POOL = 100
REACH, WEIGHT = 3, 0.25


def bonuses(index: Index, settings: Settings, queries: Sequences, documents: Ints, workers: Workers) -> Doubles:
    """For a row of documents for each query. A pair scores as its weaker term; an occurrence counts 1 / distance."""
    pairs, flat = _neighbours(_content(index, queries)), documents.ravel()
    weights = np.minimum(*(term_weights(index, terms, settings.burstiness) for terms in pair_terms(pairs.keys)))
    keys, weights = pairs.keys[pairs.columns], WEIGHT * (settings.k1 + 1) * weights[pairs.columns]
    found = np.zeros(len(flat))

    def score(share: tuple[int, Longs]) -> None:
        segment, hits = index.segment(share[0]), share[1]
        firsts = np.flatnonzero(np.diff(flat[hits], prepend=-1))
        local = flat[hits[firsts]] - index.starts[share[0]]
        texts, kinds = segment.sequences(local), index.vocabulary.kinds
        half_way = half_ways(index, settings, segment.weighed_lengths(settings.title_weight)[local])
        _score(
            len(local), np.append(firsts, len(hits)), hits, documents.shape[1], texts.offsets, texts.ids, kinds,
            half_way, pairs.offsets, keys, weights, np.full(len(kinds), -1, np.int32), np.empty_like(texts.ids), found,
        )  # fmt: skip

    workers.each(score, index.by_segment(flat))
    return found.reshape(documents.shape)


def _content(index: Index, sequences: Sequences) -> Sequences:
    """Without stop words and unknown words."""
    is_kept = np.append(index.vocabulary.kinds != STOP, False).take(sequences.ids, mode="clip")
    return Sequences(sequences.ids[is_kept], offsets_of(is_kept)[sequences.offsets])


def _neighbours(queries: Sequences) -> Bags:
    """Each query's pairs of adjacent terms, the lesser first."""
    rows, first, second = owners(queries.offsets), queries.ids[:-1], queries.ids[1:]
    is_pair = (rows[:-1] == rows[1:]) & (first != second)
    keys = pair_keys(np.minimum(first, second), np.maximum(first, second))[is_pair]
    return Bags.summed(len(queries), (rows[1:][is_pair], keys, np.ones(len(keys))))


@kernel
def _score(
    documents: int, firsts: Longs, hits: Longs, depth: int, starts: Longs, terms: Ints, kinds: Bytes, half_way: Floats,
    offsets: Longs, keys: Longs, weights: Doubles, latest: Ints, earlier: Ints, found: Doubles,
) -> None:  # fmt: skip
    """`terms` is closed up over its stop words. A term's positions are its `latest`, and each one's `earlier`."""
    end = 0
    for document in range(documents):
        start = end
        for at in range(starts[document], starts[document + 1]):
            term = terms[at]
            terms[end], earlier[end], latest[term] = term, latest[term], end
            end += kinds[term] != STOP
        for hit in range(firsts[document], firsts[document + 1]):
            query = hits[hit] // depth
            for pair in range(offsets[query], offsets[query + 1]):
                at, other, count = latest[(keys[pair] >> 32) - 1], keys[pair] & 0xFFFFFFFF, 0.0
                while at >= start and latest[other] >= start:
                    for distance in range(1, REACH + 1):
                        before = (at - distance >= start) & (terms[max(at - distance, start)] == other)
                        after = (at + distance < end) & (terms[min(at + distance, end - 1)] == other)
                        count += (np.int64(before) + np.int64(after)) * (1 / distance)
                    at = earlier[at]
                if count:
                    found[hits[hit]] += weights[pair] * count / (count + half_way[document])
