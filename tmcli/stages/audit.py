"""Looks for what would make a score mislead. It builds the inputs that it lacks, and stores nothing of its own."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from tmcli.project.refs import Ref
from tmcli.readers.options import ReadOptions
from tmcli.stages.audits.copies import check_copies, check_leaks
from tmcli.stages.audits.drift import check_drift
from tmcli.stages.audits.findings import Audit
from tmcli.stages.audits.labels import check_classes, check_labels
from tmcli.stages.audits.subject import Subject
from tmcli.stages.audits.texts import check_empty, check_language, check_shortcuts
from tmcli.stages.outside import outside_corpus
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.split import Split
from tmcli.stages.stored.tokens import StoredTokens

_CHECKS = (check_leaks, check_shortcuts, check_copies, check_classes, check_empty, check_language)


def audit(
    pipeline: Pipeline,
    given: Iterable[Ref] = (),
    top: int | None = 20,
    *,
    new: Sequence[str] = (),
    reading: ReadOptions | None = None,
    seed: int = 0,
    labels_left_out: str | None = None,
) -> Audit:
    """`top` bounds each list. `new` names files, or another corpus, to check for drift.

    `labels_left_out` is a reason not to look for wrong labels, which is the slow check.
    """
    given = list(given)
    corpus = Corpus(pipeline.inputs(["corpus"], given)["corpus"].artifact)
    with ExitStack() as stack:
        # Read first, so that a bad file is refused before the long work.
        other = stack.enter_context(outside_corpus(pipeline, new, reading or ReadOptions(), corpus)) if new else None
        lineage = pipeline.inputs(["split", "tokens"], given)
        split, tokens = Split(lineage["split"].artifact), StoredTokens(lineage["tokens"].artifact)
        subject, found = Subject(pipeline, given, corpus, split, tokens, top, seed), Audit(len(corpus))
        if other is not None:
            check_drift(subject, found, other)
    # First, since leaks are scored only where labels could be learned.
    if labels_left_out:
        found.not_checked["suspect_labels"] = labels_left_out
    else:
        check_labels(subject, found)
    for check in _CHECKS:
        check(subject, found)
    return found
