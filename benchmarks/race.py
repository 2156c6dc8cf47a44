"""Time contenders in turn, so that a drift in the machine's speed touches them all alike."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.contender import Contender
from benchmarks.process import Command, CommandFailed, Usage, run_process
from benchmarks.result import Result, Results
from benchmarks.targets import Target


@dataclass
class Race:
    contenders: list[Contender]
    targets: list[Target]
    runs: int = 3
    warm_up: bool = True  # an untimed first round compiles kernels and fills the file cache
    notes: list[str] = field(default_factory=list)


def run_race(race: Race, runs: int) -> Results:
    """A contender that fails drops out with its error; the others go on."""
    results = {contender.name: Result() for contender in race.contenders}
    rounds = ["setup", *["warm-up"] * race.warm_up, *(f"run {number + 1} of {runs}" for number in range(runs))]
    for title in rounds:
        for contender in race.contenders:
            if results[contender.name].error:
                continue
            show_progress(f"{title}: {contender.name}")
            try:
                usages = run_in_fresh_folder(contender.setup if title == "setup" else contender.commands)
                if title.startswith("run"):
                    record(results[contender.name], contender, usages)
            except CommandFailed as error:
                results[contender.name] = Result(error=str(error))
    show_progress("")
    return results


def run_in_fresh_folder(commands: Sequence[Command]) -> list[Usage]:
    with tempfile.TemporaryDirectory(prefix="tmcli-run-") as folder:
        return [run_process(command, Path(folder)) for command in commands]


def record(result: Result, contender: Contender, usages: list[Usage]) -> None:
    result.times.append(sum(usage.seconds for usage in usages))
    result.peak_mb = max(result.peak_mb or 0, *(usage.peak_mb for usage in usages))
    if contender.read_scores:
        stdout = usages[-1].stdout
        try:
            result.scores = contender.read_scores(stdout)
        except (ValueError, LookupError, TypeError) as error:
            raise CommandFailed(f"no score in its output: {stdout[:200]!r}") from error


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
