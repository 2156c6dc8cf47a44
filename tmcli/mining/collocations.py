"""Scores n-grams as phrases: by the weakest of the bonds that hold each together."""

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Ints, Longs, offsets_of
from tmcli.frozen import frozen
from tmcli.mining.association import Tables
from tmcli.mining.lookup import Levels

# G² at p = 0.001.
SIGNIFICANT = 10.83
_MIN_NPMI = 0.25
# An n-gram is a fragment if this share of its occurrences lies in one longer phrase.
_FRAGMENT = 0.75


@frozen
class Collocations:
    # Places among all the n-grams, ascending.
    columns: Longs
    counts: Longs
    log_likelihood: Doubles
    npmi: Doubles


def collocations(grams: list[Ints], counts: Array, tokens: int, is_connector: Bools) -> Collocations:
    """`grams` has a table for each order from 1, with every part of every n-gram; `counts` covers them all."""
    finder, starts = Levels(grams), offsets_of([len(table) for table in grams])
    likelihood, npmi, within_longer = np.zeros((3, len(counts)))
    is_phrase = np.zeros(len(counts), bool)

    def places(table: Ints) -> Longs:
        return finder.find(table) + int(starts[table.shape[1] - 1])

    for order, table in enumerate(grams[1:], 2):
        own = slice(starts[order - 1], starts[order])
        cuts = [
            Tables.of(counts[own], counts[places(table[:, :cut])], counts[places(table[:, cut:])], tokens)
            for cut in range(1, order)
        ]
        likelihood[own] = np.min([cut.log_likelihood for cut in cuts], axis=0)
        npmi[own] = np.min([cut.npmi for cut in cuts], axis=0)
        is_whole = ~is_connector[table[:, 0]] & ~is_connector[table[:, -1]] & (table[:, 1:] != table[:, :-1]).all(1)
        is_phrase[own] = is_whole & (likelihood[own] >= SIGNIFICANT) & (npmi[own] >= _MIN_NPMI)
        phrases, times = table[is_phrase[own]], counts[own][is_phrase[own]]
        for length in range(2, order):
            for start in range(order - length + 1):
                np.maximum.at(within_longer, places(phrases[:, start : start + length]), times)
    kept = np.flatnonzero(is_phrase & (within_longer < _FRAGMENT * counts))
    return Collocations(kept, counts[kept].astype(np.int64), likelihood[kept], npmi[kept])
