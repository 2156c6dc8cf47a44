"""How new documents differ from those that a model learns from."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, owners
from tmcli.frozen import frozen
from tmcli.sparse import Csr

_FEWEST = 5
_SIGNIFICANT = 0.001
_LEAST_AREA, _LEAST_LABEL_SHIFT = 0.6, 0.1
_SHOWN = 10


@frozen
class WordDrift:
    # Of a classifier that tells new documents from old ones: 0.5 if it cannot. None if there are too few.
    roc_area: float | None
    p_value: float | None
    # The share of each side's words that half of the old documents never use.
    unknown_words: dict[str, float]
    # Each a `word`, and the shares of `train` and `new` documents that hold it.
    rising: list[dict[str, Any]]
    falling: list[dict[str, Any]]

    @property
    def is_clear(self) -> bool:
        return self.p_value is not None and self.p_value < _SIGNIFICANT and (self.roc_area or 0) >= _LEAST_AREA


@frozen
class LabelDrift:
    # The share of labels that would have to change to make the two mixes equal.
    distance: float
    p_value: float
    # Each a `label`, and its shares of `train` and `new`; the largest change first.
    changes: list[dict[str, Any]]
    unseen: list[str]

    @property
    def is_clear(self) -> bool:
        return self.p_value < _SIGNIFICANT and self.distance >= _LEAST_LABEL_SHIFT


def word_drift(table: Csr, words: Sequence[str], is_new: Bools, halves: Bools) -> WordDrift:
    """`table` has a row for each document. Naive Bayes learns on each of the `halves`, and scores the other."""
    table, areas = table.with_data(np.ones_like(table.data)), []
    lengths = np.maximum(np.diff(table.indptr), 1)

    def holders(chosen: Bools) -> Doubles:
        return table.row_counts(np.flatnonzero(chosen)).astype(float)

    for half in (halves, ~halves):
        new, old = holders(is_new & half), holders(~is_new & half)
        if min(np.bincount(is_new + 2 * half, minlength=4)) >= _FEWEST and new.any() and old.any():
            # Both sides are drawn towards the pooled shares alike, so that the smaller is not favoured by rare words.
            prior = (new + old + 0.1) / (new.sum() + old.sum())
            weights = np.log((new / new.sum() + prior) / (old / old.sum() + prior)) * (new + old) / (new + old + 2)
            scores = table.dot(weights.astype(np.float32)[:, None])[:, 0] / lengths
            areas.append(_roc_area(scores[is_new & ~half], scores[~is_new & ~half]))
    count_new, count_old = int(is_new.sum()), int((~is_new).sum())
    area = float(np.mean(areas)) if areas else None
    # The two halves' areas move together, so their mean is given the variance of one.
    spread = math.sqrt((1 / count_new + 1 / count_old) / 6)
    p_value = None if area is None else math.erfc((area - 0.5) / spread / math.sqrt(2)) / 2

    is_unknown, rows = (holders(~is_new & halves) == 0)[table.indices], owners(table.indptr)
    sides = {"train": (~is_new & ~halves)[rows], "new": (is_new & ~halves)[rows]}
    unknown = {side: float(is_unknown[own].mean()) for side, own in sides.items() if own.any()}
    new, old = holders(is_new) / count_new, holders(~is_new) / count_old
    # The arcsine makes a share's variance the same at every size.
    shifts = 2 * (np.arcsin(np.sqrt(new)) - np.arcsin(np.sqrt(old))) / math.sqrt(1 / count_new + 1 / count_old)

    def most(signed: Doubles) -> list[dict[str, Any]]:
        found = np.flatnonzero((signed > 4.5) & (np.maximum(new, old) * min(count_new, count_old) >= _FEWEST))
        found = found[np.argsort(-signed[found], kind="stable")[:_SHOWN]].tolist()
        return [{"word": words[at], "train": float(old[at]), "new": float(new[at])} for at in found]

    return WordDrift(area, p_value, unknown, most(shifts), most(-shifts))


def label_drift(classes: Sequence[str], old: Array, new: Array) -> LabelDrift:
    """From each class's number of documents. The p-value is by drawing both sides from their pooled shares."""
    generator, pooled = np.random.default_rng(0), (old + new) / (old + new).sum()
    drawn = [generator.multinomial(side.sum(), pooled, 1999) / side.sum() for side in (old, new)]
    before, after = old / old.sum(), new / new.sum()
    distance = float(np.abs(after - before).sum() / 2)
    p_value = (1 + int((np.abs(drawn[0] - drawn[1]).sum(axis=1) / 2 >= distance - 1e-12).sum())) / 2000
    changed = np.argsort(-np.abs(after - before), kind="stable")[:_SHOWN].tolist()
    changes = [{"label": classes[at], "train": float(before[at]), "new": float(after[at])} for at in changed]
    return LabelDrift(distance, p_value, changes, [*compress(classes, (old == 0) & (new > 0))])


def _roc_area(positives: Array, negatives: Array) -> float:
    ordered = np.sort(negatives)
    below = np.searchsorted(ordered, positives) + np.searchsorted(ordered, positives, side="right")
    return float(below.mean() / (2 * len(ordered)))
