"""Support vector machines with a kernel, for classes and for numbers."""

import threading
from dataclasses import replace

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC, SVR, LinearSVR

from tmcli.arrays import Array, Doubles, Floats
from tmcli.clustering.matrices import squared_lengths
from tmcli.errors import InputError
from tmcli.learners import memory
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.exemplars import Kernel, KernelMachine
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.shapes.shape import CERTAIN, Shape
from tmcli.learners.tables import Table, for_each_output, random_state, standardised
from tmcli.parallel import Workers
from tmcli.parameters import Settings
from tmcli.sparse import Csr

# LIBLINEAR's dual solvers draw from one generator, whatever the thread.
_liblinear = threading.Lock()
_MOST_STEPS_A_DOCUMENT = 1000


def kernel_svm(examples: Examples, settings: Settings) -> Shape:
    require_gram(len(examples.truth), "use --learner svm")
    kernel = _kernel(Table.of(examples).vectors, settings)
    gram = gram_matrix(kernel, examples.workers)

    def fit(members: Array, row_weights: Floats) -> tuple[Doubles, float]:
        return solved(SVC(C=settings["c"]), gram, members, row_weights)

    fitted = for_each_output(examples, fit, (np.zeros(len(gram)), CERTAIN), settings["class_weight"])
    return _machine(kernel, list(fitted))


def svr(examples: Examples, settings: Settings) -> Shape:
    targets, mean, spread = standardised(examples.truth.targets)
    if settings["kernel"] == "linear":
        table = Table.of(examples)
        model = LinearSVR(C=settings["c"], epsilon=settings["epsilon"], tol=1e-3, random_state=random_state(examples))
        with _liblinear:
            model.fit(table.matrix, targets)
        return table.linear([(model.coef_ * spread, model.intercept_[0] * spread + mean)], 1, Linear)
    require_gram(len(targets), "use --set kernel=linear")
    kernel = _kernel(Table.of(examples).vectors, settings)
    gram = gram_matrix(kernel, examples.workers)
    weights, bias = solved(SVR(C=settings["c"], epsilon=settings["epsilon"]), gram, targets)
    return _machine(kernel, [(weights * spread, bias * spread + mean)])


def require_gram(documents: int, alternative: str) -> None:
    memory.require(8 * documents**2, f"comparing each of {documents:,} documents with every other", alternative)


def gram_matrix(kernel: Kernel, workers: Workers) -> Doubles:
    """The similarity of each two of its points. Computed once, it serves every class."""
    gram = np.empty((len(kernel.points),) * 2)

    def fill(block: tuple[slice, Csr]) -> None:
        with np.errstate(over="ignore"):
            gram[block[0]] = similarities = kernel.similarities(block[1])
        if not np.isfinite(similarities).all():
            raise InputError("the kernel's values overflow; lower --set gamma or --set degree")

    workers.each(fill, list(kernel.blocks(kernel.points)), "Comparing documents")
    return gram


def solved(model: SVC, gram: Doubles, wanted: Array, row_weights: Floats | None = None) -> tuple[Doubles, float]:
    """The weight of each document, and the bias."""
    model.set_params(kernel="precomputed", max_iter=_MOST_STEPS_A_DOCUMENT * len(gram))
    with config_context(assume_finite=True):
        model.fit(gram, wanted, row_weights)
    weights = np.zeros(len(gram))
    weights[model.support_] = model.dual_coef_[0]
    return weights, float(model.intercept_[0])


def _kernel(points: Csr, settings: Settings) -> Kernel:
    gamma = settings["gamma"] / (float(squared_lengths(points).mean()) or 1.0)
    return Kernel(points, settings["kernel"], gamma, settings["degree"])


def _machine(kernel: Kernel, by_output: list[tuple[Doubles, float]]) -> KernelMachine:
    weights = np.column_stack([weights for weights, _ in by_output]).astype(np.float32)
    support = np.flatnonzero(weights.any(axis=1))
    biases = np.array([bias for _, bias in by_output], np.float32)
    return KernelMachine(replace(kernel, points=kernel.points.take(support)), weights[support], biases)
