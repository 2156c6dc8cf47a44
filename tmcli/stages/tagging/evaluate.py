"""Scores a tagger on a part of the split, on folds of train, or on annotated files."""

from collections.abc import Sequence

import numpy as np

from tmcli.errors import unknown
from tmcli.evaluation.fit import Fit, curve_of
from tmcli.evaluation.groups import shuffled_ranks
from tmcli.evaluation.names import headline
from tmcli.parallel import Workers
from tmcli.parts import VALIDATION
from tmcli.project.manifest import Json
from tmcli.readers.options import ReadOptions
from tmcli.stages import sources
from tmcli.stages.catalog import STAGES
from tmcli.stages.job import Job
from tmcli.stages.judging.refitting import folds_for
from tmcli.stages.options import EvaluateOptions
from tmcli.stages.scoring import labelled_rows, part_hash
from tmcli.stages.stored.evaluation import TAGGING_MISTAKES
from tmcli.stages.stored.model import stored_tagger
from tmcli.stages.tagging.judging import Scorecard, Verdicts
from tmcli.stages.tagging.material import Annotated, read_annotated
from tmcli.stages.tagging.train import Trainer, flags_of
from tmcli.tagging.tagger import Tagger

_MOST_TRAINING_SCORED = 2000


def build(job: Job, options: EvaluateOptions) -> Json:
    tagger, model = stored_tagger(job.inputs["model"]), job.inputs["model"]
    trainer = Trainer(job, STAGES["model"].options_from(model.origin.options))
    if options.files:
        paths = [sources.located(path, job.out.folder.parents[2]) for path in options.files["paths"]]
        summary, mistakes = judge_files(tagger, paths, ReadOptions(**options.files["reading"]), options.by, job.workers)
    else:
        summary, mistakes = _judge_corpus(tagger, trainer, options)
    if summary["on"] == "validation" and (model.summary["held_out"] or {}).get("on") == "validation":
        summary["warnings"].append("the tagger was tuned on the validation part, which flatters it a little")
    job.out.write_json(TAGGING_MISTAKES, mistakes)
    return {**summary, "curve": _learning_curve(trainer)} if options.curve else summary


def judge_files(
    tagger: Tagger, paths: Sequence[str], reading: ReadOptions, by: Sequence[str], workers: Workers
) -> tuple[Json, list[Json]]:
    """The summary, and the documents with an error."""
    documents, facts = read_annotated(tagger, paths, reading, workers)
    for name in set(by) - set(documents.cells):
        raise unknown("column", name, documents.cells)
    card = Scorecard()
    card.add(Verdicts.of(tagger, documents))
    return card.summary(facts, tagger, True, {name: documents.cells[name] for name in by}), card.mistakes


def _judge_corpus(tagger: Tagger, trainer: Trainer, options: EvaluateOptions) -> tuple[Json, list[Json]]:
    corpus, split, card = trainer.corpus, trainer.split, Scorecard()
    by = {name: corpus.column_named("labels" if name.casefold() == "label" else name) for name in options.by}
    rows, unlabelled = labelled_rows(corpus, split, "train" if options.cv else options.on)
    facts: Json = {"on": "folds" if options.cv else options.on, "unlabelled": unlabelled}
    if options.cv:
        numbers, folds, facts["folds"] = folds_for(corpus, split, "--cv"), split.folds[rows], []
        for number in numbers:
            own, _ = trainer.train(rows[folds != number])
            card.add(verdicts := Verdicts.of(own, trainer.documents(rows[folds == number])))
            chosen = {"features": own.features.count - 1, "flags": flags_of(own.settings)}
            facts["folds"].append(
                {"documents": len(verdicts.documents), "metrics": verdicts.judgement.values(), **chosen}
            )
        rows = np.concatenate([rows[folds == number] for number in numbers])
    else:
        for shard, local in corpus.locate(rows):
            card.add(Verdicts.of(tagger, Annotated.of(corpus, local + corpus.starts[shard], tagger.features.columns)))
    if facts["on"] == "test":
        facts["test_part"] = part_hash(corpus, rows)
    columns = {name: corpus.values_at(column, rows) for name, column in by.items()}
    return card.summary(facts, tagger, facts["on"] == "test", columns), card.mistakes


def _learning_curve(trainer: Trainer) -> Json:
    """Fits on growing shares of train, each scored on what it was fitted to, and on validation or one fold."""
    corpus, split = trainer.corpus, trainer.split
    pool, metric = labelled_rows(corpus, split, "train")[0], headline(corpus.truth.task)[0]
    held = np.flatnonzero((split.parts == VALIDATION) & corpus.truth.known)
    if not (on_validation := bool(len(held))):
        is_held = split.folds[pool] == folds_for(corpus, split, "--curve")[0]
        pool, held = pool[~is_held], pool[is_held]
    ranks, documents = shuffled_ranks(corpus.arrays["fingerprints"][pool], 0), trainer.documents(held)

    def fit(share: float) -> Fit:
        used = pool[ranks < share * len(pool)]
        tagger, _ = trainer.train(used, held=held[:0])
        scored = Verdicts.of(tagger, documents)
        fitted = Verdicts.of(tagger, trainer.documents(used[:: len(used) // _MOST_TRAINING_SCORED + 1])).judgement
        statistic = scored.judgement.statistic(metric, scored.judgement.groups())
        return Fit(len(used), fitted.values([metric])[metric], statistic, scored.baseline.values([metric])[metric])

    return curve_of(metric, on_validation, len(held), fit)
