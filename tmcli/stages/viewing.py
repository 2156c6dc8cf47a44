"""Finds artifacts for the commands that use them as they are, and never build."""

from tmcli import feedback
from tmcli.project.artifact import Artifact
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.catalog import GATED
from tmcli.stages.staleness import staleness


def as_shown(project: Project, ref: Ref) -> Ref:
    """An evaluation that missed its gate does not move HEAD, but it is the one that people want to see."""
    if ref.kind in GATED and ref.version is None and (versions := project.versions(ref.kind, ref.name)):
        return Ref(ref.kind, ref.name, versions[-1])
    return ref


def open_as_is(project: Project, ref: Ref) -> Artifact:
    """With a note if it is stale and no version was asked for."""
    artifact = project.open(as_shown(project, ref))
    if ref.version is None and (reason := staleness(project, artifact)):
        feedback.note(f"{artifact.ref} is stale ({reason}), and is used as it is")
    return artifact
