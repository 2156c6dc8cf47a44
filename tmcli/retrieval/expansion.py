"""Rocchio's feedback: moves queries towards some documents, and away from others."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import Doubles, Longs, offsets_of
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.retrieval.index import Index
from tmcli.retrieval.models import half_ways, term_weights
from tmcli.retrieval.queries import Bags, numbered
from tmcli.retrieval.segment import Postings
from tmcli.retrieval.settings import Settings
from tmcli.retrieval.store import gathered
from tmcli.retrieval.sweeps import shared_out
from tmcli.retrieval.top import Candidates, Hits, Leaders, Weights
from tmcli.retrieval.vocabulary import STOP
from tmcli.text.tokens import Sequences

# Beside the query's own weight of 1. The user's choices get the textbook's weights (Manning et al. 2008).
TOP_HITS, RELEVANT, IRRELEVANT = 2 / 3, 0.75, -0.15


@frozen
class Pulls:
    """Each entry pulls a query towards a document, or pushes it away if its weight is negative. Queries ascend."""

    queries: Longs
    documents: Longs
    weights: Doubles

    @classmethod
    def of_top(cls, hits: Hits) -> "Pulls":
        """A hit weighs as the inverse of its rank."""
        weights = (hits.documents >= 0) / np.arange(1, hits.documents.shape[1] + 1)
        queries, ranks = np.nonzero(weights)
        shares = weights[queries, ranks] / weights.sum(axis=1)[queries]
        return cls(queries, hits.documents[queries, ranks].astype(np.int64), TOP_HITS * shares)

    def after(self, documents: Longs, weight: float) -> "Pulls":
        """With some more documents that pull the first query."""
        queries = np.append(np.zeros_like(documents), self.queries)
        return Pulls(queries, np.append(documents, self.documents), np.append([weight] * len(documents), self.weights))


def _document_bags(index: Index, settings: Settings, number: int, documents: Longs) -> Bags:
    """The counts in some documents of a segment."""
    segment, kinds, local = index.segment(number), index.vocabulary.kinds, documents - index.starts[number]
    texts, title_lengths = segment.sequences(local), segment.title_lengths[local]
    counts = Bags.counted(texts, kinds)
    if not title_lengths.any():
        return counts
    starts, before = texts.offsets[:-1], offsets_of(kinds.take(texts.ids) != STOP)
    ends = np.maximum(np.searchsorted(before, before[starts] + title_lengths), starts)
    titles = Bags.counted(Sequences(gathered(texts.ids, starts, ends), offsets_of(ends - starts)), kinds)
    extra = titles.with_weights(titles.weights * (settings.title_weight - 1))
    return Bags.summed(len(counts), counts.entries(), extra.entries())


def profiles(index: Index, settings: Settings, counts: Bags) -> Bags:
    """Counts, saturated as by BM25, as shares of their bag."""
    half_way = half_ways(index, settings, counts.sums(counts.weights))[counts.owners]
    saturated = counts.weights / (counts.weights + half_way)
    return counts.with_weights(saturated / counts.sums(saturated)[counts.owners])


def additions(
    index: Index, settings: Settings, count: int, pulls: Pulls, outside: Bags, terms: int, workers: Workers
) -> Bags:
    """For each of `count` queries, the most telling `terms` of the profiles that pull it, which stand for them all.

    The counts of texts from `outside` the corpus are numbered on from its documents.
    """
    documents, rows = numbered(pulls.documents)

    def profiled(share: tuple[int, Longs]) -> Bags:
        return profiles(index, settings, _document_bags(index, settings, share[0], documents[share[1]]))

    pulling = Bags.stacked([*workers.map(profiled, index.by_segment(documents)), profiles(index, settings, outside)])
    offsets = np.searchsorted(pulls.queries, np.arange(count + 1))
    pulled = Bags(offsets, rows, pulls.weights.astype(np.float32), documents)
    # A profile sums to 1. A push counts only against the terms that are pulled, which takes all of them to tell.
    has_pushes = bool((pulls.weights < 0).any())
    depth = max(len(pulling.keys) if has_pushes else min(terms, len(pulling.keys)), 1)
    best = _most_telling(pulled, pulling, term_weights(index, pulling.keys, settings.burstiness), depth, workers)
    wholes = (
        best.sums(best.weights) if has_pushes else pulled.sums(pulled.weights * (np.diff(pulling.offsets) > 0)[rows])
    )
    best = best.keeping(np.arange(len(best.columns)) - best.offsets[best.owners] < terms)
    return best.with_weights(best.weights * (wholes / np.maximum(best.sums(best.weights), 1e-30))[best.owners])


def _most_telling(pulled: Bags, pulling: Bags, importance: Doubles, depth: int, workers: Workers) -> Bags:
    """Each bag's weighted sum of profiles, cut to the keys of greatest weight × importance; of equals, the least.

    This is a search in which the profiles are the postings, and the keys are the documents.
    """
    size, scales = len(pulling.keys), importance.astype(np.float32)
    postings = Postings(pulling.offsets, pulling.columns, pulling.weights * scales.take(pulling.columns))
    weights = Weights.of(postings, None, size, np.bincount(pulled.columns, minlength=len(pulling)))
    leaders, ranks = Leaders(len(pulled), depth), np.arange(size, dtype=np.int32)[::-1].copy()
    no_priors, among = np.zeros(len(pulled), np.float32), Candidates(ranks, None)
    pieces, workers = shared_out(len(pulled), workers)
    workers.each(lambda rows: leaders.offer_sums(rows, pulled, no_priors, weights, among), pieces)
    # A vacant entry looks up rank 0, which is there only if a key is.
    hits = Hits.of_entries(np.append(ranks, np.int32(0)), leaders.entries)
    is_hit = hits.documents >= 0
    columns = hits.documents[is_hit]
    return Bags(offsets_of(is_hit.sum(axis=1)), columns, hits.scores[is_hit] / scales[columns], pulling.keys)


def expanded(bags: Bags, added: Bags) -> Bags:
    """Each query keeps its total weight, or else gets 1."""
    totals = bags.sums(bags.weights)
    shares = bags.with_weights(bags.weights / totals[bags.owners])
    mixed = Bags.summed(len(bags), shares.entries(), added.entries())
    scales = np.maximum(totals, 1) / np.maximum(mixed.sums(mixed.weights), 1e-30)
    return replace(mixed.with_weights(mixed.weights * scales[mixed.owners]), holds_counts=False)
