"""Fits a model to the train part. Whatever is chosen or calibrated is so on validation, or on folds of train."""

import shlex
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from tmcli.learners.fitting import Plan
from tmcli.learners.training import Trained
from tmcli.learners.trials import Material
from tmcli.model import Model
from tmcli.parallel import Workers
from tmcli.parameters import assignments_of
from tmcli.parts import TRAIN, UNLABELLED, VALIDATION
from tmcli.project.manifest import Json
from tmcli.stages.job import Job
from tmcli.stages.learning import learn
from tmcli.stages.options import TrainOptions
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.model import TRIALS, write_model
from tmcli.stages.stored.split import Split
from tmcli.truth import Task

_LEADERS = 10
_HELD_OUT_METRICS = {Task.REGRESSION: "r2", Task.MULTI_LABEL: "micro_f1"}


def build(job: Job, options: TrainOptions) -> Json:
    corpus = Corpus(job.inputs["corpus"])
    if corpus.truth.task.is_tagging:
        from tmcli.stages.tagging import train

        return train.build(job, options)
    features = Features(job.inputs["features"], corpus)
    material = material_of(features, Split(job.inputs["split"]), options.seed, job.workers, job.out.scratch())
    material = replace(material, checkpoints=job.out.checkpoints)
    learned = learn(material, options, job.workers)
    trained, uses_unlabelled = learned.trained, options.self_train or material.truth.task is Task.UNLABELLED
    model = model_of(trained, features, material, uses_unlabelled)
    write_model(job.out, model, trained.fitted.columns)

    metric = _HELD_OUT_METRICS.get(model.task, "accuracy")
    tried = [{"flags": flags_of(t.plan), metric: t.score} for t in trained.trials if np.isfinite(t.score)]
    searched = [
        {"flags": flags_of(t.plan), metric: t.score if np.isfinite(t.score) else None, "merit": t.merit, "share": share}
        for t, share in learned.leaderboard
    ]
    job.out.write_json(TRIALS, searched or tried)
    warnings = learned.warnings
    if trained.trials and not tried:
        warnings.append("there are too few documents to hold some out, so nothing was chosen or calibrated")
    held_out: Json = {"on": "validation" if trained.on_validation else "folds of train", "documents": trained.held_out}
    if learned.score_before is not None:
        held_out["without_self_training"] = learned.score_before
    scored = tried or searched
    flags = shlex.join(["--rules", options.rules]) if options.rules else flags_of(trained.plan)
    return {
        "learner": trained.plan.learner,
        "task": model.task.value,
        "documents": learned.documents or len(material.train),
        "unlabelled": len(material.unlabelled) if options.self_train else None,
        "classes": len(model.classes) or None,
        "features": model.vocabulary.width,
        "types": features.layout.specs,
        "settings": trained.plan.settings,
        "flags": flags + " --self-train" * options.self_train,
        "trials": len(searched or tried),
        "held_out": {**held_out, metric: scored[0][metric]} if scored else None,
        "leaderboard": searched[:_LEADERS],
        "losses": list(trained.fitted.shape.losses),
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
        split.rows(TRAIN if truth.task is Task.UNLABELLED else UNLABELLED),
        lambda: features.vocabulary.blocks,
    )


def model_of(trained: Trained, features: Features, material: Material, uses_unlabelled: bool = False) -> Model:
    """With only the features that it uses."""
    vocabulary, fitted, corpus = features.vocabulary, trained.fitted, features.corpus
    if (columns := fitted.columns) is not None:
        vocabulary, fitted = (
            vocabulary.keeping(columns),
            replace(fitted, recipe=fitted.recipe.keeping(columns), columns=None),
        )
    rows = np.concatenate([material.train, material.validation, *([material.unlabelled] if uses_unlabelled else [])])
    seen = np.sort(corpus.arrays["fingerprints"][rows])
    return Model(trained.classes, vocabulary, fitted, trained.decision, trained.plan, asdict(corpus.choices), seen)


def flags_of(plan: Plan) -> str:
    return shlex.join(["--learner", plan.learner, *(w for a in assignments_of(plan.settings) for w in ("--set", a))])
