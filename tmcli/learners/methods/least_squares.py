"""Linear regression with no penalty."""

import numpy as np

from tmcli.clustering.matrices import transposed_product
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.tables import Table, standardised
from tmcli.parameters import Settings

# With about as many features as documents, least squares would fit the noise exactly.
_DOCUMENTS_A_FEATURE = 20
_TOLERANCE, _MOST_STEPS = 1e-5, 2000


def least_squares(examples: Examples, settings: Settings) -> Linear:
    """By conjugate gradients on the centred columns. Of equally good weights, that finds the shortest."""
    table = Table.of(examples, settings["features"] or max(len(examples.truth) // _DOCUMENTS_A_FEATURE, 1))
    vectors, (residuals, mean, spread) = table.vectors, standardised(examples.truth.targets)
    weights, direction = np.zeros((2, vectors.width))
    first = before = 0.0
    for _ in range(_MOST_STEPS):
        descent = transposed_product(vectors, residuals[:, None])[:, 0].astype(np.float64)
        size = float(descent @ descent)
        first = first or size
        if size <= _TOLERANCE**2 * first:
            break
        direction, before = descent + direction * (size / (before or size)), size
        image = vectors.dot(direction.astype(np.float32)[:, None])[:, 0].astype(np.float64)
        image -= image.mean()
        if not image.any():
            break
        stride = (residuals @ image) / (image @ image)
        weights += stride * direction
        residuals -= stride * image
    bias = mean - spread * float(vectors.column_sums() @ weights) / len(vectors)
    return table.linear([(weights * spread, bias)], 1, Linear)
