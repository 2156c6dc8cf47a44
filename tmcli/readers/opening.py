"""From the paths that a user gave to open sources, one at a time, each with its format and its place."""

import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tmcli.errors import InputError
from tmcli.readers import layout, recognition, unpacking
from tmcli.readers.files import STDIN, beir_corpus, files_by_location, is_junk, is_pipe
from tmcli.readers.layout import Place
from tmcli.readers.options import ReadOptions
from tmcli.readers.source import Account, Source
from tmcli.readers.unpacking import Allowance

_ABOUT_NOTE = "passed over read-me, licence and other accompanying files"


class Opener:
    """Iterating yields each source while it is open, and closes it when the next is asked for."""

    def __init__(
        self, paths: Sequence[str], options: ReadOptions, account: Account, wanted: frozenset[str], by_folder: bool
    ) -> None:
        self._paths, self._options, self._account, self._wanted = paths, options, account, wanted
        # Classes are known to be folders, so a set that holds only one of them still has labels.
        self._by_folder = by_folder
        self._files = files_by_location(paths)
        self._sizes = {name: os.path.getsize(name) for name in self._files.values()}
        self._pipes = [path for path in paths if is_pipe(path)]
        self.bytes_total = None if self._pipes else sum(self._sizes.values())
        self.bytes_read = 0
        # How far into the current file the reading is.
        self._within: Callable[[], int] = int
        self._finished = 0

    def update_progress(self) -> None:
        self.bytes_read = self._finished + self._within()

    def share_done(self) -> float:
        self.update_progress()
        return self.bytes_read / self.bytes_total if self.bytes_total else 0.0

    def __iter__(self) -> Iterator[Source]:
        named = {str(Path(path)) for path in self._paths}
        for name, place in self._placed_files(named):
            try:
                file = open(name, "rb", unpacking.BUFFER_BYTES)  # noqa: SIM115
            except OSError as error:
                raise InputError(f"{name}: {error.strerror}") from None
            with file:
                assert isinstance(file, io.BufferedReader)
                self._within = file.tell
                try:
                    yield from self._unpack(name, file, self._sizes[name], place, name in named)
                finally:
                    self._within = int
            self._finished += self._sizes[name]
        for path in self._pipes:
            yield from self._pipe(path)
        self._finished = self.bytes_total or self._finished

    def _placed_files(self, named: set[str]) -> list[tuple[str, Place]]:
        if not self._sizes:
            return []
        if len(self._paths) == 1 and named == self._sizes.keys():
            return [(name, Place(os.path.basename(name), alone=True)) for name in named]
        roots = [os.path.abspath(path) for path in self._paths if os.path.isdir(path)]
        paths = {name: tuple(location.split(os.sep)) for location, name in self._files.items()}
        about = layout.describing_files(list(paths.values())) if roots else set()
        for name in [name for name, path in paths.items() if path in about and name not in named]:
            self._account.note(_ABOUT_NOTE, name)
            del paths[name]
        # The folder that the user named is not itself a class.
        below_root = len(roots) == 1 and min(map(len, paths.values()), default=0) > len(Path(roots[0]).parts) + 1
        places = layout.places(list(paths.values()), keep_sole_class=self._by_folder and below_root)
        return list(zip(paths, places, strict=True))

    def _pipe(self, path: str) -> Iterator[Source]:
        name = "standard input" if path == STDIN else path
        place = Place(alone=True)
        with _open_pipe(path) as stream:
            head = stream.peek(1)
            if not (unpacking.is_compressed(head) or unpacking.is_zip(head) or unpacking.is_tar(head)):
                yield from self._source(name, stream, place, named=True, live=True)
                return
            with unpacking.seekable(stream) as copy:
                size = copy.seek(0, os.SEEK_END)
                copy.seek(0)
                yield from self._unpack(name, io.BufferedReader(copy), size, place, named=True)  # type: ignore[arg-type]

    def _unpack(self, name: str, file: io.BufferedReader, size: int, place: Place, named: bool) -> Iterator[Source]:
        allowance = Allowance(name, size)
        stream = unpacking.decompressed(name, file, allowance)
        head = stream.peek(1)
        if unpacking.is_tar(head):
            list_members = unpacking.tar_members
        elif unpacking.is_zip(head) and recognition.is_archive_name(name, self._options):
            list_members = unpacking.zip_members
        else:
            yield from self._source(name, stream, place, named)
            return
        with unpacking.seekable(stream) as archive:
            allowance = Allowance(name, size)
            members = list_members(name, archive, allowance)
            for done, (member, inner) in enumerate(self._placed_members(name, members, place)):
                self._within = partial(int, size * done / len(members))
                member_name = f"{name}/{member}"
                with unpacking.member_stream(member_name, members[member], allowance) as content:
                    stream = unpacking.decompressed(member_name, content, allowance)
                    yield from self._source(member_name, stream, inner, named=False)

    def _placed_members(self, name: str, members: unpacking.Members, outer: Place) -> Iterator[tuple[str, Place]]:
        split = ((tuple(p for p in member.replace("\\", "/").split("/") if p.strip(".")), member) for member in members)
        paths = {path: member for path, member in sorted(split) if path and not any(map(is_junk, path))}
        top = min(map(len, paths), default=0)
        if corpus := beir_corpus(path[-1] for path in paths if len(path) == top):
            paths = {path: member for path, member in paths.items() if path[-1] == corpus}
        for path in sorted(layout.describing_files(list(paths))):
            self._account.note(_ABOUT_NOTE, f"{name}/{paths.pop(path)}")
        # Of several archives, each often holds one class.
        places = layout.places(list(paths), keep_sole_class=self._by_folder or len(self._sizes) > 1)
        for member, inner in zip(paths.values(), places, strict=True):
            id = inner.id if len(self._sizes) <= 1 else f"{outer.id}/{inner.id}"
            alone = outer.alone and len(paths) == 1
            yield member, Place(id, outer.label or inner.label, inner.part or outer.part, alone)

    def _source(
        self, name: str, stream: io.BufferedReader, place: Place, named: bool, live: bool = False
    ) -> Iterator[Source]:
        format = recognition.recognise(name, stream.peek(1), self._options, self._wanted, place.alone, named, live)
        if format is None:
            self._account.note("passed over files of unknown type", name)
        else:
            yield Source(name, stream, format, self._options, self._account, place, self._wanted, live)


def _open_pipe(path: str) -> io.BufferedReader:
    if path != STDIN:
        return io.BufferedReader(io.FileIO(path), unpacking.BUFFER_BYTES)
    return io.BufferedReader(_Borrowed(sys.stdin.buffer), unpacking.BUFFER_BYTES)


class _Borrowed(io.RawIOBase):
    """Standard input as a raw stream: a read returns what has arrived, and closing leaves it open."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)
