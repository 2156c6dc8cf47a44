"""What was measured of one contender."""

import statistics
from dataclasses import dataclass, field

from benchmarks.contender import Scores


@dataclass
class Result:
    times: list[float] = field(default_factory=list)
    peak_mb: float | None = None
    scores: Scores = field(default_factory=dict)
    error: str | None = None

    @property
    def seconds(self) -> float | None:
        return statistics.median(self.times) if self.times else None


Results = dict[str, Result]  # by the contender's name
