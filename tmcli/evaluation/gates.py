"""Bounds that a user sets on metrics."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tmcli.errors import InputError, unknown

Metrics = Mapping[str, float | None]


@dataclass(frozen=True)
class Gate:
    metric: str
    bound: float
    is_minimum: bool

    @classmethod
    def parse(cls, text: str, is_minimum: bool) -> "Gate":
        metric, _, number = text.rpartition("=")
        try:
            bound = float(number.removesuffix("%").replace(",", ".")) / (100 if number.endswith("%") else 1)
        except ValueError:
            bound = math.nan
        if not metric.strip() or not math.isfinite(bound):
            raise InputError(
                f"--{'min' if is_minimum else 'max'} takes METRIC=NUMBER, as in macro_f1=0.8, not {text!r}"
            )
        return cls(metric.strip(), bound, is_minimum)

    def value(self, metrics: Metrics) -> float | None:
        for name in (self.metric, self.metric.lower().replace("-", "_")):
            if name in metrics:
                return metrics[name]
        raise unknown("metric", self.metric, [name for name in metrics if ":" not in name])

    def miss(self, metrics: Metrics) -> str | None:
        """How the bound is missed, if it is. A metric that is undefined misses every bound."""
        value = self.value(metrics)
        if value is not None and (value >= self.bound - 1e-12 if self.is_minimum else value <= self.bound + 1e-12):
            return None
        side = "below the minimum" if self.is_minimum else "above the maximum"
        if value is None:
            return f"{self.metric} is undefined, which counts as {side} of {self.bound:g}"
        return f"{self.metric} is {value:.6g}, {side} of {self.bound:g}"


def misses(gates: Sequence[Gate], metrics: Metrics) -> list[str]:
    return [miss for gate in gates if (miss := gate.miss(metrics))]
