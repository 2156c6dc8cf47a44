"""Removes versions that nothing rests on and nobody is reading."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from tmcli.errors import DamagedError
from tmcli.project import locks
from tmcli.project.artifact import DamagedArtifactError
from tmcli.project.manifest import MANIFEST
from tmcli.project.refs import Ref
from tmcli.project.store import Project, Writer, own_bytes


@dataclass
class Cleaning:
    # Each version with the bytes that removing it frees.
    removed: list[tuple[Ref, int]] = field(default_factory=list)
    # The same for what interrupted runs had left.
    unfinished: list[tuple[Ref, int]] = field(default_factory=list)
    # Each version that was asked for but stays, with the reason.
    kept: list[tuple[Ref, str]] = field(default_factory=list)


def clean(project: Project, kinds: Sequence[str], wanted: Callable[[Ref], bool], dry_run: bool) -> Cleaning:
    """Remove each version that is `wanted` while its artifact is locked. `kinds` runs from upstream to downstream.

    A reference without a version stands for an artifact's unfinished work.
    """
    cleaning, gone = Cleaning(), set[Ref]()
    dependents = _Dependents(project, kinds)
    for kind, name in [(each, name) for each in reversed(kinds) for name in project.names(each)]:
        with nullcontext() if dry_run else project.writing(kind, name) as writer:
            discards = wanted(Ref(kind, name))
            if discards and (size := project.unfinished_bytes(kind, name)):
                cleaning.unfinished.append((Ref(kind, name), size))
            if writer:
                writer.sweep(keep_draft=not discards)
            for ref in filter(wanted, [Ref(kind, name, version) for version in project.versions(kind, name)]):
                # A reader holds its inputs until it has committed, so look for dependents under the lock.
                with _unread(project.folder(ref) / MANIFEST, dry_run) as is_unread:
                    if not is_unread:
                        cleaning.kept.append((ref, "it is being read"))
                    elif dependent := dependents.first_of(ref, ignoring=gone):
                        cleaning.kept.append((ref, f"{dependent} rests on it"))
                    else:
                        gone.add(ref)
                        cleaning.removed.append((ref, own_bytes(project.folder(ref))))
                        if writer:
                            _remove(project, writer, ref)
    return cleaning


@contextmanager
def _unread(manifest: Path, dry_run: bool) -> Iterator[bool]:
    """Whether nobody is reading the version; if so, nobody can start to until the block ends."""
    try:
        file = manifest.open("rb" if dry_run else "r+b")  # NFS locks only a file that is open for writing.
    except FileNotFoundError:
        yield True
        return
    with file:
        is_unread = locks.try_exclusive(file)
        if locks.OPEN_FILES_STAY:  # So a reader that starts now stops the removal by itself.
            file.close()
        yield is_unread


def _remove(project: Project, writer: Writer, ref: Ref) -> None:
    assert ref.version is not None
    if _head(project, ref.kind, ref.name) in (ref.version, None):
        writer.retire()
    writer.remove(ref.version)


def _head(project: Project, kind: str, name: str) -> int | None:
    with suppress(DamagedError):
        return project.head_version(kind, name)
    return None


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
