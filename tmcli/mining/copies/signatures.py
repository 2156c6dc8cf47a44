"""MinHash signatures (Broder 1997), and the pairs of texts that bands of them mark as worth comparing."""

import numpy as np
from numpy.typing import NDArray

from tmcli.arrays import Ints, Longs
from tmcli.kernels import kernel
from tmcli.mining.copies.shingles import Runs

Signatures = NDArray[np.int16]

THOROUGH, QUICK = 128, 32
_MULTIPLIERS = np.array([pow(0x2C9277B5, 7919 * (n + 1), 2**32 - 5) | 1 for n in range(THOROUGH)], np.uint32)
_MOST_MISSED = 0.02
# A text meets only this many others in a crowded bucket, and keeps only its likeliest partners: both bound the work.
_NEIGHBOURS, _PARTNERS = 32, 8
_STRIDE = 32
_MIXER = -0x61C8864680B583EB


def signatures_of(shingles: Runs, length: int) -> Signatures:
    """For each text and each of `length` hash functions, sixteen bits of its lowest shingle."""
    signatures = np.zeros((len(shingles), length), np.int16)
    room = np.empty(int(np.diff(shingles.offsets).max(initial=0)) + _STRIDE, np.int32)
    _sign(shingles.hashes, shingles.offsets, len(shingles), _MULTIPLIERS.view(np.int32), length, room, signatures)
    return signatures


def band_width(threshold: float, length: int) -> int:
    """The widest bands, which let the fewest strangers through, that seldom miss a pair right at the threshold."""
    return next((width for width in (4, 3) if (1 - threshold**width) ** (length // width) <= _MOST_MISSED), 2)


def likely_pairs(signatures: Signatures, texts: Longs, threshold: float) -> tuple[Longs, Longs]:
    """Among some rows of the signatures. The result depends on the order of `texts` only where buckets are crowded."""
    count, length = len(texts), signatures.shape[1]
    width, bits = band_width(threshold, length), count.bit_length()
    least = int(length * threshold - 3.5 * np.sqrt(length * threshold * (1 - threshold)))
    keys, (partners, agreements) = np.empty(count, np.int64), np.zeros((2, count, _PARTNERS), np.int32)
    for start in range(0, length - width + 1, width):
        _band_keys(signatures, length, texts, count, start, width, bits, keys)
        keys.sort()
        _meet(signatures, length, texts, keys, count, bits, least, partners, agreements)
    found = np.flatnonzero(agreements)
    return texts[partners.ravel()[found]], texts[found // _PARTNERS]


@kernel
def _sign(hashes: Longs, offsets: Longs, count: int, factors: Ints, length: int, room: Ints, to: Signatures) -> None:
    for text in range(count):
        start, size = offsets[text], offsets[text + 1] - offsets[text]
        for at in range(size):
            room[at] = hashes[start + at] >> 32
        # Repeats change no minimum, and let the loop below run in whole vectors.
        padded = (size + _STRIDE - 1) & -_STRIDE
        for at in range(size, padded):
            room[at] = room[0]
        for place in range(0, length, 4):
            a = b = c = d = np.int32(0x7FFFFFFF)
            for at in range(padded):
                a = min(a, np.int32(room[at] * factors[place]))
                b = min(b, np.int32(room[at] * factors[place + 1]))
                c = min(c, np.int32(room[at] * factors[place + 2]))
                d = min(d, np.int32(room[at] * factors[place + 3]))
            cell = text * length + place
            to[cell], to[cell + 1], to[cell + 2], to[cell + 3] = a, b, c, d


@kernel
def _band_keys(
    signatures: Signatures, length: int, texts: Longs, count: int, start: int, width: int, bits: int, keys: Longs
) -> None:
    """A key is a hash of the band, and in its lowest `bits` the text's place."""
    for place in range(count):
        key = 0
        for at in range(start, start + width):
            key = key << 16 | signatures[texts[place] * length + at] & 0xFFFF
        keys[place] = key * _MIXER >> bits << bits | place


@kernel
def _meet(
    signatures: Signatures, length: int, texts: Longs, keys: Longs, count: int, bits: int, least: int, partners: Ints,
    agreements: Ints,
) -> None:  # fmt: skip
    """Each text keeps, of those before it in its bucket, the ones whose signatures agree most with its own."""
    mask = (1 << bits) - 1
    for at in range(1, count):
        own = keys[at] & mask
        for before in range(at - 1, max(at - _NEIGHBOURS, 0) - 1, -1):
            if keys[before] >> bits != keys[at] >> bits:
                break
            other, agreed = keys[before] & mask, 0
            mine, theirs = texts[own] * length, texts[other] * length
            for cell in range(length):
                agreed += signatures[mine + cell] == signatures[theirs + cell]
            if agreed < least:
                continue
            weakest = own * _PARTNERS
            for slot in range(own * _PARTNERS, (own + 1) * _PARTNERS):
                if agreements[slot] and partners[slot] == other:
                    agreed = 0
                if agreements[slot] < agreements[weakest]:
                    weakest = slot
            if agreed > agreements[weakest]:
                partners[weakest], agreements[weakest] = other, agreed
