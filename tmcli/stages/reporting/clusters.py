"""The stored clusters."""

from tmcli.project.artifact import Artifact
from tmcli.report.blocks import Section, columns
from tmcli.report.markup import Content
from tmcli.report.views import groups as view
from tmcli.stages.clusters.figures import dendrogram, map_grid
from tmcli.stages.reporting.grouping import fill_with
from tmcli.stages.reporting.subject import Subject

_FEW_CLASSES = 6


def fill(subject: Subject, section: Section) -> None:
    fill_with(subject, section, _details)


def _details(artifact: Artifact, name: str) -> Content:
    summary = artifact.summary
    yield (
        view.dendrogram(name, dendrogram(summary)),
        view.map_grid(name, map_grid(summary)),
        view.cluster_cards(summary),
    )
    classes, curve = view.by_class(name, summary), view.choice_of_k(name, summary)
    is_narrow = curve is not None and len(summary.get("by_class", {}).get("classes", ())) <= _FEW_CLASSES
    yield columns(classes, curve) if is_narrow else (classes, columns(curve))
