"""Links documents to their copies. Signatures only suggest pairs: each link is measured on the texts themselves."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Longs, offsets_of, select_runs
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.mining.copies.settings import SHINGLE_WORDS, THRESHOLD
from tmcli.mining.copies.shingles import Runs, shingles_of
from tmcli.mining.copies.signatures import THOROUGH, likely_pairs, signatures_of
from tmcli.mining.copies.source import Source
from tmcli.mining.graphs import components
from tmcli.text.spans import PackedTexts

# In a family of up to this many distinct texts, every pair is measured.
MOST_COMPARED = 100
_SHINGLES_AT_ONCE = 24_000_000
_MOST_PAIRS = 8_000_000


@frozen
class Copies:
    # For each document, the first with the same words. An empty document is a copy of none.
    originals: Longs
    # Pairs of such originals that are near copies, and their Jaccard similarities.
    first: Longs
    second: Longs
    similarities: Doubles

    @cached_property
    def families(self) -> Longs:
        """For each document, the first that a chain of copies leads to."""
        return components(len(self.originals), self.first, self.second)[self.originals]

    def nearest(self, among: Bools) -> tuple[Longs, Doubles]:
        """For each document, its closest copy among some and their similarity; or -1 and 0."""
        count = len(self.originals)
        holders, rows = np.full(count, -1), np.flatnonzero(among)[::-1]
        holders[self.originals[rows]] = rows
        own, other = np.append(self.first, self.second), holders[np.append(self.second, self.first)]
        alike, links = np.tile(self.similarities, 2), np.flatnonzero((other >= 0) & (holders[own] < 0))
        links = links[np.lexsort((-other[links], alike[links]))]
        closest, similarities = holders.copy(), (holders >= 0).astype(float)
        closest[own[links]], similarities[own[links]] = other[links], alike[links]
        return closest[self.originals], similarities[self.originals]


class Finder:
    def __init__(self, source: Source, threshold: float = THRESHOLD, shingle: int = SHINGLE_WORDS) -> None:
        self._source, self._threshold, self._shingle = source, threshold, shingle
        self._sizes = np.zeros(len(source), np.int64)

    def linked(self, signature_length: int = THOROUGH) -> Copies:
        """With enough links to hold each family together. Their choice does not depend on the order of documents."""
        source, everything = self._source, np.arange(len(self._source))
        signatures, keys = np.empty((len(source), signature_length), np.int16), np.empty(len(source), np.int64)

        def sign(texts: PackedTexts, rows: Longs, documents: Longs) -> None:
            shingles, keys[documents] = shingles_of(texts, rows, self._shingle)
            signatures[documents] = signatures_of(shingles, signature_length)
            self._sizes[documents] = np.diff(shingles.offsets)

        list(source.map(sign, everything, "Looking for copies"))
        keys[self._sizes == 0] = source.fingerprints[self._sizes == 0].view(np.int64)
        order = np.argsort(keys)
        starts = np.flatnonzero(np.diff(keys[order], prepend=~keys[order[:1]]))
        firsts, originals = np.minimum.reduceat(order, starts), np.empty_like(order)
        originals[order] = np.repeat(firsts, np.diff(starts, append=len(order)))
        pairs = likely_pairs(signatures, firsts[self._sizes[firsts] > 0], self._threshold)
        signatures.resize(0, refcheck=False)
        return Copies(np.where(source.is_empty, everything, originals), *self._confirmed(*pairs))

    def complete(self) -> Copies:
        """With every link inside each small family, and in a large one also every link to its first document."""
        copies = self.linked()
        families, count = copies.families, len(copies.originals)
        texts = np.flatnonzero(copies.originals == np.arange(count))
        sizes = np.bincount(families[texts], minlength=count)
        texts = texts[sizes[families[texts]] > 2]
        texts = texts[np.argsort(families[texts], kind="stable")]
        starts = np.searchsorted(families[texts], families[texts])
        earlier, own_sizes = np.arange(len(texts)) - starts, sizes[families[texts]]
        most = MOST_COMPARED
        while earlier[own_sizes <= most].sum() > _MOST_PAIRS:
            most //= 2
        earlier = np.where(own_sizes <= most, earlier, np.minimum(earlier, 1))
        places, _ = select_runs(np.column_stack([starts, starts + earlier]).ravel(), 2 * np.arange(len(texts)))
        wanted = texts[places] * count + np.repeat(texts, earlier)
        known = np.minimum(copies.first, copies.second) * count + np.maximum(copies.first, copies.second)
        first, second, similarities = self._confirmed(*np.divmod(wanted[~np.isin(wanted, known)], count))
        return replace(
            copies,
            first=np.append(copies.first, first),
            second=np.append(copies.second, second),
            similarities=np.append(copies.similarities, similarities),
        )

    def _confirmed(self, first: Longs, second: Longs) -> tuple[Longs, Longs, Doubles]:
        order = np.argsort(components(len(self._source), first, second)[first], kind="stable")
        first, second = first[order], second[order]
        similarities = self._measured(first, second) if len(first) else np.empty(0)
        kept = similarities >= self._threshold
        return first[kept], second[kept], similarities[kept]

    def _measured(self, first: Longs, second: Longs) -> Doubles:
        """Related pairs stand together, so that each half of them needs about half the texts."""
        is_needed, half = np.zeros(len(self._source), bool), len(first) // 2
        is_needed[first] = is_needed[second] = True
        if half and self._sizes[is_needed].sum() > _SHINGLES_AT_ONCE:
            return np.append(self._measured(first[:half], second[:half]), self._measured(first[half:], second[half:]))

        def sets_of(texts: PackedTexts, rows: Longs, _: Longs) -> Runs:
            return shingles_of(texts, rows, self._shingle)[0].as_sets()

        sets = list(self._source.map(sets_of, np.flatnonzero(is_needed), "Comparing"))
        hashes = np.concatenate([piece.hashes for piece in sets])
        offsets, places = offsets_of(np.concatenate([np.diff(p.offsets) for p in sets])), np.cumsum(is_needed) - 1

        def compare(pairs: Array) -> Doubles:
            similarities = np.empty(len(pairs))
            _jaccard(hashes, offsets, places[first[pairs]], places[second[pairs]], len(pairs), similarities)
            return similarities

        batches = np.array_split(np.arange(len(first)), len(first) // 20_000 + 1)
        return np.concatenate(self._source.workers.each(compare, batches))


@kernel
def _jaccard(hashes: Longs, offsets: Longs, first: Longs, second: Longs, count: int, similarities: Doubles) -> None:
    for pair in range(count):
        left, left_end = offsets[first[pair]], offsets[first[pair] + 1]
        right, right_end = offsets[second[pair]], offsets[second[pair] + 1]
        total, shared = left_end - left + right_end - right, 0
        while left < left_end and right < right_end:
            one, other = hashes[left], hashes[right]
            shared += one == other
            left += one <= other
            right += other <= one
        similarities[pair] = shared / (total - shared)
