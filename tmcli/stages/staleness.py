"""Whether a stage would build an artifact again, and why. Judged from manifests; nothing is built or changed."""

from pathlib import Path

from tmcli.errors import DamagedError, InputError
from tmcli.project.artifact import Artifact
from tmcli.project.hashing import hash_file
from tmcli.project.manifest import Input
from tmcli.project.store import Project
from tmcli.stages import sources
from tmcli.stages.catalog import STAGES
from tmcli.stages.lineage import is_fixed


def staleness(project: Project, artifact: Artifact) -> str | None:
    """The reason why the artifact is stale, or None. A corpus and a promoted model never are."""
    if is_fixed(artifact):
        return None
    # Upstream first, so that the reason is the first cause.
    for kind in STAGES:
        given = artifact.origin.inputs.get(kind)
        if given and not given.pinned and (reason := _input_change(project, kind, given)):
            return reason
    return _own_change(project, artifact)


def changed_sources(project: Project, corpus: Artifact) -> list[str]:
    """The ingested paths whose content is no longer what it was. One that is gone has not changed."""
    changed = []
    for recorded, digest in corpus.origin.sources.items():
        path = sources.located(recorded, project.root)
        try:
            if digest != sources.PIPED and sources.hash_source(path) not in (digest, None):
                changed.append(path)
        except InputError:
            continue
    return changed


def _input_change(project: Project, kind: str, given: Input) -> str | None:
    try:
        current = project.find(given.followed(kind))
    except DamagedError:
        return f"{given.followed(kind)} is damaged"
    if current is None:
        return f"{given.followed(kind)} is gone"
    if current.hash != given.hash:
        return f"it was made from {given.exact(kind)}, which is now {current.ref.short}"
    return None if is_fixed(current) else _own_change(project, current)


def _own_change(project: Project, artifact: Artifact) -> str | None:
    stage = STAGES[artifact.kind]
    if artifact.origin.revision != stage.revision:
        return f"this tmcli's {stage.command} differs from the one that made {artifact.ref}"
    for recorded, digest in artifact.origin.sources.items():
        path = Path(sources.located(recorded, project.root))
        if path.is_file() and hash_file(path) != digest:
            return f"{path} has changed since {artifact.ref} was made"
    return None
