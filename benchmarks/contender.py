"""One side of a comparison: the commands to time, and how to read their score."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.process import Command

Scores = dict[str, float | None]


@dataclass(frozen=True)
class Contender:
    name: str
    commands: Sequence[Command]  # timed together, in a fresh folder on every run
    read_scores: Callable[[str], Scores] | None = None  # given the last command's standard output
    setup: Sequence[Command] = ()  # run once, untimed


def tmcli(*arguments: str | Path) -> Command:
    """A call of this environment's tmcli, or of the other build that TMCLI_PROGRAM names."""
    return [os.environ.get("TMCLI_PROGRAM") or Path(sys.executable).with_name("tmcli"), *arguments]


def metrics(*keys: str) -> Callable[[str], Scores]:
    """A reader of those `keys` that the `metrics` of a JSON summary has."""
    return lambda stdout: {key: value for key, value in json.loads(stdout)["metrics"].items() if key in keys}
