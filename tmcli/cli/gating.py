"""The flags that turn a score into an exit status."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from tmcli.errors import GateMissedError
from tmcli.evaluation.gates import Gate, Metrics, misses


@dataclass
class GateFlags:
    minima: Annotated[
        list[str] | None, Option("--min", metavar="METRIC=X", help="Exit with 1 below this; repeatable.")
    ] = None
    maxima: Annotated[
        list[str] | None, Option("--max", metavar="METRIC=X", help="Exit with 1 above this; repeatable.")
    ] = None

    def __post_init__(self) -> None:
        self.gates = [Gate.parse(text, True) for text in self.minima or ()]
        self.gates += [Gate.parse(text, False) for text in self.maxima or ()]

    def passes(self, metrics: Metrics) -> bool:
        return not misses(self.gates, metrics)

    def enforce(self, metrics: Metrics) -> None:
        if missed := misses(self.gates, metrics):
            raise GateMissedError(f"gate missed: {'; '.join(missed)}")
