"""Keeps the best documents of each query. Equal scores go by id, the greater first, as in trec_eval."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tmcli.arrays import Array, Floats, Ints, Longs, aligned_zeros
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.retrieval.index import Index
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.segment import Postings

_VACANT = np.iinfo(np.int64).min
_BLOCK = 64
# From one document in so many, adding a whole row of weights is faster than following the postings.
_ROW_SHARE = 8
# Up to one posting for so many documents, following the postings again is faster than looking at every sum.
_SCAN_SHARE = 16
# What a Boolean match scores beside its terms, so that one by NOT alone is above zero too.
_FLOOR = 1e-6
# A cosine below this is rounding error.
_LEAST_COSINE = 1e-4


@frozen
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
        return cls.of_entries(index.id_order, entries).first(depth)

    @classmethod
    def of_entries(cls, id_order: Ints, entries: Longs) -> "Hits":
        """An entry is a score's bits above the rank of the document's id, so that one comparison orders both."""
        entries = np.sort(entries, axis=1)[:, ::-1]
        is_hit = entries != _VACANT
        scores = _ordered(entries >> 32).astype(np.int32).view(np.float32)
        return cls(
            np.where(is_hit, id_order[entries & 0x7FFFFFFF], np.int32(-1)),
            np.where(is_hit, scores, np.float32(0)),
        )

    def first(self, depth: int) -> "Hits":
        return Hits(self.documents[:, :depth], self.scores[:, :depth])


@frozen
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


@frozen
class Candidates:
    """The documents of a segment that can be hits."""

    # Negative for one that no query may find.
    id_ranks: Ints
    # For Boolean queries: gives some of them a row of bits each. Every match is then a hit, whatever its score.
    matches: Callable[[range], Longs] | None

    def bits(self, rows: range) -> Longs:
        return self.matches(rows) if self.matches else np.empty(0, np.int64)


class Leaders:
    """The best entries so far, in a heap for each query."""

    def __init__(self, count: int, depth: int) -> None:
        self.entries = np.full((count, depth), _VACANT)

    def offer_sums(
        self, rows: range, queries: Bags, prior_weights: Floats, weights: Weights, among: Candidates
    ) -> None:
        """Score a segment for some queries: Σ weight × posting, plus prior weight × prior where that is above zero."""
        postings, priors = weights.postings, weights.priors
        sums = aligned_zeros(1, _padded(len(among.id_ranks)))[0]
        _offer_sums(
            rows.start, rows.stop, queries.offsets, queries.columns, queries.weights, postings.offsets,
            postings.documents, postings.counts, weights.row_of, weights.rows, len(sums), _BLOCK, among.id_ranks,
            len(among.id_ranks), among.matches is not None, among.bits(rows), priors is not None,
            sums if priors is None else priors, prior_weights, sums, self.entries.shape[1], self.entries,
        )  # fmt: skip

    def offer_cosines(self, rows: range, cosines: Floats, among: Candidates) -> None:
        """`cosines` has a row for each of these queries."""
        _offer_cosines(
            rows.start, rows.stop, cosines, among.id_ranks, len(among.id_ranks), among.matches is not None,
            among.bits(rows), self.entries.shape[1], self.entries,
        )  # fmt: skip


def _padded(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


def _ordered(bits: Any) -> Any:
    """Maps a float's bits to a whole number that sorts as the float does, and back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


def _enter(heaps: Longs, base: int, depth: int, score: float, id_rank: int) -> None:
    """In place of the heap's least entry, if that is less."""
    entry, at, child = _ordered(np.int64(np.float32(score).view(np.int32))) << 32 | id_rank, 0, 1
    if id_rank < 0 or entry <= heaps[base]:
        return
    while child < depth:
        child += heaps[base + min(child + 1, depth - 1)] < heaps[base + child]
        if heaps[base + child] >= entry:
            break
        heaps[base + at] = heaps[base + child]
        at, child = child, 2 * child + 1
    heaps[base + at] = entry


@kernel
def _offer_sums(
    first: int, last: int, query_offsets: Longs, columns: Ints, weights: Floats, offsets: Longs, documents: Ints,
    values: Floats, row_of: Ints, rows: Floats, size: int, width: int, id_ranks: Ints, count: int, is_boolean: bool,
    matches: Longs, has_priors: bool, priors: Floats, prior_weights: Floats, sums: Floats, depth: int, heaps: Longs,
) -> None:  # fmt: skip
    """`width` is _BLOCK. Were it a constant, the compiler would unroll the test of a block and not vectorise it."""
    floor = np.float32(_FLOOR * is_boolean)
    for query in range(first, last):
        base, bits, work, matched = query * depth, (query - first) * (size // _BLOCK), 0, np.int64(not is_boolean)
        for at in range(size // _BLOCK if is_boolean else 0):
            matched |= matches[bits + at]
        if not matched:
            continue
        for entry in range(query_offsets[query], query_offsets[query + 1]):
            weight, row = weights[entry], row_of[columns[entry]] * size
            work += offsets[columns[entry] + 1] - offsets[columns[entry]]
            if row >= 0:
                for at in range(size):
                    sums[at] += weight * rows[row + at]
                continue
            for at in range(offsets[columns[entry]], offsets[columns[entry] + 1]):
                sums[documents[at]] += weight * values[at]
        prior_weight = prior_weights[query]
        if work * _SCAN_SHARE < size and not (is_boolean or has_priors):
            for entry in range(query_offsets[query], query_offsets[query + 1]):
                for at in range(offsets[columns[entry]], offsets[columns[entry] + 1]):
                    score = sums[documents[at]]
                    sums[documents[at]] = 0
                    if np.float32(score).view(np.int32) >= max(heaps[base] >> 32, 1):
                        _enter(heaps, base, depth, score, id_ranks[documents[at]])
            continue
        for block in range(0, size, _BLOCK):
            # Without priors, scores are positive and order as their bits do. Most blocks hold none that is enough.
            least = np.int32(1 if has_priors else max(heaps[base] >> 32, 1))
            contenders, shortfalls = np.int64(0), np.int32(-1)
            if is_boolean:
                contenders = matches[bits + block // _BLOCK]
            else:
                for lane in range(width):
                    shortfalls = np.int32(shortfalls & np.int32(np.float32(sums[block + lane]).view(np.int32) - least))
            if shortfalls >= 0:
                for lane in range(_BLOCK):
                    contenders |= np.int64(np.float32(sums[block + lane]).view(np.int32) >= least) << lane
            while contenders:
                lowest = contenders & -contenders
                contenders ^= lowest
                document = block + (np.float32(lowest).view(np.int32) >> 23 & 0xFF) - 127
                if document < count:
                    prior = prior_weight * priors[document] if has_priors else np.float32(0)
                    _enter(heaps, base, depth, sums[document] + floor + prior, id_ranks[document])
            for lane in range(_BLOCK):
                sums[block + lane] = 0


@kernel
def _offer_cosines(
    first: int, last: int, cosines: Floats, id_ranks: Ints, count: int, is_boolean: bool, matches: Longs, depth: int,
    heaps: Longs,
) -> None:  # fmt: skip
    for query in range(first, last):
        base, row, bits = query * depth, (query - first) * count, (query - first) * ((count + _BLOCK - 1) // _BLOCK)
        for document in range(count):
            cosine = cosines[row + document]
            if _ordered(np.int64(np.float32(cosine).view(np.int32))) < heaps[base] >> 32:
                continue
            if matches[bits + (document >> 6)] >> (document & 63) & 1 if is_boolean else cosine > _LEAST_COSINE:
                _enter(heaps, base, depth, cosine, id_ranks[document])
