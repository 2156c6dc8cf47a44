"""Texts as hashes of their runs of words. No vocabulary is built, so any two texts can be compared as they are."""

import numpy as np

from tmcli.arrays import Bytes, Longs, offsets_of
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.text.characters import DIGIT, ESSENCES, FLAG_HALF, LETTER, MARK, ROLES, UNSPACED
from tmcli.text.scanner import learn_characters
from tmcli.text.spans import PackedTexts

_MIXER, _ROLLER = -0x61C8864680B583EB, -0x40A7B892E31B1A47
# For ASCII. Any sign but a letter or a digit multiplies the hash by zero, which starts the next word without a branch.
_FACTORS = np.where(np.isin(ROLES[:128], (LETTER, DIGIT)), ESSENCES[:128, 0].view(np.int64), 0)
_ENDS = np.where(_FACTORS == 0, -1, 0)
_SUMMANDS = ESSENCES[:128, 1].astype(np.int64)


@frozen
class Runs:
    """Text `i` is `hashes[offsets[i]:offsets[i + 1]]`."""

    hashes: Longs
    offsets: Longs

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def as_sets(self) -> "Runs":
        """Each text's distinct hashes, ascending. Sorts in place."""
        bounds = self.offsets.tolist()
        for run in map(slice, bounds, bounds[1:]):
            self.hashes[run].sort()
        is_new = np.ones(len(self.hashes) + 1, bool)
        is_new[1:-1], is_new[self.offsets] = self.hashes[1:] != self.hashes[:-1], True
        return Runs(self.hashes[is_new[:-1]], offsets_of(is_new[:-1])[self.offsets])


def shingles_of(texts: PackedTexts, rows: Longs, size: int, *, short_too: bool = True) -> tuple[Runs, Longs]:
    """Every run of `size` words in some texts, and a hash of each text's words in their order.

    With `short_too`, a text with fewer words, but at least one, is a single shingle.
    """
    words, keys = _words_of(texts, rows, None), np.empty(len(rows), np.int64)
    offsets = np.zeros_like(words.offsets)
    _roll(words.hashes, words.offsets, len(rows), size, short_too, offsets, keys)
    return Runs(words.hashes[: offsets[-1]], offsets), keys


def stretch_of(text: str, first: int, count: int) -> str:
    """Some consecutive words, as the text has them."""
    packed = PackedTexts.of([text])
    ends = np.empty(len(packed.data), np.int64)
    _words_of(packed, np.arange(1), ends)
    stretch = packed.data[ends[first - 1] if first else 0 : ends[first + count - 1]].tobytes().decode()
    return stretch[next((at for at, sign in enumerate(stretch) if sign.isalnum()), 0) :]


def _words_of(texts: PackedTexts, rows: Longs, ends: Longs | None) -> Runs:
    learn_characters(texts)
    # Only the pages that are written take memory.
    words = np.empty(int(np.diff(texts.offsets)[rows].sum()) + 1, np.int64)
    offsets = np.zeros(len(rows) + 1, np.int64)
    _hash_words(
        texts.data, texts.offsets, rows, len(rows), ROLES, ESSENCES.view(np.int64), ends is not None,
        offsets if ends is None else ends, words, offsets,
    )  # fmt: skip
    return Runs(words[: offsets[-1]], offsets)


def _character(data: Bytes, at: int) -> tuple[int, int]:
    """A code point, and where the next one starts."""
    code, end = int(np.int64(data[at])), at + 1
    while data[end] & 0xC0 == 0x80:
        code, end = code << 6 | int(data[end] & 0x3F), end + 1
    return code & (1 << 5 * (end - at) + 1) - 1 if end - at > 1 else code, end


@kernel
def _hash_words(
    data: Bytes, bounds: Longs, rows: Longs, count: int, roles: Bytes, essences: Longs, located: bool, ends: Longs,
    words: Longs, offsets: Longs,
) -> None:  # fmt: skip
    """A word is a run of letters, digits and marks, or one emoji, or one character of a script without spaces."""
    size = 0
    for taken in range(count):
        at, end, word = bounds[rows[taken]], bounds[rows[taken] + 1], 0
        while at < end:
            while not located and at + 1 < end and data[at] | data[at + 1] < 0x80:
                # Two bytes at a time: each waits for a multiplication, but only one for each pair holds up the next.
                first, second = _FACTORS[data[at]], _FACTORS[data[at + 1]]
                between = word * first + _SUMMANDS[data[at]]
                ended = word & _ENDS[data[at]] | between & _ENDS[data[at + 1]]
                words[size] = ended
                size += ended != 0
                word = word * (first * second) + (_SUMMANDS[data[at]] * second + _SUMMANDS[data[at + 1]])
                at += 2
            if at == end:
                break
            code, after = _character(data, at)
            role = roles[code]
            if word != 0 and not LETTER <= role <= MARK:
                if located:
                    ends[size] = at
                words[size], word = word, 0
                size += 1
            if LETTER <= role <= FLAG_HALF:
                word = word * essences[2 * code] + essences[2 * code + 1]
            at = after
            while UNSPACED <= role <= FLAG_HALF:
                code, after = _character(data, at)
                if roles[code] != MARK:
                    if located:
                        ends[size] = at
                    words[size], word = word, 0
                    size += 1
                    break
                word, at = word * essences[2 * code] + essences[2 * code + 1], after
        offsets[taken + 1] = size


def _mixed(value: int) -> int:
    value *= _MIXER
    return value ^ value >> 32 & 0xFFFFFFFF


@kernel
def _roll(hashes: Longs, offsets: Longs, count: int, size: int, short_too: bool, to: Longs, keys: Longs) -> None:
    """Overwrites the words with the shingles, which are never more."""
    written, leaving = 0, 1
    for _ in range(size - 1):
        leaving *= _ROLLER
    for text in range(count):
        start, end, window, key = offsets[text], offsets[text + 1], 0, 0
        for at in range(start, min(start + size - 1, end)):
            window = key = window * _ROLLER + _mixed(hashes[at])
        if short_too and 0 < end - start < size:
            hashes[written] = window
            written += 1
        for at in range(start + size - 1, end):
            entering = _mixed(hashes[at])
            whole = window * _ROLLER + entering
            window, key = whole - leaving * _mixed(hashes[at - size + 1]), key * _ROLLER + entering
            hashes[written] = whole
            written += 1
        to[text + 1], keys[text] = written, key
