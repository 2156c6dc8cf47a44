"""Documents and queries as vectors of weighted terms, by the same recipes as a classifier's features."""

from dataclasses import replace
from functools import partial

import numpy as np

from tmcli.arrays import Floats, Longs, offsets_of
from tmcli.clustering.matrices import squared_lengths
from tmcli.features.fitting import Layout, RecipeFitter
from tmcli.features.weighting import COUNT, Weighting
from tmcli.piles import Piles
from tmcli.retrieval.index import Index
from tmcli.retrieval.models import Model
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.segment import Postings, Segment
from tmcli.retrieval.settings import Settings
from tmcli.retrieval.top import Hits
from tmcli.retrieval.vocabulary import STOP, is_pair
from tmcli.sparse import Csr


def content_keys(index: Index) -> Longs:
    """Every key but the stop words', ascending."""
    pairs = [keys[is_pair(keys)].astype(np.int64) for keys in (index.segment(n).keys for n in index.segments)]
    return np.concatenate([np.flatnonzero(index.vocabulary.kinds != STOP), np.unique(np.concatenate(pairs))])


def counts_matrix(segment: Segment, keys: Longs, title_weight: int) -> Csr:
    postings = segment.postings(keys, title_weight)
    return Csr(postings.offsets, postings.documents, postings.counts, len(segment)).transposed()


def bags_matrix(bags: Bags, keys: Longs) -> tuple[Bags, Csr]:
    """The bags with only these keys, and the same as a matrix with a column for each key."""
    bags = bags.keeping(np.isin(bags.keys, keys)[bags.columns])
    return bags, Csr.of(bags.offsets, np.searchsorted(keys, bags.keys)[bags.columns], bags.weights, len(keys))


class TfIdf(Model):
    def __init__(self, index: Index, settings: Settings, bags: Bags) -> None:
        self._index, self._keys, self._is_distance = index, content_keys(index), settings.similarity == "euclidean"
        # The weightings are defined for whole counts.
        self._counts = partial(counts_matrix, keys=self._keys, title_weight=round(settings.title_weight))
        loaders = [partial(lambda number: self._counts(index.segment(number)), n) for n in index.segments]
        piles = Piles(loaders, np.split(np.arange(len(index)), index.starts[1:-1]), len(self._keys))
        fitter = RecipeFitter(piles, Layout(["words"], offsets_of([len(self._keys)]), np.array([True])))
        fitter.frequencies = index.frequencies(self._keys)[0].astype(np.float32)
        # Distances are between vectors as the weighting itself scales them.
        scaling = {"cosine": "l2", "dot": "none"}.get(settings.similarity)
        self._recipe = fitter.fit(Weighting(settings.weighting, scaling=scaling))
        kept, matrix = bags_matrix(bags, self._keys)
        of_counts, of_shares = (own.transform(matrix) for own in (self._recipe, replace(self._recipe, frequency=COUNT)))
        vectors = matrix.with_data(np.where(kept.is_count, of_counts.data, of_shares.data))
        # The square of a distance is |q|² − 2 q·d + |d|².
        self.queries = kept.with_weights(vectors.data * (2 if self._is_distance else 1))
        self.prior_weights = np.ones(len(bags), np.float32)
        self._query_squares = squared_lengths(vectors)

    def weigh(self, segment: Segment) -> tuple[Postings, Floats | None]:
        vectors = self._recipe.transform(self._counts(segment))
        by_key = vectors.keep_columns(np.searchsorted(self._keys, self.queries.keys)).transposed()
        priors = -squared_lengths(vectors) if self._is_distance else None
        return Postings(by_key.indptr, by_key.indices, by_key.data), priors

    def finish(self, hits: Hits) -> Hits:
        if not self._is_distance:
            return hits
        distances = np.sqrt(np.maximum(self._query_squares[:, None] - hits.scores, 0))
        return Hits.best_of(self._index, hits.documents, -distances, hits.documents.shape[1])
