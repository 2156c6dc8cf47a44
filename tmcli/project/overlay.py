"""A project that can be built in without being changed."""

from pathlib import Path

from tmcli.project.refs import Ref
from tmcli.project.store import Project


class Overlay(Project):
    """Has all that another project has. New versions, and the heads that name them, go to a scratch folder."""

    def __init__(self, under: Project, scratch: Path) -> None:
        # The root stays, since recorded paths are relative to it.
        super().__init__(under.root)
        self._under, self._over = under, Project(scratch)

    def folder(self, ref: Ref) -> Path:
        is_old = ref.version is not None and self._under.folder(ref).exists()
        return (self._under if is_old else self._over).folder(ref)

    def names(self, kind: str) -> list[str]:
        return sorted({*self._under.names(kind), *self._over.names(kind)})

    def versions(self, kind: str, name: str) -> list[int]:
        return sorted({*self._under.versions(kind, name), *self._over.versions(kind, name)})

    def head_version(self, kind: str, name: str) -> int | None:
        return self._over.head_version(kind, name) or self._under.head_version(kind, name)
