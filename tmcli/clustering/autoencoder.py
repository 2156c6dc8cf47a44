"""A network that learns to pass vectors through a narrow layer."""

from itertools import pairwise

import numpy as np

from tmcli.arrays import Floats
from tmcli.learners.solvers.adam import Adam
from tmcli.sparse import Csr

_HIDDEN, _BATCH, _RATE = 128, 128, 0.001
_EXAMPLES, _MOST_EPOCHS = 600_000, 200


def encoding_layers(inputs: Floats, dimensions: int, seed: int) -> list[tuple[Floats, Floats]]:
    """The weights and biases of the two layers up to the narrow one. Each is followed by tanh."""
    generator, (count, width), hidden = np.random.default_rng(seed), inputs.shape, max(_HIDDEN, dimensions)
    # A table's last row holds its biases. The range is Glorot and Bengio's.
    tables = [
        (generator.uniform(-1, 1, (before + 1, after)) * np.sqrt(6 / (before + after))).astype(np.float32)
        for before, after in pairwise((width, hidden, dimensions, hidden, width))
    ]
    epochs, starts = min(_EXAMPLES // count, _MOST_EPOCHS), range(0, count, _BATCH)
    adams = [Adam(table, _RATE, epochs * len(starts)) for table in tables]
    identities = [Csr.from_dense(np.eye(len(table))) for table in tables]
    for _ in range(epochs):
        for rows in np.split(generator.permutation(count), starts[1:]):
            for adam, identity, gradient in zip(adams, identities, _gradients(tables, inputs[rows]), strict=True):
                adam.step(identity, gradient, 0)
    return [(table[:-1], table[-1]) for table in tables[:2]]


def _gradients(tables: list[Floats], batch: Floats) -> list[Floats]:
    """Of half the mean squared distance between a vector and what the network makes of it."""
    given = [batch]
    for table in tables[:-1]:
        given.append(np.tanh(given[-1] @ table[:-1] + table[-1]))
    slopes, gradients = (given[-1] @ tables[-1][:-1] + tables[-1][-1] - batch) / len(batch), []
    for table, inputs in zip(reversed(tables), reversed(given), strict=True):
        gradients.append(np.vstack([inputs.T @ slopes, slopes.sum(axis=0)]))
        if inputs is not batch:
            slopes = (slopes @ table[:-1].T) * (1 - inputs * inputs)
    return gradients[::-1]
