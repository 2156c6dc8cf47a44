"""Adds or corrects labels by id, as a new version of a corpus."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tmcli.errors import InputError
from tmcli.parallel import Workers
from tmcli.phrasing import counted, listed
from tmcli.project.draft import Draft
from tmcli.project.hashing import content_id
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.readers.cells import as_texts
from tmcli.readers.options import ReadOptions
from tmcli.readers.reading import Reading
from tmcli.stages.intake import labelling
from tmcli.stages.intake.building import CORRECTIONS, stored_corrections
from tmcli.stages.intake.table import Table
from tmcli.stages.job import Outcome, commit, show_warnings
from tmcli.stages.options import IngestOptions
from tmcli.stages.stored.corpus import Corpus
from tmcli.text.scanner import fingerprints
from tmcli.text.spans import PackedTexts
from tmcli.truth import Task

# By id: the labels or target, and where they came from.
Assignments = dict[str, tuple[list[str] | float, str]]
_SHEET_COLUMNS = {"text", "label", "suggested"}


def label(
    project: Project, ref: Ref, name: str, paths: Sequence[str], options: ReadOptions, workers: Workers
) -> Outcome:
    corpus = _of_documents(project, ref)
    assignments, texts, warnings = _read(paths, options, corpus)
    known = _ids_in(corpus, texts, assignments)
    assignments = {known.get(id_, id_): own for id_, own in assignments.items()}
    new = texts.keys() - known.keys()
    if not new or ref != Ref("corpus", name):
        return assign(project, ref, name, assignments, workers, warnings)
    from tmcli.stages.ingest import ingest

    appending = IngestOptions(replace(options, text=("text",), label=("label",)), on_duplicate="first", append=True)
    added = ingest(project, name, {None: paths}, appending, workers).summary["added"]
    warnings.append(f"added the sheet's {counted(added, 'new document')} to the corpus")
    rest = assign(project, ref, name, {i: own for i, own in assignments.items() if i not in new}, workers, warnings)
    return replace(rest, built=True, summary={**rest.summary, "labelled": rest.summary["labelled"] + len(new)})


def _ids_in(corpus: Corpus, texts: dict[str, str], assignments: Assignments) -> dict[str, str]:
    """The corpus's ids for those documents of a sheet that it has. The sheet may be of a file with ids of its own."""
    if not texts:
        return {}
    ids = corpus.values_at("id", np.arange(len(corpus)))
    held, found = dict(zip(ids, corpus.arrays["fingerprints"].tolist(), strict=True)), {}
    for (id_, text), own in zip(texts.items(), fingerprints(PackedTexts.of([*texts.values()])).tolist(), strict=True):
        if held.get(id_, own) != own:
            raise InputError(
                f"{assignments[id_][1]}: in {corpus.artifact.ref} the id {id_!r} has another text; add the sheet's"
                " documents with `tmcli ingest FILE --append --on-duplicate rename`"
            )
        if (name := id_ if id_ in held else content_id(text.encode())) in held:
            found[id_] = name
    return found


def assign(
    project: Project, ref: Ref, name: str, assignments: Assignments, workers: Workers, warnings: list[str]
) -> Outcome:
    with project.writing("corpus", name) as writer:
        corpus = _of_documents(project, ref)
        # The origin stays, so that ingesting the same files again is still up to date.
        outcome = commit(
            writer,
            corpus.artifact.origin,
            lambda draft: _build(corpus, assignments, workers, warnings, draft),
            project.find(Ref("corpus", name)),
        )
        writer.publish(outcome.artifact)
    show_warnings(outcome.summary)
    return outcome


def _of_documents(project: Project, ref: Ref) -> Corpus:
    corpus = Corpus(project.open(ref))
    if corpus.choices.tagged:
        raise InputError(
            f"the labels of {corpus.artifact.ref} are on tokens or spans, and `label` sets those of whole documents;"
            " correct the annotated file and ingest it again, or add more with `tmcli ingest FILE --append`"
        )
    return corpus


def _read(paths: Sequence[str], options: ReadOptions, corpus: Corpus) -> tuple[Assignments, dict[str, str], list[str]]:
    """The labels; by id, the texts of those that are in a sheet from `predict --uncertain`; and notes."""
    reading = Reading(paths, options, like=replace(corpus.choices, text=(), date=None), need_text=False)
    is_regression = corpus.truth.task is Task.REGRESSION
    assignments: Assignments = {}
    texts: dict[str, str] = {}
    blank = 0
    for batch in reading:
        if batch.id is None or (batch.labels is None and batch.target is None):
            flag = "--id" if batch.id is None else "--target" if is_regression else "--label"
            raise InputError(
                f"{batch.file[0]}: name its {flag[2:]} column with {flag}; it has {listed([*batch.columns])}"
            )
        if corpus.truth.task is not Task.UNLABELLED and is_regression != (batch.target is not None):
            flag = "--target" if is_regression else "--label"
            raise InputError(f"{batch.file[0]}: the corpus is {corpus.truth.task}; name the column with {flag}")
        label_lists = [sorted(labels) or None for labels in batch.labels or ()]
        values: Sequence[list[str] | float | None] = batch.target if batch.target is not None else label_lists
        names = {file: os.path.basename(file) for file in set(batch.file)}
        for id_, value, file, line in zip(batch.id, values, batch.file, batch.line, strict=True):
            place = f"{names[file]} line {line}"
            if value is None:
                blank += 1
            elif id_ is None:
                raise InputError(f"{file} line {line}: the label {value} has no id")
            elif assignments.setdefault(id_, (value, place))[0] != value:
                raise InputError(f"the id {id_!r} is labelled one way in {assignments[id_][1]}, another in {place}")
        if batch.columns.keys() >= _SHEET_COLUMNS:
            own = zip(batch.id, as_texts(batch.columns["text"]), values, strict=True)
            texts |= {id_: text for id_, text, value in own if id_ is not None and value is not None}
    if not assignments:
        raise InputError(f"{', '.join(paths)}: there are no labels; fill in the label column, or give --label")
    passed = [f"passed over {counted(blank, 'row')} with no label"] if blank else []
    return assignments, texts, [*reading.notes, *passed]


def _build(corpus: Corpus, assignments: Assignments, workers: Workers, warnings: list[str], out: Draft) -> Json:
    table = Table.copy_of(corpus, out)
    found = dict(zip(assignments, labelling.rows_of(table, list(assignments)), strict=True))
    if missing := [id_ for id_, row in found.items() if row is None]:
        raise InputError(
            f"{assignments[missing[0]][1]}: {corpus.artifact.ref} has no document with the id {listed(missing, 5)};"
            " `tmcli export corpus` lists its ids"
        )
    rows = [row for row in found.values() if row is not None]
    before, prints = labelling.values_at(table, rows), table.frame["fingerprint"][rows].to_list()
    corrections = {correction.id: correction for correction in stored_corrections(corpus.artifact)}
    proposed = [
        labelling.Correction(id_, own, value, corrections[id_].replaced if id_ in corrections else old, source)
        for (id_, (value, source)), own, old in zip(assignments.items(), prints, before, strict=True)
    ]
    # Whether a label differs is known only once its spelling has been merged, so try them all first.
    untouched = table.frame
    labelling.apply(table, proposed, rows)
    labelling.merge_spellings(table, corpus.truth.classes, warnings)
    after, table.frame = labelling.values_at(table, rows), untouched
    changes = [
        (correction if new == correction.value else replace(correction, value=new), row, old)
        for correction, row, old, new in zip(proposed, rows, before, after, strict=True)
        if new is not None and new != old
    ]
    labelling.apply(table, [change[0] for change in changes], [change[1] for change in changes])
    corrections |= {correction.id: correction for correction, _, _ in changes}
    if corrections:
        out.write_json(CORRECTIONS, list(corrections.values()))

    summary = table.write(corpus.facts, workers)
    if corpus.truth.classes and (
        new_classes := [name for name in summary["labels"] if name not in corpus.truth.classes]
    ):
        warnings.append(f"new to the corpus: {listed(new_classes)}")
    if corpus.truth.task.is_single_label and summary["task"] == Task.MULTI_LABEL:
        warnings.append("a document now has several labels, so the corpus has become multi-label")
    added = sum(old is None for _, _, old in changes)
    counts = {"labelled": added, "corrected": len(changes) - added, "unchanged": len(rows) - len(changes)}
    return {**corpus.artifact.summary, **summary, **counts, "rejected": 0, "warnings": warnings}
