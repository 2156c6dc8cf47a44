"""Corpora as the search for copies reads them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from tmcli.arrays import Longs
from tmcli.mining.copies.source import Source
from tmcli.parallel import Workers
from tmcli.stages.stored.corpus import Corpus


def source_of(selections: Sequence[tuple[Corpus, Longs]], workers: Workers) -> Source:
    """Some ascending documents of each corpus, one after the other."""
    shards = [
        (partial(corpus.packed_texts, shard), local)
        for corpus, rows in selections
        for shard, local in corpus.locate(rows)
    ]
    fingerprints, is_empty = (
        np.concatenate([corpus.arrays[name][rows] for corpus, rows in selections]) for name in ("fingerprints", "empty")
    )
    return Source(shards, fingerprints, is_empty, workers)
