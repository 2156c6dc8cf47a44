"""What is known about documents: their classes, or a number each."""

from enum import StrEnum

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Ints, Longs, offsets_of, owners, select_runs
from tmcli.frozen import frozen


class Task(StrEnum):
    UNLABELLED = "unlabelled"
    BINARY = "binary"
    MULTI_CLASS = "multi-class"
    MULTI_LABEL = "multi-label"
    REGRESSION = "regression"
    # Labels on each token, or on spans of tokens.
    TAGGING = "tagging"
    SPAN_TAGGING = "span-tagging"

    @property
    def is_tagging(self) -> bool:
        return self in (Task.TAGGING, Task.SPAN_TAGGING)

    @property
    def is_single_label(self) -> bool:
        return self in (Task.BINARY, Task.MULTI_CLASS)


@frozen
class Truth:
    """Document `i` has the classes `ids[offsets[i]:offsets[i + 1]]`, or `targets[i]`, which is NaN where unknown."""

    task: Task
    classes: list[str]
    offsets: Longs
    ids: Ints
    targets: Doubles
    # A multi-label document may be known to have no label at all.
    known: Bools

    @classmethod
    def of_classes(cls, classes: list[str], ids: Array) -> "Truth":
        """One known class for each document."""
        task, count = Task.BINARY if len(classes) == 2 else Task.MULTI_CLASS, len(ids)
        return cls(
            task, classes, np.arange(count + 1), ids.astype(np.int32), np.full(count, np.nan), np.ones(count, bool)
        )

    def __len__(self) -> int:
        return len(self.known)

    def take(self, rows: Array) -> "Truth":
        positions, offsets = select_runs(self.offsets, rows)
        return Truth(self.task, self.classes, offsets, self.ids[positions], self.targets[rows], self.known[rows])

    def class_sizes(self) -> Longs:
        return np.bincount(self.ids, minlength=len(self.classes))

    def without_unseen_classes(self) -> "Truth":
        seen = self.class_sizes() > 0
        classes = [name for name, is_seen in zip(self.classes, seen, strict=True) if is_seen]
        ids = (np.cumsum(seen) - 1).astype(np.int32)[self.ids]
        task = Task.BINARY if self.task.is_single_label and len(classes) == 2 else self.task
        return Truth(task, classes, self.offsets, ids, self.targets, self.known)

    def among(self, other: "Truth") -> "Truth":
        """In the task and class numbers of `other`; labels that it lacks are dropped."""
        numbers = {name: number for number, name in enumerate(other.classes)}
        ids = np.array([numbers.get(name, -1) for name in self.classes], np.int32)[self.ids]
        return Truth(
            other.task, other.classes, offsets_of(ids >= 0)[self.offsets], ids[ids >= 0], self.targets, self.known
        )

    def indicator(self) -> Bools:
        """A row for each document and a column for each class."""
        table = np.zeros((len(self), len(self.classes)), bool)
        table[owners(self.offsets), self.ids] = True
        return table

    def members(self) -> tuple[Longs, Longs]:
        """Documents in order of class, and where each class starts."""
        return owners(self.offsets)[np.argsort(self.ids, kind="stable")], offsets_of(self.class_sizes())

    def strata(self, bins: int = 10) -> "Truth":
        """Classes as they are; known targets as ranges of about equal size."""
        if self.task is not Task.REGRESSION or not self.known.any():
            return self
        targets = self.targets[self.known]
        edges = np.unique(np.quantile(targets, np.linspace(0, 1, bins + 1)[1:-1]))
        names = [f"range {number + 1}" for number in range(len(edges) + 1)]
        ids = np.searchsorted(edges, targets).astype(np.int32)
        return Truth(Task.MULTI_CLASS, names, offsets_of(self.known), ids, self.targets, self.known)
