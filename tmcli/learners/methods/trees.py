"""A decision tree, a random forest, and gradient boosting."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier, ExtraTreeRegressor

from tmcli.arrays import Array, Floats, Longs, offsets_of
from tmcli.learners import memory
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.links import link_for
from tmcli.learners.shapes.shape import CERTAIN
from tmcli.learners.shapes.trees import LEAF, Trees
from tmcli.learners.tables import Table, exclusive_weights, output_count, random_state, telling_columns
from tmcli.parameters import Settings
from tmcli.sparse import Csr
from tmcli.truth import Task

# The default numbers of features: for all classes at once, and for one class against the rest.
_SHARED_FEATURES, _FEATURES_A_CLASS = 10_000, 400
_BYTES_PER_NODE = 100


def tree(examples: Examples, settings: Settings) -> Trees:
    # A mean of a few numbers is mostly noise.
    settings = settings | {"min_leaf": settings["min_leaf"] or (20 if examples.truth.task is Task.REGRESSION else 2)}
    return _grown(examples, settings, 1, DecisionTreeClassifier, DecisionTreeRegressor, max_features=None)


def forest(examples: Examples, settings: Settings) -> Trees:
    if settings["splits"] == "random":
        kinds = ExtraTreeClassifier, ExtraTreeRegressor
    else:
        kinds = DecisionTreeClassifier, DecisionTreeRegressor
    return _grown(examples, settings, settings["trees"], *kinds, max_features="sqrt")


def _grown(
    examples: Examples, settings: Settings, count: int, classifier: Any, regressor: Any, **options: Any
) -> Trees:
    """Trees are reduced as they are grown, since the trainer's own hold a number for each node and class."""
    task, documents, outputs = examples.truth.task, len(examples.truth), output_count(examples)
    per_tree = 2 * documents / settings["min_leaf"]
    memory.require(
        per_tree * (count * _BYTES_PER_NODE + 16 * outputs * examples.workers.jobs),
        f"growing trees on {documents:,} documents",
        "raise --set min_leaf, or use --learner svm or ridge",
    )
    options |= {"max_depth": settings["depth"], "min_samples_leaf": settings["min_leaf"]}
    seeds = np.random.default_rng(random_state(examples)).integers(2**32, size=count).tolist()

    def grow(matrix: Any, wanted: Array, row_weights: Floats | None, seed: int) -> Any:
        weights = np.ones(documents) if row_weights is None else row_weights
        if count > 1 and settings["splits"] == "best":
            drawn = np.random.default_rng(seed).integers(documents, size=documents)
            weights = weights * np.bincount(drawn, minlength=documents)
        kind = regressor if task is Task.REGRESSION else classifier
        return kind(random_state=seed, **options).fit(matrix, wanted, weights).tree_

    if task is Task.MULTI_LABEL:

        def for_label(matrix: Any, members: Array, row_weights: Floats) -> tuple[list[tuple[Any, Array]], float]:
            grown = (grow(matrix, members, row_weights, seed) for seed in seeds)
            return [(nodes, nodes.value[:, 0, 1:] / count) for nodes in grown], 0.0

        return _against_the_rest(examples, settings, for_label, "logit")

    table = Table.of(examples, settings["features"] or _SHARED_FEATURES)
    matrix, row_weights = table.matrix.tocsc(), exclusive_weights(examples, settings["class_weight"])
    wanted = examples.truth.targets if task is Task.REGRESSION else examples.truth.ids

    def one(seed: int) -> Trees:
        nodes = grow(matrix, wanted, row_weights, seed)
        return reduced(nodes, nodes.value[:, 0, -outputs:], table.columns, table.width, link_for(task))

    return Trees.added(examples.workers.each(one, seeds, "Growing trees"), 1 / count)


def boosting(examples: Examples, settings: Settings) -> Trees:
    def boost(kind: Any, matrix: Any, wanted: Array, row_weights: Floats | None) -> list[tuple[Any, Array]]:
        model = kind(
            n_estimators=settings["rounds"],
            learning_rate=settings["learning_rate"],
            max_depth=settings["depth"],
            min_samples_leaf=settings["min_leaf"],
            max_features=settings["feature_share"],
            random_state=random_state(examples),
        ).fit(matrix, wanted, row_weights)
        return [(stage.tree_, stage.tree_.value[:, 0] * settings["learning_rate"]) for stage in model.estimators_[:, 0]]

    if examples.truth.task is not Task.REGRESSION:

        def for_class(matrix: Any, members: Array, row_weights: Floats) -> tuple[list[tuple[Any, Array]], float]:
            # With the log loss, a leaf's Newton step has no bound, and rare labels overflow.
            stages = boost(partial(GradientBoostingClassifier, loss="exponential"), matrix, members, row_weights)
            share = float(np.average(members, weights=row_weights))
            return [(nodes, 2 * half_log_odds) for nodes, half_log_odds in stages], np.log(share / (1 - share))

        return _against_the_rest(examples, settings, for_class, "none")
    table, targets = Table.of(examples, settings["features"] or _SHARED_FEATURES // 4), examples.truth.targets
    row_weights = exclusive_weights(examples, settings["class_weight"])
    stages = boost(GradientBoostingRegressor, table.matrix.tocsc(), targets, row_weights)
    summed = Trees.added([reduced(*stage, table.columns, table.width, "none") for stage in stages])
    return replace(summed, biases=np.array([targets.mean()], np.float32))


def _against_the_rest(
    examples: Examples,
    settings: Settings,
    fit: Callable[[Any, Array, Floats], tuple[list[tuple[Any, Array]], float]],
    link: str,
) -> Trees:
    """Each class on the features that tell it best. `fit` gives trees with their nodes' values, and a bias."""
    width, outputs = examples.vectors.width, examples.outputs
    count = settings["features"] or max(_FEATURES_A_CLASS, _SHARED_FEATURES // 4 // len(outputs))
    matrix, telling = Table.of(examples).matrix.tocsc(), telling_columns(examples, count)

    def one(output: int) -> Trees:
        members, place = examples.signs(output) > 0, outputs.index(output)
        biases = np.zeros(len(outputs), np.float32)
        if members.all():
            biases[place] = CERTAIN if link == "none" else 1
            none = np.empty(0, np.int32)
            return Trees(
                none, none, np.empty(0), none, Csr.from_dense(np.empty((0, len(outputs)))), biases, link, width
            )
        columns = telling(output)
        grown, biases[place] = fit(matrix[:, columns], members, examples.row_weights(settings["class_weight"], output))
        summed = Trees.added([reduced(nodes, values, columns, width, link) for nodes, values in grown])
        values = replace(summed.values, indices=summed.values.indices + place, width=len(outputs))
        return replace(summed, values=values, biases=biases)

    return Trees.added(examples.workers.each(one, outputs, "Growing trees"))


def reduced(nodes: Any, values: Array, columns: Longs, width: int, link: str) -> Trees:
    """From scikit-learn's tree, grown depth first on these columns, and a row of outputs for each of its nodes."""
    is_leaf = nodes.children_left < 0
    features = np.where(is_leaf, LEAF, columns[np.maximum(nodes.feature, 0)]).astype(np.int32)
    # A leaf with one output keeps even a zero, which says whose leaf it is.
    is_kept = is_leaf[:, None] & ((values != 0) | (values.shape[1] == 1))
    leaves = Csr.of(offsets_of(is_kept.sum(axis=1)), np.nonzero(is_kept)[1], values[is_kept], values.shape[1])
    upper, biases = nodes.children_right.astype(np.int32), np.zeros(values.shape[1], np.float32)
    return Trees(np.zeros(1, np.int32), features, nodes.threshold.copy(), upper, leaves, biases, link, width)
