"""A one-class SVM for each class, fitted to that class's documents alone."""

import numpy as np
from sklearn.svm import OneClassSVM

from tmcli.arrays import Floats
from tmcli.clustering.matrices import transposed_product
from tmcli.learners.examples import Examples
from tmcli.learners.methods.kernels import gram_matrix, solved
from tmcli.learners.shapes.exemplars import Kernel
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.tables import Table, random_state
from tmcli.parallel import SERIAL
from tmcli.parameters import Settings

# The solver compares each two documents, so a larger class is sampled.
_MOST_DOCUMENTS = 5000


def one_class(examples: Examples, settings: Settings) -> Linear:
    """Each output is how far a vector reaches in the direction of a class."""
    vectors, (members, starts) = Table.of(examples).vectors, examples.truth.members()

    def direction(label: int) -> tuple[Floats, float]:
        rows = members[starts[label] : starts[label + 1]]
        rows = rows[np.diff(vectors.indptr)[rows] > 0]
        if not len(rows):
            return np.zeros(vectors.width, np.float32), 0.0
        points = vectors.take(
            np.sort(np.random.default_rng(random_state(examples)).permutation(rows)[:_MOST_DOCUMENTS])
        )
        shares, _ = solved(OneClassSVM(nu=settings["nu"]), gram_matrix(Kernel(points, "linear", 1, 1), SERIAL), None)
        weights = transposed_product(points, shares[:, None])[:, 0]
        return weights / (np.linalg.norm(weights) or np.float32(1)), 0.0

    classes = len(examples.truth.classes)
    return Linear.of(examples.workers.map(direction, range(classes), "Training"), vectors.width, classes)
