"""Notes and progress for whoever is watching. Code below the command line reports here, and never prints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

Advance = Callable[[float], None]


class Listener:
    """Ignores everything; the command line installs one that writes to standard error."""

    def note(self, message: str) -> None:
        pass

    @contextmanager
    def progress(self, task: str, total: float | None) -> Iterator[Advance]:
        yield lambda _: None


listener = Listener()


def note(message: str) -> None:
    listener.note(message)


@cache
def note_once(message: str) -> None:
    note(message)


@contextmanager
def progress(task: str, total: float | None) -> Iterator[Advance]:
    """Follow some work; call the yielded function with the amount done so far."""
    with listener.progress(task, total) as advance:
        yield advance
