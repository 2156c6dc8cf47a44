"""All that is recorded about one artifact."""

from collections.abc import Iterator
from dataclasses import asdict

from tmcli.errors import DamagedError
from tmcli.project.artifact import Artifact
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages import sources
from tmcli.stages.repeating import command_for
from tmcli.stages.staleness import staleness
from tmcli.stages.viewing import as_shown


def describe(project: Project, ref: Ref) -> Json:
    artifact = project.open(as_shown(project, ref))
    origin, manifest = artifact.origin, artifact.manifest
    return {
        "kind": artifact.kind,
        "name": artifact.name,
        "version": artifact.version,
        "folder": str(artifact.folder),
        "created": manifest.created,
        "bytes": sum(size for size, _ in manifest.files.values()),
        "command": _made_by(project, artifact),
        "stale": staleness(project, artifact),
        "options": origin.options,
        "inputs": {kind: asdict(given) for kind, given in origin.inputs.items()},
        "sources": [sources.located(path, project.root) for path in origin.sources],
        "promoted_from": origin.promoted_from,
        "libraries": manifest.libraries,
        "summary": artifact.summary,
        "versions": list(_versions(project, ref.kind, ref.name)),
    }


def _made_by(project: Project, artifact: Artifact) -> str:
    # `label` keeps the origin of the corpus that it corrects.
    is_relabelled = artifact.kind == "corpus" and "corrected" in artifact.summary
    return command_for(project, artifact) + ("  # and then tmcli label" if is_relabelled else "")


def _versions(project: Project, kind: str, name: str) -> Iterator[Json]:
    try:
        head = project.head_version(kind, name)
    except DamagedError:
        head = None
    for version in project.versions(kind, name):
        known = {"version": version, "current": version == head}
        try:
            if artifact := project.find(Ref(kind, name, version), lease=False):
                yield {**known, "created": artifact.manifest.created, "command": _made_by(project, artifact)}
        except DamagedError:
            yield {**known, "created": None, "command": None}
