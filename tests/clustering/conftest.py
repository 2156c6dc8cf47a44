import random

import numpy as np
import pytest
from scipy import sparse

from tmcli.sparse import Csr

SUBJECTS = {
    "cooking": "oven flour butter recipe baking sugar dough pastry onion garlic sauce kitchen",
    "football": "goal striker referee penalty league keeper tackle stadium midfield coach match fans",
    "sailing": "harbour anchor mast rudder tide voyage deck compass keel yacht crew wind",
}
PHRASES = {"cooking": "olive oil", "football": "world cup", "sailing": "trade route"}


@pytest.fixture
def documents():
    """Makes (text, subject) pairs about three subjects that share only a few words."""

    def make(each=30, seed=0):
        generator = random.Random(seed)

        def text(subject):
            words = generator.sample(SUBJECTS[subject].split(), 6) + generator.sample(["today", "large", "early"], 1)
            return f"The {PHRASES[subject]}, and {' '.join(words)}."

        return [(text(subject), subject) for _ in range(each) for subject in SUBJECTS]

    return make


@pytest.fixture
def project(tmcli, table, documents):
    """The command runner, in a project whose corpus is those documents and one empty text."""
    rows = [(f"d{number}", *row) for number, row in enumerate([*documents(), ("", "cooking")])]
    tmcli("ingest", table(rows, ("id", "text", "label")))
    return tmcli


@pytest.fixture
def random_csr():
    def make(rows, width, density=0.2, seed=0):
        matrix = sparse.random(rows, width, density, "csr", np.float32, seed)
        return Csr.of(matrix.indptr, matrix.indices, matrix.data, width)

    return make
