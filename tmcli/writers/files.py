"""Output files that appear whole or not at all."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, cast

import portalocker

from tmcli.errors import InputError

STDOUT = Path("-")
_UNFINISHED, _LOCK = ".tmcli-unfinished", ".tmcli-lock"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` when the block ends without failure. A pipe is written to directly."""
    if path in (STDOUT, Path("/dev/stdout")):
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if is_stream(path):
        with _opened(path, "ab", path) as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))  # A link stays a link.
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    _remove_abandoned(target.parent)
    with _unfinished(target, path) as temporary:
        with _opened(temporary, "xb", path) as file:
            with suppress(OSError):
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)


@contextmanager
def _unfinished(target: Path, shown: Path) -> Iterator[Path]:
    """A hidden name beside `target`. A lock tells other runs that its writer is alive.

    The lock is on a file of its own, since Windows renames no open file.
    """
    path = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}{_UNFINISHED}")
    with ExitStack() as cleanup, _opened(path.with_suffix(_LOCK), "xb", shown) as lock:
        cleanup.callback(_remove, path, path.with_suffix(_LOCK))
        with suppress(portalocker.LockException):  # Where there are no locks, no run removes it either.
            portalocker.lock(lock, portalocker.LOCK_EX)
        yield path


def _remove_abandoned(folder: Path) -> None:
    """What killed runs were writing."""
    with suppress(OSError), os.scandir(folder) as entries:
        for path in [Path(own) for own in entries if own.name.endswith(_LOCK) and own.is_file(follow_symlinks=False)]:
            with suppress(OSError, portalocker.LockException):
                with path.open("r+b") as lock:
                    portalocker.lock(lock, portalocker.LOCK_EX | portalocker.LOCK_NB)
                    path.with_suffix(_UNFINISHED).unlink(missing_ok=True)
                path.unlink()


def _remove(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def is_stream(path: Path) -> bool:
    """Whether it names something that cannot be replaced by renaming, such as a pipe or an open descriptor."""
    is_descriptor = path in (STDOUT, Path("/dev/stdout"), Path("/dev/stderr")) or path.parent == Path("/dev/fd")
    return is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def suffix_of(path: Path) -> str:
    """The suffix that tells the format: `csv` for both `a.CSV` and `a.csv.gz`."""
    return (Path(path.stem) if is_packed(path) else path).suffix.lower().removeprefix(".")


@contextmanager
def replacing_packed(path: Path) -> Iterator[IO[bytes]]:
    """As `replacing`, and compressed if the name ends in .gz."""
    with replacing(path) as file, _packing(file) if is_packed(path) else nullcontext(file) as stream:
        yield stream


@contextmanager
def staged(file: IO[bytes]) -> Iterator[Path]:
    """A path in a scratch folder, copied to `file` afterwards: for libraries that seek, or hide a failed write."""
    with tempfile.TemporaryDirectory() as scratch:
        yield (path := Path(scratch, "whole"))
        with path.open("rb") as whole:
            shutil.copyfileobj(whole, file)


def _packing(file: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
    from isal import igzip

    return cast(IO[bytes], igzip.IGzipFile("", "wb", fileobj=file, mtime=0))  # type: ignore[no-untyped-call]


def _opened(path: Path, mode: str, shown: Path) -> IO[bytes]:
    try:
        return path.open(mode)
    except FileNotFoundError:
        raise InputError(f"cannot write {shown}: there is no folder {shown.parent}") from None
    except OSError as error:
        raise InputError(f"cannot write {shown}: {error.strerror}") from None
