"""Fits a recipe and then a learner to some documents' raw counts."""

from dataclasses import fields
from functools import cached_property

import numpy as np

from tmcli import lazy
from tmcli.arrays import Floats, Longs
from tmcli.checkpoints import NO_CHECKPOINTS, Checkpoints
from tmcli.features.fitting import Layout, RecipeFitter
from tmcli.features.recipe import Recipe
from tmcli.features.weighting import Weighting
from tmcli.frozen import frozen
from tmcli.learners.examples import Examples
from tmcli.learners.registry import LEARNERS, SHARED
from tmcli.learners.shapes.shape import Shape
from tmcli.parallel import Workers
from tmcli.parameters import Settings
from tmcli.piles import Piles
from tmcli.sparse import Csr
from tmcli.truth import Task, Truth

BLOCK_WEIGHT_PREFIX = "weight."
# These solve once for each class, so a class names its checkpoint. An ensemble's members would share theirs.
_RESUMING = ("svm", "nbsvm", "ridge")


@frozen
class Plan:
    """A learner and the settings that differ from their defaults: all that repeats a model on the same features."""

    learner: str
    settings: Settings

    def changed(self, changes: Settings) -> "Plan":
        return Plan(self.learner, {**self.settings, **changes})

    def completed(self) -> Settings:
        parameters = {**SHARED, **LEARNERS[self.learner].parameters}
        return {**{key: parameter.default for key, parameter in parameters.items()}, **self.settings}

    def weighting(self, fixed: Settings) -> Weighting:
        """`fixed` is what featurize was told. A weighting that the user named is taken as it is written."""
        names = {field.name for field in fields(Weighting)}
        own = {key: value for key, value in self.settings.items() if key in names}
        suited = {} if "weighting" in fixed | own else LEARNERS[self.learner].weighting
        blocks = {
            k.removeprefix(BLOCK_WEIGHT_PREFIX): v
            for k, v in self.settings.items()
            if k.startswith(BLOCK_WEIGHT_PREFIX)
        }
        return Weighting(**{**suited, **fixed, **own}, block_weights=blocks)


@frozen
class Fitted:
    recipe: Recipe
    # The columns that the recipe keeps, where the shape takes only those.
    columns: Longs | None
    shape: Shape
    task: Task

    def vectors(self, counts: Csr) -> Csr:
        weighted = self.recipe.transform(counts)
        return weighted if self.columns is None else weighted.keep_columns(self.columns)

    def scores(self, counts: Csr) -> Floats:
        """A column for each class that it was fitted on, or one of numbers."""
        scores = self.shape.scores(self.vectors(counts))
        return (
            scores * np.array([-0.5, 0.5], np.float32) if self.task is Task.BINARY and scores.shape[1] == 1 else scores
        )


class Sample:
    """Documents to fit on. Statistics are kept, so that fitting another plan costs only what differs."""

    def __init__(self, counts: Piles, truth: Truth, layout: Layout, fixed: Settings, seed: int) -> None:
        self.counts, self.layout, self.fixed, self.seed = counts, layout, fixed, seed
        # The numbers, among the given truth's classes, of those that occur here.
        self.seen = np.flatnonzero(truth.class_sizes())
        self.truth = truth.without_unseen_classes()

    @cached_property
    def fitter(self) -> RecipeFitter:
        return RecipeFitter(self.counts, self.layout, self.truth)

    def fit(
        self, plan: Plan, workers: Workers, *, compact: bool = False, checkpoints: Checkpoints = NO_CHECKPOINTS
    ) -> Fitted:
        """With `compact`, the shape takes only the columns that the recipe keeps."""
        recipe = self.fitter.fit(plan.weighting(self.fixed))
        kept = np.flatnonzero(recipe.scales)
        columns = kept if len(kept) < recipe.width * (1 if compact else 0.3) else None

        def narrowed(matrix: Csr) -> Csr:
            return matrix if columns is None else matrix.keep_columns(columns)

        examples = Examples(
            self.counts.map(lambda counts: narrowed(recipe.transform(counts)), workers),
            self.truth,
            self.seed,
            workers,
            lambda: narrowed(self.fitter.class_frequencies),
            self.fitter.frequencies if columns is None else self.fitter.frequencies[columns],
            checkpoints.named(plan, compact) if plan.learner in _RESUMING else NO_CHECKPOINTS,
        )
        shape = lazy.load(f"tmcli.learners.methods.{LEARNERS[plan.learner].location}")(examples, plan.completed())
        return Fitted(recipe, columns, shape, self.truth.task)
