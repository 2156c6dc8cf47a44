"""Keeps the best documents of each query. Equal scores go by id, the greater first, as in trec_eval."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tmcli.arrays import Array, Floats, Ints, Longs, aligned_zeros
from tmcli.kernels import kernel
from tmcli.retrieval.index import Index
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.segment import Postings

_VACANT = np.iinfo(np.int64).min
_BLOCK = 64
# From one document in so many, adding a whole row of weights is faster than following the postings.
_ROW_SHARE = 8


@dataclass(frozen=True)
class Hits:
    """A row for each query, best first. Past a query's last hit the document is -1."""

    documents: Ints
    scores: Floats

    @classmethod
    def best_of(cls, index: Index, documents: Array, scores: Array, depth: int) -> "Hits":
        """From rows of candidates in any order."""
        bits = (scores.astype(np.float32) + np.float32(0)).view(np.int32).astype(np.int64)
        entries = np.where(documents < 0, _VACANT, _ordered(bits) << 32 | index.id_ranks[documents])
        if entries.shape[1] > 2 * depth:
            entries = np.partition(entries, -depth, axis=1)[:, -depth:]
        return cls.of_entries(index, entries).first(depth)

    @classmethod
    def of_entries(cls, index: Index, entries: Longs) -> "Hits":
        """An entry is a score's bits above the rank of the document's id, so that one comparison orders both."""
        entries = np.sort(entries, axis=1)[:, ::-1]
        is_hit = entries != _VACANT
        scores = _ordered(entries >> 32).astype(np.int32).view(np.float32)
        return cls(
            np.where(is_hit, index.id_order[entries & 0x7FFFFFFF], np.int32(-1)),
            np.where(is_hit, scores, np.float32(0)),
        )

    def first(self, depth: int) -> "Hits":
        return Hits(self.documents[:, :depth], self.scores[:, :depth])


@dataclass(frozen=True)
class Weights:
    """A segment's side of the scores. The keys that `row_of` gives a row have their weights there too."""

    postings: Postings
    priors: Floats | None
    row_of: Ints
    rows: Floats

    @classmethod
    def of(cls, postings: Postings, priors: Floats | None, size: int, uses: Longs) -> "Weights":
        """`uses` counts the queries that hold each key."""
        offsets = postings.offsets
        common = np.flatnonzero((np.diff(offsets) * _ROW_SHARE > size) & (uses > _ROW_SHARE))
        row_of, rows = np.full(len(uses), -1, np.int32), aligned_zeros(len(common), _padded(size))
        row_of[common] = np.arange(len(common))
        for row, start, stop in zip(rows, offsets[common], offsets[common + 1], strict=True):
            row[postings.documents[start:stop]] = postings.counts[start:stop]
        return cls(postings, priors, row_of, rows)


class Leaders:
    """The best entries so far, in a heap for each query."""

    def __init__(self, queries: Bags, prior_weights: Floats, depth: int) -> None:
        self._queries, self._prior_weights = queries, prior_weights
        self.entries = np.full((len(queries), depth), _VACANT)

    def offer(self, rows: range, weights: Weights, id_ranks: Ints, floor: float = 0) -> None:
        """Score a segment for some queries: Σ weight × posting, plus prior weight × prior where that is above zero.

        `floor` is added to the first query's sums. A document whose id's rank is negative is passed over.
        """
        queries, size, postings, priors = self._queries, len(id_ranks), weights.postings, weights.priors
        sums = aligned_zeros(1, _padded(size))[0]
        sums[:size] = floor
        _offer(
            rows.start, rows.stop, queries.offsets, queries.columns, queries.weights, postings.offsets,
            postings.documents, postings.counts, weights.row_of, weights.rows, len(sums), _BLOCK, id_ranks,
            priors is not None, sums if priors is None else priors, self._prior_weights, sums,
            self.entries.shape[1], self.entries,
        )  # fmt: skip


def _padded(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


def _ordered(bits: Any) -> Any:
    """Maps a float's bits to a whole number that sorts as the float does, and back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


def _replace_least(heaps: Longs, base: int, depth: int, entry: int) -> None:
    at, child = 0, 1
    while child < depth:
        child += heaps[base + min(child + 1, depth - 1)] < heaps[base + child]
        if heaps[base + child] >= entry:
            break
        heaps[base + at] = heaps[base + child]
        at, child = child, 2 * child + 1
    heaps[base + at] = entry


@kernel
def _offer(
    first: int, last: int, query_offsets: Longs, columns: Ints, weights: Floats, offsets: Longs, documents: Ints,
    values: Floats, row_of: Ints, rows: Floats, size: int, width: int, id_ranks: Ints, has_priors: bool,
    priors: Floats, prior_weights: Floats, sums: Floats, depth: int, heaps: Longs,
) -> None:  # fmt: skip
    """`width` is _BLOCK. Were it a constant, the compiler would unroll the test of a block and not vectorise it."""
    for query in range(first, last):
        for entry in range(query_offsets[query], query_offsets[query + 1]):
            weight, row = weights[entry], row_of[columns[entry]] * size
            if row >= 0:
                for at in range(size):
                    sums[at] += weight * rows[row + at]
                continue
            for at in range(offsets[columns[entry]], offsets[columns[entry] + 1]):
                sums[documents[at]] += weight * values[at]
        base = query * depth
        for block in range(0, size, _BLOCK):
            # Without priors, scores are positive and order as their bits do. Most blocks hold none that is enough.
            least = np.int32(1 if has_priors else max(heaps[base] >> 32, 1))
            contenders, shortfalls = np.int64(0), np.int32(-1)
            for lane in range(width):
                shortfalls = np.int32(shortfalls & np.int32(np.float32(sums[block + lane]).view(np.int32) - least))
            if shortfalls >= 0:
                for lane in range(_BLOCK):
                    contenders |= np.int64(np.float32(sums[block + lane]).view(np.int32) >= least) << lane
            while contenders:
                lowest = contenders & -contenders
                contenders ^= lowest
                document = block + (np.float32(lowest).view(np.int32) >> 23 & 0xFF) - 127
                score = sums[document] + (prior_weights[query] * priors[document] if has_priors else np.float32(0))
                candidate = _ordered(np.int64(np.float32(score).view(np.int32))) << 32 | id_ranks[document]
                if id_ranks[document] >= 0 and candidate > heaps[base]:
                    _replace_least(heaps, base, depth, candidate)
            for lane in range(_BLOCK):
                sums[block + lane] = 0
