"""Cross-validation and learning curves.

Each fit runs `featurize` and `train` themselves, with their recorded options, on a split of its own in a scratch
folder. So vocabulary, weights and choices are all made anew, exactly as they were for the model.
"""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from tmcli import feedback, lazy
from tmcli.arrays import Array, Bools, Longs
from tmcli.errors import InputError
from tmcli.evaluation import sampling
from tmcli.evaluation.baseline import baseline
from tmcli.evaluation.fit import Fit, curve_of
from tmcli.evaluation.groups import leakage_groups, shuffled_ranks
from tmcli.evaluation.metrics import groups_for, statistic_for, values
from tmcli.evaluation.names import headline
from tmcli.evaluation.scored import Gatherer, Scored
from tmcli.parts import TEST, TRAIN, VALIDATION
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json
from tmcli.stages import sources
from tmcli.stages.catalog import STAGES, ancestors
from tmcli.stages.job import Job
from tmcli.stages.scoring import score_rows, stored_counts
from tmcli.stages.split import DEFAULT_FOLDS
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.model import StoredModel
from tmcli.stages.stored.split import Split, write_split

_MOST_TRAINING_SCORED = 10_000


def cross_validate(job: Job, corpus: Corpus, split: Split) -> tuple[Scored, Longs, list[Json]]:
    """Every training document as scored by the model that left its fold out, their numbers, and each fold's scores."""
    numbers = folds_for(corpus, split, "--cv")
    gatherer, rows, folds = Gatherer(), [], []
    with feedback.progress("Cross-validating", len(numbers)) as advance:
        for done, fold in enumerate(numbers, 1):
            is_held = split.folds == fold
            rows.append(np.flatnonzero(is_held & corpus.truth.known))
            try:
                with _refitted(job, corpus, split, is_held) as (score, model):
                    gatherer.add(scored := score(rows[-1]))
            except InputError as error:
                raise InputError(f"--cv, without fold {done} of {len(numbers)}: {error}") from None
            metrics = values(headline(scored.task), scored)
            folds.append({"documents": len(scored), "metrics": metrics, **{k: model[k] for k in ("features", "flags")}})
            advance(done)
    order = np.argsort(joined := np.concatenate(rows))
    return gatherer.whole().take(order), joined[order], folds


def learning_curve(job: Job, corpus: Corpus, split: Split) -> Json:
    """Fits on growing shares of train, each scored on what it was fitted to, and on validation or one fold."""
    truth, metric = corpus.truth, headline(corpus.truth.task)[0]
    is_held = (split.parts == VALIDATION) & truth.known
    if not (on_validation := bool(is_held.any())):
        is_held = (split.folds == folds_for(corpus, split, "--curve")[0]) & truth.known
    pool = (split.parts == TRAIN) & truth.known & ~is_held
    draw = _draw(corpus, pool)

    def fit(share: float) -> Fit:
        used = np.flatnonzero(is_used := pool if share == 1 else draw(pool, share))
        with _refitted(job, corpus, split, is_held | (pool & ~is_used)) as (score, _):
            fitted, held = score(used[:: len(used) // _MOST_TRAINING_SCORED + 1]), score(np.flatnonzero(is_held))
        statistic, trivial = statistic_for(metric, held, groups_for(held)), baseline(held, fitted.truth, None)[metric]
        return Fit(len(used), values([metric], fitted)[metric], statistic, trivial)

    return curve_of(metric, on_validation, int(is_held.sum()), fit)


def folds_for(corpus: Corpus, split: Split, flag: str) -> list[int]:
    numbers: list[int] = np.unique(split.folds[(split.folds >= 0) & corpus.truth.known]).tolist()
    if len(numbers) < 2:
        raise InputError(f"the train part has too few distinct documents to hold any out for {flag}")
    return numbers


def _draw(corpus: Corpus, pool: Bools) -> sampling.Draw:
    groups, fingerprints = leakage_groups(corpus.arrays["fingerprints"])
    return sampling.stratified(replace(corpus.truth, known=pool).strata(), shuffled_ranks(fingerprints, 0)[groups])


@contextmanager
def _refitted(
    job: Job, corpus: Corpus, split: Split, hidden: Bools
) -> Iterator[tuple[Callable[[Longs], Scored], Json]]:
    """A function that scores documents, and the model's summary. `hidden` documents are treated as test."""
    parts: Array = np.where(hidden, TEST, split.parts).astype(split.parts.dtype)
    folds: Array = np.where(hidden, -1, split.folds).astype(split.folds.dtype)
    if len(np.unique(folds[folds >= 0])) < 2:  # Of two folds, one is left; choosing and calibrating need more.
        folds = sampling.folds(_draw(corpus, folds >= 0), folds >= 0, DEFAULT_FOLDS)
    inputs = dict(job.inputs)
    with tempfile.TemporaryDirectory(dir=job.out.scratch(), ignore_cleanup_errors=True) as scratch:
        for kind in ("split", "features", "model"):
            original, stage, draft = job.inputs[kind], STAGES[kind], Draft(Path(scratch, kind))
            draft.folder.mkdir()
            if kind == "split":
                write_split(draft, parts, folds)
                summary = original.summary
            else:
                given = {other: inputs[other] for other in ancestors(kind)}
                own_job = replace(job, inputs=given, out=draft, previous=None, files=files_of(original))
                build = lazy.load(f"tmcli.stages.{stage.command}:build")
                summary = build(own_job, stage.options_from(original.origin.options))
            inputs[kind] = replace(original, folder=draft.folder, manifest=draft.seal(original.origin, summary))
        stored = StoredModel(inputs["model"])
        count = stored_counts(stored, Features(inputs["features"], corpus))
        yield (lambda rows: score_rows(stored.model, count, corpus, rows, job.workers)), summary


def files_of(artifact: Artifact) -> dict[str, str]:
    paths = enumerate(artifact.origin.sources)
    return {path: sources.text_of(path, bytes(artifact.read(f"sources/{number}"))) for number, path in paths}
