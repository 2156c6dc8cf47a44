"""Learners that only compare: with each class's prototype, or with the nearest training documents."""

import numpy as np

from tmcli.arrays import Floats
from tmcli.clustering.matrices import unit_sparse_rows
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.exemplars import Nearest
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.shapes.links import link_for
from tmcli.learners.tables import Table, answers
from tmcli.parameters import Settings
from tmcli.truth import Task


def rocchio(examples: Examples, settings: Settings) -> Linear:
    truth, vectors = examples.truth, Table.of(examples).vectors
    sums, total, sizes = vectors.sum_rows(*truth.members()), vectors.column_sums(), truth.class_sizes().tolist()
    # Counts keep only what speaks for a class. A feature that can be negative keeps its sign.
    floors = np.zeros(vectors.width, np.float32)
    floors[vectors.indices[vectors.data < 0]] = -np.inf

    def means(label: int) -> tuple[Floats, Floats]:
        inside = sums.take(np.array([label])).column_sums()
        return inside / sizes[label], (total - inside) / max(len(truth) - sizes[label], 1)

    def prototype(label: int) -> Floats:
        inside, outside = means(label)
        direction: Floats = np.maximum(inside - settings["contrast"] * outside, floors)
        return direction / (np.linalg.norm(direction) or np.float32(1))

    def output(label: int) -> tuple[Floats, float]:
        if truth.task is Task.BINARY:
            return prototype(1) - prototype(0), 0.0
        weights = prototype(label)
        # With no rival to beat, a label starts half way between its own documents and the others.
        return weights, -float(weights @ np.add(*means(label))) / 2 if truth.task is Task.MULTI_LABEL else 0.0

    return Linear.of(map(output, examples.outputs), vectors.width, len(examples.outputs))


def knn(examples: Examples, settings: Settings) -> Nearest:
    points = unit_sparse_rows(Table.of(examples).vectors)
    count = min(settings["k"], len(points))
    return Nearest(points, answers(examples), count, settings["power"], link_for(examples.truth.task))
