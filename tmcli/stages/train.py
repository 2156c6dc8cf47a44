"""Fits a model to the train part. Whatever is chosen or calibrated is so on validation, or on folds of train."""

import shlex
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from tmcli.learners.fitting import Plan
from tmcli.learners.registry import AUTO
from tmcli.learners.training import Trained, plan_for, train
from tmcli.learners.trials import Material
from tmcli.model import Model
from tmcli.parallel import Workers
from tmcli.parameters import assignments_of
from tmcli.parts import TRAIN, VALIDATION
from tmcli.project.manifest import Json
from tmcli.stages.job import Job
from tmcli.stages.options import TrainOptions
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.model import TRIALS, write_model
from tmcli.stages.stored.split import Split
from tmcli.truth import Task

_HELD_OUT_METRICS = {Task.REGRESSION: "r2", Task.MULTI_LABEL: "micro_f1"}


def build(job: Job, options: TrainOptions) -> Json:
    corpus = Corpus(job.inputs["corpus"])
    features = Features(job.inputs["features"], corpus)
    material = material_of(features, Split(job.inputs["split"]), options.seed, job.workers, job.out.scratch())
    trained = train_as_told(material, options, job.workers)
    model = model_of(trained, features, material)
    write_model(job.out, model, trained.fitted.columns)

    metric = _HELD_OUT_METRICS.get(model.task, "accuracy")
    tried = [{"flags": flags_of(t.plan), metric: t.score} for t in trained.trials if np.isfinite(t.score)]
    job.out.write_json(TRIALS, tried)
    warnings = []
    if trained.trials and not tried:
        warnings.append("there are too few documents to hold some out, so nothing was chosen or calibrated")
    held_out = {"on": "validation" if trained.on_validation else "folds of train", "documents": trained.held_out}
    return {
        "learner": trained.plan.learner,
        "task": model.task.value,
        "documents": len(material.train),
        "classes": len(model.classes) or None,
        "features": model.vocabulary.width,
        "types": features.layout.specs,
        "settings": trained.plan.settings,
        "flags": flags_of(trained.plan),
        "trials": len(tried),
        "held_out": {**held_out, metric: tried[0][metric]} if tried else None,
        "warnings": warnings,
    }


def material_of(features: Features, split: Split, seed: int, workers: Workers, scratch: Path) -> Material:
    truth = features.corpus.truth
    train_rows, validation = (rows[truth.known[rows]] for rows in (split.rows(TRAIN), split.rows(VALIDATION)))
    return Material(
        lambda rows: features.piles(rows, workers, scratch),
        features.layout,
        features.fixed_weighting,
        truth,
        features.entries,
        split.folds,
        train_rows,
        validation,
        seed,
    )


def train_as_told(material: Material, options: TrainOptions, workers: Workers) -> Trained:
    return train(material, plan_for(options.learner, options.set, material), workers, choose=options.learner == AUTO)


def model_of(trained: Trained, features: Features, material: Material) -> Model:
    """With only the features that it uses."""
    vocabulary, fitted, corpus = features.vocabulary, trained.fitted, features.corpus
    if (columns := fitted.columns) is not None:
        vocabulary, fitted = (
            vocabulary.keeping(columns),
            replace(fitted, recipe=fitted.recipe.keeping(columns), columns=None),
        )
    seen = np.sort(corpus.arrays["fingerprints"][np.concatenate([material.train, material.validation])])
    return Model(trained.classes, vocabulary, fitted, trained.decision, trained.plan, asdict(corpus.choices), seen)


def flags_of(plan: Plan) -> str:
    return shlex.join(["--learner", plan.learner, *(w for a in assignments_of(plan.settings) for w in ("--set", a))])
