import io

import numpy as np
import pytest
from scipy.io import mmwrite

from tmcli.sparse import Csr
from tmcli.writers import matrix_market


@pytest.mark.parametrize("kind", ["any", "round", "none"])
def test_the_bytes_are_scipys(kind):
    generator, rows, each = np.random.default_rng(0), 1200, 20
    values = {
        "any": generator.integers(2**32, size=rows * each, dtype=np.uint32).view(np.float32),
        "round": generator.integers(-120, 120, rows * each) * 10.0 ** generator.integers(-9, 18, rows * each),
        "none": np.zeros(rows * each),
    }[kind]
    columns = np.concatenate([generator.choice(1100, each, replace=False) for _ in range(rows)])
    matrix = Csr.of([0, *range(0, rows * each + 1, each)], columns, np.where(np.isfinite(values), values, 0), 1100)
    mmwrite(expected := io.BytesIO(), matrix.to_scipy(), symmetry="general")
    pieces = (matrix_market.lines(matrix.take(np.arange(a, b)), a) for a, b in [(0, 1), (1, 500), (500, rows + 1)])
    assert matrix_market.header(rows + 1, 1100, np.count_nonzero(matrix.data)) + b"".join(pieces) == expected.getvalue()
