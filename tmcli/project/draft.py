"""A version being written. Its methods may be called from several threads."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import tmcli
from tmcli.project.artifact import Artifact
from tmcli.project.hashing import hash_file
from tmcli.project.manifest import MANIFEST, Json, Manifest, Origin

_RECORDED_LIBRARIES = ("numpy", "scipy", "sklearn", "polars", "llvmlite", "onnxruntime")


def sync_folder(folder: Path) -> None:
    if hasattr(os, "O_DIRECTORY"):  # Windows has no need, and no way.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def synced(path: Path) -> Iterator[IO[bytes]]:
    """A new file that is on the disk by the end of the block."""
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


class Draft:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[str, tuple[int, str]] = {}

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        path = self._vacant(name)
        with synced(path) as file:
            yield file
        self._files[name] = (path.stat().st_size, hash_file(path))

    def write(self, name: str, data: bytes) -> None:
        with self.create(name) as file:
            file.write(data)

    def write_json(self, name: str, value: Any) -> None:
        import orjson

        self.write(name, orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY))

    def reuse(self, artifact: Artifact, name: str, as_name: str | None = None) -> None:
        """Take a file from another version, without using more disk where the file system allows."""
        source, path = artifact.verified_path(name), self._vacant(as_name or name)
        try:
            os.link(source, path)
        except OSError:
            with source.open("rb") as original, synced(path) as copy:
                shutil.copyfileobj(original, copy)
        self._files[as_name or name] = artifact.manifest.files[name]

    def remove(self, name: str) -> None:
        (self.folder / name).unlink()
        del self._files[name]

    def rename(self, name: str, new_name: str) -> None:
        (self.folder / name).rename(self._vacant(new_name))
        self._files[new_name] = self._files.pop(name)

    def scratch(self) -> Path:
        """A folder for working files, which is gone by the commit."""
        (self.folder / ".scratch").mkdir(exist_ok=True)
        return self.folder / ".scratch"

    def seal(self, origin: Origin, summary: Json) -> Manifest:
        shutil.rmtree(self.folder / ".scratch", ignore_errors=True)
        libraries = {name: sys.modules[name].__version__ for name in _RECORDED_LIBRARIES if name in sys.modules}
        manifest = Manifest(
            origin,
            dict(sorted(self._files.items())),
            summary,
            time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            {"tmcli": tmcli.__version__, **libraries},
        )
        with synced(self.folder / MANIFEST) as file:
            file.write(manifest.encode())
        for folder in {self.folder, *((self.folder / name).parent for name in self._files)}:
            sync_folder(folder)
        return manifest

    def _vacant(self, name: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)  # It may be a link to a committed file, which must not be written through.
        return path
