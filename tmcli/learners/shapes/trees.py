"""Decision trees whose leaves are added up: one tree, a forest, or boosted trees."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from tmcli.arrays import Doubles, Floats, Ints, Longs, offsets_of
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.learners.shapes.links import checked_link, linked
from tmcli.learners.shapes.shape import Shape
from tmcli.sparse import Csr, top_to_bottom

LEAF = -1
_LEAVES_AT_ONCE = 2_000_000
_MOST_SHOWN_OUTPUTS = 3


@frozen
class Trees(Shape):
    """The nodes of all trees in one sequence, each before its children. A node's lower child comes right after it."""

    roots: Ints
    # For each node: the feature that it tests or LEAF, and the child for values above the threshold.
    features: Ints
    thresholds: Doubles
    upper: Ints
    # A row for each node: what it adds to each output, if it is a leaf.
    values: Csr
    biases: Floats
    link: str
    inputs: int

    @classmethod
    def added(cls, parts: Sequence["Trees"], factor: float = 1.0) -> "Trees":
        """The sum of some models, times a factor."""
        starts = offsets_of([len(part.features) for part in parts]).tolist()
        values = top_to_bottom([part.values for part in parts])
        return replace(
            parts[0],
            roots=np.concatenate([part.roots + start for part, start in zip(parts, starts, strict=False)]),
            features=np.concatenate([part.features for part in parts]),
            thresholds=np.concatenate([part.thresholds for part in parts]),
            upper=np.concatenate([part.upper + start for part, start in zip(parts, starts, strict=False)]),
            values=values.with_data(values.data * np.float32(factor)),
            biases=np.sum([part.biases for part in parts], axis=0) * np.float32(factor),
        )

    @property
    def width(self) -> int:
        return self.inputs

    @property
    def outputs(self) -> int:
        return len(self.biases)

    def scores(self, vectors: Csr) -> Floats:
        if vectors.width != self.width:
            raise ValueError(f"the trees are for {self.width} columns, not {vectors.width}")
        sums, trees = np.empty((len(vectors), self.outputs), np.float32), len(self.roots)
        spread, step = np.zeros(self.width, np.float32), max(_LEAVES_AT_ONCE // max(trees, 1), 1)
        for start in range(0, len(vectors), step):
            rows = min(step, len(vectors) - start)
            leaves = np.empty(rows * trees, np.int32)
            _find_leaves(
                vectors.indptr[start:], vectors.indices, vectors.data, rows, self.roots, trees, self.features,
                self.thresholds, self.upper, spread, leaves,
            )  # fmt: skip
            reached = Csr.of(np.arange(rows + 1) * trees, leaves, np.ones(len(leaves), np.float32), len(self.values))
            sums[start : start + rows] = reached.dot_sparse(self.values)
        return linked(sums + self.biases, self.link)

    def describe(self, names: Sequence[str], classes: Sequence[str]) -> list[str] | None:
        """One tree, or one for each label. Of more than that, no single tree says much."""
        if len(self.roots) > self.outputs:
            return None
        lines: list[str] = []
        for root in self.roots.tolist():
            lines += [*([""] if lines else []), *self._lines(root, names, classes)]
        return lines

    def _lines(self, root: int, names: Sequence[str], classes: Sequence[str]) -> Iterator[str]:
        # Trees on text are long chains of absent terms, which `else if` keeps from drifting to the right.
        pending = [(root, "", False)]
        while pending:
            node, indent, is_lower = pending.pop()
            if self.features[node] == LEAF:
                yield f"{indent}{'else: ' if is_lower else ''}{self._verdict(node, classes)}"
                continue
            upper, name = int(self.upper[node]), names[self.features[node]]
            test = f'{indent}{"else if" if is_lower else "if"} "{name}" > {self.thresholds[node]:.3g}:'
            pending.append((node + 1, indent, True))
            if self.features[upper] == LEAF:
                yield f"{test} {self._verdict(upper, classes)}"
            else:
                yield test
                pending.append((upper, indent + "  ", False))

    def _verdict(self, leaf: int, classes: Sequence[str]) -> str:
        entries = slice(*self.values.indptr[leaf : leaf + 2])
        outputs, values = self.values.indices[entries].tolist(), self.values.data[entries].tolist()
        if not classes:
            return f"{sum(values) + self.biases[0]:.4g}"
        if self.link == "none":
            return f"{classes[outputs[0] + len(classes) - self.outputs]} {values[0]:+.3g}"
        shares = {classes[output]: value for output, value in zip(outputs, values, strict=True)}
        if self.outputs < len(classes):
            shares = {classes[0]: 1 - sum(values), classes[1]: sum(values)}
        ranked = sorted(shares.items(), key=lambda item: -item[1])[:_MOST_SHOWN_OUTPUTS]
        return ", ".join(f"{name} {share:.0%}" for name, share in ranked if share or len(ranked) == 1)

    def state(self) -> dict[str, Any]:
        return {**vars(self), "values": self.values.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        roots, features, upper = (np.asarray(state[key], np.int32).ravel() for key in ("roots", "features", "upper"))
        thresholds, biases = np.asarray(state["thresholds"], np.float64), np.asarray(state["biases"], np.float32)
        values, inputs, nodes = Csr.from_state(state["values"]), int(state["inputs"]), len(features)
        if not thresholds.shape == upper.shape == (nodes,) == (len(values),) or biases.shape != (values.width,):
            raise ValueError("the parts of its trees do not fit together")
        inner = np.flatnonzero(features != LEAF)
        # Children that lie further on mean that every walk ends.
        bounds = ((roots, 0, nodes), (features, LEAF, inputs), (upper[inner] - inner, 2, nodes - inner))
        if not all(((low <= numbers) & (numbers < high)).all() for numbers, low, high in bounds):
            raise ValueError("its trees point outside themselves")
        return cls(roots, features, thresholds, upper, values, biases, checked_link(state["link"]), inputs)


@kernel
def _find_leaves(
    indptr: Longs, indices: Ints, data: Floats, rows: int, roots: Ints, trees: int, features: Ints,
    thresholds: Doubles, upper: Ints, spread: Floats, leaves: Ints,
) -> None:  # fmt: skip
    for row in range(rows):
        for at in range(indptr[row], indptr[row + 1]):
            spread[indices[at]] = data[at]
        for tree in range(trees):
            node = np.int64(roots[tree])
            while features[node] != LEAF:
                node = np.int64(upper[node]) if spread[features[node]] > thresholds[node] else node + 1
            leaves[row * trees + tree] = node
        for at in range(indptr[row], indptr[row + 1]):
            spread[indices[at]] = 0
