"""Run one whole process, and measure its wall time and peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

MAXRSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class CommandFailed(Exception):
    """A command could not start, or exited with an error."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_mb: float
    stdout: str


def run_process(command: Command, folder: Path) -> Usage:
    """Run in `folder`. The memory is that of the largest process in the tree, as wait4 reports it."""
    # Without the variable, tmcli keeps its project in `folder` and leaves the user's alone.
    environment = {key: value for key, value in os.environ.items() if key != "TMCLI_PROJECT"}
    shown = " ".join(Path(word).name for word in command[:2])
    # Files rather than pipes, which would fill up while we wait.
    with (
        tempfile.TemporaryFile("w+", errors="replace") as stdout,
        tempfile.TemporaryFile("w+", errors="replace") as stderr,
    ):
        start = time.perf_counter()
        try:
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
        except OSError as error:
            raise CommandFailed(f"`{shown}` did not start: {error}") from error
        _, status, resources = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            stderr.seek(0)
            last_lines = "\n".join(stderr.read().strip().splitlines()[-5:])
            raise CommandFailed(f"`{shown}` exited with {process.returncode}: {last_lines}")
        stdout.seek(0)
        return Usage(seconds, resources.ru_maxrss * MAXRSS_UNIT_BYTES / 1e6, stdout.read())
