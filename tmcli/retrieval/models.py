"""The ranking models that work on postings. Each one's score is Σ query weight × document weight, plus a prior."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from tmcli.arrays import Doubles, Floats, Longs
from tmcli.retrieval.index import Index
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.segment import Postings, Segment
from tmcli.retrieval.settings import Settings
from tmcli.retrieval.top import Hits


class Model(Protocol):
    """A model that is set up for some queries."""

    queries: Bags
    prior_weights: Floats

    def weigh(self, segment: Segment) -> tuple[Postings, Floats | None]:
        """The document weights, all above zero, for the queries' keys; and each document's prior, if there are any."""

    def finish(self, hits: Hits) -> Hits:
        """Turn sums into the scores that are shown."""
        return hits


def term_weights(index: Index, keys: Longs, burstiness: float) -> Doubles:
    """BM25's IDF, which is always above zero, times a power of how often a term recurs in the documents that hold it.

    Words that carry a topic recur, and words that are merely rare do not (Church and Gale 1995). The ratio is the
    one in the "B" models of Amati and van Rijsbergen (2002).
    """
    documents, occurrences = index.frequencies(keys)
    idf = np.log1p((len(index) - documents + 0.5) / (documents + 0.5))
    weights: Doubles = idf * ((occurrences + 1) / (documents + 1)) ** burstiness
    return weights


def half_ways(index: Index, settings: Settings, lengths: Floats) -> Floats:
    """For documents of these lengths, the count at which BM25 gives a term half of what it can earn."""
    mean = index.total_length(settings.title_weight) / len(index)
    return np.asarray(settings.k1 * (1 - settings.b + settings.b * lengths / mean), np.float32)


class Bm25(Model):
    """BM25F, with a title and a body that share one length."""

    def __init__(self, index: Index, settings: Settings, bags: Bags) -> None:
        self._index, self._settings = index, settings
        weights = term_weights(index, bags.keys, settings.burstiness) * (settings.k1 + 1)
        self.queries = bags.with_weights(bags.weights * weights[bags.columns])
        self.prior_weights = np.zeros(len(bags), np.float32)

    def weigh(self, segment: Segment) -> tuple[Postings, None]:
        title_weight = self._settings.title_weight
        postings = segment.postings(self.queries.keys, title_weight)
        values = half_ways(self._index, self._settings, segment.weighed_lengths(title_weight)).take(postings.documents)
        values += postings.counts
        return replace(postings, counts=np.divide(postings.counts, values, out=values)), None


class Likelihood(Model):
    """The log of how much likelier the query is under a document's Dirichlet-smoothed model than under the corpus's."""

    def __init__(self, index: Index, settings: Settings, bags: Bags) -> None:
        self._title_weight = settings.title_weight
        self._mu = settings.mu or 2 * index.total_length(settings.title_weight) / len(index)
        self.queries, self.prior_weights = bags, bags.sums(bags.weights)
        self._expected = (self._mu * index.frequencies(bags.keys)[1] / index.total_length()).astype(np.float32)

    def weigh(self, segment: Segment) -> tuple[Postings, Floats]:
        postings = segment.postings(self.queries.keys, self._title_weight)
        values = np.log1p(postings.counts / np.repeat(self._expected, np.diff(postings.offsets)))
        return replace(postings, counts=values), -np.log1p(segment.weighed_lengths(self._title_weight) / self._mu)
