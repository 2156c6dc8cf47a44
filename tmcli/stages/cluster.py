"""Groups similar documents."""

import numpy as np

from tmcli.clustering import kmeans, matrices, scores
from tmcli.clustering.points import Points, sample_of
from tmcli.errors import InputError
from tmcli.features.fitting import RecipeFitter
from tmcli.features.weighting import Weighting
from tmcli.project.array_files import write_arrays
from tmcli.project.manifest import Json
from tmcli.stages.job import Job
from tmcli.stages.options import ClusterOptions
from tmcli.stages.term_counts import count_terms


def build(job: Job, options: ClusterOptions) -> Json:
    terms, k = count_terms(job, ()), options.k or 8
    if k > len(terms.rows):
        raise InputError(f"-k {k} is more than the {len(terms.rows)} documents that hold a term")
    recipe = RecipeFitter(terms.counts, terms.vocabulary.layout).fit(Weighting("bm25"))
    points = Points.of(terms.counts.map(recipe.transform), job.workers)
    sample = points.take(sample_of(np.arange(len(points)), 20_000, options.seed))
    runs = job.workers.each(lambda run: kmeans.kmeans(sample, k, 4 * options.seed + run), range(4))
    best = max(runs, key=lambda run: run.objective)
    found = kmeans.refine(points, best.columns, best.biases, False, 20)
    labels = np.full(len(terms.corpus), -1, np.int32)
    labels[terms.rows] = found.labels
    write_arrays(job.out, "clusters.npz", {"labels": labels})
    tops = np.argsort(-matrices.dense(found.columns), axis=0)[:8].T.tolist()
    sizes, truth = np.bincount(found.labels, minlength=k).tolist(), terms.corpus.truth
    metrics = {}
    if truth.task.is_single_label:
        metrics = scores.agreement(scores.contingency(labels[truth.known], truth.ids, k, len(truth.classes)))
    details = [{"cluster": n + 1, "size": sizes[n], "terms": [terms.words[t] for t in tops[n]]} for n in range(k)]
    return {"clusters": k, "unassigned": int((labels < 0).sum()), "metrics": metrics, "details": details}
