"""A self-organising map, by Kohonen's batch rule on the unit sphere: neighbouring cells hold similar documents."""

import math

import numpy as np

from tmcli.arrays import unit_columns
from tmcli.clustering import kmeans
from tmcli.clustering.factors import singular_vectors
from tmcli.clustering.points import Points
from tmcli.clustering.problem import Fit, Problem, Rule
from tmcli.clustering.spectral import chosen_k

_STEPS = 30
# In cells. By the end a cell takes almost nothing from its neighbours.
_LAST_RADIUS = 0.3


def fit(problem: Problem) -> Fit:
    k, curve = chosen_k(problem)
    width = problem.grid_width or math.isqrt(k - 1) + 1
    cells = np.column_stack(np.divmod(np.arange(k), width)).astype(np.int32)
    squared_gaps = ((cells[:, None] - cells) ** 2).sum(axis=2)
    points = Points.of(problem.sample, problem.points.workers)

    # The map starts flat, along the two principal components.
    mean = points.mean()
    values, axes = singular_vectors(points, 2, problem.seed, centre=mean)
    places = ((cells - cells.mean(axis=0)) / cells.std(axis=0).clip(1e-9))[:, ::-1][:, : len(values)]
    columns = unit_columns(mean[:, None] + (axes * values / math.sqrt(len(points))) @ places.T)
    for radius in np.geomspace(max(cells.max() / 2, 0.6), _LAST_RADIUS, _STEPS):
        sums = points.group_sums(points.product(columns).argmax(axis=1), k)
        pull = np.exp(np.maximum(-squared_gaps / (2 * radius**2), -30)).astype(np.float32)
        columns = unit_columns(sums @ pull)
    centres = kmeans.refine(problem.points, columns, np.zeros(k, np.float32), False, 3)
    return Fit(Rule.of(centres.columns.T.copy()), cells=cells, curve=curve)
