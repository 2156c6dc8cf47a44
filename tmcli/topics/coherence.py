"""Topic coherence: how much more often than by chance a topic's terms occur in the same documents."""

import numpy as np

from tmcli.arrays import Array, Doubles, Longs
from tmcli.clustering import matrices
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points
from tmcli.sparse import Csr


def npmi(counts: Points, top_terms: list[Longs]) -> list[float | None]:
    """For each topic, the mean over its pairs of terms of ln(p(a, b) / (p(a) p(b))) / −ln p(a, b) (Bouma 2009)."""
    wanted = np.unique(np.concatenate(top_terms))

    def together(block: Matrix, _: Longs) -> Array:
        assert isinstance(block, Csr)
        holders = block.keep_columns(wanted).transposed()
        tables = (matrices.dense(holders.take(np.searchsorted(wanted, terms))).clip(max=1) for terms in top_terms)
        return np.concatenate([(table @ table.T).ravel() for table in tables]).astype(np.float64)

    shares = np.split(counts.total(together) / len(counts), np.cumsum([len(terms) ** 2 for terms in top_terms]))
    return [_mean_npmi(table.reshape(len(terms), -1)) for table, terms in zip(shares, top_terms, strict=False)]


def _mean_npmi(shares: Doubles) -> float | None:
    first, second = np.triu_indices(len(shares), 1)
    joint, alone = shares[first, second], shares.diagonal()
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.log(joint / (alone[first] * alone[second])) / -np.log(joint)
    return float(np.select([joint == 0, joint == 1], [-1, 1], scores).mean()) if len(joint) else None
