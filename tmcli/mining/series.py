"""Counts over time, with what chance would give: their slopes, bursts and sparklines."""

from functools import cached_property

import numpy as np

from tmcli.arrays import Doubles, Longs
from tmcli.frozen import frozen
from tmcli.mining.association import excess

_BLOCKS = "▁▂▃▄▅▆▇█"
SPARKS = 40
# In a burst, the rate is at least this many times the usual one.
_BURST_RATE = 2.0
# What lasts for more than this share of the periods is an era, not a burst.
_LONGEST_BURST = 1 / 16
_LENGTHS = 24


@frozen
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
    # How many subjects of its kind each one was picked from.
    peers: Longs

    @cached_property
    def totals(self) -> Doubles:
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def expected(self) -> Doubles:
        rates: Doubles = self.totals / self.exposure.sum(axis=1).clip(1e-9)
        return self.exposure * rates[:, None]

    def threshold(self, looks: float) -> Doubles:
        """For each series, a G² or z² that chance seldom reaches in so many looks at it and at its peers."""
        return 2 * np.log(20.0 * self.peers * max(looks, 1))

    @cached_property
    def noise(self) -> Doubles:
        """The clumping, or less where neighbouring periods differ less: the rest is then what changes with time."""
        steps = np.diff(self.counts - self.expected, axis=1)
        spread: Doubles = (steps**2).sum(axis=1) / (2 * self.totals.clip(1))
        return spread.clip(1).clip(max=self.clumping)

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


@frozen
class Burst:
    row: int
    # The columns from `start` to before `end`.
    start: int
    end: int
    lift: float
    score: float


def bursts(series: Series) -> list[Burst]:
    """Stretches with a far higher rate than both the time around them and the whole; the strongest first."""
    periods, noise, threshold = len(series.times), series.noise, series.threshold(len(series.times))
    running = [np.pad(np.cumsum(table, axis=1), ((0, 0), (1, 0))) for table in (series.counts, series.expected)]
    longest = max(_LONGEST_BURST * periods, min(periods // 3, 3), 1)
    candidates = []
    for length in np.unique(np.geomspace(1, longest, _LENGTHS).round().astype(int)).tolist():
        observed, expected = (table[:, length:] - table[:, :-length] for table in running)
        rows, starts = np.nonzero(observed >= np.maximum(_BURST_RATE * expected, 3))
        observed, expected, reach = observed[rows, starts], expected[rows, starts], max(2 * length, periods // 12)
        before, after = (starts - reach).clip(0), (starts + length + reach).clip(max=periods)
        near, near_expected = (table[rows, after] - table[rows, before] for table in running)
        scores = excess(observed, near * expected / near_expected.clip(1e-9), near) / noise[rows]
        is_kept = excess(observed, expected, series.totals[rows]) / noise[rows] >= threshold[rows]
        is_kept &= (scores >= threshold[rows] / 2) & (
            observed * (near_expected - expected) >= _BURST_RATE * (near - observed) * expected
        )
        fields = rows, starts, starts + length, observed / expected.clip(1e-9), scores
        candidates.append([field[is_kept] for field in fields])
    merged = [np.concatenate(field) for field in zip(*candidates, strict=True)]
    order, is_taken, found = np.argsort(-merged[-1], kind="stable"), np.zeros(series.counts.shape, bool), []
    for row, start, end, lift, score in zip(*(field[order].tolist() for field in merged), strict=True):
        if not is_taken[row, start:end].any():
            is_taken[row, max(start - 1, 0) : end + 1] = True
            found.append(Burst(row, start, end, lift, score))
    return found
