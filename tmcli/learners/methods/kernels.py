"""Support vector machines with a kernel, for classes and for numbers."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import Array, Doubles, Floats
from tmcli.clustering.matrices import squared_lengths
from tmcli.clustering.products import blocks
from tmcli.errors import InputError
from tmcli.learners import memory
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.exemplars import Kernel, KernelMachine
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.shapes.shape import CERTAIN, Shape
from tmcli.learners.solvers import gram as gram_solver
from tmcli.learners.solvers.sweeps import TUBE_DUAL, Sweeper
from tmcli.learners.tables import Table, for_each_output, standardised
from tmcli.parameters import Settings
from tmcli.sparse import Csr

_LINEAR_TOLERANCE = 0.01


def kernel_svm(examples: Examples, settings: Settings) -> Shape:
    kernel, gram = _compared(examples, settings, "use --learner svm")

    def fit(members: Array, row_weights: Floats) -> tuple[Doubles, float]:
        costs = settings["c"] * row_weights
        return gram_solver.solve(gram, 2.0 * members - 1, -costs * ~members, costs * members, 0, examples.seed)

    fitted = for_each_output(examples, fit, (np.zeros(len(gram)), CERTAIN), settings["class_weight"])
    return _machine(kernel, list(fitted))


def svr(examples: Examples, settings: Settings) -> Shape:
    targets, mean, spread = standardised(examples.truth.targets)
    costs, epsilon = np.full(len(targets), settings["c"]), settings["epsilon"]
    if settings["kernel"] == "linear":
        vectors = Table.of(examples).vectors
        sweeper = Sweeper(TUBE_DUAL, vectors.width, targets[:, None], costs[:, None], examples.seed)
        columns, biases = sweeper.solve(vectors, _LINEAR_TOLERANCE, epsilon)
        return Linear.of([(columns * spread, biases * spread + mean)], vectors.width, 1)
    kernel, gram = _compared(examples, settings, "use --set kernel=linear")
    weights, bias = gram_solver.solve(gram, targets, -costs, costs, epsilon, examples.seed)
    return _machine(kernel, [(weights * spread, bias * spread + mean)])


def _compared(examples: Examples, settings: Settings, alternative: str) -> tuple[Kernel, Floats]:
    """The kernel, and the similarity of each two documents. Computed once, that serves every class."""
    documents = len(examples.truth)
    memory.require(4 * documents**2, f"comparing each of {documents:,} documents with every other", alternative)
    points, gram = Table.of(examples).vectors, np.empty((documents, documents), np.float32)
    gamma = settings["gamma"] / (float(squared_lengths(points).mean()) or 1.0)
    kernel = Kernel(points, settings["kernel"], gamma, settings["degree"])

    def fill(block: tuple[slice, Csr]) -> None:
        with np.errstate(over="ignore"):
            gram[block[0]] = similarities = kernel.similarities(block[1])
        if not np.isfinite(similarities).all():
            raise InputError("the kernel's values overflow; lower --set gamma or --set degree")

    examples.workers.each(fill, list(blocks(points, documents)), "Comparing documents")
    return kernel, gram


def _machine(kernel: Kernel, by_output: list[tuple[Doubles, float]]) -> KernelMachine:
    weights = np.column_stack([weights for weights, _ in by_output]).astype(np.float32)
    support = np.flatnonzero(weights.any(axis=1))
    biases = np.array([bias for _, bias in by_output], np.float32)
    return KernelMachine(replace(kernel, points=kernel.points.take(support)), weights[support], biases)
