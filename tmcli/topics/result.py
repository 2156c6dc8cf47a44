"""What every topic model is given, and what it gives."""

from collections.abc import Callable

import numpy as np

from tmcli.arrays import Array, Floats
from tmcli.clustering.points import Points
from tmcli.features.weighting import Weighting
from tmcli.frozen import frozen

# The documents under any weighting, for a model that the usual vectors do not suit.
Weighted = Callable[[Weighting], Points]


@frozen
class Topics:
    # A row for each term, and a column for each topic.
    terms: Floats
    # A row for each document, which sums to 1, or is all zeros where no topic has any of its terms.
    mixtures: Floats

    def by_share(self) -> "Topics":
        """The largest topic first, and none that has no share."""
        shares = self.mixtures.sum(axis=0, dtype=np.float64)
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > 0)]
        return Topics(np.ascontiguousarray(self.terms[:, order]), np.ascontiguousarray(self.mixtures[:, order]))


def as_shares(table: Array, axis: int) -> Floats:
    return np.asarray(table / np.maximum(table.sum(axis=axis, keepdims=True), 1e-30), np.float32)
