"""Scores a model on a part of the split that it was not fitted on."""

from tmcli.errors import unknown
from tmcli.evaluation.metrics import score
from tmcli.project.manifest import Json
from tmcli.stages.job import Job
from tmcli.stages.options import EvaluateOptions
from tmcli.stages.scoring import labelled_rows, score_rows, stored_counts
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.evaluation import write_evaluation
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.model import StoredModel
from tmcli.stages.stored.split import Split


def build(job: Job, options: EvaluateOptions) -> Json:
    if options.on not in ("test", "validation"):
        raise unknown("part to score on called", options.on, ("test", "validation"))
    corpus, split, stored = Corpus(job.inputs["corpus"]), Split(job.inputs["split"]), StoredModel(job.inputs["model"])
    rows, unlabelled = labelled_rows(corpus, split, options.on)
    counter = stored_counts(stored, Features(job.inputs["features"], corpus))
    scored = score_rows(stored.model, counter, corpus, rows, job.workers)
    write_evaluation(job.out, scored, rows, None)
    scores = score(scored, corpus.truth.take(labelled_rows(corpus, split, "train")[0]))
    return {"on": options.on, "task": scored.task.value, "documents": len(rows), "unlabelled": unlabelled, **scores}
