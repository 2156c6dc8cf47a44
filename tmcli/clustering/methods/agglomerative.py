"""Agglomerative clustering by SciPy. Beyond a few thousand texts, the tree is that of a sample."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from tmcli.clustering import matrices
from tmcli.clustering.points import sample_of
from tmcli.clustering.problem import PAIRWISE_SAMPLE, Fit, Problem, Rule


def fit(problem: Problem) -> Fit:
    leaves = problem.points.take(sample_of(problem.distinct, PAIRWISE_SAMPLE, problem.seed))
    distances = squareform(matrices.cosine_distances(leaves), checks=False).astype(np.float64)
    if problem.linkage == "ward":
        # Ward's formula needs Euclidean distances.
        np.sqrt(np.multiply(distances, 2, out=distances), out=distances)
    tree = linkage(distances, problem.linkage) if len(leaves) > 1 else np.empty((0, 4))
    return Fit(Rule.of(leaves), tree=tree, first_stage=len(leaves) if len(leaves) < len(problem.distinct) else None)
