"""Draws a share of some documents, always by whole groups."""

from collections.abc import Callable

import numpy as np

from tmcli.arrays import Array, Bools, Longs
from tmcli.truth import Truth

# From the documents that may be drawn and the share wanted, to those drawn.
Draw = Callable[[Bools, float], Bools]


def stratified(truth: Truth, ranks: Longs) -> Draw:
    """Draws the same share of each class, lowest ranks first. Documents with equal ranks are one group.

    Classes take their turn from the rarest up, which also balances documents with several labels (Sechidis et al.
    2011). Each class leaves at least one group behind.
    """
    members, offsets = truth.members()
    classes = [rows[np.argsort(ranks[rows])] for rows in np.split(members, offsets[1:-1])]
    unclassed = np.flatnonzero(np.diff(truth.offsets) == 0)
    classes.append(unclassed[np.argsort(ranks[unclassed])])

    def draw(pool: Bools, share: float) -> Bools:
        drawn, settled = np.zeros((2, int(ranks.max(initial=0)) + 1), bool)
        owed = 0.0  # Rounding errors carry over, so that many small classes still add up to the share.
        pooled = [ranks[rows[pool[rows]]] for rows in classes]
        for class_ranks in [*sorted(pooled[:-1], key=len), pooled[-1]]:
            open_groups, sizes = _runs(class_ranks[~settled[class_ranks]])
            if len(sizes) == 0:
                continue
            wanted = share * len(class_ranks) - drawn[class_ranks].sum()
            chosen = _fill(sizes, wanted + owed)
            if chosen.all() and not (settled & ~drawn)[class_ranks].any():
                chosen[-1] = False
            owed = float(np.clip(owed + wanted - sizes[chosen].sum(), -0.5, 0.5))
            drawn[open_groups[chosen]] = settled[open_groups] = True
        return pool & drawn[ranks]

    return draw


def latest(moments: Array) -> Draw:
    """Draws the latest documents. Those with equal moments stay together, and the earliest always stay behind."""

    def draw(pool: Bools, share: float) -> Bools:
        distinct, sizes = _runs(np.sort(moments[pool]))
        if len(distinct) < 2 or share == 0:
            return np.zeros_like(pool)
        from_each = np.cumsum(sizes[::-1])[::-1]
        return pool & (moments >= distinct[1 + np.abs(from_each[1:] - share * pool.sum()).argmin()])  # type: ignore[no-any-return]

    return draw


def folds(draw: Draw, pool: Bools, count: int) -> Array:
    """A fold for each document in the pool, and -1 for the others."""
    assigned = np.where(pool, count - 1, -1).astype(np.int16)
    for fold in range(count - 1):
        assigned[draw(assigned == count - 1, 1 / (count - fold))] = fold
    return assigned


def _runs(ordered: Array) -> tuple[Array, Longs]:
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))[: len(ordered)]
    return ordered[starts], np.diff(starts, append=len(ordered))


def _fill(sizes: Longs, wanted: float) -> Bools:
    """The first groups whose sizes add up to about `wanted`, passing over any that would overshoot too far."""
    chosen = np.zeros(len(sizes), bool)
    while len(fitting := np.flatnonzero(~chosen & (sizes / 2 <= wanted + 1e-9))):
        fitting = fitting[np.cumsum(sizes[fitting]) - sizes[fitting] / 2 <= wanted + 1e-9]
        chosen[fitting] = True
        wanted -= sizes[fitting].sum()
    return chosen
