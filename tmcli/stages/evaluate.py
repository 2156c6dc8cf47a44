"""Scores a model on a part of the split that it was not fitted on."""

from tmcli.errors import InputError, unknown
from tmcli.evaluation.metrics import score
from tmcli.parts import PARTS, TRAIN
from tmcli.project.manifest import Json
from tmcli.stages.job import Job
from tmcli.stages.options import EvaluateOptions
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.model import StoredModel
from tmcli.stages.stored.split import Split


def build(job: Job, options: EvaluateOptions) -> Json:
    if options.on not in ("test", "validation"):
        raise unknown("part to score on called", options.on, ("test", "validation"))
    corpus, split = Corpus(job.inputs["corpus"]), Split(job.inputs["split"])
    part = split.rows(PARTS.index(options.on))
    rows = part[corpus.truth.known[part]]
    if not len(rows):
        raise InputError(
            f"the {options.on} part has no labelled documents; make one with `tmcli split --{options.on}-size 0.2`"
        )
    predictions = StoredModel(job.inputs["model"]).predict_rows(
        Features(job.inputs["features"], corpus), rows, job.workers
    )
    scores = score(predictions, corpus.truth.take(rows), corpus.truth.take(split.rows(TRAIN)))
    return {"on": options.on, "documents": len(rows), "unlabelled": len(part) - len(rows), **scores}
