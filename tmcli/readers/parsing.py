"""Runs document formats over their files, in order, on several processes once that pays."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from tmcli.checkpoints import NO_CHECKPOINTS, Checkpoints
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
_TASKS_FOR_A_WORKER, _QUEUED_FOR_A_JOB = 3, 24
# Starting workers takes about this long, so they start only when twice as much work is left.
WORKER_START_SECONDS = 0.12
# How long tasks are timed to tell that, and how much work each worker is then given at once.
_TRIAL_SECONDS, _STOCK_SECONDS = 0.02, 0.3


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


@dataclass
class _Entry:
    task: list[Piece]
    future: Future[list[Outcome]]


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
        # The time that some tasks took before there were workers.
        self._seconds, self._timed = 0.0, 0
        # How many more tasks go to the workers however busy they are.
        self._stock = 0

    def __enter__(self) -> "Parser":
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def parse(self, pieces: Iterable[Piece]) -> Iterator[list[tuple[Piece, Outcome]]]:
        """This process is one of the jobs: it takes the tasks for which no worker is free.

        Nothing is yielded until any workers have a stock of tasks, to be busy with while the caller loads libraries.
        """
        queue: deque[_Entry] = deque()
        for task in _tasks(pieces):
            pending = sum(not entry.future.done() for entry in queue)
            has_room = self._stock > 0 or pending < _TASKS_FOR_A_WORKER * (self._jobs - 1)
            self._stock -= 1
            if self._pool and has_room and not _is_plain_text(_work(task)):
                queue.append(_Entry(task, self._pool.submit(_parse_all, _work(task), self._options, self._checkpoints)))
            else:
                queue.append(_Entry(task, self._parse_here(task)))
            is_starting = self._stock > 0 or 0 < self._seconds < _TRIAL_SECONDS
            while queue and (
                len(queue) > _QUEUED_FOR_A_JOB * self._jobs or (queue[0].future.done() and not is_starting)
            ):
                yield self._next_of(queue)
        while queue:
            yield self._next_of(queue)

    def _next_of(self, queue: deque[_Entry]) -> list[tuple[Piece, Outcome]]:
        """Rather than wait for the first task, take back those that no worker has begun."""
        for entry in reversed(queue):
            if queue[0].future.done():
                break
            if entry.future.cancel():
                entry.future = self._parse_here(entry.task)
        first = queue.popleft()
        return list(zip(first.task, first.future.result(), strict=True))

    def _parse_here(self, task: list[Piece]) -> Future[list[Outcome]]:
        start, future, work = time.perf_counter(), Future[list[Outcome]](), _work(task)
        future.set_result(_parse_all(work, self._options, self._checkpoints))
        if self._pool is None and self._jobs > 1 and not _is_plain_text(work):
            self._seconds, self._timed = self._seconds + time.perf_counter() - start, self._timed + 1
            self._start_workers_if_worthwhile()
        return future

    def _start_workers_if_worthwhile(self) -> None:
        done = max(self._share_done(), 1e-6)
        left = self._seconds * (1 - done) / done
        if self._seconds >= min(_TRIAL_SECONDS, WORKER_START_SECONDS) and left >= 2 * WORKER_START_SECONDS:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            # Forking a process that has threads can copy a held lock.
            self._pool = ProcessPoolExecutor(self._jobs - 1, get_context("spawn"), initializer=_follow_parent)
            tasks = min(math.ceil(_STOCK_SECONDS * self._timed / self._seconds), _QUEUED_FOR_A_JOB)
            self._stock = tasks * (self._jobs - 1)


def _work(task: list[Piece]) -> _Work:
    return [(piece.format, piece.data) for piece in task]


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
    if _is_plain_text(work):
        checkpoints = NO_CHECKPOINTS
    sizes = [(format, len(data)) for format, data in work]
    checkpoint = checkpoints.named(sizes, memoryview(b"".join([data for _, data in work])))
    if saved := checkpoint.load():
        return [*map(_restored, saved)]
    outcomes = [_parse(format, data, options) for format, data in work]
    if checkpoint.is_worthwhile:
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
    import gc
    import multiprocessing
    import signal
    import threading

    def watch() -> None:
        parent = multiprocessing.parent_process()
        if parent is not None:
            parent.join()
            os._exit(1)

    gc.set_threshold(100_000)  # Imports and parsers make many objects and few cycles.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
