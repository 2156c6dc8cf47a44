"""Bagging, voting and stacking: several learners on the same vectors, and how their scores are joined."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from tmcli import lazy
from tmcli.arrays import Floats, Longs
from tmcli.clustering.matrices import dense
from tmcli.errors import InputError, unknown
from tmcli.features import statistics
from tmcli.learners.calibration import fit_logistic
from tmcli.learners.examples import Examples
from tmcli.learners.fitting import Plan
from tmcli.learners.registry import LEARNERS
from tmcli.learners.shapes.ensemble import Ensemble
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.shapes.presence import Presence
from tmcli.learners.shapes.shape import Shape
from tmcli.learners.shapes.trees import Trees
from tmcli.learners.tables import Table, answers, output_count
from tmcli.parallel import SERIAL
from tmcli.parameters import Settings
from tmcli.piles import Piles
from tmcli.sparse import Csr
from tmcli.truth import Task

# Those that hold other learners, or whose outputs are not one for each class.
_NOT_MEMBERS = ("bagging", "voting", "stacking", "one-class", "rules")
_SCALE_SAMPLE, _ENOUGH_HELD, _MOST_PAIRS = 1000, 1000, 2_000_000
# The last sweeps of coordinate descent change neither a mean over bags nor the weight of a member.
_ROUGH_TOLERANCE = 0.2


def bagging(examples: Examples, settings: Settings) -> Shape:
    task = examples.truth.task
    name = _checked(settings["base"] or ("ridge" if task is Task.REGRESSION else "svm"), task)
    vectors = Table.of(examples).vectors
    count, size = settings["bags"], max(round(settings["share"] * len(vectors)), 1)

    def bag(number: int) -> Shape:
        drawn = np.random.default_rng([examples.seed, number]).integers(len(vectors), size=size)
        part = replace(_subset(examples, vectors, drawn), seed=examples.seed + number, workers=SERIAL)
        return _fit(name, part, settings, roughly=True)

    members = examples.workers.each(bag, range(count), "Bagging")
    return _joined(examples, members, np.full(count, 1 / count, np.float32))


def voting(examples: Examples, settings: Settings) -> Shape:
    is_regression, is_hard = examples.truth.task is Task.REGRESSION, settings["vote"] == "hard"
    if is_regression and is_hard:
        raise InputError("--set vote=hard is for classes; numbers are averaged")
    members = [_fit(name, examples, settings) for name in _names(examples, settings)]
    weights = np.full(len(members), 1 / len(members), np.float32)
    if not is_regression:
        # Each learner has a scale of its own; this gives them an equal say.
        pile, _ = next(iter(examples.vectors))
        sample = pile.take(np.arange(0, len(pile), max(len(pile) // _SCALE_SAMPLE, 1)))
        weights /= [_centred(examples, member.scores(sample)).std() or 1 for member in members]
    if is_hard:
        return Ensemble(members, weights, np.zeros(members[0].outputs, np.float32), _is_exclusive(examples), True)
    return _joined(examples, members, weights)


def stacking(examples: Examples, settings: Settings) -> Shape:
    """One weight for each member, fitted to its scores for documents that it did not see."""
    names, vectors, wanted = _names(examples, settings), Table.of(examples).vectors, answers(examples)
    inputs, truths = [], []
    for fitting, held in _folds(examples, settings["folds"]):
        part, unseen = _subset(examples, vectors, fitting), vectors.take(held)
        scores = [_centred(examples, _fit(name, part, settings, roughly=True).scores(unseen)).ravel() for name in names]
        inputs.append(np.column_stack(scores).astype(np.float64))
        truths.append(dense(wanted.take(held)).ravel())
    scores_of_pairs, truth = np.concatenate(inputs), np.concatenate(truths)
    if examples.truth.task is Task.REGRESSION:
        from scipy.optimize import nnls

        means = scores_of_pairs.mean(axis=0)
        weights = nnls(scores_of_pairs - means, truth - truth.mean())[0]
        bias = truth.mean() - means @ weights
    elif truth.min() == truth.max():
        return voting(examples, {**settings, "vote": "soft"})
    else:
        spreads = np.maximum(scores_of_pairs.std(axis=0), 1e-9)
        fitted = fit_logistic(
            np.column_stack([scores_of_pairs / spreads, np.ones(len(truth))]), truth.astype(np.float64)
        )
        weights, bias = fitted[:-1] / spreads, fitted[-1]
    return _joined(examples, [_fit(name, examples, settings) for name in names], weights.astype(np.float32), bias)


def _folds(examples: Examples, count: int) -> Iterator[tuple[Longs, Longs]]:
    order = np.random.default_rng(examples.seed).permutation(len(examples.truth))
    left = min(_ENOUGH_HELD, max(_MOST_PAIRS // output_count(examples), 1))
    for held in np.array_split(order, min(count, len(order))):
        if left > 0:
            yield np.setdiff1d(order, held), held[:left]
        left -= len(held)


def _names(examples: Examples, settings: Settings) -> list[str]:
    task = examples.truth.task
    written = settings["members"] or ("ridge+svr+knn" if task is Task.REGRESSION else "svm+nbsvm+knn")
    return [_checked(name.strip(), task) for name in written.split("+")]


def _checked(name: str, task: Task) -> str:
    fitting = [other for other, entry in LEARNERS.items() if task in entry.tasks and other not in _NOT_MEMBERS]
    if name not in fitting:
        raise unknown(f"member for a {task} task called", name, fitting)
    return name


def _fit(name: str, examples: Examples, settings: Settings, *, roughly: bool = False) -> Shape:
    """On its defaults, but for the class weights."""
    own = {**Plan(name, {}).completed(), "class_weight": settings["class_weight"]}
    if roughly:
        own["tolerance"] = _ROUGH_TOLERANCE
    shape: Shape = lazy.load(f"tmcli.learners.methods.{LEARNERS[name].location}")(examples, own)
    return shape


def _subset(examples: Examples, vectors: Csr, rows: Longs) -> Examples:
    """With one document more for each class that the rows miss."""
    members, starts = examples.truth.members()
    rows = np.sort(np.concatenate([rows, members[starts[:-1][examples.truth.take(rows).class_sizes() == 0]]]))
    part, truth = vectors.take(rows), examples.truth.take(rows)
    piles = Piles.of(part)
    return replace(
        examples,
        vectors=piles,
        truth=truth,
        class_frequencies=cache(lambda: statistics.class_frequencies(piles, truth)),
        frequencies=part.row_counts().astype(np.float32),
    )


def _is_exclusive(examples: Examples) -> bool:
    return examples.truth.task is Task.MULTI_CLASS


def _centred(examples: Examples, scores: Floats) -> Floats:
    """Among exclusive classes only differences count."""
    return scores - scores.mean(axis=1, keepdims=True) if _is_exclusive(examples) else scores


def _joined(examples: Examples, members: list[Shape], weights: Floats, bias: float = 0.0) -> Shape:
    """Linear models add up to one, and so do the votes of trees."""
    outputs = members[0].outputs
    linear = [member for member in members if isinstance(member, Linear) and not isinstance(member, Presence)]
    if len(linear) == len(members):
        sums = (
            (weights @ [member.column(o) for member in linear], weights @ [m.biases[o] for m in linear] + bias)
            for o in range(outputs)
        )
        return Linear.of(sums, members[0].width, outputs)
    trees = [member for member in members if isinstance(member, Trees)]
    is_plain_mean = not bias and np.allclose(weights, 1 / len(members))
    if len(trees) == len(members) and is_plain_mean and len({member.link for member in trees}) == 1:
        return Trees.added(trees, 1 / len(trees))
    return Ensemble(members, weights, np.full(outputs, bias, np.float32), _is_exclusive(examples))
