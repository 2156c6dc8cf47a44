"""How much more often two things occur together than chance would have it."""

from functools import cached_property, lru_cache

import numpy as np

from tmcli.arrays import Array, Doubles
from tmcli.frozen import frozen


def deviance(observed: Array, expected: Array) -> Doubles:
    """One cell's part of G²: 2·O·ln(O / E), and 0 where O is."""
    ratios = np.maximum(observed, 1e-300, dtype=np.float64) / np.maximum(expected, 1e-9, dtype=np.float64)
    return np.asarray(2 * observed * np.log(ratios), np.float64)


def excess(observed: Array, expected: Array, total: Array) -> Doubles:
    """G² for a part of a total that is larger than expected; 0 where it is not."""
    both = deviance(observed, expected) + deviance(np.maximum(total - observed, 0), total - expected)
    return np.where(observed > expected, both, 0)


@lru_cache(maxsize=1)
def _log_factorials(highest: float) -> Doubles:
    return np.append(0, np.cumsum(np.log(np.arange(1, highest + 1))))


@frozen
class Tables:
    """Two-by-two tables: among `total` cases, how many have the first thing, the second, and both."""

    both: Doubles
    first: Doubles
    second: Doubles
    total: float

    @classmethod
    def of(cls, both: Array, first: Array, second: Array, total: float) -> "Tables":
        return cls(both.astype(np.float64), first.astype(np.float64), second.astype(np.float64), float(total))

    def take(self, rows: Array) -> "Tables":
        return Tables(self.both[rows], self.first[rows], self.second[rows], self.total)

    @cached_property
    def expected(self) -> Doubles:
        return self.first * self.second / self.total

    @cached_property
    def lift(self) -> Doubles:
        return self.both / self.expected

    @cached_property
    def npmi(self) -> Doubles:
        return np.log(self.lift) / np.maximum(np.log(self.total / self.both), 1e-12)

    @cached_property
    def log_likelihood(self) -> Doubles:
        """G², negative where the two avoid each other."""
        gap, rest = self.both - self.expected, self.total - self.first - self.second
        cells = (self.both, 1), (self.first - self.both, -1), (self.second - self.both, -1), (rest + self.both, 1)
        total = sum(deviance(cell.clip(0), cell - sign * gap) for cell, sign in cells)
        return np.sign(gap) * np.maximum(total, 0)

    @cached_property
    def log_p(self) -> Doubles:
        """The logarithm of the chance of at least this overlap: Fisher's exact test, one-sided."""
        factorials = _log_factorials(self.total)
        first, second, rest = self.first, self.second, self.total - self.first - self.second

        def log_factorials(*counts: Array) -> Array:
            return sum((factorials[count.astype(np.int64)] for count in counts), np.zeros(len(first)))

        # The terms shrink away from the mode, so below it the other tail is summed.
        is_upper = self.both >= self.expected
        is_certain = self.both <= np.maximum(-rest, 0)
        at = self.both - (~is_upper & ~is_certain)
        start = log_factorials(first, second, self.total - first, self.total - second) - factorials[-1]
        start -= log_factorials(at, first - at, second - at, rest + at)
        sums, live, term = np.ones(len(at)), np.arange(len(at)), np.ones(len(at))
        while len(live):
            k, a, b, d = at[live], first[live] - at[live], second[live] - at[live], rest[live] + at[live]
            term = term * np.where(is_upper[live], a * b / ((k + 1) * (d + 1)), k * d / ((a + 1) * (b + 1)))
            sums[live] += term
            at[live] += np.where(is_upper[live], 1, -1)
            live, term = live[term > 1e-12], term[term > 1e-12]
        tail = np.minimum(start + np.log(sums), 0)
        return np.select([is_certain, is_upper], [0, tail], np.log1p(-np.exp(tail).clip(max=1 - 1e-16)))
