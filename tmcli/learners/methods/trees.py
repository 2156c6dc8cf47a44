"""A decision tree, a random forest, and gradient boosting."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Ints, Longs, offsets_of
from tmcli.learners import memory
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.links import link_for
from tmcli.learners.shapes.shape import CERTAIN
from tmcli.learners.shapes.trees import LEAF, Trees
from tmcli.learners.solvers.growth import Grower, Grown, Limits
from tmcli.learners.tables import Table, exclusive_weights, memberships, telling_columns
from tmcli.parallel import SERIAL, Workers
from tmcli.parameters import Settings
from tmcli.sparse import Csr, top_to_bottom
from tmcli.truth import Task

# The default numbers of features: for all classes at once, and for one class against the rest.
_SHARED_FEATURES, _FEATURES_A_CLASS = 10_000, 400
# Among few features, most are pieces of the same few words. Boosting can afford more, as a split tries only a share.
_BOOSTED_FEATURES = 1500
_BYTES_PER_NODE = 100

# Trees with one output, each with a value for every node; and a bias.
Sum = tuple[list[tuple[Grown, Doubles]], float]


def tree(examples: Examples, settings: Settings) -> Trees:
    # A mean of a few numbers is mostly noise.
    min_leaf = settings["min_leaf"] or (20 if examples.truth.task is Task.REGRESSION else 2)
    return _averaged(examples, settings | {"min_leaf": min_leaf, "trees": 1, "splits": "best"}, lambda width: width)


def forest(examples: Examples, settings: Settings) -> Trees:
    return _averaged(examples, settings, math.sqrt)


def _averaged(examples: Examples, settings: Settings, tried: Callable[[int], float]) -> Trees:
    """`tried` gives the number of features that a split tries, out of so many."""
    truth, count, documents = examples.truth, settings["trees"], len(examples.truth)
    memory.require(
        2 * documents / settings["min_leaf"] * count * _BYTES_PER_NODE,
        f"growing trees on {documents:,} documents",
        "raise --set min_leaf, or use --learner svm or ridge",
    )
    seeds, link = _seeds(examples, count), link_for(truth.task)

    def grow(grower: Grower, channels: Ints, values: Doubles, weights: Doubles, seed: int) -> tuple[Grown, Doubles]:
        """The tree, and the weights that it was grown with."""
        if count > 1 and settings["splits"] == "best":
            drawn = np.random.default_rng(seed).integers(documents, size=documents)
            weights = weights * np.bincount(drawn, minlength=documents)
        limits = _limits(settings, tried(grower.width), at_random=settings["splits"] == "random")
        return grower.grow(channels, values * weights, weights, limits, seed), weights

    def means(grower: Grower, values: Array, row_weights: Doubles, workers: Workers = SERIAL) -> Sum:
        # Beside a large mean, the differences between splits would be lost to rounding.
        channels, centred = np.zeros(documents, np.int32), values - values.mean()

        def one(seed: int) -> tuple[Grown, Doubles]:
            grown, weights = grow(grower, channels, centred, row_weights, seed)
            return grown, _ratios(grown, values * weights, weights) / count

        return workers.each(one, seeds, None if workers is SERIAL else "Growing trees"), 0.0

    if truth.task is Task.MULTI_LABEL:
        return _against_the_rest(examples, settings, means, link, _FEATURES_A_CLASS)
    table = Table.of(examples, settings["features"] or _SHARED_FEATURES)
    grower, row_weights = Grower(table.vectors.transposed()), _row_weights(examples, settings)
    if truth.task is not Task.MULTI_CLASS:
        values = truth.targets if truth.task is Task.REGRESSION else 1.0 * truth.ids
        return _one_output(means(grower, values, row_weights, examples.workers), table.columns, table.width, link)
    classes, channels = memberships(examples), np.ascontiguousarray(truth.ids, np.int32)

    def shares(seed: int) -> tuple[Grown, Csr]:
        grown, weights = grow(grower, channels, np.ones(documents), row_weights, seed)
        votes = classes.with_data(weights.astype(np.float32)).sum_rows(grown.rows, grown.offsets)
        totals = np.repeat(grown.sums(weights) * count, np.diff(votes.indptr))
        return grown, Csr.of(votes.indptr, votes.indices.copy(), votes.data / totals, votes.width)

    grown, leaves = zip(*examples.workers.each(shares, seeds, "Growing trees"), strict=True)
    return _shape([*grown], top_to_bottom(leaves), table.columns, table.width, link)


def boosting(examples: Examples, settings: Settings) -> Trees:
    rate, seeds = settings["learning_rate"], _seeds(examples, settings["rounds"])

    def boost(
        grower: Grower, weights: Doubles, start: float, derivatives: Callable[[Doubles], tuple[Doubles, Doubles]]
    ) -> Iterator[tuple[Grown, Doubles]]:
        """`derivatives` gives the weighted loss's descent and curvature at some scores. A leaf takes a Newton step."""
        scores, channels = np.full(len(weights), start), np.zeros(len(weights), np.int32)
        limits = _limits(settings, settings["feature_share"] * grower.width)
        for seed in seeds:
            descents, curvatures = derivatives(scores)
            grown = grower.grow(channels, descents, weights, limits, seed)
            steps = rate * _ratios(grown, descents, curvatures)
            scores[grown.rows] += np.repeat(steps, np.diff(grown.offsets))
            yield grown, steps

    def for_class(grower: Grower, members: Bools, weights: Doubles) -> Sum:
        """On the exponential loss. With the log loss, a leaf's Newton step has no bound, and rare labels overflow."""
        halves, share = members - 0.5, float(np.average(members, weights=weights))

        def derivatives(log_odds: Doubles) -> tuple[Doubles, Doubles]:
            losses = weights * np.exp(-halves * log_odds)
            return losses * halves, losses / 4

        start = math.log(share / (1 - share))
        return [*boost(grower, weights, start, derivatives)], start

    if examples.truth.task is not Task.REGRESSION:
        return _against_the_rest(examples, settings, for_class, "none", _BOOSTED_FEATURES)
    table, targets = Table.of(examples, settings["features"] or _SHARED_FEATURES // 4), examples.truth.targets
    weights, mean = _row_weights(examples, settings), float(targets.mean())
    stages = boost(Grower(table.vectors.transposed()), weights, mean, lambda scores: (targets - scores, weights))
    return _one_output(([*stages], mean), table.columns, table.width, "none")


def _against_the_rest(
    examples: Examples, settings: Settings, fit: Callable[[Grower, Bools, Doubles], Sum], link: str, least: int
) -> Trees:
    """Each class on the features that tell it best, by default `least` or more. `fit` gets members and weights."""
    width, outputs = examples.vectors.width, examples.outputs
    count = settings["features"] or max(least, _SHARED_FEATURES // 4 // len(outputs))
    holders, telling = Table.of(examples).vectors.transposed(), telling_columns(examples, count)

    def one(output: int) -> Trees:
        members, place, columns = examples.signs(output) > 0, outputs.index(output), telling(output)
        if members.all():
            fitted: Sum = [], CERTAIN if link == "none" else 1
        else:
            weights = examples.row_weights(settings["class_weight"], output).astype(np.float64)
            fitted = fit(Grower(holders.take(columns)), members, weights)
        return _one_output(fitted, columns, width, link, place, len(outputs))

    return Trees.added(examples.workers.each(one, outputs, "Growing trees"))


def _seeds(examples: Examples, count: int) -> list[int]:
    return np.random.default_rng(examples.seed).integers(2**62, size=count).tolist()  # type: ignore[no-any-return]


def _row_weights(examples: Examples, settings: Settings) -> Doubles:
    return exclusive_weights(examples, settings["class_weight"]).astype(np.float64)


def _limits(settings: Settings, tried: float, *, at_random: bool = False) -> Limits:
    return Limits(settings["depth"] or 2**31, settings["min_leaf"], max(int(tried), 1), at_random)


def _ratios(grown: Grown, above: Doubles, below: Doubles) -> Doubles:
    return grown.sums(above) / np.maximum(grown.sums(below), 1e-150)


def _one_output(fitted: Sum, columns: Longs, width: int, link: str, place: int = 0, outputs: int = 1) -> Trees:
    """A leaf keeps even a zero, which says whose leaf it is."""
    (stages, bias), none = fitted, np.empty(0, np.int32)
    is_leaf = np.concatenate([none, *(grown.features for grown, _ in stages)]) == LEAF
    values = np.concatenate([none, *(values for _, values in stages)])[is_leaf]
    leaves = Csr.of(offsets_of(is_leaf), np.full(len(values), place), values, outputs)
    shape = _shape([grown for grown, _ in stages], leaves, columns, width, link)
    return replace(shape, biases=np.float32(bias) * (np.arange(outputs) == place))


def _shape(trees: list[Grown], leaves: Csr, columns: Longs, width: int, link: str) -> Trees:
    """From trees that were grown on these columns, and a row of outputs for each of their nodes."""
    sizes, none = np.array([len(grown.features) for grown in trees], np.int32), np.empty(0, np.int32)
    roots = offsets_of(sizes)[:-1].astype(np.int32)
    features = np.append(columns, LEAF).astype(np.int32)[np.concatenate([none, *(t.features for t in trees)])]
    thresholds = np.concatenate([np.empty(0), *(grown.thresholds for grown in trees)])
    upper = np.concatenate([none, *(grown.upper for grown in trees)]) + np.repeat(roots, sizes)
    return Trees(roots, features, thresholds, upper, leaves, np.zeros(leaves.width, np.float32), link, width)
