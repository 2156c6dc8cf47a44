"""Removes versions that nothing rests on and nobody is reading."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tmcli.errors import DamagedError
from tmcli.project import locks
from tmcli.project.artifact import DamagedArtifactError
from tmcli.project.manifest import MANIFEST
from tmcli.project.refs import Ref
from tmcli.project.store import Project


@dataclass
class Cleaning:
    # Each version with the bytes that removing it frees.
    removed: list[tuple[Ref, int]] = field(default_factory=list)
    # Each version that was asked for but stays, with the reason.
    kept: list[tuple[Ref, str]] = field(default_factory=list)


def clean(project: Project, kinds: Sequence[str], wanted: Callable[[Ref, bool], bool], dry_run: bool) -> Cleaning:
    """Remove each version for which `wanted(ref, is_current)` holds. `kinds` runs from upstream to downstream."""
    cleaning = Cleaning()
    dependents = _Dependents(project, kinds)
    for kind in reversed(kinds):
        for name in project.names(kind):
            with project.writing(kind, name) as writer:
                writer.sweep()
                head = _head(project, kind, name)
                for version in project.versions(kind, name):
                    ref = Ref(kind, name, version)
                    if not wanted(ref, head in (version, None)):
                        continue
                    # A reader holds its inputs until it has committed, so look for dependents under the lock.
                    with (project.folder(ref) / MANIFEST).open("ab") as manifest:
                        if not locks.try_exclusive(manifest):
                            cleaning.kept.append((ref, "it is being read"))
                            continue
                        if dependent := dependents.first_of(ref, ignoring={gone for gone, _ in cleaning.removed}):
                            cleaning.kept.append((ref, f"{dependent} rests on it"))
                            continue
                        cleaning.removed.append((ref, _own_bytes(project, ref)))
                        if dry_run:
                            continue
                        if version == head:
                            writer.retire()
                        writer.remove(version)
    return cleaning


def _head(project: Project, kind: str, name: str) -> int | None:
    with suppress(DamagedError):
        return project.head_version(kind, name)
    return None


def _own_bytes(project: Project, ref: Ref) -> int:
    stats = (path.stat() for path in project.folder(ref).rglob("*") if path.is_file())
    return sum(stat.st_size for stat in stats if stat.st_nlink == 1)


class _Dependents:
    def __init__(self, project: Project, kinds: Sequence[str]) -> None:
        self._project, self._kinds = project, list(kinds)
        self._inputs: dict[Ref, set[Ref]] = {}

    def first_of(self, ref: Ref, ignoring: set[Ref]) -> Ref | None:
        for kind in reversed(self._kinds[self._kinds.index(ref.kind) + 1 :]):
            for name in self._project.names(kind):
                for version in self._project.versions(kind, name):
                    other = Ref(kind, name, version)
                    if other not in ignoring and ref in self._inputs_of(other):
                        return other
        return None

    def _inputs_of(self, ref: Ref) -> set[Ref]:
        if ref not in self._inputs:
            self._inputs[ref] = set()
            with suppress(DamagedArtifactError):  # With no readable manifest, a version can use nothing.
                if artifact := self._project.find(ref, lease=False):
                    self._inputs[ref] = {given.exact(kind) for kind, given in artifact.origin.inputs.items()}
        return self._inputs[ref]
