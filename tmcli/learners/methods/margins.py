"""The learners that run on the coordinate descent kernel: one problem for each class against the rest."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np

from tmcli.arrays import Array, Floats, Longs
from tmcli.lanes import LANES
from tmcli.learners.descent import Problem, solve, table
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import MOST_DENSE_WEIGHTS, Linear, Part
from tmcli.parameters import Settings
from tmcli.truth import Task

# With fewer outputs than this, lanes would be mostly spare.
_FEWEST_IN_LANES = 4


def svm(examples: Examples, settings: Settings) -> Linear:
    return one_against_rest(
        examples, settings, _relevance(examples, power) if (power := settings["contrast"]) else None
    )


def one_against_rest(examples: Examples, settings: Settings, stretch: Callable[[int], Floats] | None) -> Linear:
    """Linear SVMs. `stretch` gives the squared scales of the terms for a class."""
    piles, outputs = examples.vectors, examples.outputs

    def problem(group: Array) -> Problem:
        def goals(rows: Longs) -> tuple[Floats, Floats]:
            signs = np.stack([examples.signs(output)[rows] for output in group], axis=1)
            weighed = group[:1] if examples.truth.task.is_single_label else group
            weights = np.stack([examples.row_weights(settings["class_weight"], n)[rows] for n in weighed], axis=1)
            return signs, weights * np.float32(settings["c"])

        return Problem(piles, len(group), goals, True, stretch and _side_by_side([*map(stretch, group)]))

    count = len(outputs) if len(outputs) < _FEWEST_IN_LANES else -(-len(outputs) // LANES)
    groups = np.array_split(np.array(outputs), count)
    return Linear.of(_solved(examples, groups, problem, settings["tolerance"]), piles.width, len(outputs))


def ridge(examples: Examples, settings: Settings) -> Linear:
    # The solver shrinks the bias too, which does no harm once the targets are centred.
    piles, targets = examples.vectors, examples.truth.targets
    mean, spread = targets.mean(), targets.std() or 1.0
    standard = ((targets - mean) / spread).astype(np.float32)[:, None]
    problem = Problem(piles, 1, lambda rows: (standard[rows], np.full((1, 1), settings["c"] / 2, np.float32)), False)
    solve({problem: examples.checkpoints}, piles, settings["tolerance"], examples.seed)
    weights, biases = problem.solution
    return Linear.of([(weights * spread, biases * spread + mean)], piles.width, 1)


def _solved(
    examples: Examples, groups: Sequence[Array], problem: Callable[[Array], Problem], tolerance: float
) -> Iterator[Part]:
    piles, seed, checkpoints, outputs = examples.vectors, examples.seed, examples.checkpoints, len(examples.outputs)
    # Where all are under way at once, they also end together.
    keeps_solutions = len(groups) > examples.workers.breadth

    def solve_batch(batch: Sequence[Array]) -> list[Part]:
        def solutions() -> list[Part]:
            problems = {problem(group): checkpoints.named(group) for group in batch}
            solve(problems, piles, tolerance, seed)
            return [Linear.part(*solved.solution, outputs) for solved in problems]

        return checkpoints.named("solved", *batch).once(solutions) if keeps_solutions else solutions()

    # Piles on disk are loaded once for a whole batch.
    fitting = MOST_DENSE_WEIGHTS // (LANES * (piles.width + piles.height))
    size = 1 if len(piles) == 1 else max(1, min(fitting, -(-len(groups) // examples.workers.breadth)))
    batches = [groups[start : start + size] for start in range(0, len(groups), size)]
    return chain.from_iterable(examples.workers.spread(solve_batch, batches, "Training"))


def _side_by_side(columns: list[Floats]) -> Floats:
    joined, step = table(len(columns[0]), len(columns)), 4096  # A stretch that stays in the cache while it is filled.
    for start in range(0, len(joined), step):
        joined[start : start + step, : len(columns)] = np.array([c[start : start + step] for c in columns]).T
    return joined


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
