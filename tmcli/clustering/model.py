"""Fitted clusters, with all that they need to place a new document."""

from typing import Any

import numpy as np

from tmcli.arrays import Doubles, Floats, Ints
from tmcli.clustering import matrices
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points
from tmcli.clustering.problem import Rule
from tmcli.clustering.reduction import Encoder
from tmcli.features.recipe import Recipe
from tmcli.features.vocabulary import Vocabulary
from tmcli.frozen import frozen
from tmcli.sparse import Csr
from tmcli.states import well_typed


@frozen
class Space:
    """From texts to the vectors that are clustered."""

    vocabulary: Vocabulary
    recipe: Recipe
    # Whether the weighted vectors are scaled to length 1 before the encoder sees them.
    is_scaled: bool
    encoder: Encoder

    def weighted(self, counts: Csr) -> Csr:
        vectors = self.recipe.transform(counts)
        return matrices.unit_sparse_rows(vectors) if self.is_scaled else vectors

    def vectors(self, counts: Csr) -> Matrix:
        return self.encoder.encode(self.weighted(counts))


@frozen
class ClusterModel:
    space: Space
    rule: Rule
    # Each prototype's cluster, from 0; or -1.
    groups: Ints
    tree: Doubles | None

    def clusters_of(self, prototypes: Ints) -> Ints:
        return np.append(self.groups, np.int32(-1))[prototypes]

    def weights(self, points: Points) -> Floats:
        """For a soft rule: a column for each cluster."""
        in_order = np.argsort(self.groups)[np.count_nonzero(self.groups < 0) :]
        weights = self.rule.weights(points)[:, in_order]
        return weights / weights.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]

    def state(self) -> dict[str, Any]:
        space = self.space
        return {
            "vocabulary": space.vocabulary.state(),
            "recipe": space.recipe.state(),
            "is_scaled": space.is_scaled,
            "layers": space.encoder.layers,
            "rule": self.rule.state(),
            "groups": self.groups,
            "tree": self.tree,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "ClusterModel":
        vocabulary, recipe = Vocabulary.from_state(state["vocabulary"]), Recipe.from_state(state["recipe"])
        encoder, rule = Encoder([tuple(layer) for layer in state["layers"]]), Rule.from_state(state["rule"])
        if (
            not np.array_equal(vocabulary.starts, recipe.starts)
            or encoder.width_from(recipe.width) != matrices.width_of(rule.prototypes)
            or state["groups"].shape != rule.biases.shape
            or not ((state["groups"] >= -1) & (state["groups"] < len(rule.biases))).all()
            or any(bias.ndim != 1 for _, bias, _ in encoder.layers)
        ):
            raise ValueError("its clusters do not fit its vocabulary")
        space = Space(vocabulary, recipe, state["is_scaled"], encoder)
        return well_typed(cls(space, rule, state["groups"], state["tree"]))
