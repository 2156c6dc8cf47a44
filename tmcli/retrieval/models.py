"""The ranking models that work on postings. Each one's score is Σ query weight × document weight, plus a prior."""

from dataclasses import dataclass, replace

import numpy as np

from tmcli.arrays import Array, Doubles, Floats, Longs
from tmcli.retrieval.index import Index
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.segment import Postings, Segment
from tmcli.retrieval.settings import Settings


def bm25_idf(index: Index, frequencies: Array) -> Doubles:
    """Above zero even for a term that every document holds."""
    idf: Doubles = np.log1p((len(index) - frequencies + 0.5) / (frequencies + 0.5))
    return idf


class Bm25:
    """Robertson and Zaragoza's BM25F, with a title and a body that share one length."""

    def __init__(self, index: Index, settings: Settings, bags: Bags) -> None:
        self._settings, self._keys = settings, bags.keys
        self._mean_length = index.total_length(settings.title_weight) / len(index)
        self.idf = bm25_idf(index, index.frequencies(bags.keys)[0])
        self.queries = bags.with_weights(bags.weights * self.idf[bags.columns] * (settings.k1 + 1))
        self.prior_weights = np.zeros(len(bags), np.float32)

    def half_ways(self, segment: Segment) -> Floats:
        """For each document, the count at which a term earns half of what it can."""
        k1, b = self._settings.k1, self._settings.b
        return k1 * (1 - b + b * segment.weighed_lengths(self._settings.title_weight) / self._mean_length)

    def weigh(self, segment: Segment) -> tuple[Postings, Floats | None]:
        postings = segment.postings(self._keys, self._settings.title_weight)
        values = self.half_ways(segment).take(postings.documents)
        values += postings.counts
        return replace(postings, counts=np.divide(postings.counts, values, out=values)), None
