"""Raises the scores of documents in which neighbouring words of the query stand close together."""

import numpy as np

from tmcli.arrays import Doubles, Floats, Ints, Longs, offsets_of, owners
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
        segment, hits = index.segment(share[0]), np.sort(share[1])
        local, rows = np.unique(flat[hits] - index.starts[share[0]], return_inverse=True)
        texts = _content(index, segment.sequences(local))
        half_way = half_ways(index, settings, segment.weighed_lengths(settings.title_weight)[local])
        _score(
            hits, len(hits), documents.shape[1], rows.astype(np.int64), texts.offsets, texts.ids, half_way,
            pairs.offsets, keys, weights, np.full(len(index.vocabulary), -1, np.int32), np.zeros(len(keys)), found,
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
    hits: Longs, count: int, depth: int, rows: Longs, starts: Longs, terms: Ints, half_way: Floats, offsets: Longs,
    keys: Longs, weights: Doubles, asked_by: Ints, counts: Doubles, found: Doubles,
) -> None:  # fmt: skip
    """`hits` ascend, so that a query's come together, and `asked_by` can mark its terms."""
    for hit in range(count):
        query, start = hits[hit] // depth, starts[rows[hit]]
        for pair in range(offsets[query], offsets[query + 1]):
            asked_by[(keys[pair] >> 32) - 1] = asked_by[keys[pair] & 0xFFFFFFFF] = query
            counts[pair] = 0
        for at in range(start, starts[rows[hit] + 1]):
            if asked_by[terms[at]] != query:
                continue
            for before in range(max(at - REACH, start), at):
                if asked_by[terms[before]] == query:
                    key = (np.int64(min(terms[at], terms[before])) + 1) << 32 | max(terms[at], terms[before])
                    for pair in range(offsets[query], offsets[query + 1]):
                        counts[pair] += (keys[pair] == key) / (at - before)
        for pair in range(offsets[query], offsets[query + 1]):
            found[hits[hit]] += weights[pair] * counts[pair] / max(counts[pair] + half_way[rows[hit]], 1e-30)
