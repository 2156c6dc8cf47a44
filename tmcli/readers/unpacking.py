"""Compressed files and archives, within the limit on unpacked size. Nothing is ever extracted under its own name."""

import io
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from tmcli.errors import InputError
from tmcli.readers import limits

if TYPE_CHECKING:
    import tarfile
    import zipfile

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")
BUFFER_BYTES = 1 << 16

# By name, what opens each. A small one comes as its bytes, since streams would cost more to set up than to read.
Members = dict[str, Callable[[], bytes | IO[bytes] | None]]
_SMALL_BYTES = BUFFER_BYTES
_ZIP_HEADER = struct.Struct("<4s22xHH")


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


def _guarded(name: str, stream: Any, allowance: Allowance) -> io.BufferedReader:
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

        return _guarded(name, igzip.IGzipFile(fileobj=stream, mode="rb"), allowance)  # type: ignore[no-untyped-call]
    import bz2
    import lzma

    return _guarded(name, (bz2.BZ2File if head.startswith(b"B") else lzma.LZMAFile)(stream), allowance)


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
    return {info.filename: partial(_zip_member, archive, file, info) for info in files}


def _zip_member(archive: "zipfile.ZipFile", file: IO[bytes], info: "zipfile.ZipInfo") -> bytes | IO[bytes]:
    """`zipfile` takes three times as long over a small file, and is left whatever is large, unusual or damaged."""
    if max(info.file_size, info.compress_size) <= _SMALL_BYTES and info.compress_type in (0, 8):  # Stored or deflated.
        from isal import isal_zlib

        with suppress(struct.error, isal_zlib.error):  # type: ignore[arg-type]
            file.seek(info.header_offset)
            mark, *skipped = _ZIP_HEADER.unpack(file.read(_ZIP_HEADER.size))
            data = file.read(sum(skipped) + info.compress_size)[sum(skipped) :]
            if info.compress_type:
                data = isal_zlib.decompressobj(-15).decompress(data, info.file_size + 1)
            if is_zip(mark) and len(data) == info.file_size and isal_zlib.crc32(data) == info.CRC:
                return data
    return archive.open(info)


def tar_members(name: str, file: IO[bytes], allowance: Allowance) -> Members:
    import tarfile

    with damage_reported(name):
        archive = tarfile.TarFile(fileobj=file)
        files = [info for info in archive if info.isfile() or info.islnk()]
        # `tarfile` takes a damaged header, or none, for the end of the archive.
        file.seek(archive.offset)
        blocks = iter(partial(file.read, tarfile.BLOCKSIZE), b"")
        if next(blocks, None) != bytes(tarfile.BLOCKSIZE) or any(map(is_tar, blocks)):
            raise ValueError(f"the list of its files breaks off at byte {archive.offset:,}")
    allowance.check(sum(info.size for info in files))
    return {info.name: partial(_tar_member, archive, file, info) for info in files}


def _tar_member(archive: "tarfile.TarFile", file: IO[bytes], info: "tarfile.TarInfo") -> bytes | IO[bytes] | None:
    if info.size <= _SMALL_BYTES and info.isfile() and not info.issparse():
        file.seek(info.offset_data)
        if len(data := file.read(info.size)) == info.size:
            return data
    return archive.extractfile(info)


def member_stream(name: str, open_member: Callable[[], Any], allowance: Allowance) -> io.BufferedReader:
    with damage_reported(name):
        content = open_member()
    if not isinstance(content, bytes):
        return _guarded(name, content, allowance)
    allowance.spend(len(content))
    return io.BufferedReader(io.BytesIO(content), len(content) + 1)
