"""The stored topics, and their shares by date and by class."""

from tmcli.project.artifact import Artifact
from tmcli.report.blocks import Section
from tmcli.report.markup import Content
from tmcli.report.views import groups as view
from tmcli.stages.reporting.grouping import fill_with
from tmcli.stages.reporting.subject import Subject
from tmcli.stages.topic_shares import MOST_GROUPS, Grouping


def fill(subject: Subject, section: Section) -> None:
    def details(artifact: Artifact, name: str) -> Content:
        yield view.topic_cards(name, artifact.summary)
        corpus = subject.corpus_of(artifact)
        for by, is_known in (
            ("date", corpus.artifact.summary["dated"]),
            ("label", 1 < len(corpus.truth.classes) <= MOST_GROUPS),
        ):
            yield view.topic_shares(name, artifact.summary, Grouping(corpus, by).shares(artifact)) if is_known else None

    fill_with(subject, section, details)
