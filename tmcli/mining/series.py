"""Counts over time, with what chance would give: their slopes, bursts and sparklines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tmcli.arrays import Array, Doubles, Longs
from tmcli.mining.association import excess

_BLOCKS = "▁▂▃▄▅▆▇█"
SPARKS = 40
# In a burst, the rate is this many times the usual one.
_BURST_RATE = 3.0
# What lasts for more than this share of the periods is an era, not a burst.
_LONGEST_BURST = 1 / 8


@dataclass(frozen=True)
class Series:
    """A row for each subject, and a column for each period that has documents."""

    period: str
    # The numbers of those periods, ascending.
    times: Longs
    counts: Doubles
    # What the counts are shares of: all words, or all documents.
    exposure: Doubles
    # Occurrences come in clumps, by document, which widens chance by this factor.
    clumping: Doubles

    def take(self, rows: Array) -> "Series":
        return Series(self.period, self.times, self.counts[rows], self.exposure[rows], self.clumping[rows])

    @cached_property
    def totals(self) -> Doubles:
        return self.counts.sum(axis=1)

    @cached_property
    def expected(self) -> Doubles:
        return self.exposure * (self.totals / self.exposure.sum(axis=1).clip(1e-9))[:, None]

    def threshold(self, looks: float) -> float:
        """A G² or z² that chance seldom reaches, in so many looks at each series."""
        return float(2 * np.log(20 * max(len(self.counts), 1) * max(looks, 1)))

    def slopes(self) -> tuple[Doubles, Doubles]:
        """The z of a steady rise, and the rate in the later half of the material over that in the earlier."""
        counts, expected = self.counts, self.expected
        centres = (expected * self.times).sum(axis=1) / self.totals.clip(1e-9)
        offsets = self.times - centres[:, None]
        # A series that swings widely needs a steeper slope.
        swings = ((counts - expected) ** 2 / expected.clip(0.5)).mean(axis=1)
        variances = np.maximum(self.clumping, swings) * (expected * offsets**2).sum(axis=1)
        late, early = (
            ((counts * half).sum(axis=1) + 0.5) / ((expected * half).sum(axis=1) + 0.5)
            for half in (offsets > 0, offsets <= 0)
        )
        return (counts * offsets).sum(axis=1) / np.sqrt(variances.clip(1e-9)), late / early

    def sparkline(self, row: int) -> str:
        """Shares from zero to their highest. A blank stands for a stretch without documents."""
        elapsed = self.times - self.times[0]
        cells = elapsed // -(-(int(elapsed[-1]) + 1) // SPARKS)
        counts, exposure = (np.bincount(cells, table[row]) for table in (self.counts, self.exposure))
        # A stretch with little in it is drawn towards the mean, or one stray document would set the scale.
        prior = 0.1 * exposure[exposure > 0].mean() if exposure.any() else 1.0
        shares = (counts + (counts > 0) * prior * counts.sum() / max(exposure.sum(), 1)) / (exposure + prior)
        heights = np.ceil(shares / (shares.max() or 1) * (len(_BLOCKS) - 1)).astype(int)
        return "".join(_BLOCKS[height] if size else " " for height, size in zip(heights, exposure, strict=True))


@dataclass(frozen=True)
class Burst:
    row: int
    # The columns from `start` to before `end`.
    start: int
    end: int
    lift: float
    score: float


def bursts(series: Series) -> list[Burst]:
    """The strongest first: the high stretches of the likeliest path through two states (after Kleinberg 2002)."""
    periods = len(series.times)
    gains = (series.counts * np.log(_BURST_RATE) - (_BURST_RATE - 1) * series.expected).T / series.clumping
    cost = np.log(max(periods, 2))
    # How much better it is to be in the high state after each period than in the low.
    leads, lead = np.empty_like(gains), np.full(len(series.counts), -np.inf)
    for time in range(periods):
        leads[time] = lead = np.clip(lead, -cost, 0) + gains[time]
    is_high = np.zeros((periods + 2, len(series.counts)), bool)
    for time in reversed(range(periods)):
        is_high[time + 1] = leads[time] > np.where(is_high[time + 2], -cost, 0)
    rows, edges = np.nonzero(np.diff(is_high, axis=0).T)
    rows, starts, ends = rows[::2], edges[::2], edges[1::2]

    def within(table: Doubles) -> Doubles:
        running = np.pad(np.cumsum(table, axis=1), ((0, 0), (1, 0)))
        return running[rows, ends] - running[rows, starts]

    observed, expected = within(series.counts), within(series.expected)
    scores = excess(observed, expected, series.totals[rows]) / series.clumping[rows]
    is_kept = (scores >= series.threshold(periods / 10)) & (ends - starts <= max(_LONGEST_BURST * periods, 2))
    kept = np.flatnonzero(is_kept)[np.argsort(-scores[is_kept], kind="stable")]
    fields = rows, starts, ends, observed / expected.clip(1e-9), scores
    return [Burst(*values) for values in zip(*(field[kept].tolist() for field in fields), strict=True)]
