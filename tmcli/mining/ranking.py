"""Picks the rows that head a list."""

from collections import Counter

import numpy as np

from tmcli.arrays import Array, Longs, offsets_of, owners
from tmcli.text.tokens import Sequences

_CANDIDATES = 200_000


def best_first(scores: Array, top: int) -> Longs:
    """Of equals, the earlier. A `top` of 0 takes all."""
    if not 0 < 2 * top < len(scores):
        return np.argsort(-scores, kind="stable")[: top or None]
    leading = np.flatnonzero(~(-scores > np.partition(-scores, top - 1)[top - 1]))
    return leading[np.argsort(-scores[leading], kind="stable")[:top]]


def best_entries(indptr: Longs, scores: Array, top: int) -> tuple[Longs, Longs]:
    """The positions of each row's highest positive scores, best first; and where each row starts among them."""
    rows = owners(indptr)
    order = np.lexsort((-scores, rows))
    is_kept = (scores[order] > 0) & (np.arange(len(rows)) - indptr[rows] < (top or len(rows)))
    return order[is_kept], offsets_of(is_kept)[indptr]


def varied(sets: Sequences, scores: Array, top: int, repeats: int = 1) -> Longs:
    """The best sets, passing over one if half of its items are each in `repeats` better ones. 0 takes all."""
    if not top:
        return best_first(scores, 0)
    shown: Counter[int] = Counter()
    chosen: list[int] = []
    for number in best_first(scores, _CANDIDATES).tolist():
        items = sets.ids[sets.offsets[number] : sets.offsets[number + 1]].tolist()
        if 2 * sum(shown[item] >= repeats for item in items) < len(items):
            shown.update(items)
            chosen.append(number)
            if len(chosen) == top:
                break
    return np.array(chosen, np.int64)
