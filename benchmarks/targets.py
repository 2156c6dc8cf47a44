"""The kinds of target that a suite can set, and whether results meet them."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.result import Results


@dataclass(frozen=True)
class Verdict:
    contender: str
    quantity: str
    value: float | None
    target: str
    outcome: str


@dataclass(frozen=True)
class Target:
    contender: str
    quantity: str
    measure: Callable[[Results], float | None]  # None if a contender failed or gave no such score
    bound: float | None  # None shows the quantity without judging it
    is_ceiling: bool = False

    def judge(self, results: Results) -> Verdict:
        value = self.measure(results)
        if value is None:
            outcome = "failed" if results[self.contender].error else "not measured"
        elif self.bound is None:
            outcome = ""
        else:
            outcome = "met" if (value <= self.bound if self.is_ceiling else value >= self.bound) else "MISSED"
        target = "" if self.bound is None else f"{'<=' if self.is_ceiling else '>='} {self.bound:g}"
        return Verdict(self.contender, self.quantity, value, target, outcome)


def ratio(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top and bottom else None


def faster_than(who: str, peer: str, times: float | None) -> Target:
    return Target(who, f"speed / {peer}", lambda results: ratio(results[peer].seconds, results[who].seconds), times)


def time_within(who: str, peer: str, times: float) -> Target:
    def measure(results: Results) -> float | None:
        return ratio(results[who].seconds, results[peer].seconds)

    return Target(who, f"time / {peer}", measure, times, is_ceiling=True)


def no_more_memory(who: str, peer: str) -> Target:
    def measure(results: Results) -> float | None:
        return ratio(results[who].peak_mb, results[peer].peak_mb)

    return Target(who, f"memory / {peer}", measure, 1, is_ceiling=True)


def memory_within(who: str, megabytes: float) -> Target:
    return Target(who, "peak MB", lambda results: results[who].peak_mb, megabytes, is_ceiling=True)


def throughput(who: str, megabytes: float, per_second: float) -> Target:
    return Target(who, "MB/s of text", lambda results: ratio(megabytes, results[who].seconds), per_second)


def score(who: str, metric: str, bound: float, is_ceiling: bool = False) -> Target:
    return Target(who, metric, lambda results: results[who].scores.get(metric), bound, is_ceiling)


def score_over_best(who: str, peers: list[str], metric: str) -> Target:
    def measure(results: Results) -> float | None:
        theirs = [results[peer].scores.get(metric) for peer in peers]
        found = ratio(results[who].scores.get(metric), max(filter(None, theirs), default=None))
        return found and round(found, 5)  # tmcli rounds its scores, which must not lose it a tie.

    return Target(who, f"{metric} / best peer", measure, 1)
