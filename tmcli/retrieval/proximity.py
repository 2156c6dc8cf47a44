"""Raises the scores of documents in which neighbouring words of the query stand close together."""

import numpy as np

from tmcli.arrays import Array, Doubles, Longs, owners
from tmcli.retrieval.index import Index
from tmcli.retrieval.models import half_ways, term_weights
from tmcli.retrieval.settings import Settings
from tmcli.retrieval.vocabulary import STOP, pair_keys

# Positions are read for this many of the best hits. A bonus is never negative, so the others stay below them.
POOL = 100
REACH, WEIGHT = 3, 0.25


def _unordered(first: Array, second: Array) -> Longs:
    return pair_keys(np.minimum(first, second), np.maximum(first, second))


def bonuses(index: Index, settings: Settings, terms: Array, documents: Array) -> Doubles:
    """`terms` are the query's, in order. A pair scores as its weaker term, and an occurrence counts 1 / distance."""
    kinds, found = index.vocabulary.kinds, np.zeros(len(documents))
    terms = terms[terms < len(kinds)]
    terms = terms[kinds[terms] != STOP]
    pairs = np.unique(_unordered(terms[:-1], terms[1:])[terms[:-1] != terms[1:]])
    if not len(pairs):
        return found
    weights = np.minimum(
        *(term_weights(index, t, settings.burstiness) for t in ((pairs >> 32) - 1, pairs & 0xFFFFFFFF))
    )
    for number, places in index.by_segment(documents):
        segment, local = index.segment(number), documents[places] - index.starts[number]
        sequences = segment.sequences(local)
        words = segment.keys[sequences.ids].astype(np.int64)
        is_content = kinds[words] != STOP
        words, rows = words[is_content], owners(sequences.offsets)[is_content]
        counts = np.zeros((len(local), len(pairs)))
        for distance in range(1, REACH + 1):
            keys = _unordered(words[:-distance], words[distance:])
            columns = np.searchsorted(pairs, keys).clip(max=len(pairs) - 1)
            is_found = (pairs[columns] == keys) & (rows[:-distance] == rows[distance:])
            np.add.at(counts, (rows[distance:][is_found], columns[is_found]), 1 / distance)
        half_way = half_ways(index, settings, segment.weighed_lengths(settings.title_weight)[local])[:, None]
        found[places] = WEIGHT * (settings.k1 + 1) * (counts / np.maximum(counts + half_way, 1e-30) * weights).sum(1)
    return found
