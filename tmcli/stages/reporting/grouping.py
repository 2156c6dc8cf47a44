"""What the sections on clusters and on topics have in common."""

from collections.abc import Callable

from tmcli.phrasing import counted
from tmcli.project.artifact import Artifact
from tmcli.report.blocks import Section, aside, tile
from tmcli.report.markup import Content, el
from tmcli.report.views import groups as view
from tmcli.report.wording import percent, written
from tmcli.stages.clusters.document_map import document_map
from tmcli.stages.reporting.subject import Subject

_MOST_SHOWN = 4


def fill_with(subject: Subject, section: Section, details: Callable[[Artifact, str, bool], Content]) -> None:
    """The section's key is the kind. `details` takes an artifact, a name for its plots, and whether it is the first."""
    kind, found = section.key, subject.artifacts(section.key)
    shown = found if subject.request.full else found[:_MOST_SHOWN]
    for artifact in shown:
        summary, name = artifact.summary, f"{kind} {artifact.name}"
        with subject.attempt(section, str(artifact.ref)):
            where = " and ".join(artifact.origin.options["where"])
            section.add(el("h3", f"{section.title} {artifact.ref.short}"), subject.stale(artifact))
            section.add(aside(f"Only documents with `{where}`.") if where else None, view.opening(kind, summary))
            if artifact is found[0] or subject.request.full:
                with subject.attempt(section, f"the map of {artifact.ref}"):
                    section.add(view.document_map(name, document_map(subject.project, artifact), summary))
            section.add(details(artifact, name, artifact is found[0]))
    if left := found[len(shown) :]:
        section.add(aside(f"`tmcli report --full` also shows {written([own.name for own in left])}."))
    if found:
        summary, largest = found[0].summary, found[0].summary["details"][0]
        share = largest.get("share") or largest["size"] / summary["documents"]
        section.tiles.append(tile(kind, summary[kind], f"method {summary['method']}"))
        section.conclude(
            f"{counted(summary[kind], kind[:-1])}; the largest, with {percent(share)}, is “{written(largest['name'])}”."
        )
