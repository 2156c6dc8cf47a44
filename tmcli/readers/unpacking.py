"""Compressed files and archives, within the limit on unpacked size. Nothing is ever extracted under its own name."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from tmcli.errors import InputError
from tmcli.readers import limits

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")
BUFFER_BYTES = 1 << 16

Members = dict[str, Callable[[], Any]]


class Allowance:
    """How many bytes one file on disk may still unpack to, over all its layers."""

    def __init__(self, name: str, size: int) -> None:
        self._name = name
        self._limit = self._left = max(limits.UNPACK_FREE_BYTES, size * limits.UNPACK_RATIO)

    def check(self, size: int) -> None:
        if size > self._left:
            raise InputError(
                f"{self._name}: unpacks to over {self._limit // limits.MB:,} MB, the limit for a file of its size; "
                "if you trust it, unpack it yourself"
            )

    def spend(self, size: int) -> None:
        self.check(size)
        self._left -= size


class _Unpacked(io.RawIOBase):
    """A decompressor's output, with its many kinds of failure turned into one."""

    def __init__(self, name: str, stream: Any, allowance: Allowance) -> None:
        self._name, self._stream, self._allowance = name, stream, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with damage_reported(self._name):
            size: int = self._stream.readinto(buffer)
        self._allowance.spend(size)
        return size


@contextmanager
def damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # The decompressors and archive modules share no base class.
        raise InputError(f"{name}: cannot be unpacked; it is damaged, cut short or encrypted ({error})") from None


def guarded(name: str, stream: Any, allowance: Allowance) -> io.BufferedReader:
    return io.BufferedReader(_Unpacked(name, stream, allowance), BUFFER_BYTES)


def is_compressed(head: bytes) -> bool:
    return head.startswith((b"\x1f\x8b", b"\xfd7zXZ\0")) or (head.startswith(b"BZh") and head[4:10] == b"1AY&SY")


def decompressed(name: str, stream: io.BufferedReader, allowance: Allowance) -> io.BufferedReader:
    """The stream's content. Its first bytes decide, since downloads often lose or keep a `.gz` wrongly."""
    head = stream.peek(10)
    if not is_compressed(head):
        return stream
    if head.startswith(b"\x1f"):
        from isal import igzip

        return guarded(name, igzip.IGzipFile(fileobj=stream, mode="rb"), allowance)  # type: ignore[no-untyped-call]
    import bz2
    import lzma

    return guarded(name, (bz2.BZ2File if head.startswith(b"B") else lzma.LZMAFile)(stream), allowance)


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


@contextmanager
def seekable(stream: io.BufferedReader) -> Iterator[IO[bytes]]:
    """The stream itself if it can seek, or else a temporary copy."""
    if stream.seekable():
        yield stream
        return
    import shutil
    import tempfile

    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy, limits.BLOCK_BYTES)
        copy.seek(0)
        yield copy


def zip_members(name: str, file: IO[bytes], allowance: Allowance) -> Members:
    import zipfile

    with damage_reported(name):
        archive = zipfile.ZipFile(file)
    files = [info for info in archive.infolist() if not info.is_dir()]
    allowance.check(sum(info.file_size for info in files))
    return {info.filename: partial(archive.open, info) for info in files}


def tar_members(name: str, file: IO[bytes], allowance: Allowance) -> Members:
    import tarfile

    with damage_reported(name):
        archive = tarfile.TarFile(fileobj=file)
        files = [info for info in archive if info.isfile() or info.islnk()]
    allowance.check(sum(info.size for info in files))
    return {info.name: partial(archive.extractfile, info) for info in files}
