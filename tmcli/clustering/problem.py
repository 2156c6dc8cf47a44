"""What a clustering method is given, and what it gives back."""

from dataclasses import field
from functools import cached_property
from typing import Any

import numpy as np

from tmcli.arrays import Array, Doubles, Floats, Ints, Longs
from tmcli.clustering import matrices
from tmcli.clustering.graph import Graph
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.neighbours import Neighbours
from tmcli.clustering.points import Points, sample_of
from tmcli.frozen import frozen

# Methods start from this many distinct texts at most, and those that compare every pair from fewer.
SAMPLE, DENSE_SAMPLE, PAIRWISE_SAMPLE = 30_000, 20_000, 8_000


@frozen
class Problem:
    points: Points
    # For each point, the first that has the same text.
    originals: Longs
    k: int | None = None
    seed: int = 0
    euclidean: bool = False
    linkage: str = "ward"
    eps: float | None = None
    min_size: int | None = None
    grid_width: int | None = None

    @cached_property
    def distinct(self) -> Longs:
        return np.flatnonzero(self.originals == np.arange(len(self.originals)))

    @cached_property
    def sampled(self) -> Longs:
        return sample_of(self.distinct, SAMPLE if self.points.is_sparse else DENSE_SAMPLE, self.seed)

    @cached_property
    def sample(self) -> Matrix:
        return self.points.take(self.sampled)

    @cached_property
    def graph(self) -> Graph:
        return Graph.of(matrices.unit_rows(self.sample) if self.euclidean else self.sample, self.points.workers)

    def seeds(self, count: int) -> list[int]:
        return np.random.SeedSequence(self.seed).generate_state(count).tolist()  # type: ignore[no-any-return]


@frozen
class Rule:
    """A point goes to the prototype with the highest `point · prototype + bias`, if that reaches `floor`."""

    prototypes: Matrix
    biases: Floats
    floor: float = -np.inf
    # Whether those scores are logarithms of a point's weights in the prototypes, but for a constant.
    is_soft: bool = False

    @classmethod
    def of(cls, prototypes: Matrix, floor: float = -np.inf) -> "Rule":
        return cls(prototypes, np.zeros(len(prototypes), np.float32), floor)

    def nearest(self, points: Points) -> Ints:
        """Each point's prototype, or -1."""
        index = Neighbours(self.prototypes, self.biases)

        def search(block: Matrix, _: Longs) -> Array:
            found, scores = index.nearest(block, 1)
            return np.where((scores[:, 0] >= self.floor) & (matrices.squared_lengths(block) > 0), found[:, 0], -1)

        return points.gather(search).astype(np.int32)

    def weights(self, points: Points) -> Floats:
        columns = np.ascontiguousarray(matrices.dense(self.prototypes).T)
        return points.gather(lambda block, _: matrices.softmax(matrices.product(block, columns) + self.biases)[0])

    def state(self) -> dict[str, Any]:
        return {**vars(self), "prototypes": matrices.state_of(self.prototypes)}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Rule":
        prototypes = matrices.from_state(state["prototypes"])
        if state["biases"].shape != (len(prototypes),) or not len(prototypes):
            raise ValueError("its biases do not fit its prototypes")
        return cls(**{**state, "prototypes": prototypes, "biases": state["biases"].astype(np.float32)})


@frozen
class Fit:
    rule: Rule
    # Each prototype's cluster, or -1; by default each is a cluster of its own.
    groups: Ints | None = None
    # Merges of the prototypes, as SciPy's `linkage` lists them. They take the place of `groups`.
    tree: Doubles | None = None
    # Each prototype's row and column on a map.
    cells: Ints | None = None
    # The modularity at each k that was tried.
    curve: dict[int, float] = field(default_factory=dict)
    # The number of texts that it was fitted to, if the rest were only placed afterwards.
    first_stage: int | None = None
    # What the method settled for itself.
    chosen: dict[str, float] = field(default_factory=dict)
