"""The default: guesses from the neighbour graph, of which the likeliest is refined as a mixture."""

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array, Floats, Ints
from tmcli.clustering import kmeans, matrices
from tmcli.clustering.mixtures import Mixture, held_out_step
from tmcli.clustering.points import Points
from tmcli.clustering.problem import Fit, Problem, Rule
from tmcli.clustering.spectral import Spectrum
from tmcli.sparse import Csr

# How many pieces each guess is merged from, for each cluster. 0 stands for plain k-means, which needs no graph.
_SURPLUSES = (1.5, 2, 0, 2.5)
# A small corpus has more local optima, and time for more guesses.
_SMALL = 6_000
_TRIAL_STEPS, _STEPS, _PASSES = 3, 8, 3


def fit(problem: Problem, *, soft: bool = False) -> Fit:
    spectrum, sample, workers = Spectrum(problem), problem.sample, problem.points.workers
    k, surpluses = spectrum.k, _SURPLUSES * (2 if len(sample) <= _SMALL else 1)
    is_multinomial = isinstance(sample, Csr) and sample.data.min() >= 0

    def guess(surplus: float, seed: int) -> Ints:
        return spectrum.guess(k, surplus, seed) if surplus else kmeans.kmeans(sample, k, seed, iterations=6).labels

    def tried(plan: tuple[float, int]) -> tuple[Floats, float]:
        labels, alone = guess(*plan), Points.of(sample)
        if is_multinomial:
            return _settled(alone, np.eye(k, dtype=np.float32)[labels], _TRIAL_STEPS)
        start = kmeans.centres_of(matrices.group_sums(sample, labels, k), np.ones(k), False)
        centres = kmeans.refine(alone, *start, False, 30)
        return np.eye(k, dtype=np.float32)[centres.labels], centres.objective

    # The longest first, so that the cores finish together.
    plans = sorted(zip(surpluses, problem.seeds(len(surpluses)), strict=True), reverse=True)
    weights, _ = max(workers.map(tried, plans, "Clustering"), key=lambda found: found[1])
    if is_multinomial:
        weights, _ = _settled(Points.of(sample, workers), weights, _STEPS)
    return Fit(_rule(problem, weights, is_multinomial, soft), curve=spectrum.curve)


def fit_soft(problem: Problem) -> Fit:
    return fit(problem, soft=True)


def _settled(points: Points, weights: Floats, steps: int) -> tuple[Floats, float]:
    likelihood = 0.0
    for _ in range(steps):
        weights, likelihood = held_out_step(points, weights)
    return weights, likelihood


def _rule(problem: Problem, weights: Floats, is_multinomial: bool, soft: bool) -> Rule:
    """From the sample's weights, a rule for all the points that leaves no cluster empty."""
    sampled, k = Points.of(problem.sample, problem.points.workers), weights.shape[1]
    labels = weights.argmax(axis=1)
    if not np.bincount(labels, minlength=k).all():
        weights = np.eye(k, dtype=np.float32)[_revived(problem, labels, k)]
    first = mixture = Mixture.of(sampled, weights, is_multinomial)
    if is_multinomial or soft:
        passes = _PASSES if len(sampled) < len(problem.distinct) or not is_multinomial else 0
        with feedback.progress("Refining", passes) as advance:
            for done in range(passes):
                mixture = mixture.updated(problem.points)
                advance(done + 1)
        rule = mixture.rule(soft)
        if np.bincount(rule.nearest(sampled) + 1, minlength=k + 1)[1:].all():
            return rule
    # A mixture lets a cluster of very few documents die; k-means does not.
    centres = kmeans.refine(problem.points, *kmeans.centres_of(first.sums, first.sizes, False), False, 10)
    sharpness = Mixture(first.sums, first.sizes, False).concentration if soft else 1
    return Rule(centres.columns.T * np.float32(sharpness), centres.biases, is_soft=soft)


def _revived(problem: Problem, labels: Array, k: int) -> Array:
    """Each empty cluster takes a part of the largest."""
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        rows = np.flatnonzero(labels == np.bincount(labels).argmax())
        labels[rows[kmeans.kmeans(matrices.take(problem.sample, rows), 2, problem.seed).labels == 1]] = empty
    return labels
