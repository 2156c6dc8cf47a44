"""Association rules with one conclusion, from a complete list of frequent sets."""

import numpy as np

from tmcli.arrays import Array, Bools, offsets_of
from tmcli.frozen import frozen
from tmcli.mining.association import Tables
from tmcli.mining.itemsets import Itemsets
from tmcli.mining.lookup import Levels
from tmcli.text.tokens import Sequences


@frozen
class Rules:
    # Each rule's conditions, then its conclusion.
    items: Sequences
    # The first thing is the conditions, and the second the conclusion.
    tables: Tables


def derive_rules(
    found: Itemsets, total: int, may_conclude: Bools, may_condition: Bools, min_confidence: float, *, prune: bool
) -> Rules:
    """To `prune` is to keep a rule only if it is more confident than each with fewer of its conditions, or none."""
    levels = [found.of_size(size) for size in range(1, int(found.sizes.max(initial=1)) + 1)]
    finder = Levels([table for table, _ in levels])
    singles = levels[0][1]
    # For each set of the level below and each of its items: the best confidence with which a part of the set gives it.
    best = (singles / total)[:, None]
    nothing = np.empty(0, np.int32)
    pieces: list[tuple[Array, ...]] = [(nothing,) * 5]
    for size, (table, counts) in enumerate(levels[1:], 2):
        without = [finder.find(np.delete(table, place, axis=1)) for place in range(size)]
        below, best = best, np.empty(table.shape)
        for place in range(size):
            others, covered = [other for other in range(size) if other != place], levels[size - 2][1][without[place]]
            simpler = np.max([below[without[other], place - (place > other)] for other in others], axis=0)
            confidence = counts / covered
            best[:, place] = np.maximum(confidence, simpler)
            is_kept = may_conclude[table[:, place]] & may_condition[table[:, others]].all(axis=1)
            is_kept &= (confidence >= min_confidence) & ((confidence > simpler) | (not prune))
            items = table[is_kept][:, [*others, place]]
            concluded = singles[finder.find(items[:, -1:])]
            pieces.append((items.ravel(), np.full(len(items), size), counts[is_kept], covered[is_kept], concluded))
    ids, sizes, both, first, second = map(np.concatenate, zip(*pieces, strict=True))
    return Rules(Sequences(ids, offsets_of(sizes)), Tables.of(both, first, second, total))
