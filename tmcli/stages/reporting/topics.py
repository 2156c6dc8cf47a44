"""The stored topics, and their shares by date and by class."""

from tmcli.project.artifact import Artifact
from tmcli.report.blocks import Section, fold
from tmcli.report.markup import Content
from tmcli.report.views import groups as view
from tmcli.stages.reporting.grouping import fill_with
from tmcli.stages.reporting.subject import Subject
from tmcli.stages.topic_shares import MOST_GROUPS, Grouping


def fill(subject: Subject, section: Section) -> None:
    def details(artifact: Artifact, name: str, is_first: bool) -> Content:
        corpus, summary = subject.corpus_of(artifact), artifact.summary
        is_known = {"date": corpus.artifact.summary["dated"], "label": 1 < len(corpus.truth.classes) <= MOST_GROUPS}
        shares = [Grouping(corpus, by).shares(artifact) for by in is_known if is_known[by]]
        each = [view.topic_cards(name, summary), *(view.topic_shares(name, summary, own) for own in shares)]
        return each if is_first else fold("Topic by topic", each)

    fill_with(subject, section, details)
