"""For each of some rows, the rows of another matrix with which it has the highest products."""

import numpy as np

from tmcli.arrays import Floats, Ints, Longs
from tmcli.clustering import matrices
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.products import Products
from tmcli.kernels import kernel
from tmcli.parallel import SERIAL, Workers
from tmcli.sparse import Csr

_SCORES_AT_ONCE = 2_000_000
_CHUNK = 64
# Where two sparse rows share more features than this on average, multiplying the common ones densely is quicker.
_MOST_SHARED = 3


class Neighbours:
    def __init__(self, candidates: Matrix, biases: Floats | None = None) -> None:
        self._count = len(candidates)
        self._columns = _by_columns(candidates)
        self._biases = np.zeros(self._count, np.float32) if biases is None else np.ascontiguousarray(biases)

    def nearest(self, queries: Matrix, count: int, workers: Workers = SERIAL) -> tuple[Ints, Floats]:
        """Best first; of equals, the earlier. `count` must not exceed the number of candidates."""
        found, scores = np.zeros((len(queries), count), np.int32), np.full((len(queries), count), -np.inf, np.float32)

        step = max(_SCORES_AT_ONCE // self._count, 64)

        def search(start: int) -> None:
            end = min(start + step, len(queries))
            block, columns = matrices.stretch(queries, start, end), self._columns
            if isinstance(block, Csr) and isinstance(columns, Csr):
                table, stride = np.zeros(self._count, np.float32), 0
            else:
                # The products are all there, and the kernel has none to add.
                table, stride = _products(block, columns), self._count
                block = columns = Csr.of(np.zeros(len(block) + 1), np.empty(0), np.empty(0), 0)
            _nearest(
                block.indptr, block.indices, block.data, len(block), columns.indptr, columns.indices, columns.data,
                self._biases, self._count, table, stride, count, found[start:end], scores[start:end],
            )  # fmt: skip

        workers.each(search, range(0, len(queries), step))
        return found, scores


def _by_columns(candidates: Matrix) -> Matrix | Products:
    if not isinstance(candidates, Csr):
        return candidates.T.copy()
    shared = np.square(candidates.row_counts() / max(len(candidates), 1)).sum()
    return Products(candidates) if shared > _MOST_SHARED else candidates.transposed()


def _products(block: Matrix, columns: Matrix | Products) -> Floats:
    if isinstance(columns, Products):
        return columns.of(block if isinstance(block, Csr) else Csr.from_dense(block))
    return matrices.product(block, matrices.dense(columns))


@kernel
def _nearest(
    indptr: Longs, indices: Ints, data: Floats, rows: int, starts: Longs, holders: Ints, values: Floats,
    biases: Floats, candidates: int, table: Floats, stride: int, count: int, found: Ints, scores: Floats,
) -> None:  # fmt: skip
    for row in range(rows):
        for at in range(indptr[row], indptr[row + 1]):
            weight = data[at]
            for entry in range(starts[indices[at]], starts[indices[at] + 1]):
                table[holders[entry]] += weight * values[entry]
        base, first, last = row * stride, row * count, (row + 1) * count - 1
        for start in range(0, candidates, _CHUNK):
            end, floor = min(start + _CHUNK, candidates), scores[last]
            # Most chunks hold nothing better, which a loop without branches finds out quickly.
            if end - start == _CHUNK:
                better = np.int32(0)
                for offset in range(_CHUNK):
                    better |= np.int32(table[base + start + offset] + biases[start + offset] > floor)
                if not better:
                    continue
            for candidate in range(start, end):
                score, place = table[base + candidate] + biases[candidate], last
                if score > scores[last]:
                    while place > first and scores[place - 1] < score:
                        scores[place], found[place] = scores[place - 1], found[place - 1]
                        place -= 1
                    scores[place], found[place] = score, candidate
        for candidate in range(0 if stride else candidates):
            table[candidate] = 0
