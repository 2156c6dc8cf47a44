"""How terms are spread over classes."""

import numpy as np

from tmcli.arrays import Doubles, Floats, owners
from tmcli.piles import Piles
from tmcli.sparse import Csr, top_to_bottom
from tmcli.truth import Truth

# Documents' worth of even spread that every term starts with, so that a rare term does not look certain.
# It is one, or more where classes are large and a few documents say less.
_CLASS_SIZE_FOR_EACH_PRIOR = 1000


def class_frequencies(counts: Piles, truth: Truth) -> Csr:
    """A row for each class: the number of its documents that hold each term."""
    return _added(counts.by_share(lambda share: _counted(share, truth)))


def _counted(counts: Piles, truth: Truth) -> Csr:
    tables: list[Csr] = []
    for matrix, rows in counts:
        tables.append(matrix.sum_rows(*truth.take(rows).members(), presence=True))
        # Added up whenever the new ones outgrow the total so far, which bounds both memory and work.
        if sum(len(table.data) for table in tables[1:]) > len(tables[0].data):
            tables = [_added(tables)]
    return _added(tables)


def _added(tables: list[Csr]) -> Csr:
    if len(tables) == 1:
        return tables[0]
    rows = np.arange(len(tables) * len(tables[0])).reshape(len(tables), -1).T.ravel()
    return top_to_bottom(tables).sum_rows(rows, np.arange(0, len(rows) + 1, len(tables)))


def class_concentration(table: Csr, documents: int) -> Floats:
    """1 − H/ln K for each term's spread over K classes, made equal in size: 0 if even, near 1 if in one class."""
    classes = len(table)
    masses = np.diff(np.concatenate([[0], np.cumsum(table.data, dtype=np.float64)])[table.indptr]) + 1
    prior = np.float32(max(1, documents / classes / _CLASS_SIZE_FOR_EACH_PRIOR) / classes)
    shares = table.data * np.repeat((masses.mean() / masses).astype(np.float32), np.diff(table.indptr))
    totals = table.with_data(shares).column_sums() + classes * prior
    shares += prior
    spread = table.with_data(shares * np.log(shares) - prior * np.log(prior)).column_sums()
    entropy = np.log(totals) - (spread + classes * prior * np.log(prior)) / totals
    return np.asarray(np.maximum(1 - entropy / np.float32(np.log(max(classes, 2))), 1e-6), np.float32)


def chi_squared(table: Csr, truth: Truth, frequencies: Doubles) -> Doubles:
    """Of the table of a term's presence against the class; with several labels a document, summed over labels."""
    sizes, documents = truth.class_sizes()[owners(table.indptr)], len(truth)
    expected = frequencies[table.indices] * sizes / documents
    # Classes without the term add their expected count.
    met = np.bincount(table.indices, (table.data - expected) ** 2 / expected - expected, table.width)
    present = met + frequencies * len(truth.ids) / documents
    return present * documents / np.maximum(documents - frequencies, 1)


def information_gain(table: Csr, truth: Truth) -> Doubles:
    """The mutual information, in nats, between a term's presence and the class."""

    def weighed(counts: Doubles) -> Doubles:
        return counts * np.log(np.maximum(counts, 1))

    sizes = truth.class_sizes().astype(np.float64)
    hits, of_entry, total = table.data.astype(np.float64), sizes[owners(table.indptr)], sizes.sum(keepdims=True)
    cells = np.bincount(table.indices, weighed(hits) + weighed(of_entry - hits) - weighed(of_entry), table.width)
    present = np.bincount(table.indices, hits, table.width).astype(np.float64)
    return (cells - weighed(present) - weighed(total - present) + weighed(total)) / total  # type: ignore[no-any-return]
