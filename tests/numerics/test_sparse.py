"""The sparse kernels against dense arithmetic."""

import numpy as np
import pytest

from tmcli.sparse import Csr, assemble, count_ids, side_by_side, top_to_bottom


def dense(matrix):
    return matrix.to_scipy().toarray()


@pytest.mark.parametrize("seed", range(25))
def test_operations(seed):
    generator = np.random.default_rng(seed)
    height, width, outputs = generator.integers(1, 40, 3).tolist()

    def draw(*shape):
        return (generator.integers(-3, 4, shape) * (generator.random(shape) < generator.random())).astype(np.float32)

    values, other, rows = draw(height, width), draw(width, outputs), generator.integers(0, height, 7)
    matrix, columns = Csr.from_dense(values), np.flatnonzero(generator.random(width) < 0.5)
    assert np.array_equal(dense(matrix.take(rows)), values[rows])
    assert np.array_equal(dense(matrix.keep_columns(columns)), values[:, columns])
    assert np.array_equal(dense(matrix.transposed()), values.T)
    assert np.array_equal(matrix.row_counts(), (values != 0).sum(axis=0))
    assert np.array_equal(matrix.column_sums(), values.sum(axis=0))
    assert np.array_equal(matrix.dot(other), values @ other)
    assert np.array_equal(matrix.dot_sparse(Csr.from_dense(other)), values @ other)
    assert np.array_equal(dense(side_by_side([matrix, matrix])), np.hstack([values, values]))
    assert np.array_equal(dense(top_to_bottom([matrix, matrix])), np.vstack([values, values]))
    assert np.array_equal(dense(assemble([([matrix], np.sort(rows))])), values[np.sort(rows)])
    sums = Csr.from_dense(np.abs(values)).sum_rows(rows, np.array([0, 3, 3, 7]))
    assert np.array_equal(dense(sums), [np.abs(values)[part].sum(axis=0) for part in np.split(rows, [3, 3])])

    ids = generator.integers(-1, width, 50).astype(np.int32)
    expected = [np.bincount(part[part >= 0], minlength=width) for part in np.split(ids, [20, 20])]
    assert np.array_equal(dense(count_ids([ids], [width], np.array([0, 20, 20, 50]))), expected)


@pytest.mark.parametrize("damage", [{"indices": np.array([0, 9], np.int32)}, {"indptr": np.array([0, 5, 2])}])
def test_a_state_whose_arrays_do_not_fit_is_refused(damage):
    with pytest.raises(ValueError, match=r"\w"):
        Csr.from_state({**Csr.from_dense(np.eye(2)).state(), **damage})


@pytest.mark.parametrize("rows", [1, 40])
@pytest.mark.parametrize("columns", [0, 1, 2, 15, 16, 17, 40])
def test_a_product_with_any_number_of_columns(rows, columns):
    generator = np.random.default_rng(columns)
    values, table = generator.integers(-1, 2, (rows, 9)), generator.integers(-9, 9, (columns, 9)).T
    assert np.array_equal(Csr.from_dense(values).dot(table), values @ table)
