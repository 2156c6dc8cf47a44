"""Scores models on labelled files from outside the corpus, as they are read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array, offsets_of
from tmcli.errors import InputError, unknown
from tmcli.evaluation.scored import Gatherer, Scored, is_among, numbers_among, with_classes
from tmcli.model import Model
from tmcli.parallel import Workers
from tmcli.phrasing import counted, listed
from tmcli.readers import batches
from tmcli.readers.documents import Choices, Documents, known_labels
from tmcli.readers.options import ReadOptions
from tmcli.readers.reading import Reading
from tmcli.stages.predict import check_columns, ids_of
from tmcli.stages.scoring import score_counts
from tmcli.text.scanner import fingerprints
from tmcli.text.spans import PackedTexts
from tmcli.truth import Task, Truth

KEPT_CHARACTERS = 1000


@dataclass
class FileScores:
    # For each model.
    scored: list[Scored] = field(default_factory=list)
    unlabelled: int = 0
    # Those that were passed over because a model was trained on them.
    left_out: int = 0
    rejected: int = 0
    # By place, the id and the start of the text of each document that some model erred on.
    mistakes: dict[int, tuple[str, str]] = field(default_factory=dict)
    columns: dict[str, list[Any]] = field(default_factory=dict)


def score_files(
    models: Sequence[Model],
    classes: list[str],
    paths: Sequence[str],
    options: ReadOptions,
    workers: Workers,
    columns: Sequence[str] = (),
    unseen_only: bool = False,
) -> FileScores:
    """`classes` holds every model's; labels that only the files have are added. `columns` are kept for slicing."""
    like, task = Choices.from_state(models[-1].reading), models[-1].task
    reading = Reading(paths, options, like=like, jobs=workers.jobs)
    found = FileScores(columns={name: [] for name in columns})

    def labelled() -> Iterator[tuple[Documents, Truth, Array]]:
        known_classes = classes
        with feedback.progress("Scoring", reading.bytes_total) as advance:
            for number, batch in enumerate(reading):
                if number == 0 and not options.text:
                    check_columns(reading.choices, like, batch)
                truth = _truth_of(batch, reading.choices, task, known_classes)
                prints, known_classes = fingerprints(PackedTexts.of(batch.text)), truth.classes
                is_seen = np.any([is_among(prints, model.seen) for model in models], axis=0) & unseen_only
                found.unlabelled += int((~truth.known).sum())
                found.left_out += int((truth.known & is_seen).sum())
                if len(rows := np.flatnonzero(truth.known & ~is_seen)):
                    batch = batch if len(rows) == len(truth) else batches.take(batch, rows.tolist())
                    for name, cells in found.columns.items():
                        cells += _cells(batch, name, reading.choices)
                    yield batch, truth.take(rows), prints[rows]
                advance(reading.bytes_read)

    def score(piece: tuple[Documents, Truth, Array]) -> tuple[Documents, list[Scored]]:
        batch, known = piece[0], piece[1:]
        return batch, [Scored.gathered(score_counts(m, m.counts(batch.text, batch.columns), *known)) for m in models]

    gatherers, start = [Gatherer() for _ in models], 0
    for batch, pieces in workers.map(score, labelled()):
        wrong = np.flatnonzero(np.any([piece.errors for piece in pieces], axis=0)).tolist()
        erred = batches.take(batch, wrong)
        for row, id_, text in zip(wrong, ids_of(erred), erred.text, strict=True):
            found.mistakes[start + row] = id_, text[:KEPT_CHARACTERS]
        for gatherer, piece in zip(gatherers, pieces, strict=True):
            gatherer.add(piece)
        start += len(batch.text)
    for note in reading.notes:
        feedback.note(note)
    if not start and found.left_out:
        raise InputError(f"{', '.join(paths)}: a model was trained on each of its labelled documents; give new ones")
    if not start:
        what, flag = ("a target", "--target") if task is Task.REGRESSION else ("a label", "--label")
        raise InputError(
            f"{', '.join(paths)}: none of its {counted(found.unlabelled, 'document')} has {what}; name the column with"
            f" {flag}, or use `tmcli predict`"
        )
    found.scored, found.rejected = [gatherer.whole() for gatherer in gatherers], len(reading.rejected)
    return found


def _truth_of(batch: Documents, choices: Choices, task: Task, classes: list[str]) -> Truth:
    size = len(batch.text)
    if task is Task.REGRESSION:
        targets = np.array(batch.target or [None] * size, np.float64)
        return Truth(task, [], np.zeros(size + 1, np.int64), np.empty(0, np.int32), targets, ~np.isnan(targets))
    labels = known_labels(batch, choices)
    written = list(dict.fromkeys(label for own in dict.fromkeys(labels) for label in own or ()))
    classes = with_classes(classes, written)
    numbers = dict(zip(written, numbers_among(written, classes).tolist(), strict=True))
    coded = {own: sorted({numbers[label] for label in own or ()}) for own in set(labels)}
    sizes = np.array([len(coded[own]) for own in labels], np.int64)
    if task.is_single_label and sizes.max(initial=0) > 1:
        row = int(sizes.argmax())
        raise InputError(
            f"{batch.file[row]} line {batch.line[row]}: the document has the labels {listed(labels[row] or ())}, and"
            " the model gives only one; name another column with --label"
        )
    ids = np.array([number for own in labels for number in coded[own]], np.int32)
    known = sizes > 0 if task.is_single_label else np.array([own is not None for own in labels], bool)
    return Truth(task, classes, offsets_of(sizes), ids, np.full(size, np.nan), known)


def _cells(batch: Documents, name: str, choices: Choices) -> Sequence[Any]:
    own = {"label": batch.labels, "labels": batch.labels, "target": batch.target, "file": batch.file}
    dates = dict.fromkeys(("date", choices.date or "date"), batch.date) if batch.date else {}
    columns = {key.casefold(): cells for key, cells in {**own, **batch.columns, **dates}.items() if cells is not None}
    if name.casefold() not in columns:
        raise unknown("column", name, columns)
    return columns[name.casefold()]
