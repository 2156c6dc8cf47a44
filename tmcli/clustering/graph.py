"""The graph that joins each document to its nearest neighbours."""

from functools import cached_property

import numpy as np

from tmcli.arrays import Array, Floats, offsets_of, owners
from tmcli.clustering.factors import leading_eigenvectors
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.neighbours import Neighbours
from tmcli.clustering.points import Points
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.sparse import Csr, top_to_bottom

_NEIGHBOURS = 30
# A term in n documents costs n² steps and says little. The commonest are left out until the rest cost this many.
_STEPS = 300_000_000
# A share of the mean degree that is added to each, lest a few isolated documents take up an eigenvector.
_REGULARIZER = 0.05


@frozen
class Graph:
    # Symmetric; two documents that chose each other have both cosines as their weight.
    weights: Csr
    workers: Workers

    @classmethod
    def of(cls, vectors: Matrix, workers: Workers) -> "Graph":
        size = len(vectors)
        if isinstance(vectors, Csr):
            holders = vectors.row_counts().astype(np.int64)
            order = np.argsort(holders, kind="stable")
            if not (cheap := np.cumsum(holders[order] ** 2) <= max(_STEPS, size * size)).all():
                vectors = vectors.keep_columns(order[cheap])
        count = min(_NEIGHBOURS, max(3, size // 10), size - 1)
        found, cosines = Neighbours(vectors).nearest(vectors, count + 1, workers)
        joined = (cosines > 0) & (found != np.arange(size)[:, None])
        chosen = Csr(offsets_of(joined.sum(axis=1)), found[joined], cosines[joined], size)
        both_ways = np.arange(2 * size).reshape(2, size).T.ravel()
        return cls(top_to_bottom([chosen, chosen.transposed()]).sum_rows(both_ways, 2 * np.arange(size + 1)), workers)

    @cached_property
    def degrees(self) -> Floats:
        return self.weights.column_sums()

    @property
    def normalized(self) -> Csr:
        """Each weight over the geometric mean of the degrees at its ends."""
        weights = self.weights
        scales = (self.degrees + np.float32(_REGULARIZER * self.degrees.mean() + 1e-9)) ** np.float32(-0.5)
        return weights.with_data(weights.data * scales[weights.indices] * np.repeat(scales, np.diff(weights.indptr)))

    def embedding(self, dimensions: int, seed: int) -> tuple[Floats, Floats]:
        """The leading eigenvalues and eigenvectors of the normalized weights (Ng, Jordan and Weiss 2002)."""
        return leading_eigenvectors(Points.of(self.normalized, self.workers), dimensions, seed)

    def modularity(self, labels: Array) -> float:
        """The share of the weight that lies within clusters, less the share that chance would put there."""
        own, total = labels[owners(self.weights.indptr)], max(float(self.degrees.sum()), 1e-9)
        within = float(self.weights.data[(own == labels[self.weights.indices]) & (own >= 0)].sum())
        volumes = np.bincount(labels[labels >= 0], self.degrees[labels >= 0]) / total
        return within / total - float(volumes @ volumes)
