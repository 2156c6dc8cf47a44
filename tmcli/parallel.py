"""The one way that work is spread over cores and machines: a map whose results keep the order of its inputs."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tmcli import feedback
from tmcli.frozen import frozen

if TYPE_CHECKING:
    from tmcli.scheduler import Cluster

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@frozen
class Workers:
    jobs: int = 1
    # A cluster is used only once there is a folder that its workers share too.
    cluster: "Cluster | None" = None
    shared_folder: Callable[[], Path] | None = None

    def map(self, function: Callable[[T], R], items: Iterable[T], task: str | None = None) -> Iterator[R]:
        """Apply `function` on threads, only a few items ahead of the consumer. A named `task` shows its progress."""
        if self.jobs == 1:
            return _followed(map(function, items), items, task)
        return _followed(_ahead(ThreadPoolExecutor(self.jobs), function, items, 2 * self.jobs), items, task)

    def each(self, function: Callable[[T], R], items: Iterable[T], task: str | None = None) -> list[R]:
        return list(self.map(function, items, task))

    def spread(self, function: Callable[[T], R], items: Sequence[T], task: str | None = None) -> Iterator[R]:
        """As `map`, but on the cluster if there is one. So `function` may write files, but change no object."""
        if self.cluster is None or self.shared_folder is None:
            return self.map(function, items, task)
        executor, ahead = self.cluster.executor(), 4 * self.cluster.threads
        return _followed(
            _ahead(executor, self.cluster.shipped(function, self.shared_folder()), items, ahead), items, task
        )

    @property
    def breadth(self) -> int:
        """The number of items that `spread` works on at once."""
        return self.jobs if self.cluster is None or self.shared_folder is None else self.cluster.threads

    def __reduce__(self) -> tuple[Any, ...]:
        """A task on a cluster has one core."""
        return Workers, ()


def _ahead(
    executor: AbstractContextManager[Executor], function: Callable[[T], R], items: Iterable[T], most: int
) -> Iterator[R]:
    pending: deque[Future[R]] = deque()
    with executor as pool:
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                while len(pending) > most or (pending and pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


def _followed(results: Iterator[R], items: Iterable[Any], task: str | None) -> Iterator[R]:
    if task is None:
        yield from results
        return
    with feedback.progress(task, len(items) if isinstance(items, Sized) else None) as advance:
        for done, result in enumerate(results, 1):
            advance(done)
            yield result


SERIAL = Workers(1)
