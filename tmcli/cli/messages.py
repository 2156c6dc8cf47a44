"""All that goes to standard error: notes, progress bars and failures."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tmcli.escaping import inert_lines
from tmcli.feedback import Advance, Listener

# Shorter work gets no bar, and so does not pay for importing rich.
_SECONDS_BEFORE_A_BAR = 0.7


def complain(message: str) -> None:
    with suppress(OSError):
        sys.stdout.flush()
    with suppress(OSError):
        print(f"error: {inert_lines(message)}", file=sys.stderr)


class StandardError(Listener):
    def __init__(self) -> None:
        self._bars: Any = None
        self._lock = threading.Lock()

    def note(self, message: str) -> None:
        sys.stderr.write(f"note: {inert_lines(message)}\n")

    @contextmanager
    def progress(self, task: str, total: float | None) -> Iterator[Advance]:
        due, bar = time.monotonic() + _SECONDS_BEFORE_A_BAR, None

        def advance(done: float) -> None:
            nonlocal bar
            if time.monotonic() >= due:
                with self._lock:
                    if bar is None:
                        bar = self._started().add_task(task, total=total)
                    self._bars.update(bar, completed=done)

        try:
            yield advance if sys.stderr.isatty() else lambda _: None
        finally:
            if bar is not None:
                with self._lock:
                    self._bars.remove_task(bar)
                    if not self._bars.tasks:
                        self._bars.stop()

    def _started(self) -> Any:
        from rich.console import Console
        from rich.progress import Progress

        self._bars = self._bars or Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._bars.start()
        return self._bars
