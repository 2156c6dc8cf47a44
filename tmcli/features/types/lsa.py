"""Latent semantic analysis: a document's TF-IDF vector, projected on the training documents' leading axes."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from tmcli.arrays import Floats, offsets_of, unit_rows
from tmcli.clustering.factors import singular_vectors
from tmcli.clustering.points import Points
from tmcli.errors import InputError
from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.fitting import Layout, RecipeFitter
from tmcli.features.fixed import Fixed, size_of
from tmcli.features.recipe import Recipe
from tmcli.features.types.words import Words
from tmcli.features.weighting import Weighting
from tmcli.frozen import frozen
from tmcli.piles import Piles
from tmcli.sparse import Csr, top_to_bottom

# The axes come from the commonest words in a sample of documents, which bounds memory and the model's size.
_MOST_WORDS, _MOST_ENTRIES = 30_000, 10_000_000


@frozen
class Lsa(Fixed):
    words: Words
    recipe: Recipe
    # A row for each word.
    axes: Floats

    holds_counts = False

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        dimensions = size_of("lsa", argument, 100, 1000)
        words = Words.fit("1", training)
        if not words.width:
            raise InputError(f"--type lsa finds no word in {training.min_df} training documents; lower --min-df")
        counts = _sample(words, training)
        common = np.sort(np.argsort(-counts.row_counts(), kind="stable")[:_MOST_WORDS])
        words, counts = words.keeping(common), counts.keep_columns(common)
        layout = Layout(["words"], offsets_of([words.width]), np.array([True]))
        recipe = RecipeFitter(Piles.of(counts), layout).fit(Weighting())
        points = Points.of(recipe.transform(counts), training.workers)
        values, axes = singular_vectors(points, dimensions, training.seed)
        return cls(words, recipe, np.ascontiguousarray(axes[:, values > 1e-4 * values[0]], np.float32))

    def all_names(self) -> list[str]:
        """Each after the words that weigh most in it."""
        words, leading = self.words.names(), np.argsort(-np.abs(self.axes.T), axis=1, kind="stable")[:, :3].tolist()
        return [f"{number}: {' '.join(words[word] for word in top)}" for number, top in enumerate(leading, 1)]

    @property
    def full_width(self) -> int:
        return int(self.axes.shape[1])

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        count = self.words.extractor(wording)
        return lambda shard: Csr.from_dense(unit_rows(self.recipe.transform(count(shard)).dot(self.axes)))

    def state(self) -> dict[str, Any]:
        return {**super().state(), "words": self.words.state(), "recipe": self.recipe.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        words, recipe = Words.from_state(state["words"]), Recipe.from_state(state["recipe"])
        if (
            state["axes"].ndim != 2
            or state["axes"].dtype != np.float32
            or not words.width == recipe.width == len(state["axes"])
        ):
            raise ValueError("its axes do not fit its vocabulary")
        return super().from_state({**state, "words": words, "recipe": recipe})


def _sample(words: Words, training: TrainingText) -> Csr:
    """Each shard gives at most its share of the entries."""
    count, room = words.extractor(training.wording), _MOST_ENTRIES / len(training.shards)

    def thinned(shard: Shard) -> Csr:
        counts = count(shard)
        ranks = np.random.default_rng(training.seed).permutation(len(counts))
        return counts.take(np.flatnonzero(ranks < len(counts) * room / max(len(counts.data), 1)))

    return top_to_bottom(list(training.map(thinned, "Counting words")))
