"""Rules on the presence and absence of features."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from tmcli.arrays import Array, Bools, Floats, Ints, Longs, offsets_of, owners
from tmcli.frozen import frozen
from tmcli.learners.rule_syntax import written_rule
from tmcli.learners.shapes.links import checked_link, linked
from tmcli.learners.shapes.presence import presence
from tmcli.learners.shapes.shape import Shape
from tmcli.sparse import Csr

# Features, and whether each must be present or absent.
Conjunction = Sequence[tuple[int, bool]]
_MATCHES_AT_ONCE = 4_000_000


@frozen
class Conditions:
    # A row for each rule: 1 for a feature that must occur, and −1 for one that must not.
    table: Csr

    @classmethod
    def of(cls, conjunctions: Sequence[Conjunction], width: int) -> Self:
        pairs = np.array([pair for conjunction in conjunctions for pair in conjunction], np.int64).reshape(-1, 2)
        return cls(Csr.of(offsets_of([*map(len, conjunctions)]), pairs[:, 0], 2 * pairs[:, 1] - 1, width))

    def matches(self, vectors: Csr) -> tuple[Longs, Longs]:
        """Each pair of a document and a rule that holds for it, in order."""
        columns, needed = self._prepared
        present, step = presence(vectors), max(_MATCHES_AT_ONCE // max(len(needed), 1), 1)
        found = [np.empty((0, 2), np.int64)]
        for start in range(0, len(vectors), step):
            block = present.take(np.arange(start, min(start + step, len(vectors))))
            found.append(np.argwhere(block.dot_sparse(columns) == needed) + np.array([start, 0]))
        documents, rules = np.concatenate(found).T
        return documents, rules

    def first_matches(self, vectors: Csr) -> Longs:
        """For each document; one past the last rule where none holds."""
        first = np.full(len(vectors), len(self.table))
        np.minimum.at(first, *self.matches(vectors))
        return first

    @cached_property
    def _prepared(self) -> tuple[Csr, Array]:
        table = self.table
        return table.transposed(), np.bincount(owners(table.indptr), table.data > 0, len(table))


@frozen
class Rules(Shape):
    """With exclusive classes the first rule that holds decides. With several labels, each gives its own."""

    conditions: Conditions
    labels: Ints
    # The probability of each class: a row for each rule, and a last one for documents that meet none.
    shares: Floats
    # The training documents that each row decided.
    supports: Ints
    link: str

    @property
    def width(self) -> int:
        return self.conditions.table.width

    @property
    def outputs(self) -> int:
        return int(self.shares.shape[1])

    def scores(self, vectors: Csr) -> Floats:
        if self.link == "log":
            return linked(self.shares[self.conditions.first_matches(vectors)], self.link)
        shares = np.tile(self.shares[-1], (len(vectors), 1))
        documents, rules = self.conditions.matches(vectors)
        np.maximum.at(shares, (documents, self.labels[rules]), self.shares[rules, self.labels[rules]])
        return linked(shares, self.link)

    def describe(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """As `--rules` reads them."""
        table, lines = self.conditions.table, []
        labels = [*self.labels.tolist(), *([int(self.shares[-1].argmax())] if self.link == "log" else [])]
        for rule, label in enumerate(labels):
            entries = slice(*table.indptr[rule : rule + 2]) if rule < len(table) else slice(0)
            wanted: Bools = table.data[entries] > 0
            terms = [(names[f], w) for f, w in zip(table.indices[entries].tolist(), wanted.tolist(), strict=True)]
            evidence = f"probability {self.shares[rule, label]:.2f}, documents {self.supports[rule]}"
            lines.append(f"{written_rule(terms, classes[label])}  # {evidence}")
        return lines

    def state(self) -> dict[str, Any]:
        return {**vars(self), "conditions": self.conditions.table.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        table, shares = Csr.from_state(state["conditions"]), np.asarray(state["shares"], np.float32)
        labels, supports = (np.asarray(state[key], np.int32).ravel() for key in ("labels", "supports"))
        if shares.ndim != 2 or not len(table) == len(labels) == len(shares) - 1 == len(supports) - 1:
            raise ValueError("the parts of its rules do not fit together")
        if labels.min(initial=0) < 0 or labels.max(initial=-1) >= shares.shape[1]:
            raise ValueError("its rules name classes that it does not have")
        return cls(Conditions(table), labels, shares, supports, checked_link(state["link"]))
