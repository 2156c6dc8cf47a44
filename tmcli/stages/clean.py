"""Chooses the versions that `tmcli clean` removes."""

from contextlib import suppress

from tmcli.errors import DamagedError, InputError
from tmcli.frozen import frozen
from tmcli.project import cleaning
from tmcli.project.artifact import DamagedArtifactError
from tmcli.project.manifest import Origin
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.catalog import GATED, STAGES

# A corpus may be the only copy of its documents, and a model may be in use elsewhere.
_ONLY_WHEN_NAMED = ("corpus", "model")


@frozen
class Selection:
    kind: str | None = None
    ref: Ref | None = None
    with_current: bool = False

    def names(self, ref: Ref) -> bool:
        if self.ref is None:
            return ref.kind == self.kind
        return self.ref in (ref, Ref(ref.kind, ref.name))


def clean(project: Project, selection: Selection, dry_run: bool) -> cleaning.Cleaning:
    _check(project, selection)

    def wanted(ref: Ref) -> bool:
        if ref.version is None:
            return selection.kind is None or selection.names(ref)
        is_old = not _is_current(project, ref)
        if selection.kind is None:
            return is_old and ref.kind not in _ONLY_WHEN_NAMED
        origin = _origin(project, ref)
        if selection.names(ref):
            is_spared = origin and origin.promoted_from and selection.ref is None
            return (is_old or selection.with_current) and not is_spared
        given = origin.inputs.get(selection.kind) if origin else None
        if given is None or ref.kind in _ONLY_WHEN_NAMED or not wanted(given.exact(selection.kind)):
            return False
        # What rests on a chosen version goes too if it is old. An evaluation always goes with its model.
        return is_old or (ref.kind, selection.kind) == ("evaluation", "model")

    return cleaning.clean(project, list(STAGES), wanted, dry_run)


def _check(project: Project, selection: Selection) -> None:
    ref = selection.ref
    if selection.with_current and selection.kind is None:
        raise InputError("--all needs a kind, as in `tmcli clean features chars --all`")
    if ref is None:
        return
    versions = project.versions(ref.kind, ref.name)
    if not versions or ref.version not in (None, *versions):
        project.open(ref)
    if ref.version is not None and not selection.with_current and _is_current(project, ref):
        raise InputError(f"{ref} is the current version; add --all to remove it all the same")


def _is_current(project: Project, ref: Ref) -> bool:
    try:
        head = project.head_version(ref.kind, ref.name)
    except DamagedError:
        return True
    if head is None or ref.kind in GATED:
        return ref.version in (head, *project.versions(ref.kind, ref.name)[-1:])
    return ref.version == head or head not in project.versions(ref.kind, ref.name)


def _origin(project: Project, ref: Ref) -> Origin | None:
    with suppress(DamagedArtifactError):
        if artifact := project.find(ref, lease=False):
            return artifact.origin
    return None
