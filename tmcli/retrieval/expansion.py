"""Rocchio's feedback: moves queries towards some documents, and away from others."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import Bools, Doubles, Longs, offsets_of, owners, select_runs
from tmcli.frozen import frozen
from tmcli.retrieval.index import Index
from tmcli.retrieval.models import half_ways, term_weights
from tmcli.retrieval.queries import Bags, Entries
from tmcli.retrieval.settings import Settings
from tmcli.retrieval.top import Hits
from tmcli.retrieval.vocabulary import STOP
from tmcli.text.tokens import Sequences

# Beside the query's own weight of 1. The user's choices get the textbook's weights (Manning et al. 2008).
TOP_HITS, RELEVANT, IRRELEVANT = 2 / 3, 0.75, -0.15


@frozen
class Pulls:
    """Each entry pulls a query towards a document, or pushes it away if its weight is negative."""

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


def document_bags(index: Index, settings: Settings, documents: Longs) -> Bags:
    """The counts in some documents, whose numbers ascend."""
    terms, lengths, titles = [np.empty(0, np.int32)], [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for number, places in index.by_segment(documents):
        segment, local = index.segment(number), documents[places] - index.starts[number]
        sequences = segment.sequences(local)
        terms.append(sequences.ids)
        lengths.append(np.diff(sequences.offsets))
        titles.append(segment.title_lengths[local].astype(np.int64))
    sequences, kinds = Sequences(np.concatenate(terms), offsets_of(np.concatenate(lengths))), index.vocabulary.kinds
    before, rows = offsets_of(kinds[sequences.ids] != STOP), owners(sequences.offsets)
    is_title = before[:-1] - before[sequences.offsets[rows]] < np.concatenate(titles)[rows]
    return Bags.counted(sequences, kinds, np.where(is_title, settings.title_weight, 1))


def profiles(index: Index, settings: Settings, counts: Bags) -> Bags:
    """Counts, saturated as by BM25, as shares of their bag."""
    half_way = half_ways(index, settings, counts.sums(counts.weights))[counts.owners]
    saturated = counts.weights / (counts.weights + half_way)
    return counts.with_weights(saturated / counts.sums(saturated)[counts.owners])


def pulled(index: Index, settings: Settings, pulls: Pulls) -> Entries:
    """Entries (query, key, weight) for the documents' profiles, times the weights of the pulls."""
    distinct, rows = np.unique(pulls.documents, return_inverse=True)
    bags = profiles(index, settings, document_bags(index, settings, distinct))
    positions, offsets = select_runs(bags.offsets, rows)
    pull = owners(offsets)
    return pulls.queries[pull], bags.keys[bags.columns[positions]], bags.weights[positions] * pulls.weights[pull]


def expanded(index: Index, settings: Settings, bags: Bags, entries: list[Entries], terms: int) -> Bags:
    """Add the most telling `terms` of the entries to each query, which keeps its total weight or else gets 1."""
    additions = Bags.summed(len(bags), *entries)
    telling = additions.weights * term_weights(index, additions.keys, settings.burstiness)[additions.columns]
    is_kept = _highest(additions, telling, terms)
    # The kept terms stand for the whole of the documents.
    scales = additions.sums(additions.weights) / np.maximum(additions.sums(additions.weights * is_kept), 1e-30)
    additions = additions.with_weights(additions.weights * scales[additions.owners]).keeping(is_kept)
    totals = bags.sums(bags.weights)
    shares = bags.with_weights(bags.weights / totals[bags.owners])
    mixed = Bags.summed(len(bags), shares.entries(), additions.entries())
    scales = np.maximum(totals, 1) / np.maximum(mixed.sums(mixed.weights), 1e-30)
    return replace(mixed.with_weights(mixed.weights * scales[mixed.owners]), holds_counts=False)


def _highest(bags: Bags, values: Doubles, count: int) -> Bools:
    """A mask of each bag's `count` entries with the highest values, which are positive; of equals, the earlier."""
    # A plain sort is several times as fast as one by two keys, and leaves that one little to do.
    rough = bags.owners << 32 | values.astype(np.float32).view(np.int32)
    floors = np.maximum(bags.offsets[1:] - count, bags.offsets[:-1])
    places = np.flatnonzero(rough >= np.sort(rough)[floors[bags.owners]])
    rows = bags.owners[places]
    is_kept = np.zeros(len(values), bool)
    is_kept[places[np.lexsort((-values[places], rows))]] = np.arange(len(rows)) - np.searchsorted(rows, rows) < count
    return is_kept
