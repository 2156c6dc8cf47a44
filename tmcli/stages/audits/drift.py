"""Drift between the train part and new documents."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import Longs
from tmcli.auditing.drift import LabelDrift, label_drift, word_drift
from tmcli.evaluation.scored import numbers_among, with_classes
from tmcli.parts import TRAIN
from tmcli.phrasing import listed
from tmcli.stages.audits.findings import Audit, Drift
from tmcli.stages.audits.subject import Subject
from tmcli.stages.stored.corpus import Corpus
from tmcli.truth import Task, Truth

_TARGET_RANGES = 5


def check_drift(subject: Subject, audit: Audit, new: Corpus) -> None:
    corpus, train = subject.corpus, subject.split.rows(TRAIN)
    if not len(train):
        audit.not_checked["drift"] = "the split has no train part"
        return
    texts, fingerprints = [], []
    for side, rows in (corpus, train), (new, np.arange(len(new))):
        # Repeats are no further evidence.
        rows = subject.sample(np.sort(rows[np.unique(side.arrays["fingerprints"][rows], return_index=True)[1]]))
        own = subject.texts(side, rows)
        kept = subject.thinned(own)
        texts.append([own[place] for place in kept.tolist()])
        fingerprints.append(side.arrays["fingerprints"][rows[kept]])
    table, vocabulary = subject.tabulated([*texts[0], *texts[1]])
    is_new = np.arange(len(table)) >= len(texts[0])
    halves = np.concatenate(fingerprints) * np.uint64(0x9E3779B97F4A7C15) >= np.uint64(2**63)
    words, labels = word_drift(table, vocabulary, is_new, halves), _labels(corpus.truth, train, new.truth)
    lengths = table.dot(np.ones((table.width, 1), np.float32))[:, 0]
    medians = {"train": float(np.median(lengths[~is_new])), "new": float(np.median(lengths[is_new]))}
    audit.drift = Drift(len(new), False, medians, words, labels)

    if words.roc_area is None:
        audit.not_checked["drift"] = "there are too few distinct documents to compare their words"
    if words.is_clear:
        rising = f"; more often they hold {listed([row['word'] for row in words.rising], 5)}" if words.rising else ""
        audit.find(
            "drift",
            f"The new documents differ from train: a classifier tells them apart with ROC area {words.roc_area:.2f}"
            f"{rising}.",
            "Test scores may not hold for them. Label some and run `tmcli evaluate FILE`; if it scores lower, add them"
            " with `tmcli ingest FILE --append`.",
        )
    if labels and labels.is_clear:
        most = labels.changes[0]
        audit.find(
            "drift",
            f"The mix of labels has changed: {most['label']!r} went from {most['train']:.0%} to {most['new']:.0%}.",
            "Accuracy, precision and probabilities depend on the mix. Check them with `tmcli evaluate FILE`.",
        )
    if labels and labels.unseen and corpus.truth.classes:
        summary = f"The new documents have labels that train lacks: {listed(labels.unseen)}."
        audit.find("drift", summary, "No model can give them. Add the documents with `tmcli ingest FILE --append`.")
    audit.drift = replace(audit.drift, drifted=any(finding.check == "drift" for finding in audit.findings))


def _labels(truth: Truth, train: Longs, new: Truth) -> LabelDrift | None:
    old = truth.take(train)
    if old.task is new.task is Task.REGRESSION and old.known.any():
        targets = [side.targets[side.known] for side in (old, new)]
        edges = np.unique(np.quantile(targets[0], np.linspace(0, 1, _TARGET_RANGES + 1)[1:-1]))
        names = [*(f"up to {edge:g}" for edge in edges), f"above {edges[-1]:g}"]
        return label_drift(names, *(np.bincount(np.searchsorted(edges, t), minlength=len(names)) for t in targets))
    if not len(old.ids) or not len(new.ids):
        return None
    classes = with_classes(old.classes, new.classes)
    ids = old.ids, numbers_among(new.classes, classes)[new.ids]
    return label_drift(classes, *(np.bincount(side, minlength=len(classes)) for side in ids))
