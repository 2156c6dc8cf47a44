"""How far documents stand from the rest: in what they are about, in their manner, and in their wording."""

from functools import partial

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Floats, Longs, owners
from tmcli.clustering.matrices import unit_sparse_rows
from tmcli.clustering.neighbours import Neighbours
from tmcli.mining.keywords import weighted
from tmcli.parallel import Workers
from tmcli.sparse import Csr, count_ids
from tmcli.text.tokens import Sequences

_NEIGHBOURS = 20
_PAIR_BITS = 22
# Keeps the logarithm of a similarity of zero near that of a very small one.
_FLOOR = 0.01
# A token is expected if this share of the documents has it.
_EXPECTED, _LACK_SCALE = 0.9, 5
# Deviations of ln length. Shortness is not counted, since it shows in all else.
_LONG = 1.5


def manner(words: Csr) -> Csr:
    """The roots of the shares of all tokens, in which function words and punctuation weigh much."""
    return unit_sparse_rows(words.with_data(np.sqrt(words.data)))


def expectations(frequencies: Array, documents: int) -> Floats:
    """For each token that nearly every document has, such as a header's, the surprise of its absence."""
    shares = (frequencies + 0.5) / (documents + 1)
    return np.where(shares > _EXPECTED, -np.log1p(-shares), 0).astype(np.float32)


class Neighbourhood:
    """Some documents to measure others against."""

    def __init__(self, references: Longs, counts: Csr, frequencies: Array, documents: int) -> None:
        """`counts` are the references', and `frequencies` are among all `documents`."""
        self._references, self._count = references, min(_NEIGHBOURS, max(len(references) // 3, 2))
        self._weighted = partial(weighted, frequencies=frequencies, documents=documents, power=0.5)
        self._neighbours = Neighbours(self._weighted(counts))

    def distances(self, counts: Csr, originals: Longs, workers: Workers) -> Doubles:
        """From each document's mean cosine with its nearest, among which its own original does not count."""
        nearest, cosines = self._neighbours.nearest(self._weighted(counts), self._count + 1, workers)
        is_left_out = self._references[nearest] == originals[:, None]
        is_left_out[:, -1] |= ~is_left_out.any(axis=1)
        return _distances(np.where(is_left_out, 0, cosines).sum(axis=1) / self._count)


def pair_counts(words: Sequences) -> Csr:
    """Of each word with the one before it, or with the start of its document; by their hash."""
    before = np.append(0, words.ids[:-1] + 1)[: len(words.ids)]
    before[words.offsets[:-1][np.diff(words.offsets) > 0]] = 0
    hashes = (before << 32 | words.ids).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _PAIR_BITS)
    return count_ids([hashes.astype(np.int32)], [1 << _PAIR_BITS], words.offsets)


def rarity(pairs: Csr, frequencies: Array, is_counted: Bools) -> Doubles:
    """The mean of −ln of how many other documents have each pair. Those that are `counted` are in the frequencies."""
    rows, weights = owners(pairs.indptr), np.sqrt(pairs.data)
    surprises = -np.log((frequencies[pairs.indices] - is_counted[rows]).clip(0) + 0.5)
    totals = np.bincount(rows, weights, len(pairs)).clip(1)
    return np.asarray(np.bincount(rows, weights * surprises, len(pairs)) / totals, np.float64)


def manner_scores(to_centre: Array, lacks: Array, lengths: Array) -> Doubles:
    """A usual manner excuses no odd subject, and a corpus's own tables and lists must not outrank all else."""
    signs = _beyond_length(_distances(to_centre), lengths), lacks / _LACK_SCALE, standardized(np.log1p(lengths)) - _LONG
    return np.asarray(np.arcsinh(np.clip(signs, 0, None)).sum(axis=0), np.float64)


def wording_scores(distances: Array, rarities: Array, lengths: Array) -> Doubles:
    return _beyond_length(distances, lengths) + standardized(rarities)


def _beyond_length(distances: Array, lengths: Array) -> Doubles:
    """A short text is far from all others whatever its words, which is allowed for."""
    design = np.column_stack([np.ones(len(lengths)), np.log1p(lengths)])
    return standardized(distances - design @ np.linalg.lstsq(design, distances)[0])


def _distances(similarities: Array) -> Doubles:
    return -np.log(similarities.astype(np.float64) + _FLOOR)


def standardized(values: Doubles) -> Doubles:
    """By the median and its absolute deviation, which outliers do not move."""
    deviations = values - np.median(values)
    spread = max(1.4826 * float(np.median(np.abs(deviations))), 0.5 * float(np.abs(deviations).mean()), 1e-3)
    return deviations / spread
