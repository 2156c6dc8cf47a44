"""What an audit holds. Field names are the keys of `tmcli audit --json`."""

from dataclasses import dataclass, field
from typing import Any

from tmcli.auditing.drift import LabelDrift, WordDrift
from tmcli.auditing.shortcuts import Shortcut
from tmcli.frozen import frozen
from tmcli.stages.mining.copies import CopyGroup


@frozen
class Finding:
    # The field of `Audit` that holds its details.
    check: str
    summary: str
    advice: str


@frozen
class Suspect:
    id: str
    part: str
    # A label, a list of labels, or a number.
    label: Any
    suggested: Any
    # The probability that the label is wrong; for a number, its distance from the prediction in deviations.
    doubt: float
    text: str


@frozen
class Leak:
    id: str
    train_id: str
    similarity: float
    text: str


@frozen
class ForeignDocument:
    id: str
    language: str
    text: str


@frozen
class Drift:
    documents: int
    drifted: bool
    median_words: dict[str, float]
    words: WordDrift
    labels: LabelDrift | None


@dataclass
class Audit:
    """Counts are whole; lists hold the first `top`."""

    documents: int
    findings: list[Finding] = field(default_factory=list)
    # By check, why it was not made, or not in full.
    not_checked: dict[str, str] = field(default_factory=dict)
    checked_labels: int = 0
    likely_wrong_labels: int = 0
    suspect_labels: list[Suspect] = field(default_factory=list)
    # The documents that could go, since they copy one that stays.
    repeated_documents: int = 0
    copy_groups: int = 0
    copies: list[CopyGroup] = field(default_factory=list)
    conflicting_groups: int = 0
    conflicting_labels: list[CopyGroup] = field(default_factory=list)
    test_documents: int = 0
    leaked_test_documents: int = 0
    leaks: list[Leak] = field(default_factory=list)
    # The model's test scores, where the test part has leaks.
    metrics: dict[str, float | None] | None = None
    metrics_without_leaks: dict[str, float | None] | None = None
    # Each one's number of distinct training texts.
    rare_classes: dict[str, int] = field(default_factory=dict)
    empty_documents: int = 0
    empty_ids: list[str] = field(default_factory=list)
    language: str | None = None
    foreign_documents: int = 0
    foreign: list[ForeignDocument] = field(default_factory=list)
    shortcuts: list[Shortcut] = field(default_factory=list)
    drift: Drift | None = None

    def find(self, check: str, summary: str, advice: str) -> None:
        self.findings.append(Finding(check, summary, advice))
