"""Repeated documents, copies with different labels, and test documents that copy training ones."""

import numpy as np

from tmcli.arrays import Array, Bools, Longs
from tmcli.evaluation.metrics import values
from tmcli.evaluation.names import headline
from tmcli.mining.copies.groups import Group
from tmcli.parts import TEST, TRAIN
from tmcli.phrasing import counted
from tmcli.readers.documents import SPANS, TAGS
from tmcli.stages.audits.findings import Audit, Leak
from tmcli.stages.audits.subject import Subject
from tmcli.stages.scoring import score_rows, stored_counts
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.model import StoredModel
from tmcli.stages.term_counts import opening
from tmcli.truth import Task, Truth


def check_copies(subject: Subject, audit: Audit) -> None:
    search, truth = subject.search, subject.corpus.truth
    audit.copy_groups, audit.repeated_documents = len(search.groups), int(search.is_redundant.sum())
    audit.copies = [*search.described(search.groups[: subject.top])]
    if search.groups:
        audit.find(
            "copies",
            f"Repeats of other documents: {audit.repeated_documents:,}, in {counted(len(search.groups), 'group')}.",
            "They weigh more than once in training and in scores. Unless new documents repeat as often, write the"
            " corpus without them: `tmcli mine duplicates -o FILE`.",
        )
    keys = _outcome_keys(truth)
    # Targets are measurements: those of copies conflict only if they are far apart.
    slack = truth.targets[truth.known].std() if truth.task is Task.REGRESSION else 0
    labelled = ((group, group.documents[truth.known[group.documents]]) for group in search.groups)
    if is_tagged := subject.corpus.choices.tagged:
        conflicting = _annotated_unalike(subject)
    else:
        conflicting = [group for group, rows in labelled if len(rows) > 1 and np.ptp(keys[rows]) > slack]
    audit.conflicting_groups = len(conflicting)
    audit.conflicting_labels = [*search.described(conflicting[: subject.top])]
    if conflicting:
        audit.find(
            "conflicting_labels",
            f"Copies with different labels: {counted(len(conflicting), 'group')}.",
            "Make their annotations agree in the source, and ingest it again."
            if is_tagged
            else "Give each group one label with `tmcli label FILE`. If all are right, the text does not decide the"
            " label: add the column that does, or allow several labels a document.",
        )


def _annotated_unalike(subject: Subject) -> list[Group]:
    """The groups in which the very same text has different tags or spans."""
    corpus, groups = subject.corpus, subject.search.groups
    rows = np.unique(np.concatenate([np.arange(0), *(group.documents for group in groups)]))
    rows = rows[corpus.truth.known[rows]]
    names = ["text", *(name for name in (TAGS, SPANS) if name in corpus.facts["columns"])]
    cells = dict(zip(rows.tolist(), zip(*(corpus.values_at(name, rows) for name in names), strict=True), strict=True))

    def conflicts(group: Group) -> bool:
        own = [cells[row] for row in group.documents.tolist() if row in cells]
        return len(set(map(repr, own))) > len({text for text, *_ in own})

    return [*filter(conflicts, groups)]


def _outcome_keys(truth: Truth) -> Array:
    """A number for each document that is equal where the labels are."""
    if truth.task is Task.REGRESSION:
        return truth.targets
    marks = np.random.default_rng(0).integers(0, 2**40, len(truth.classes))
    return np.diff(np.append(0, np.cumsum(marks[truth.ids]))[truth.offsets])


def check_leaks(subject: Subject, audit: Audit) -> None:
    corpus, test = subject.corpus, subject.split.rows(TEST)
    audit.test_documents = len(test)
    if not len(test):
        audit.not_checked["leaks"] = "the split has no test part"
        return
    sources, similarities = subject.search.copies.nearest(subject.split.parts == TRAIN)
    leaked = test[sources[test] >= 0]
    audit.leaked_test_documents = len(leaked)
    if not len(leaked):
        return
    shown = leaked[np.argsort(-similarities[leaked], kind="stable")][: subject.top]
    found = zip(corpus.ids_and_texts(shown), corpus.values_at("id", sources[shown]), similarities[shown], strict=True)
    audit.leaks = [Leak(id_, source, float(alike), opening(text)) for (id_, text), source, alike in found]
    summary = f"Copies or near copies of training documents: {len(leaked):,} of {counted(len(test), 'test document')}."
    labelled = test[corpus.truth.known[test]]
    is_scored = len(labelled) and not corpus.choices.tagged
    if is_scored and (audit.checked_labels or any(ref.kind == "model" for ref in subject.given)):
        summary += _scores(subject, audit, labelled, sources[labelled] < 0)
    advice = "Quote the score without them. `tmcli split --resplit` makes a split that keeps copies together."
    if corpus.choices.tagged:
        advice = "`tmcli evaluate` also gives the scores without the texts that the tagger saw in training."
    audit.find("leaks", summary, advice)


def _scores(subject: Subject, audit: Audit, rows: Longs, is_clean: Bools) -> str:
    corpus, lineage = subject.corpus, subject.pipeline.inputs(["model"], subject.given)
    stored = StoredModel(lineage["model"].artifact)
    count = stored_counts(stored, Features(lineage["features"].artifact, corpus))
    scored = score_rows(stored.model, count, corpus, rows, subject.pipeline.workers)
    names = headline(scored.task)
    audit.metrics = values(names, scored)
    if not is_clean.any():
        return " No test document is left to score without them."
    audit.metrics_without_leaks = values(names, scored.take(np.flatnonzero(is_clean)))
    before, after = audit.metrics[names[0]], audit.metrics_without_leaks[names[0]]
    if before is None or after is None:
        return ""
    return f" The {names[0]} of {stored.artifact.ref} is {before:.4f} with them and {after:.4f} without."
