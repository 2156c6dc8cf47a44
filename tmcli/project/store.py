"""The project directory: KIND/NAME/VERSION folders, and a HEAD file that names each artifact's current version."""

import errno
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NoReturn

from tmcli import feedback
from tmcli.errors import ClusterError, InputError
from tmcli.project import locks
from tmcli.project.artifact import Artifact, DamagedArtifactError
from tmcli.project.draft import Draft, sync_folder, synced
from tmcli.project.manifest import MANIFEST, Manifest
from tmcli.project.refs import Ref, is_name, refuse_device_name

MARKER = "tmproject.json"
HEAD = "HEAD"
# Holds the highest version number once that version has been removed, so that no number is used twice.
LAST = ".last"
_DRAFT, _TRASH = ".draft", ".trash"


class MissingArtifactError(InputError):
    pass


def own_bytes(folder: Path) -> int:
    """What removing a folder would free."""
    total = 0
    for parent, _, files in os.walk(folder):
        for file in files:
            with suppress(FileNotFoundError):
                stat = os.lstat(os.path.join(parent, file))
                total += stat.st_size * (stat.st_nlink == 1)
    return total


class Project:
    """Use as a context manager: a version that was opened cannot be cleaned away until the block ends."""

    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise InputError(f"the project {root} is a file, not a folder; choose another with --project")
        self.root = root
        self._leases = ExitStack()

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *_: object) -> None:
        self._leases.close()

    def folder(self, ref: Ref) -> Path:
        named = self.root / ref.kind / ref.name
        return named if ref.version is None else named / str(ref.version)

    def names(self, kind: str) -> list[str]:
        folders = (self.root / kind).glob("*")
        return sorted(folder.name for folder in folders if is_name(folder.name) and self._holds_work(folder))

    def versions(self, kind: str, name: str) -> list[int]:
        return self._numbers(self.folder(Ref(kind, name)))

    def unfinished_bytes(self, kind: str, name: str) -> int:
        """Of a version that is being built, or whose building was interrupted."""
        return own_bytes(self.folder(Ref(kind, name)) / _DRAFT)

    def head_version(self, kind: str, name: str) -> int | None:
        path = self.folder(Ref(kind, name)) / HEAD
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return None
        # Without its line break, 12 could have been cut to 1.
        if not re.fullmatch(rb"\d{1,18}\r?\n", content):
            raise DamagedArtifactError(Ref(kind, name), f"{path} does not hold a version number and a line break")
        return int(content)

    def find(self, ref: Ref, lease: bool = True) -> Artifact | None:
        """The version that `ref` names, if there is one. With `lease`, it stays until this project is closed."""
        version = self.head_version(ref.kind, ref.name) if ref.version is None else ref.version
        if version is None:
            return None
        exact = Ref(ref.kind, ref.name, version)
        folder = self.folder(exact)
        try:
            data = self._read_leased(folder / MANIFEST) if lease else (folder / MANIFEST).read_bytes()
            return Artifact(ref.kind, ref.name, version, folder, Manifest.decode(data, folder / MANIFEST))
        except FileNotFoundError:
            if ref.version is None and self.head_version(ref.kind, ref.name) != version:
                return self.find(ref, lease)
            if ref.version is not None and not folder.exists():
                return None
            raise DamagedArtifactError(exact, f"{folder / MANIFEST} is missing") from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise DamagedArtifactError(exact, f"{folder / MANIFEST} cannot be read ({error})") from None

    def open(self, ref: Ref) -> Artifact:
        if artifact := self.find(ref):
            return artifact
        if versions := self.versions(ref.kind, ref.name):
            hint = f"it has these versions: {', '.join(f'{ref.name}@{version}' for version in versions)}"
        elif names := self.names(ref.kind):
            hint = f"it has: {', '.join(names)}"
        elif ref.kind == "model" and self.names("corpus"):
            hint = "`tmcli train` makes one"
        elif self.names("corpus"):
            hint = "`tmcli status` lists what it has"
        else:
            hint = "start with `tmcli ingest FILE`, or choose another project with --project"
        raise MissingArtifactError(f"the project {self.root} has no {ref}; {hint}")

    @contextmanager
    def writing(self, kind: str, name: str) -> Iterator["Writer"]:
        """The sole right to add versions to an artifact. A failure leaves no trace."""
        folder = self.folder(Ref(kind, name))
        fresh = [path for path in (folder, *folder.parents) if not path.exists()]
        if fresh:  # On every system, so that the project can move.
            refuse_device_name(name)
        nearest = fresh[-1].parent if fresh else folder
        if not os.access(nearest, os.W_OK) and nearest.exists():
            yield _ReadOnlyWriter(self, Ref(kind, name))
            return
        try:
            with locks.exclusive(folder / ".lock", lambda: feedback.note(f"waiting for {kind} {name}, which is busy")):
                yield Writer(self, Ref(kind, name))
        finally:
            for path in fresh:
                with suppress(OSError):
                    path.rmdir()

    def _read_leased(self, path: Path) -> bytes:
        file: IO[bytes] = self._leases.enter_context(path.open("rb"))
        locks.share(file)
        path.stat()  # It may have been cleaned away just before the lock was granted.
        return file.read()

    def _holds_work(self, folder: Path) -> bool:
        return bool(self._numbers(folder)) or (folder / HEAD).exists() or (folder / _DRAFT).exists()

    @staticmethod
    def _numbers(folder: Path) -> list[int]:
        return sorted(int(path.name) for path in folder.glob("[0-9]*") if path.name.isdecimal())


class Writer:
    """Changes one artifact, whose lock is held."""

    def __init__(self, project: Project, ref: Ref) -> None:
        self._project, self._ref, self._folder = project, ref, project.folder(ref)

    @contextmanager
    def draft(self, key: str = "") -> Iterator[Draft]:
        """An interruption leaves finished steps for the next draft with this key. Other failures leave nothing."""
        draft = Draft(self._folder / _DRAFT, key)
        if draft.can_resume and not draft.folder.is_symlink() and os.access(self._folder, os.W_OK):
            feedback.note(f"resuming {self._ref} from what an interrupted run finished")
            draft.tidy()
        else:
            self.sweep()
            draft.folder.mkdir()
        is_interrupted = False
        try:
            yield draft
        except (KeyboardInterrupt, MemoryError, ClusterError):
            is_interrupted = True
            raise
        finally:
            if not (is_interrupted and draft.can_resume):
                self.sweep()

    def sweep(self, *, keep_draft: bool = False) -> None:
        """Remove unfinished work, this process's or a killed one's."""
        for name in [_TRASH] if keep_draft else [_DRAFT, _TRASH]:
            path = self._folder / name
            path.unlink() if path.is_symlink() else shutil.rmtree(path, ignore_errors=True)
        (self._folder / ".next").unlink(missing_ok=True)

    def commit(self, draft: Draft) -> Artifact:
        """Make a sealed draft the newest version. It is not the current one until it is published."""
        ref = Ref(self._ref.kind, self._ref.name, self._highest_version() + 1)
        if not (self._project.root / MARKER).exists():
            (self._project.root / MARKER).write_text('{"tool": "tmcli"}\n')
        draft.folder.rename(self._project.folder(ref))
        for folder in (self._folder, self._folder.parent, self._project.root):
            sync_folder(folder)
        return self._project.open(ref)

    def restore(self, artifact: Artifact, draft: Draft, names: Iterable[str]) -> None:
        """Put back files of a version from a draft that has them with the content that was committed."""
        for name in names:
            (path := artifact.folder / name).parent.mkdir(exist_ok=True)
            (draft.folder / name).replace(path)
            sync_folder(path.parent)

    def publish(self, artifact: Artifact) -> None:
        """Make a version the current one; if it already is, tell Make that it is fresh."""
        head = self._folder / HEAD
        if head.exists() and head.read_bytes() == b"%d\n" % artifact.version:
            os.utime(head)
        else:
            self._replace(HEAD, artifact.version)

    def remove(self, version: int) -> None:
        self._replace(LAST, self._highest_version())
        self.sweep(keep_draft=True)
        (self._folder / str(version)).rename(self._folder / _TRASH)
        self.sweep(keep_draft=True)

    def retire(self) -> None:
        """Leave the artifact without a current version."""
        (self._folder / HEAD).unlink(missing_ok=True)

    def _highest_version(self) -> int:
        numbers = self._project.versions(self._ref.kind, self._ref.name)
        for name in (LAST, HEAD):
            with suppress(FileNotFoundError, ValueError):
                numbers.append(int((self._folder / name).read_bytes()))
        return max(numbers, default=0)

    def _replace(self, name: str, number: int) -> None:
        (self._folder / ".next").unlink(missing_ok=True)  # A link must not be written through.
        with synced(self._folder / ".next") as file:
            file.write(b"%d\n" % number)
        (self._folder / ".next").replace(self._folder / name)
        sync_folder(self._folder)


class _ReadOnlyWriter(Writer):
    """Lets a stage find that it is up to date, and refuses every change."""

    def sweep(self, *, keep_draft: bool = False) -> NoReturn:
        reason = "the project cannot be written to; make it writable, or choose another with --project"
        raise PermissionError(errno.EACCES, reason, str(self._folder))

    def publish(self, artifact: Artifact) -> None:
        if self._project.head_version(artifact.kind, artifact.name) != artifact.version:
            self.sweep()
