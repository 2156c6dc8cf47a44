"""Bounds that a user sets on metrics, and the verdicts on them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from tmcli.errors import GateMissedError, InputError, unknown
from tmcli.evaluation.names import PER_CLASS, is_known, label_key, scale_of, spelled
from tmcli.frozen import frozen

Metrics = Mapping[str, float | None]
# A score that equals its bound but for rounding meets it.
SLACK = 1e-12


@frozen
class Verdict:
    gate: str
    passed: bool
    reason: str


@frozen
class Gate:
    metric: str
    bound: float
    is_minimum: bool

    @classmethod
    def parse(cls, text: str, is_minimum: bool) -> "Gate":
        metric, _, number = text.rpartition("=")
        gate = cls(spelled(metric), parse_number(number), is_minimum)
        if not gate.metric or gate.metric[-1] in "<>" * (":" not in gate.metric) or not math.isfinite(gate.bound):
            raise InputError(f"{gate.flag} takes METRIC=NUMBER, as in macro_f1=0.8, not {text!r}")
        if is_known(gate.metric):
            gate._check_bound()
        return gate

    @property
    def flag(self) -> str:
        return "--min" if self.is_minimum else "--max"

    def __str__(self) -> str:
        return f"{self.flag} {self.metric}={self.bound:g}"

    def verdict(self, metrics: Metrics) -> Verdict:
        """A metric that is undefined misses every bound."""
        name = next((name for name in metrics if label_key(name) == label_key(self.metric)), None)
        if name is None:
            raise unknown("metric", self.metric, [name for name in metrics if ":" not in name])
        self._check_bound()
        value, (side, limit) = metrics[name], ("below", "minimum") if self.is_minimum else ("above", "maximum")
        bound = f"{side} the {limit} of {self.bound:g}"
        if value is None:
            return Verdict(str(self), False, f"{name} is undefined, which counts as {bound}")
        passed = value >= self.bound - SLACK if self.is_minimum else value <= self.bound + SLACK
        return Verdict(str(self), passed, f"{name} is {value:.6g}, {'not ' * passed}{bound}")

    def _check_bound(self) -> None:
        scale = scale_of(self.metric)
        if not scale.low <= self.bound <= scale.high:
            side = f"above {scale.high:g}" if self.bound > scale.high else f"below {scale.low:g}"
            hint = f"; write {self.bound / 100:g} or {self.bound:g}%" if scale.high < self.bound <= 100 else ""
            raise InputError(f"{self}: {self.metric} is never {side}{hint}")


def parse_number(text: str) -> float:
    """From 0.8, 0,8 or 80%; NaN from anything else."""
    try:
        return float(text.strip().removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    except ValueError:
        return math.nan


def check_together(gates: Sequence[Gate]) -> None:
    for low in gates:
        for high in gates:
            if low.is_minimum and not high.is_minimum and low.metric == high.metric and low.bound > high.bound:
                raise InputError(f"no score can meet both {low} and {high}")


def all_metrics(summary: Mapping[str, Any]) -> Metrics:
    """Those of an evaluation, with each class's as `recall:spam`."""
    classes = summary.get("classes", {}).items()
    return {**summary["metrics"], **{f"{m}:{name}": scores[m] for name, scores in classes for m in PER_CLASS}}


def not_worse(metric: str, baseline: str, row: Mapping[str, Any], tolerance: float | None) -> Verdict:
    """On a row of a leaderboard. It fails if it is significantly worse, or worse by more than the tolerance."""
    gate, name = f"{row['name']} is no worse than {baseline}", row["name"]
    if row["difference"] is None:
        return Verdict(gate, False, f"{metric} is undefined for {name if row['score'] is None else baseline}")
    loss = -row["difference"] if scale_of(metric).higher_is_better else row["difference"]
    how = f"{name} is {'worse' if loss > 0 else 'better'} than {baseline} by {abs(loss):.4g} in {metric}"
    how = f"{how if loss else f'{name} equals {baseline} in {metric}'} (p = {row['p_value']:.3g})"
    if row["verdict"] == "worse":
        return Verdict(gate, False, f"{how}, which is significant")
    if tolerance is not None and loss > tolerance + SLACK:
        return Verdict(gate, False, f"{how}, more than the tolerance of {tolerance:g}")
    return Verdict(gate, True, how)


def enforce(verdicts: Sequence[Verdict]) -> None:
    if missed := [verdict.reason for verdict in verdicts if not verdict.passed]:
        raise GateMissedError(f"gate missed: {'; '.join(missed)}")
