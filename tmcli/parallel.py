"""The one way that work is spread over cores: a map whose results keep the order of its inputs."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from tmcli import feedback

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    jobs: int = 1

    def map(self, function: Callable[[T], R], items: Iterable[T], task: str | None = None) -> Iterator[R]:
        """Apply `function` on threads, only a few items ahead of the consumer. A named `task` shows its progress."""
        results = map(function, items) if self.jobs == 1 else self._ahead(function, items)
        if task is None:
            yield from results
            return
        with feedback.progress(task, len(items) if isinstance(items, Sized) else None) as advance:
            for done, result in enumerate(results, 1):
                advance(done)
                yield result

    def each(self, function: Callable[[T], R], items: Iterable[T], task: str | None = None) -> list[R]:
        return list(self.map(function, items, task))

    def _ahead(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        pool = ThreadPoolExecutor(self.jobs)
        pending: deque[Future[R]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                while len(pending) > 2 * self.jobs or (pending and pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


SERIAL = Workers(1)
