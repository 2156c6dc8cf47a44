"""The corpus: its size, parts, classes, lengths and dates."""

from tmcli.report.blocks import Section, columns
from tmcli.report.markup import Content
from tmcli.report.views import corpus as view
from tmcli.stages.reporting.subject import Subject
from tmcli.truth import Task


def fill(subject: Subject, section: Section) -> None:
    summary, model = subject.corpus_artifact.summary, subject.model
    splits = [own for own in subject.artifacts("split") if subject.rests_on_corpus(own)]
    splits.sort(key=lambda own: not (model and model.origin.inputs["split"].hash == own.hash))
    split, tokens, lengths = splits[0].summary if splits else {}, {}, None
    with subject.attempt(section, "the tokens"):
        tokens, lengths = subject.tokens.artifact.summary, view.lengths(subject.tokens.all_lengths)
    view.show_facts(section, summary, split, tokens)
    truth = subject.corpus.truth
    outcomes: Content = view.class_sizes(summary["labels"], split.get("labels", {}))
    if truth.task is Task.REGRESSION:
        outcomes = view.targets(truth.targets[truth.known])
    section.add(columns(outcomes, lengths), view.dates(subject.corpus.arrays["dates"]))
