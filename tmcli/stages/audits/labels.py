"""Labels that are likely wrong, and classes too small to learn."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from tmcli.auditing.labels import FOLDS, doubts_of
from tmcli.evaluation import sampling
from tmcli.evaluation.groups import leakage_groups, shuffled_ranks
from tmcli.evaluation.scored import answers
from tmcli.parts import PARTS, TEST, TRAIN
from tmcli.phrasing import counted, listed
from tmcli.stages.audits.findings import Audit, Suspect
from tmcli.stages.audits.subject import Subject
from tmcli.stages.stored.features import Features
from tmcli.stages.term_counts import opening
from tmcli.stages.train import material_of
from tmcli.truth import Task

_RARE = 10
# A larger family is a form that many documents fill in, and keeping it in one fold could hide a whole class.
_LARGEST_FAMILY = 0.1


def check_labels(subject: Subject, audit: Audit) -> None:
    corpus, truth, workers = subject.corpus, subject.corpus.truth, subject.pipeline.workers
    if corpus.choices.tagged:
        reason = "the labels are on tokens; `tmcli evaluate --cv --errors` lists where a tagger disagrees with them"
        audit.not_checked["suspect_labels"] = reason
        return
    if truth.task is not Task.REGRESSION and len(truth.classes) < 2:
        audit.not_checked["suspect_labels"] = "the corpus has " + ("only one class" if truth.classes else "no labels")
        return
    copies = subject.search.copies
    is_form = np.bincount(copies.families)[copies.families] > max(_LARGEST_FAMILY * len(corpus), _RARE)
    groups, keys = leakage_groups(corpus.arrays["fingerprints"][np.where(is_form, copies.originals, copies.families)])
    draw = sampling.stratified(truth.strata(), shuffled_ranks(keys, subject.seed)[groups])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        features = Features(subject.artifact("features"), corpus)
        material = material_of(features, subject.split, subject.seed, workers, Path(scratch))
        rows, folds = np.flatnonzero(truth.known), sampling.folds(draw, truth.known, FOLDS)
        doubts = doubts_of(replace(material, train=rows, folds=folds), workers)
    if doubts is None:
        audit.not_checked["suspect_labels"] = "there are too few distinct labelled documents"
        return
    if left := len(rows) - doubts.checked:
        reason = f"{counted(left, 'document')} with no known term, or with a label that too few others have"
        audit.not_checked["suspect_labels"] = reason
    shown = doubts.rows[: subject.top]
    labels, suggested = answers(truth, shown), answers(doubts.suggested, np.arange(len(shown)))
    parts = [PARTS[part] for part in subject.split.parts[shown]]
    audit.suspect_labels = [
        Suspect(id_, parts[n], labels[n], suggested[n], float(doubts.scores[n]), opening(text))
        for n, (id_, text) in enumerate(corpus.ids_and_texts(shown))
    ]
    audit.checked_labels, audit.likely_wrong_labels = doubts.checked, int(doubts.is_likely.sum())
    if audit.likely_wrong_labels:
        advice = "Read them from the top, and correct those that are wrong with `tmcli label FILE`."
        if (subject.split.parts[doubts.rows[doubts.is_likely]] == TEST).any():
            advice += " Correcting test labels only where a model disagrees flatters it; check a random sample too."
        noun = "target" if truth.task is Task.REGRESSION else "label"
        summary = f"Likely wrong: {audit.likely_wrong_labels:,} of {counted(doubts.checked, noun)}."
        audit.find("suspect_labels", summary, advice)


def check_classes(subject: Subject, audit: Audit) -> None:
    truth, rows = subject.corpus.truth, subject.split.rows(TRAIN)
    rows = rows[truth.known[rows]]
    members, offsets = truth.take(rows).members()
    texts = np.split(subject.search.copies.originals[rows[members]], offsets[1:-1])
    sizes = {name: len(np.unique(own)) for name, own in zip(truth.classes, texts, strict=False)}
    audit.rare_classes = {name: sizes[name] for name in sorted(sizes, key=sizes.__getitem__) if sizes[name] < _RARE}
    if audit.rare_classes:
        audit.find(
            "rare_classes",
            f"Fewer than {_RARE} distinct training texts: {listed([*audit.rare_classes])}.",
            "Label more documents of each, or merge it into a neighbouring class; until then its scores, and macro"
            " averages, are mostly chance.",
        )
