"""k-means: the best of a few runs on the sample is carried on over all the documents."""

from tmcli.clustering import kmeans
from tmcli.clustering.problem import Fit, Problem, Rule
from tmcli.clustering.spectral import chosen_k


def fit(problem: Problem) -> Fit:
    (k, curve), sample, euclidean = chosen_k(problem), problem.sample, problem.euclidean
    seeds = problem.seeds(10 if len(sample) <= 5_000 else 4)
    runs = problem.points.workers.spread(
        lambda seed: kmeans.kmeans(sample, k, seed, euclidean=euclidean), seeds, "Clustering"
    )
    best = max(runs, key=lambda run: run.objective)
    centres = kmeans.refine(problem.points, best.columns, best.biases, euclidean, 20)
    return Fit(Rule(centres.columns.T.copy(), centres.biases), curve=curve)
