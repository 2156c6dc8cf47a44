"""Picks the rows that head a list."""

from collections import Counter

import numpy as np

from tmcli.arrays import Array, Longs
from tmcli.text.tokens import Sequences

_CANDIDATES = 200_000


def best_first(scores: Array, top: int) -> Longs:
    """Of equals, the earlier. A `top` of 0 takes all."""
    return np.argsort(-scores, kind="stable")[: top or None]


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
