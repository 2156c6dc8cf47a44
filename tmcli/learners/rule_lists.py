"""Gives rules their probabilities, from the training documents that they decide."""

import numpy as np

from tmcli.arrays import Array, Ints
from tmcli.learners.shapes.rules import Conditions, Rules
from tmcli.sparse import Csr
from tmcli.truth import Truth

# How far a rule's own label stays ahead, whatever the training documents say.
_LEAD = 0.01


def rule_list(conditions: Conditions, labels: Ints, vectors: Csr, truth: Truth, otherwise: int | None = None) -> Rules:
    """A rule always gives its label. Where none holds, the class is `otherwise`, or the commonest of those left."""
    if not truth.task.is_single_label:
        return _for_several_labels(conditions, labels, vectors, truth)
    rules, classes = len(labels), len(truth.classes)
    first = conditions.first_matches(vectors)
    counts = np.bincount(first * classes + truth.ids, minlength=(rules + 1) * classes).reshape(-1, classes)
    shares = counts + truth.class_sizes() / len(truth)
    own = np.arange(rules + 1), np.append(labels, shares[-1].argmax() if otherwise is None else otherwise)
    # A rule is one vote for its label. Having none to go by is no vote.
    votes = np.append(np.ones(rules), counts[-1].any())
    shares[own] = np.maximum(shares[own] + votes, (1 + _LEAD) * shares.max(axis=1))
    return _rules(conditions, labels, shares / shares.sum(axis=1, keepdims=True), counts.sum(axis=1), "log")


def _for_several_labels(conditions: Conditions, labels: Ints, vectors: Csr, truth: Truth) -> Rules:
    (documents, rules), indicator = conditions.matches(vectors), truth.indicator()
    supports = np.bincount(rules, minlength=len(labels))
    right = np.bincount(rules, indicator[documents, labels[rules]], len(labels))
    is_missed = np.ones(indicator.shape, bool)
    is_missed[documents, labels[rules]] = False
    shares = np.zeros((len(labels) + 1, len(truth.classes)))
    shares[np.arange(len(labels)), labels] = np.maximum((right + 1) / (supports + 2), 0.5 + _LEAD)
    shares[-1] = np.minimum((indicator & is_missed).sum(axis=0) / (is_missed.sum(axis=0) + 1), 0.5 - _LEAD)
    return _rules(conditions, labels, shares, np.append(supports, is_missed.all(axis=1).sum()), "logit")


def _rules(conditions: Conditions, labels: Ints, shares: Array, supports: Array, link: str) -> Rules:
    return Rules(conditions, labels, shares.astype(np.float32), supports.astype(np.int32), link)
