"""Fits a tagger to the train part. Whatever is chosen is so on validation, or on a fold of train."""

import shlex
import time
from dataclasses import asdict, replace
from functools import cached_property

import numpy as np

from tmcli.arrays import Array, Longs
from tmcli.errors import InputError
from tmcli.evaluation.names import headline
from tmcli.frozen import frozen
from tmcli.learners import grids
from tmcli.parameters import Settings, assignments_of, parse_settings
from tmcli.parts import VALIDATION
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.stages.catalog import STAGES, check_learner
from tmcli.stages.job import Job
from tmcli.stages.judging.refitting import files_of
from tmcli.stages.options import TrainOptions
from tmcli.stages.scoring import labelled_rows
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.model import MODEL, TRIALS
from tmcli.stages.stored.pickled import read_pickled, write_pickled
from tmcli.stages.stored.split import Split
from tmcli.stages.tagging.featurize import TOKEN_FEATURES, columns_for, fitted
from tmcli.stages.tagging.material import Annotated
from tmcli.tagging.scores import Judgement
from tmcli.tagging.settings import CRF, PARAMETERS
from tmcli.tagging.tagger import Tagger
from tmcli.tagging.templates import TokenFeatures
from tmcli.tagging.training import Lesson, with_best_penalty


def build(job: Job, options: TrainOptions) -> Json:
    trainer = Trainer(job, options)
    rows = labelled_rows(trainer.corpus, trainer.split, "train")[0]
    features = read_pickled(job.inputs["features"], TOKEN_FEATURES, TokenFeatures.from_state)
    tagger, facts = trainer.train(rows, features)
    write_pickled(job.out, MODEL, tagger.state())
    job.out.write_json(TRIALS, facts["leaderboard"])
    lost = (facts["relations"] or {}).get("out_of_reach")
    warning = f"{counted(lost or 0, 'relation')} cannot be learned: the spans are in different sentences, or far apart"
    return {
        "learner": CRF,
        "task": tagger.task.value,
        "documents": len(rows),
        "classes": len(tagger.classes),
        "features": features.count - 1,
        "types": features.types,
        "settings": tagger.settings,
        "flags": flags_of(tagger.settings),
        "trials": len(facts["leaderboard"]),
        **facts,
        "warnings": [warning] if lost else [],
    }


def flags_of(settings: Settings) -> str:
    assignments = assignments_of({name: value for name, value in settings.items() if value is not None})
    return shlex.join(["--learner", CRF, *(word for own in assignments for word in ("--set", own))])


@frozen
class Trainer:
    job: Job
    options: TrainOptions

    def __post_init__(self) -> None:
        check_learner(self.options, self.job.inputs["corpus"].summary["task"])

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.job.inputs["corpus"])

    @cached_property
    def split(self) -> Split:
        return Split(self.job.inputs["split"])

    def documents(self, rows: Array) -> Annotated:
        recorded = STAGES["features"].options_from(self.job.inputs["features"].origin.options)
        return Annotated.of(self.corpus, rows, columns_for(self.corpus, recorded))

    def lesson(self, rows: Array, features: TokenFeatures | None = None) -> Lesson:
        """Without `features`, they are fitted to these documents, as `featurize` was told to."""
        documents, artifact = self.documents(rows), self.job.inputs["features"]
        if features:
            passages, marks = documents.marked(features.habits, features.columns, self.corpus.choices.spans)
        else:
            recorded = STAGES["features"].options_from(artifact.origin.options)
            features, passages, marks = fitted(self.corpus, documents, recorded, files_of(artifact), self.job.workers)
        return Lesson.of(passages, marks, features, self.job.workers)

    def train(
        self, rows: Longs, features: TokenFeatures | None = None, held: Array | None = None
    ) -> tuple[Tagger, Json]:
        """Choices rest on the `held` documents: by default validation, and where there are none a fold of `rows`."""
        options, lesson = self.options, self.lesson(rows, features)
        given = parse_settings([own for own in options.set if not grids.lists_values(own)], PARAMETERS, CRF)
        if "outside_penalty" in given and lesson.marks.spans is None:
            raise InputError("--set outside_penalty is for spans, and the corpus has a tag for each token")
        settings = lesson.settings(given)
        held = np.flatnonzero((self.split.parts == VALIDATION) & self.corpus.truth.known) if held is None else held
        on_validation, folds = bool(len(held)), self.split.folds[rows]
        is_choosing = options.tune or (lesson.is_mostly_outside and settings["outside_penalty"] is None)
        facts: Json = {"held_out": None, "leaderboard": []}
        tagger, fit = None, Json()
        if is_choosing and (on_validation or folds.min() < folds.max()):
            trial = lesson if on_validation else self.lesson(rows[folds != folds.max()])
            held = held if on_validation else rows[folds == folds.max()]
            if trial.marks.spans != []:
                tagger, fit, board = self._best(trial, self.documents(held), settings, given)
                on = "validation" if on_validation else "a fold of train"
                scores = {name: value for name, value in board[0].items() if name != "flags"}
                facts = {"held_out": {"on": on, "documents": len(held), **scores}, "leaderboard": board * options.tune}
                settings = tagger.settings
        if tagger is None or not on_validation:
            tagger, fit = lesson.fit(settings, options.seed, self.job.workers)
        used = np.concatenate([rows, held]) if facts["held_out"] and on_validation else rows
        seen = np.sort(self.corpus.arrays["fingerprints"][used])
        return replace(tagger, reading=asdict(self.corpus.choices), seen=seen), {**fit, **facts}

    def _best(
        self, lesson: Lesson, held: Annotated, start: Settings, given: Settings
    ) -> tuple[Tagger, Json, list[Json]]:
        options, began, changes = self.options, time.monotonic(), [Settings()]
        if options.tune:
            grid = grids.given_grid(options.set, PARAMETERS, CRF)
            usual = {name: own.grid for name, own in PARAMETERS.items() if own.grid and name not in given}
            is_whole = grid or options.search == grids.GRID
            changes = (
                grids.every_combination(grid or usual, start)
                if is_whole
                else [{}, *grids.nearby_changes(usual, start, 8, options.seed)]
            )
        passages, marks = held.marked(lesson.features.habits, lesson.features.columns, lesson.marks.spans is not None)
        best: tuple[float, Tagger, Json] | None = None
        board: list[Json] = []
        for change in changes:
            if board and options.budget and time.monotonic() - began > options.budget:
                break
            tagger, fit = lesson.fit({**start, **change}, options.seed, self.job.workers)
            if lesson.is_mostly_outside and tagger.settings["outside_penalty"] is None:
                tagger = with_best_penalty(tagger, passages, marks)
            metric = headline(tagger.task)[0]
            score = Judgement.of(passages, marks, tagger.tag(passages).marks, held.fingerprints).values([metric])[
                metric
            ]
            board.append({"flags": flags_of(tagger.settings), metric: score})
            best = ((score or 0.0), tagger, fit) if best is None or (score or 0.0) > best[0] else best
        assert best is not None
        return best[1], best[2], sorted(board, key=lambda row: -(row[metric] or 0))
