"""What a learner is given."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from tmcli.arrays import Bools, Floats, Longs
from tmcli.checkpoints import NO_CHECKPOINTS, Checkpoints
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.piles import Piles
from tmcli.sparse import Csr
from tmcli.truth import Task, Truth

_BALANCE_POWERS = {"none": 0.0, "mild": 0.3, "balanced": 1.0}


@frozen
class Examples:
    """Weighted vectors and their truth. Every class has at least one document."""

    vectors: Piles
    truth: Truth
    seed: int
    workers: Workers
    # A row for each class: the number of its documents that hold each term.
    class_frequencies: Callable[[], Csr]
    # The number of documents that hold each term.
    frequencies: Floats
    checkpoints: Checkpoints = NO_CHECKPOINTS

    @property
    def outputs(self) -> range:
        """The classes that get a score of their own; of two exclusive ones, only the second."""
        return range(1, 2) if self.truth.task is Task.BINARY else range(len(self.truth.classes))

    @property
    def is_dense(self) -> Bools:
        """For each feature, whether nearly every document has it, as in an embedding; it then tells by its value."""
        return self.frequencies >= 0.98 * len(self.truth)

    def signs(self, output: int) -> Floats:
        """+1 for the documents of a class, and −1 for the others."""
        rows, offsets = self._members
        signs = np.full(len(self.truth), -1, np.float32)
        signs[rows[offsets[output] : offsets[output + 1]]] = 1
        return signs

    def row_weights(self, class_weight: str, output: int = 0) -> Floats:
        """`balanced` gives each class an equal total; with several labels a document, `output` and the rest."""
        is_single = self.truth.task.is_single_label
        ids = self.truth.ids if is_single else (self.signs(output) > 0).astype(np.int32)
        weights = np.maximum(np.bincount(ids), 1)[ids] ** -_BALANCE_POWERS[class_weight]
        return (weights / weights.mean()).astype(np.float32)  # type: ignore[no-any-return]

    @cached_property
    def _members(self) -> tuple[Longs, Longs]:
        return self.truth.members()
