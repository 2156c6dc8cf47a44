"""DBSCAN and HDBSCAN under cosine distance. Beyond a few thousand texts, they see a sample."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import Array, Bools, Floats
from tmcli.clustering import matrices
from tmcli.clustering.graph import Graph
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import sample_of
from tmcli.clustering.problem import PAIRWISE_SAMPLE, Fit, Problem, Rule
from tmcli.clustering.reachability import Walk
from tmcli.frozen import frozen

# A product that is computed again may differ by this much.
_ROUNDING = 1e-5
# Without --eps, the radii that are tried make these shares of the texts core points.
_CORE_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


@frozen
class _Sample:
    """Distinct texts: a heap of copies would be infinitely dense, and break up the cluster around it."""

    vectors: Matrix
    distances: Floats
    # Whether a text has enough copies to be a cluster by itself.
    is_heap: Bools
    min_size: int
    first_stage: int | None

    @classmethod
    def of(cls, problem: Problem, largest_default: int) -> "_Sample":
        rows = sample_of(problem.distinct, PAIRWISE_SAMPLE, problem.seed)
        min_size = problem.min_size or int(np.clip(len(rows) ** 0.5 / 2, 2, largest_default))
        copies = np.bincount(problem.originals, minlength=len(problem.originals))
        heaps = np.argsort(-copies, kind="stable")[: min((copies >= min_size).sum(), PAIRWISE_SAMPLE // 8)]
        rows = np.union1d(rows, heaps)
        vectors, first_stage = problem.points.take(rows), len(rows) if len(rows) < len(problem.distinct) else None
        return cls(vectors, matrices.cosine_distances(vectors), copies[rows] >= min_size, min_size, first_stage)

    def reach(self, neighbours: int) -> Floats:
        """Each text's distance from the last of so many neighbours, of which it is the first."""
        last = min(neighbours, len(self.distances)) - 1
        return np.array([np.partition(row, last)[last] for row in self.distances], np.float32)

    def with_heaps(self, labels: Array) -> Array:
        alone = self.is_heap & (labels < 0)
        return np.where(alone, labels.max() + np.cumsum(alone), labels).astype(np.int32)


def fit_dbscan(problem: Problem) -> Fit:
    sample = _Sample.of(problem, 10)
    reach = sample.reach(sample.min_size)
    walk = Walk.through(sample.distances, reach)
    # For each text, the one that is first to be a core point within reach of it as the radius grows, and that radius.
    hosts = np.array([np.maximum(row, reach).argmin() for row in sample.distances])
    needed = np.maximum(sample.distances[np.arange(len(hosts)), hosts], reach[hosts])

    def labels_at(eps: float) -> Array:
        is_enough = len(reach) >= sample.min_size
        return np.where((needed <= eps) & is_enough, walk.linked_within(eps)[hosts], -1)

    eps = problem.eps
    if eps is None:
        graph, tried = Graph.of(sample.vectors, problem.points.workers), dict[float, float]()
        for radius in (np.quantile(reach, _CORE_SHARES) + _ROUNDING).tolist():
            tried[radius] = graph.modularity(labels_at(radius))
            # The clusters have run together, and wider radii cost more.
            if tried[radius] < max(tried.values()) / 2:
                break
        eps = max(tried, key=tried.__getitem__)
    labels = sample.with_heaps(labels_at(eps))
    cores = np.flatnonzero(((reach <= eps) | sample.is_heap) & (labels >= 0))
    # A rule needs a prototype, even if that is noise.
    cores = cores if len(cores) else np.arange(1)
    rule = Rule.of(matrices.take(sample.vectors, cores), 1 - eps - _ROUNDING)
    return Fit(rule, labels[cores], first_stage=sample.first_stage, chosen={"eps": eps, "min_size": sample.min_size})


def fit_hdbscan(problem: Problem) -> Fit:
    sample = _Sample.of(problem, 20)
    labels, gaps = np.full(len(sample.vectors), -1), sample.reach(2)
    if len(labels) > sample.min_size:
        walk = Walk.through(sample.distances, sample.reach(min(sample.min_size, 10)))
        # Euclidean distances, in which densities are defined; none is zero, which would be an infinite density.
        labels = replace(walk, steps=np.sqrt(2 * walk.steps.clip(_ROUNDING))).stable_regions(sample.min_size)
    # A new document may be no further from a cluster than its loneliest members are.
    rule = Rule.of(sample.vectors, 1 - float(gaps[labels >= 0].max(initial=0)) - _ROUNDING)
    return Fit(rule, sample.with_heaps(labels), first_stage=sample.first_stage, chosen={"min_size": sample.min_size})
