"""A weight for each feature that occurs, however often."""

import numpy as np

from tmcli.arrays import Floats
from tmcli.learners.shapes.linear import Linear
from tmcli.sparse import Csr


class Presence(Linear):
    def scores(self, vectors: Csr) -> Floats:
        return super().scores(presence(vectors))


def presence(vectors: Csr) -> Csr:
    return vectors.with_data((vectors.data > 0).astype(np.float32))
