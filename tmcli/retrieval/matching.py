"""Decides which documents of a segment satisfy many Boolean conditions: by postings, then by positions if need be."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from tmcli.arrays import Ints, Longs, offsets_of
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.retrieval.segment import Segment

# The parts of a STEP are the terms that may stand at one position, ascending. Those of a PHRASE are steps, and those
# of a NEAR are two ANY of phrases.
STEP, PHRASE, NEAR, NOT, ALL, ANY = range(6)
_BLOCK = 64

# A kind, its parts, and for NEAR a distance.
Condition = tuple[int, tuple[int, ...], int]


@frozen
class Conditions:
    """The steps come first, and every other condition after its parts."""

    kinds: Longs
    offsets: Longs
    parts: Longs
    distances: Longs

    @classmethod
    def of(cls, conditions: Iterable[Condition]) -> "Conditions":
        kinds, parts, distances = zip(*conditions, strict=True)
        joined = np.fromiter(chain.from_iterable(parts), np.int64)
        return cls(np.array(kinds, np.int64), offsets_of([*map(len, parts)]), joined, np.array(distances, np.int64))

    def matches(self, segment: Segment, wanted: Sequence[int]) -> Longs:
        """A row for each wanted condition, in which bit `d % 64` of number `d // 64` tells of document `d`."""
        steps = int(np.count_nonzero(self.kinds == STEP))
        postings = segment.postings(self.parts[: self.offsets[steps]])
        table = np.zeros((len(self.kinds), -(-len(segment) // 64)), np.int64)

        def evaluate(first: int, has_positions: bool, terms: Ints, starts: Longs) -> None:
            _evaluate(
                first, len(table), self.kinds, self.offsets, self.parts, self.distances, postings.offsets,
                postings.documents, has_positions, terms, starts, table.shape[1], table,
            )  # fmt: skip

        evaluate(0, False, postings.documents, postings.offsets)
        is_positional = (self.kinds == NEAR) | ((self.kinds == PHRASE) & (np.diff(self.offsets) > 1))
        possible = np.bitwise_or.reduce(table[is_positional], axis=0).astype("<i8").view(np.uint8)
        if len(documents := np.flatnonzero(np.unpackbits(possible, bitorder="little"))):
            sequences, lengths = segment.sequences(documents), np.zeros(len(segment), np.int64)
            lengths[documents] = np.diff(sequences.offsets)
            evaluate(steps, True, sequences.ids, offsets_of(lengths))
        return table[wanted]


def _stands_at(offsets: Longs, parts: Longs, phrase: int, terms: Ints, position: int) -> bool:
    for shift in range(offsets[phrase + 1] - offsets[phrase]):
        step, term = parts[offsets[phrase] + shift], terms[position + shift]
        low, high = offsets[step], offsets[step + 1]
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (low, middle) if parts[middle] > term else (middle, high)
        if low == high or parts[low] != term:
            return False
    return True


def _find(offsets: Longs, parts: Longs, phrase: int, terms: Ints, start: int, end: int) -> int:
    """Where a phrase without empty steps first begins, or else `end`."""
    last = offsets[phrase + 1] - offsets[phrase] - 1
    second = min(1, last)
    one, two, three = parts[offsets[phrase]], parts[offsets[phrase] + second], parts[offsets[phrase] + last]
    for block in range(start, end - last, _BLOCK):
        # In most blocks three of its steps never come together, which a loop without branches finds out quickly.
        stop, possible = min(block + _BLOCK, end - last), np.int32(0)
        for at in range(block, stop):
            outside = _outside(offsets, parts, one, terms[at]) | _outside(offsets, parts, two, terms[at + second])
            possible = np.int32(possible | ~(outside | _outside(offsets, parts, three, terms[at + last])))
        for at in range(block, stop if possible < 0 else block):
            if _outside(offsets, parts, one, terms[at]) >= 0 and _stands_at(offsets, parts, phrase, terms, at):
                return at
    return end


def _outside(offsets: Longs, parts: Longs, step: int, term: int) -> np.int32:
    """Negative if the term lies beyond the step's least and greatest."""
    return np.int32(np.int32(term - parts[offsets[step]]) | np.int32(parts[offsets[step + 1] - 1] - term))


def _follows(
    offsets: Longs, parts: Longs, first: int, second: int, distance: int, terms: Ints, start: int, end: int
) -> bool:
    """Whether fewer than `distance` terms stand between one phrase and the other. Each search skips what cannot do."""
    length, later = offsets[first + 1] - offsets[first], start
    is_decided = False
    while not is_decided:
        earlier = _find(offsets, parts, first, terms, start, end)
        later = _find(offsets, parts, second, terms, max(later, earlier + length), end)
        is_decided, start = later == end or later - earlier - length < distance, later - length - distance + 1
    return later < end


def _holds_near(
    offsets: Longs, parts: Longs, near: int, distance: int, terms: Ints, start: int, end: int, table: Longs,
    width: int, document: int,
) -> bool:  # fmt: skip
    """Only the phrases that the table shows to be in the document are looked for."""
    column, bit = document >> 6, 1 << (document & 63)
    for side in range(2):
        firsts, seconds = parts[offsets[near] + side], parts[offsets[near] + 1 - side]
        for one in range(offsets[firsts], offsets[firsts + 1]):
            for other in range(offsets[seconds], offsets[seconds + 1]):
                are_there = table[parts[one] * width + column] & table[parts[other] * width + column] & bit
                if are_there and _follows(offsets, parts, parts[one], parts[other], distance, terms, start, end):
                    return True
    return False


@kernel
def _evaluate(
    first: int, last: int, kinds: Longs, offsets: Longs, parts: Longs, distances: Longs, posting_offsets: Longs,
    documents: Ints, has_positions: bool, terms: Ints, starts: Longs, width: int, table: Longs,
) -> None:  # fmt: skip
    """Without positions, a PHRASE or NEAR takes every document that holds its parts anywhere."""
    for condition in range(first, last):
        kind, row, begin, end = kinds[condition], condition * width, offsets[condition], offsets[condition + 1]
        if kind == STEP:
            for at in range(posting_offsets[begin], posting_offsets[end]):
                table[row + (documents[at] >> 6)] |= 1 << (documents[at] & 63)
            continue
        for at in range(width):
            table[row + at] = table[parts[begin] * width + at] ^ (-1 if kind == NOT else 0)
        for part in range(begin + 1, end):
            other = parts[part] * width
            for at in range(width):
                own, theirs = table[row + at], table[other + at]
                table[row + at] = own | theirs if kind == ANY else own & theirs
        if not has_positions or kind > NEAR or end - begin == 1:
            continue
        for at in range(width):
            for bit in range(64 if table[row + at] else 0):
                if table[row + at] >> bit & 1:
                    document, distance = 64 * at + bit, distances[condition]
                    start, stop = starts[document], starts[document + 1]
                    if kind == NEAR:
                        holds = _holds_near(
                            offsets, parts, condition, distance, terms, start, stop, table, width, document
                        )
                    else:
                        holds = _find(offsets, parts, condition, terms, start, stop) < stop
                    table[row + at] ^= (0 if holds else 1) << bit
