"""One committed version of an artifact. Every file is checked against its hash as it is read."""

import json
import mmap
import os
from functools import cached_property
from pathlib import Path
from typing import Any

from tmcli.errors import DamagedError
from tmcli.frozen import frozen
from tmcli.project.hashing import hash_bytes, hash_file
from tmcli.project.manifest import Input, Json, Manifest, Origin
from tmcli.project.refs import Ref


class DamagedArtifactError(DamagedError):
    def __init__(self, ref: Ref, cause: str) -> None:
        super().__init__(f"{ref} is damaged: {cause}")
        self.ref, self._cause = ref, cause

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.ref, self._cause)


@frozen
class Artifact:
    kind: str
    name: str
    version: int
    folder: Path
    manifest: Manifest

    @property
    def ref(self) -> Ref:
        return Ref(self.kind, self.name, self.version)

    @property
    def origin(self) -> Origin:
        return self.manifest.origin

    @property
    def summary(self) -> Json:
        return self.manifest.summary

    @cached_property
    def hash(self) -> str:
        return self.manifest.hash

    def as_input(self, pinned: bool) -> Input:
        return Input(self.name, self.version, self.hash, pinned)

    def file_hash(self, name: str) -> str:
        return self.manifest.files[name][1]

    def read(self, name: str) -> bytes | mmap.mmap:
        size, digest = self.manifest.files[name]
        try:
            with (self.folder / name).open("rb") as file:
                if (actual := os.fstat(file.fileno()).st_size) != size:
                    raise DamagedArtifactError(self.ref, f"{self.folder / name} has {actual:,} bytes, not {size:,}")
                data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else b""
        except FileNotFoundError:
            raise DamagedArtifactError(self.ref, f"{self.folder / name} is missing") from None
        if hash_bytes(data) != digest:
            del data  # The traceback would keep it mapped, and Windows cannot replace a mapped file.
            raise DamagedArtifactError(self.ref, f"{self.folder / name} has been altered")
        return data

    def verified_path(self, name: str) -> Path:
        self.read(name)
        return self.folder / name

    def read_json(self, name: str) -> Any:
        return json.loads(bytes(self.read(name)))

    def check_sizes(self) -> None:
        """A quick look for missing and truncated files."""
        for name, (size, _) in self.manifest.files.items():
            path = self.folder / name
            if not path.is_file() or path.stat().st_size != size:
                self.read(name)

    def damaged_files(self) -> list[str]:
        """Those that are missing, or are not what was committed."""
        paths = ((name, self.folder / name) for name in self.manifest.files)
        return [name for name, path in paths if not path.is_file() or hash_file(path) != self.file_hash(name)]

    def damage(self, thorough: bool = False) -> str | None:
        """What is wrong, judging by the files' sizes or, when `thorough`, by their hashes."""
        try:
            self.check_sizes()
            for name in self.manifest.files if thorough else ():
                self.read(name)
        except DamagedArtifactError as error:
            return str(error)
        return None
