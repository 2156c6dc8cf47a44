"""A version being written. Its methods may be called from several threads."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any, TypeVar

import tmcli
from tmcli.checkpoints import NO_CHECKPOINTS, Checkpoints
from tmcli.project.artifact import Artifact
from tmcli.project.checkpoint_files import CheckpointFiles
from tmcli.project.hashing import hash_file
from tmcli.project.manifest import MANIFEST, Json, Manifest, Origin

R = TypeVar("R")
# Each file's size and hash, by name.
Files = dict[str, tuple[int, str]]

SCRATCH = ".scratch"
_step_files: ContextVar[Files | None] = ContextVar("step_files", default=None)
_RECORDED_LIBRARIES = ("numpy", "scipy", "polars", "llvmlite", "onnxruntime")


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
    def __init__(self, folder: Path, key: str = "") -> None:
        """Steps that were finished under the same `key` need not be done again; with none, all are."""
        self.folder = folder
        self._steps = folder / SCRATCH / f"steps-{key}-{tmcli.__version__}"
        self.checkpoints: Checkpoints = CheckpointFiles(self._steps) if key else NO_CHECKPOINTS
        self._files: Files = {}

    @property
    def can_resume(self) -> bool:
        return any(self._steps.glob("*"))

    def step(self, name: str, work: Callable[[], R]) -> tuple[Files, R]:
        """The files that `work` writes and its result, which is plain data; perhaps from an interrupted run."""
        checkpoint = self.checkpoints.named(name)
        if saved := checkpoint.load():
            files, result = saved
            with suppress(OSError):
                if all(hash_file(self.folder / file) == expected for file, (_, expected) in files.items()):
                    return {file: tuple(entry) for file, entry in files.items()}, result
        token = _step_files.set(files := {})
        try:
            result = work()
        finally:
            _step_files.reset(token)
        checkpoint.save([files, result])
        return files, result

    def include(self, files: Files) -> None:
        """Count files that are already in the folder as part of the version."""
        self._files.update(files)
        if (of_step := _step_files.get()) is not None:
            of_step.update(files)

    def tidy(self) -> None:
        """Remove an interrupted run's working files, but not its finished steps."""
        for path in set(self.scratch().iterdir()) - {self._steps}:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        path = self._vacant(name)
        with synced(path) as file:
            yield file
        self.include({name: (path.stat().st_size, hash_file(path))})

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
        self.include({as_name or name: artifact.manifest.files[name]})

    def remove(self, name: str) -> None:
        (self.folder / name).unlink()
        del self._files[name]

    def rename(self, name: str, new_name: str) -> None:
        (self.folder / name).rename(self._vacant(new_name))
        self._files[new_name] = self._files.pop(name)

    def scratch(self) -> Path:
        """A folder for working files, which is gone by the commit."""
        (self.folder / SCRATCH).mkdir(exist_ok=True)
        return self.folder / SCRATCH

    def seal(self, origin: Origin, summary: Json) -> Manifest:
        shutil.rmtree(self.folder / SCRATCH, ignore_errors=True)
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
