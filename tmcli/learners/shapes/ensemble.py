"""A weighted sum of what other models say."""

from typing import Any, Self

import numpy as np

from tmcli.arrays import Floats
from tmcli.frozen import frozen
from tmcli.learners.shapes.shape import Shape, restore_shape, shape_state
from tmcli.sparse import Csr


@frozen
class Ensemble(Shape):
    members: list[Shape]
    weights: Floats
    biases: Floats
    # Whether the outputs are of exclusive classes.
    exclusive: bool
    # Whether a member gives only its verdict. The weighted scores then merely break ties.
    hard: bool = False

    @property
    def width(self) -> int:
        return self.members[0].width

    @property
    def outputs(self) -> int:
        return len(self.biases)

    def scores(self, vectors: Csr) -> Floats:
        sums, votes = np.zeros((2, len(vectors), self.outputs), np.float32)
        for member, weight in zip(self.members, self.weights, strict=True):
            scores = member.scores(vectors)
            sums += weight * scores
            if self.hard:
                votes += scores == scores.max(axis=1, keepdims=True) if self.exclusive else np.sign(scores)
        if not self.hard:
            return sums + self.biases
        sums -= sums.max(axis=1, keepdims=True) if self.exclusive else 0
        return votes + np.float32(0.9) * sums / (1 + np.abs(sums))  # type: ignore[no-any-return]

    def state(self) -> dict[str, Any]:
        return {**vars(self), "members": [shape_state(member) for member in self.members]}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        if any("members" in member for member in state["members"]):
            raise ValueError("it has an ensemble within an ensemble")
        members = [restore_shape(member) for member in state["members"]]
        weights, biases = (np.asarray(state[key], np.float32).ravel() for key in ("weights", "biases"))
        sizes = {(member.width, member.outputs) for member in members}
        if len(sizes) != 1 or members[0].outputs != len(biases) or len(weights) != len(members):
            raise ValueError("the members of its ensemble do not fit together")
        return cls(members, weights, biases, bool(state["exclusive"]), bool(state["hard"]))
