"""Runs document formats over their files, in order, on several processes once that pays."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from tmcli.checkpoints import Checkpoints
from tmcli.readers import limits
from tmcli.readers.layout import Place
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError, Record
from tmcli.readers.registry import FORMATS
from tmcli.readers.source import Source

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

_TASK_BYTES = 256 << 10
_TASK_PIECES = 128
_TASKS_FOR_A_WORKER, _QUEUED_FOR_A_JOB = 3, 12
# Starting workers takes about this long, so they start only when several times as much work is left.
WORKER_START_SECONDS = 0.12


class Piece(NamedTuple):
    """A file, or one document's bytes from a file of many."""

    format: str
    data: bytes
    file: str
    line: int
    place: Place
    whole_file: bool


Outcome = list[Record] | MalformedError
# The format and the bytes of some pieces.
_Work = list[tuple[str, bytes]]


def pieces(source: Source) -> Iterator[Piece]:
    module = FORMATS[source.format].load()
    split = getattr(module, "split", None)
    whole_file = split is None or (hasattr(module, "is_whole") and module.is_whole(source.name, source.stream.peek(1)))
    try:
        for line, data in split(source.stream) if split else [(1, source.read_whole())]:
            yield Piece(source.format, data, source.name, line, source.place, whole_file)
    except MalformedError as error:
        source.reject(error.line, error.reason)


class Parser:
    """A context manager, which stops the workers if any were started."""

    def __init__(
        self, options: ReadOptions, jobs: int, share_done: Callable[[], float], checkpoints: Checkpoints
    ) -> None:
        self._options, self._jobs, self._share_done, self._checkpoints = options, jobs, share_done, checkpoints
        self._pool: ProcessPoolExecutor | None = None
        self._seconds = 0.0

    def __enter__(self) -> "Parser":
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def parse(self, pieces: Iterable[Piece]) -> Iterator[list[tuple[Piece, Outcome]]]:
        """This process is one of the jobs: it takes the tasks for which no worker is free."""
        queue: deque[tuple[list[Piece], Future[list[Outcome]]]] = deque()
        for task in _tasks(pieces):
            work = [(piece.format, piece.data) for piece in task]
            has_room = sum(not future.done() for _, future in queue) < _TASKS_FOR_A_WORKER * (self._jobs - 1)
            if self._pool and has_room and not _is_plain_text(work):
                queue.append((task, self._pool.submit(_parse_all, work, self._options, self._checkpoints)))
            else:
                queue.append((task, self._parse_here(work)))
            while queue and (queue[0][1].done() or len(queue) > _QUEUED_FOR_A_JOB * self._jobs):
                task, future = queue.popleft()
                yield list(zip(task, future.result(), strict=True))
        for task, future in queue:
            yield list(zip(task, future.result(), strict=True))

    def _parse_here(self, work: _Work) -> Future[list[Outcome]]:
        start, future = time.perf_counter(), Future[list[Outcome]]()
        future.set_result(_parse_all(work, self._options, self._checkpoints))
        if self._pool is None and self._jobs > 1 and not _is_plain_text(work):
            self._seconds += time.perf_counter() - start
            self._start_workers_if_worthwhile()
        return future

    def _start_workers_if_worthwhile(self) -> None:
        done = max(self._share_done(), 1e-6)
        left = self._seconds * (1 - done) / done
        if self._seconds >= WORKER_START_SECONDS / 2 and left >= 4 * WORKER_START_SECONDS:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            # Forking a process that has threads can copy a held lock.
            self._pool = ProcessPoolExecutor(self._jobs - 1, get_context("spawn"), initializer=_follow_parent)


def _is_plain_text(work: _Work) -> bool:
    """Decoding it costs no more than sending it to a worker, or loading it from a checkpoint, would."""
    return all(format == "text" for format, _ in work)


def _tasks(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    task: list[Piece] = []
    size = 0
    for piece in pieces:
        task.append(piece)
        size += len(piece.data)
        if size >= _TASK_BYTES or len(task) >= _TASK_PIECES:
            yield task
            task, size = [], 0
    if task:
        yield task


def _parse_all(work: _Work, options: ReadOptions, checkpoints: Checkpoints) -> list[Outcome]:
    checkpoint = checkpoints.named(*(part for format, data in work for part in (format, memoryview(data))))
    if saved := checkpoint.load():
        return [*map(_restored, saved)]
    outcomes = [_parse(format, data, options) for format, data in work]
    if checkpoint.is_worthwhile and not _is_plain_text(work):
        with suppress(TypeError):  # Metadata that is not plain data.
            checkpoint.save([*map(_plain, outcomes)])
    return outcomes


def _plain(outcome: Outcome) -> Any:
    if isinstance(outcome, MalformedError):
        return {"reason": outcome.reason, "line": outcome.line}
    return [{**vars(record), "date": record.date and record.date.isoformat()} for record in outcome]


def _restored(plain: Any) -> Outcome:
    if isinstance(plain, dict):
        return MalformedError(**plain)
    return list(map(_restored_record, plain))


def _restored_record(plain: dict[str, Any]) -> Record:
    fields: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in plain.items()}
    fields["date"] = plain["date"] and datetime.fromisoformat(plain["date"])
    return Record(**fields)


def _parse(format: str, data: bytes, options: ReadOptions) -> Outcome:
    try:
        records = list(FORMATS[format].load().parse(data, options))
    except MalformedError as error:
        return error
    if any(len(record.text) > limits.DOCUMENT_BYTES for record in records):
        return MalformedError(limits.TOO_LONG)
    return records


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    import multiprocessing
    import signal
    import threading

    def watch() -> None:
        parent = multiprocessing.parent_process()
        if parent is not None:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
