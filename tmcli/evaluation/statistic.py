"""A score as a function of sums over items. In that form any score gets an interval and a paired test."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, replace

import numpy as np

from tmcli.arrays import Array, Doubles, Longs
from tmcli.evaluation.names import Scale
from tmcli.frozen import frozen

_Z = 1.959963984540054
_LEAST_FREEDOM = 10
# Up to this many documents, a class's own variance is no guide.
FEW = 10
# The Poisson means under which at least 0, 1, 2, 3 and 4 events come one time in twenty.
_RARE_MEANS = (0.0, 0.0513, 0.3554, 0.8177, 1.3663)


@frozen
class Statistic:
    # Along the first axis, what each independent item adds: a query, a sentence, or a group of documents.
    sums: Doubles
    # From totals, which may have more axes in front, to the score or to a score for each class; NaN if undefined.
    formula: Callable[[Doubles], Doubles]
    # The number of trials behind a share, which alone says how sure a share of 0 or 1 is.
    trials: Array | float | None = None
    # Degrees of freedom of the variance, where it is an estimate of its own and not tied to the share.
    freedom: float = math.inf

    @classmethod
    def mean(cls, values: Array, groups: "Groups | None" = None) -> "Statistic":
        groups = groups or Groups(np.arange(len(values)), len(values))
        return cls(groups.sums(values, None), lambda totals: totals[..., 0] / totals[..., 1], len(values))

    def at(self, totals: Doubles) -> Doubles:
        with np.errstate(all="ignore"):
            scores = np.asarray(self.formula(totals), np.float64)
        return np.where(np.isfinite(scores), scores, np.nan)

    @property
    def value(self) -> Doubles:
        return self.at(self.sums.sum(axis=0))

    def of_class(self, number: int) -> "Statistic":
        """From one whose last axis is that of the classes."""
        trials = None if self.trials is None else np.asarray(self.trials)[number]
        return replace(self, sums=self.sums[..., [number]], formula=lambda t: self.formula(t)[..., 0], trials=trials)

    def shifts(self) -> Doubles:
        """How the score changes as each item in turn is left out."""
        totals = self.sums.sum(axis=0)
        return np.nan_to_num(self.at(totals - self.sums) - self.at(totals), copy=False)

    def interval(self, scale: Scale) -> tuple[Doubles, Doubles]:
        """At 95%, from the jackknife's variance: Wilson's for a score with two bounds, and else on a log scale."""
        count, value = len(self.sums), self.value
        variance = self.shifts().var(axis=0) * (count - 1)
        with np.errstate(all="ignore"):
            if math.isfinite(width := scale.high - scale.low):
                share = np.clip((value - scale.low) / width, 0, 1)
                spread = share * (1 - share) * width**2
                counted = count if self.trials is None else self.trials
                trials = np.where((variance > 1e-24) & (spread > 1e-12), spread / variance, counted)
                trials = trials * (_Z / student(self.freedom)) ** 2
                low, high = (scale.low + width * end for end in wilson(share, trials))
                return np.clip(low, scale.low, value), np.clip(high, value, scale.high)
            bound = scale.low if math.isfinite(scale.low) else scale.high
            gap, quantile = value - bound, student(count - 1)
            factor = np.exp(np.where(gap == 0, 0, quantile * np.sqrt(variance) / gap))
            return bound + gap / factor, bound + gap * factor


@frozen
class ClassMean(Statistic):
    """A mean over classes. The jackknife sees no doubt in a class whose one or two documents happen to agree."""

    _: KW_ONLY
    # How far the mean moves as each class goes to the low end of its own interval, and to the high one.
    reaches: Callable[[], Doubles]
    # By how much small classes raise it, beyond what the jackknife can tell.
    bias: float = 0.0

    def interval(self, scale: Scale) -> tuple[Doubles, Doubles]:
        """At least the classes' own reaches added in quadrature (Zou and Donner 2008), and stretched by the bias."""
        (low, high), value = super().interval(scale), self.value
        below, above = np.linalg.norm(self.reaches(), axis=1)
        low, high = np.minimum(low, value - below), np.maximum(high, value + above)
        bias = self.bias + (len(self.sums) - 1) * self.shifts().mean()
        low, high = low - max(bias, 0), high - min(bias, 0)
        return np.maximum(low, scale.low), np.minimum(high, scale.high)


@frozen
class Groups:
    """Documents dealt at random into groups, which then stand in for them: far less to resample."""

    numbers: Longs
    count: int

    @classmethod
    def dealt(cls, fingerprints: Array, most: int) -> "Groups":
        """Copies of a text share a group, since they are no independent evidence."""
        distinct, numbers = np.unique(fingerprints, return_inverse=True)
        return cls(numbers % most, min(len(distinct), most))

    @classmethod
    def single(cls, documents: int) -> "Groups":
        """For a score that needs no interval."""
        return cls(np.zeros(documents, np.int64), 1)

    def take(self, rows: Array) -> "Groups":
        return Groups(self.numbers[rows], self.count)

    def sums(self, *columns: Array | None) -> Doubles:
        """A row for each group; None counts its documents."""
        return np.stack([np.bincount(self.numbers, column, self.count) for column in columns], axis=1, dtype=float)

    def table(self, documents: Array, columns: Array, width: int, weights: Array | None = None) -> Array:
        cells = self.numbers[documents] * width + columns
        return np.bincount(cells, weights, self.count * width).reshape(self.count, width)


def linearised(value: float, influences: Array, groups: Groups) -> Statistic:
    """For a score that is no function of sums, from its derivative by the weight of each document."""
    sums = groups.sums(influences - influences.mean() if len(influences) else influences, None)
    # Satterthwaite's rule: a variance that a few documents decide is itself unsure.
    squares = sums[:, 0] ** 2
    unevenness = squares.var() * groups.count
    return Statistic(
        np.column_stack([sums[:, 0] * len(influences) + value * sums[:, 1], sums[:, 1]]),
        lambda totals: totals[..., 0] / totals[..., 1],
        len(influences),
        freedom=max(2 * squares.sum() ** 2 / unevenness, _LEAST_FREEDOM) if unevenness > 1e-40 else math.inf,
    )


def plain(score: Array | float) -> float | None:
    """For JSON; the rounding takes off what floating-point sums add, as in 1.0000000000000002."""
    return round(float(score), 14) + 0.0 if math.isfinite(score) else None


def wilson(share: Doubles, trials: Doubles) -> tuple[Doubles, Doubles]:
    """Within three trials of none or all, where it is too narrow, with Poisson's bound (Brown, Cai, DasGupta 2001)."""
    pull = _Z**2 / trials
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)

    def lower_end(own: Doubles) -> Doubles:
        events = own * trials
        rare = np.where(events < 3.5, np.interp(events, range(len(_RARE_MEANS)), _RARE_MEANS) / trials, 1)
        return np.minimum((own + pull / 2 - reach) / (1 + pull), rare)

    return lower_end(share), 1 - lower_end(1 - share)


def student(freedom: float) -> float:
    """The 97.5% point of Student's t, by its series in 1/freedom."""
    if freedom < 3:
        return (math.nan, 12.706, 4.303)[max(int(freedom), 0)]
    return _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3 + 1.5895 / freedom**4
