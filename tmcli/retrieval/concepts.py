"""Latent semantic indexing (Deerwester et al. 1990): weighted terms, projected on the leading singular vectors."""

from collections.abc import Sequence

import numpy as np

from tmcli.arrays import Array, Floats, Longs, unit_rows
from tmcli.clustering import matrices
from tmcli.clustering.factors import singular_vectors
from tmcli.clustering.points import Points
from tmcli.errors import InputError
from tmcli.parallel import Workers
from tmcli.retrieval.index import Index
from tmcli.retrieval.models import term_weights
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.settings import Settings
from tmcli.retrieval.store import Store
from tmcli.retrieval.vector_space import bags_matrix, content_keys, counts_matrix
from tmcli.sparse import Csr, top_to_bottom

MOST_TERMS, MOST_FITTED_DOCUMENTS = 100_000, 50_000


def concept_arrays(index: Index, dimensions: int, workers: Workers) -> dict[str, Array]:
    keys = content_keys(index)
    if not len(keys):
        raise InputError("the documents hold only stop words, so --rank lsi has nothing to work on")
    keys = np.sort(keys[np.argsort(-index.frequencies(keys)[0], kind="stable")[:MOST_TERMS]])
    scales = term_weights(index, keys, Settings.burstiness).astype(np.float32)

    def weighed(number: int) -> Csr:
        counts = counts_matrix(index.segment(number), keys, round(Settings.title_weight))
        return counts.with_data((1 + np.log(counts.data)) * scales[counts.indices])

    step = -(-len(index) // MOST_FITTED_DOCUMENTS)
    sample = top_to_bottom([m.take(np.arange(0, len(m), step)) for m in workers.map(weighed, index.segments)])
    dimensions = min(dimensions, len(sample), len(keys))
    strengths, axes = singular_vectors(Points.of(matrices.unit_sparse_rows(sample), workers), dimensions, 0)
    # Past the matrix's rank, an axis is noise.
    axes = np.ascontiguousarray(axes[:, strengths > 1e-4 * strengths[0]])
    documents = workers.each(lambda number: unit_rows(weighed(number).dot(axes)), index.segments)
    return {"keys": keys, "terms": (axes * scales[:, None]).ravel(), "documents": np.concatenate(documents).ravel()}


class Concepts:
    def __init__(self, index: Index, store: Store, dimensions: int) -> None:
        self._index, self._store, self._width, self._keys = index, store, dimensions, store.whole("keys")

    def _rows(self, name: str, start: int, stop: int) -> Floats:
        return self._store.part(name, start * self._width, stop * self._width).reshape(-1, self._width)

    def vectors(self, segment: int) -> Floats:
        span = self._index.span(segment)
        return self._rows("documents", span.start, span.stop)

    def _terms(self, bags: Bags) -> tuple[Bags, Floats]:
        """The bags with weights as a document would have them, and a vector for each key."""
        kept = bags_matrix(bags, self._keys)[0]
        vectors = np.zeros((len(kept.keys), self._width), np.float32)
        for column, row in enumerate(np.searchsorted(self._keys, kept.keys).tolist()):
            vectors[column] = self._rows("terms", row, row + 1)
        return kept.with_weights(
            np.where(kept.is_count, 1 + np.log(np.maximum(kept.weights, 1)), kept.weights)
        ), vectors

    def encode(self, texts: Sequence[str], bags: Bags) -> Floats:
        bags, vectors = self._terms(bags)
        return unit_rows(Csr(bags.offsets, bags.columns, bags.weights, len(vectors)).dot(vectors))

    def shares(self, bag: Bags, document: int) -> tuple[Longs, Floats]:
        """For one query, what each key adds to its cosine with a document."""
        bag, vectors = self._terms(bag)
        scaled = vectors[bag.columns] * bag.weights[:, None]
        length = max(float(np.linalg.norm(scaled.sum(axis=0))), 1e-20)
        return bag.keys[bag.columns], scaled @ self._rows("documents", document, document + 1)[0] / length
