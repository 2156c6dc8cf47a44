"""The stored clusters."""

from collections.abc import Iterator

from tmcli.project.artifact import Artifact
from tmcli.report.blocks import Section, columns, fold
from tmcli.report.markup import Content
from tmcli.report.views import groups as view
from tmcli.stages.clusters.figures import dendrogram, map_grid
from tmcli.stages.reporting.grouping import fill_with
from tmcli.stages.reporting.subject import Subject


def fill(subject: Subject, section: Section) -> None:
    fill_with(subject, section, _details)


def _details(artifact: Artifact, name: str, is_first: bool) -> Iterator[Content]:
    summary = artifact.summary
    yield view.dendrogram(name, dendrogram(summary)), view.map_grid(name, map_grid(summary))
    each = [view.cluster_cards(summary), view.by_class(name, summary), columns(view.choice_of_k(name, summary))]
    yield each if is_first else fold("Cluster by cluster", each)
