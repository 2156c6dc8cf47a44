"""File locks, which the operating system releases when a process ends, however it ends."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import portalocker

# Windows neither removes an open file nor renames a folder that holds one.
OPEN_FILES_STAY = os.name == "nt"


def try_exclusive(file: IO[bytes]) -> bool:
    try:
        portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
    except portalocker.AlreadyLocked:
        return False
    return True


def share(file: IO[bytes]) -> None:
    """Mark a file as being read until it is closed. Where locks are not supported, reading still works."""
    with suppress(portalocker.LockException):
        portalocker.lock(file, portalocker.LOCK_SH)


@contextmanager
def exclusive(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold the lock file at `path`, which exists only while somebody wants it."""
    while True:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = path.open("ab")
        except FileNotFoundError:  # A failed first build has just removed its empty folder.
            continue
        with file:
            if not try_exclusive(file):
                on_wait()
                portalocker.lock(file, portalocker.LOCK_EX)
            if not _still_at(file, path):
                continue
            try:
                yield
            finally:
                if OPEN_FILES_STAY:
                    file.close()
                with suppress(OSError):
                    path.unlink()
            return


def _still_at(file: IO[bytes], path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except FileNotFoundError:
        return False
