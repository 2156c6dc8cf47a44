"""The terms that documents are about, and those that set a group apart."""

import numpy as np

from tmcli.arrays import Array, Doubles
from tmcli.clustering.matrices import unit_sparse_rows
from tmcli.sparse import Csr


def weighted(counts: Csr, frequencies: Array, documents: int, power: float = 1) -> Csr:
    """(1 + ln tf) · ln((N + 1) / df) ^ power, in rows of length 1."""
    rarity = (np.log((documents + 1) / np.maximum(frequencies, 1)) ** power).astype(np.float32)
    return unit_sparse_rows(counts.with_data((1 + np.log(counts.data)) * rarity[counts.indices]))


def prominence(weights: Csr) -> Doubles:
    """How many documents' worth of weight each term holds."""
    return weights.with_data(weights.data**2).column_sums().astype(np.float64)
