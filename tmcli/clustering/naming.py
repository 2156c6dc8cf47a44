"""Names for groups of documents, from the words and phrases that are both common in a group and rare outside it."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Longs, offsets_of
from tmcli.clustering import matrices
from tmcli.clustering.phrases import Phrases
from tmcli.features.statistics import class_frequencies
from tmcli.frozen import frozen
from tmcli.piles import Piles
from tmcli.sparse import Csr
from tmcli.truth import Task, Truth

TERMS, PHRASES, NAME_PARTS = 10, 5, 4
# A phrase stands for one of its words if it is in this share of the group's documents that hold the word.
_PHRASE_SHARE = 0.5


@frozen
class Description:
    # Words and phrases that do not overlap, the most telling first.
    parts: list[str]
    terms: list[str]
    phrases: list[str]


class _Spread:
    """How some columns are spread over the clusters."""

    def __init__(self, counts: Piles, labels: Array, k: int) -> None:
        held = labels >= 0
        truth = Truth(Task.MULTI_CLASS, [""] * k, offsets_of(held), labels[held], np.zeros(len(held)), held)
        self._table, self._sizes = class_frequencies(counts, truth), truth.class_sizes()
        self._overall = np.sum([matrix.row_counts() for matrix, _ in counts], axis=0) / counts.height

    def ranked(self, clusters: Sequence[int], weights: Array | None = None) -> tuple[Longs, Doubles]:
        """Columns by `p · ln(p / q)`, for their shares of these clusters' documents and of all; and `p` for each."""
        row: Csr = self._table.sum_rows(np.array(clusters), np.array([0, len(clusters)]))
        size = max(int(self._sizes[list(clusters)].sum()), 1)
        inside, overall = row.data.astype(np.float64) / size, self._overall[row.indices]
        # The small second term decides where the group is all that there is.
        scores = inside * (np.log(inside / overall) + 0.01 * (1 - np.log(overall)))
        scores *= 1 if weights is None else weights[row.indices]
        best = np.lexsort((row.indices, -scores))[: min(5 * TERMS, max(int((scores > 0).sum()), 1))]
        return row.indices[best].astype(np.int64), inside[best]


class Namer:
    def __init__(
        self, counts: Piles, labels: Array, k: int, words: list[str], is_readable: Bools, phrases: Phrases
    ) -> None:
        self._terms = _Spread(counts, labels, k)
        self._pairs = _Spread(Piles.of(phrases.presence), labels[phrases.rows], k)
        self._words, self._phrases, self._weights = words, phrases, np.where(is_readable, 1, 1e-3)

    def describe(self, clusters: Sequence[int]) -> Description:
        terms, term_shares = self._terms.ranked(clusters, self._weights)
        pairs, pair_shares = self._pairs.ranked(clusters)
        parts = islice(name_parts(terms, term_shares, pairs, pair_shares, self._words, self._phrases), TERMS)
        shown = [self._phrases.shown(pair) for pair in pairs[:PHRASES].tolist()]
        return Description(list(parts), [self._words[term] for term in terms[:TERMS].tolist()], shown)


def name_parts(
    terms: Longs, term_shares: Array, pairs: Longs, pair_shares: Array, words: list[str], phrases: Phrases
) -> Iterator[str]:
    """The terms in order, each in its phrase if that is how it mostly occurs."""
    used: set[int] = set()
    candidates = list(zip(pairs.tolist(), phrases.terms[pairs].tolist(), pair_shares.tolist(), strict=True))
    for term, share in zip(terms.tolist(), term_shares.tolist(), strict=True):
        if term in used:
            continue
        # One character of a script without spaces is seldom a word.
        needed = share * _PHRASE_SHARE / (5 if len(words[term]) == 1 else 1)
        for pair, both, pair_share in candidates:
            if term in both and used.isdisjoint(both) and pair_share >= needed:
                used.update(both)
                yield phrases.shown(pair)
                break
        else:
            used.add(term)
            yield words[term]


def distinct_names(all_parts: Sequence[list[str]]) -> list[str]:
    """A name that is taken grows by a word, or at last by its number."""
    names, taken = [], {""}
    for number, parts in enumerate(all_parts, 1):
        choices = [", ".join(parts[:count]) for count in range(NAME_PARTS, TERMS + 1)]
        name = next((name for name in choices if name.casefold() not in taken), f"{choices[0]} #{number}".lstrip())
        names.append(name)
        taken.add(name.casefold())
    return names


def most_typical(labels: Array, k: int, merits: Array, count: int) -> list[Longs]:
    """For each group, the rows with the highest merit."""
    order = np.argsort(-merits, kind="stable")
    rows, starts = matrices.members(labels[order], k)
    return [order[rows[starts[group] : starts[group + 1]][:count]] for group in range(k)]
