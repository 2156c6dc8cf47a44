"""The products of any vectors with each of some sparse points."""

from collections.abc import Iterator

import numpy as np

from tmcli.arrays import Floats, offsets_of
from tmcli.clustering.matrices import dense
from tmcli.sparse import Csr

# A feature costs the square of its share of the points while sparse. From this share on, BLAS is quicker.
_COMMON_SHARE = 0.09
# Among few points every feature would be common, and the vectors would be made dense.
_FEWEST_HOLDERS = 32
_PRODUCTS_AT_ONCE = 1_500_000
_FEWEST_ROWS = 32


class Products:
    def __init__(self, points: Csr) -> None:
        holders = points.transposed()
        sizes = np.diff(holders.indptr)
        is_common = sizes > max(_COMMON_SHARE * len(points), _FEWEST_HOLDERS)
        self._common = np.flatnonzero(is_common)
        self._table, is_rare = dense(holders.take(self._common)), np.repeat(~is_common, sizes)
        self._rare = Csr(offsets_of(sizes * ~is_common), holders.indices[is_rare], holders.data[is_rare], len(points))

    def of(self, vectors: Csr) -> Floats:
        """A row for each vector, and a column for each point."""
        products = vectors.dot_sparse(self._rare)
        products += dense(vectors.keep_columns(self._common)) @ self._table
        return products


def blocks(vectors: Csr, points: int) -> Iterator[tuple[slice, Csr]]:
    """A few rows at a time, so that their products stay small."""
    step = max(_PRODUCTS_AT_ONCE // max(points, 1), _FEWEST_ROWS)
    for start in range(0, len(vectors), step):
        yield slice(start, start + step), vectors.take(np.arange(start, min(start + step, len(vectors))))
