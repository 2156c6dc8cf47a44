"""The pairs of columns that share more rows than chance would give them."""

import numpy as np

from tmcli.arrays import Array, Longs
from tmcli.mining.association import Tables
from tmcli.parallel import Workers
from tmcli.sparse import Csr

_PAIRS_AT_ONCE = 200_000
# The exact test is needed only where G² leaves a doubt. A p-value of 0.001 takes more than the first of these.
_HOPELESS, _SURE = 6, 16


def close_pairs(ones: Csr, others: Csr, least: int, max_p: float, workers: Workers) -> tuple[Longs, Longs, Tables]:
    """Of two matrices of ones, the columns that share `least` rows or more. Of one matrix, each pair comes once."""
    holders, total, hopeless = ones.transposed(), max(len(ones), 1), _HOPELESS * (max_p <= 0.001)
    firsts, seconds = ones.row_counts().astype(float), others.row_counts().astype(float)
    step = max(_PAIRS_AT_ONCE // max(others.width, 1), 1)

    def among(start: int) -> tuple[Array, ...]:
        rows, skipped = np.arange(start, min(start + step, ones.width)), start * (others is ones)
        both = holders.take(rows).dot_sparse(others)[:, skipped:]
        both, first, second = np.triu(both, 1) if others is ones else both, firsts[rows, None], seconds[skipped:]
        # G² is at most twice Pearson's χ², which needs no logarithm.
        gaps = both - first * (second / total)
        bars = hopeless / 2 * first * (total - first) * (second * (total - second) / total**3)
        a, b = np.nonzero((both >= least) & (gaps * np.abs(gaps) > bars))
        tables = Tables.of(both[a, b], first[a, 0], second[b], total)
        is_kept = tables.log_likelihood > _SURE
        doubtful = np.flatnonzero(~is_kept & (tables.log_likelihood > hopeless))
        is_kept[doubtful] = tables.take(doubtful).log_p <= np.log(max_p)
        return a[is_kept] + start, b[is_kept] + skipped, tables.both[is_kept]

    a, b, both = map(np.concatenate, zip(*workers.map(among, range(0, max(ones.width, 1), step)), strict=True))
    return a, b, Tables.of(both, firsts[a], seconds[b], total)
