"""The learners that run on the coordinate descent kernel: one problem for each class against the rest."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np

from tmcli.arrays import Floats
from tmcli.learners.descent import Problem, solve, squared_norms
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import MOST_DENSE_WEIGHTS, Linear
from tmcli.parameters import Settings
from tmcli.truth import Task


def svm(examples: Examples, settings: Settings) -> Linear:
    power = settings["contrast"]
    return one_against_rest(examples, settings, _relevance(examples, power) if power else lambda _: None)


def one_against_rest(examples: Examples, settings: Settings, stretch: Callable[[int], Floats | None]) -> Linear:
    """Linear SVMs. `stretch` gives the squared scales of the terms for a class."""

    def problem(output: int) -> Problem:
        costs = examples.row_weights(settings["class_weight"], output) * np.float32(settings["c"])
        return Problem.start(examples.signs(output), costs, True, examples.vectors.width, stretch(output))

    solved = _solved(examples, examples.outputs, problem, settings["tolerance"])
    return Linear.of(((weights[:-1], weights[-1]) for weights in solved), examples.vectors.width, len(examples.outputs))


def ridge(examples: Examples, settings: Settings) -> Linear:
    # The solver shrinks the bias too, which does no harm once the targets are centred.
    targets = examples.truth.targets
    mean, spread = targets.mean(), targets.std() or 1.0

    def problem(_: int) -> Problem:
        costs = np.full(len(targets), settings["c"] / 2, np.float32)
        return Problem.start(((targets - mean) / spread).astype(np.float32), costs, False, examples.vectors.width)

    (weights,) = _solved(examples, [0], problem, settings["tolerance"])
    return Linear.of([(weights[:-1] * spread, weights[-1] * spread + mean)], examples.vectors.width, 1)


def _solved(
    examples: Examples, outputs: Sequence[int], problem: Callable[[int], Problem], tolerance: float
) -> Iterator[Floats]:
    piles = examples.vectors
    norms = np.empty(piles.height, np.float32)
    for matrix, rows in piles:
        norms[rows] = squared_norms(matrix)

    def solve_group(group: Sequence[int]) -> list[Floats]:
        problems = [problem(output) for output in group]
        solve(problems, piles, norms, tolerance, examples.seed)
        return [solved.weights for solved in problems]

    # Piles on disk are loaded once for a whole group.
    fitting = MOST_DENSE_WEIGHTS // (2 * piles.width + 3 * piles.height)
    size = 1 if len(piles) == 1 else max(1, min(fitting, -(-len(outputs) // examples.workers.jobs)))
    groups = [outputs[start : start + size] for start in range(0, len(outputs), size)]
    return chain.from_iterable(examples.workers.map(solve_group, groups, "Training"))


def _relevance(examples: Examples, power: float) -> Callable[[int], Floats]:
    """Relevance frequency: log₂(2 + a/max(1, b)), for a term in a documents of the class and b others."""
    table, frequencies = examples.class_frequencies(), examples.frequencies

    def stretch(output: int) -> Floats:
        scales = np.ones(table.width, np.float32)
        for row in range(2) if examples.truth.task is Task.BINARY else [output]:
            entries = slice(table.indptr[row], table.indptr[row + 1])
            terms, inside = table.indices[entries], table.data[entries]
            relevance = np.log2(2 + inside / np.maximum(frequencies[terms] - inside, 1))
            scales[terms] = np.maximum(scales[terms], relevance ** np.float32(2 * power))
        return scales

    return stretch
