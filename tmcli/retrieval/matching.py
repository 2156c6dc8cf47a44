"""Decides which documents of a segment satisfy Boolean queries.

A word is looked up in the postings. A phrase is looked for only where its rarest step stands, which is its anchor, and
a NEAR only around the phrases of its rarer side.
"""

import numpy as np

from tmcli.arrays import Ints, Longs, offsets_of, owners, select_runs
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.lanes import prefetch
from tmcli.retrieval.index import Index
from tmcli.retrieval.places import Places
from tmcli.retrieval.segment import Segment
from tmcli.retrieval.syntax import ALL, CHAIN, LINK, NEAR, NOT, PHRASE
from tmcli.text.tokens import Sequences

# In place of a PHRASE of one step, which it names as its first phrase.
_STEP = -1
_FIELDS, _AHEAD = 6, 12


@frozen
class Conditions:
    """Query `i` is the rows `offsets[i]:offsets[i + 1]` of `operations`."""

    offsets: Longs
    operations: Longs
    # Each phrase's steps, and the place of its anchor among them.
    phrases: Sequences
    anchors: Longs
    # Each step's terms, ascending.
    steps: Sequences

    @classmethod
    def of(cls, index: Index, offsets: Longs, operations: Longs, phrases: Sequences, steps: Sequences) -> "Conditions":
        """From the parser's operations, which are changed in place."""
        costs = np.diff(offsets_of(index.frequencies(steps.ids)[1])[steps.offsets])[phrases.ids]
        rarest = np.lexsort((costs, owners(phrases.offsets)))[phrases.offsets[:-1]]
        kinds, firsts, sides = operations[:, 0], operations[:, 1], operations[:, 1:5]
        left, right = np.diff(offsets_of(costs[rarest])[sides])[:, ::2].T
        is_turned = (kinds == NEAR) & (right < left)
        sides[is_turned] = np.roll(sides[is_turned], 2, axis=1)
        is_step = (kinds == PHRASE) & (np.diff(phrases.offsets)[firsts] == 1)
        kinds[is_step], firsts[is_step] = _STEP, phrases.ids[phrases.offsets[firsts[is_step]]]
        return cls(offsets, operations, phrases, rarest - phrases.offsets[:-1], steps)

    def on(self, segment: Segment) -> "Matcher":
        return Matcher(self, segment)

    def anchor_steps(self) -> Ints:
        """The steps whose positions are needed."""
        kinds = self.operations[:, 0]
        bounds = self.operations[(kinds == PHRASE) | (kinds == NEAR), 1:3].ravel()
        phrases = select_runs(bounds, np.arange(0, len(bounds), 2))[0]
        return self.phrases.ids.take(self.phrases.offsets[phrases] + self.anchors[phrases])


class Matcher:
    """Some conditions on one segment. In a row of bits, bit `d % 64` of number `d // 64` tells of document `d`."""

    def __init__(self, conditions: Conditions, segment: Segment) -> None:
        self._conditions, self._width = conditions, -(-len(segment) // 64)
        steps, operations = conditions.steps, conditions.operations
        uses = np.bincount(operations[operations[:, 0] == _STEP, 1], minlength=len(steps))
        is_anchor = np.bincount(conditions.anchor_steps(), minlength=len(steps)) > 0
        slots, step_of = segment.slots(steps.ids), owners(steps.offsets)
        self._slots = slots[slots >= 0].astype(np.int32)
        self._slot_offsets = offsets_of(slots >= 0)[steps.offsets]
        is_alone = (uses > 0)[step_of]
        postings = segment.postings(steps.ids[is_alone])
        self._holders = Sequences(postings.documents, postings.offsets[offsets_of(is_alone)[steps.offsets]])
        self._places = Places.of(segment, steps.ids[is_anchor[step_of]])
        self._longest = int(np.diff(self._places.texts.offsets).max(initial=0))
        # The bits of a common step are set once, and then copied.
        common = np.flatnonzero((uses > 1) & (np.diff(self._holders.offsets) > self._width))
        self._row_of, self._rows = np.full(len(steps), -1), np.empty(0, np.int64)
        alone = np.zeros((len(common), _FIELDS), np.int64)
        alone[:, 0], alone[:, 1] = _STEP, common
        self._rows = self._evaluated(np.arange(len(common) + 1), alone)
        self._row_of[common] = np.arange(len(common))

    def matches(self, queries: range) -> Longs:
        """A row of bits for each."""
        return self._evaluated(self._conditions.offsets[queries.start : queries.stop + 1], self._conditions.operations)

    def _evaluated(self, offsets: Longs, operations: Longs) -> Longs:
        count, phrases, places = len(offsets) - 1, self._conditions.phrases, self._places
        kinds = operations[offsets[0] : offsets[-1], 0]
        # Each query leaves its result on the stack, where the next one begins above it.
        heights = np.cumsum(np.select([kinds <= NEAR, kinds > NOT], [1, -1]))
        stack = np.empty((heights.max(initial=0), self._width), np.int64)
        _evaluate(
            offsets[0], offsets[-1], operations, phrases.offsets, phrases.ids, self._conditions.anchors,
            self._slot_offsets, self._slots, self._holders.offsets, self._holders.ids, self._row_of, self._rows,
            places.offsets, places.documents, places.positions, places.texts.offsets, places.texts.ids, self._width,
            stack, np.empty(4 * (self._longest + 1), np.int32),
        )  # fmt: skip
        return stack[:count]


def _stands_at(steps: Ints, first: int, length: int, offsets: Longs, slots: Ints, texts: Ints, position: int) -> bool:
    """Whether the phrase whose steps begin at `first` does."""
    for shift in range(length):
        step, slot = steps[first + shift], texts[position + shift]
        low, high = offsets[step], offsets[step + 1]
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (low, middle) if slots[middle] > slot else (middle, high)
        if low == high or slots[low] != slot:
            return False
    return True


def _begins_in(
    steps: Ints, first: int, length: int, offsets: Longs, slots: Ints, texts: Ints, start: int, stop: int
) -> bool:
    low, high = offsets[steps[first]], offsets[steps[first] + 1]
    if low < high:
        least, spread = slots[low], np.uint32(slots[high - 1] - slots[low])
        for at in range(start, stop):
            if np.uint32(texts[at] - least) <= spread and _stands_at(steps, first, length, offsets, slots, texts, at):
                return True
    return False


def _mark(
    phrase: int, other: int, distance: int, phrases: Longs, steps: Ints, anchors: Longs, offsets: Longs, slots: Ints,
    place_offsets: Longs, documents: Ints, positions: Ints, starts: Longs, texts: Ints, stack: Longs, top: int,
) -> None:  # fmt: skip
    """Set the bits of the documents that hold a phrase; given a distance, only if the other phrase is near it."""
    first, length, anchor = phrases[phrase], phrases[phrase + 1] - phrases[phrase], anchors[phrase]
    theirs, extent = phrases[other], phrases[other + 1] - phrases[other]
    for entry in range(offsets[steps[first + anchor]], offsets[steps[first + anchor] + 1]):
        # Neither side is searched twice at one position, so a long distance costs no more than the document's length.
        before, after, found = 0, 0, -1
        last = place_offsets[slots[entry] + 1] - 1
        for place in range(place_offsets[slots[entry]], last + 1):
            prefetch(texts, positions[min(place + _AHEAD, last)])
            document, at = documents[place], positions[place] - anchor
            start, end = starts[document], starts[document + 1]
            if document == found or at < start or at + length > end:
                continue
            if length > 1 and not _stands_at(steps, first, length, offsets, slots, texts, at):
                continue
            if distance:
                left, right = max(before, start, at - extent - distance + 1), max(after, at + length)
                before, after = at - extent + 1, min(at + length + distance, end - extent + 1)
                if not (
                    _begins_in(steps, theirs, extent, offsets, slots, texts, right, after)
                    or _begins_in(steps, theirs, extent, offsets, slots, texts, left, before)
                ):
                    continue
            found = document
            stack[top + (document >> 6)] |= 1 << (document & 63)


def _is_chained(
    operations: Longs, first: int, last: int, phrases: Longs, steps: Ints, offsets: Longs, slots: Ints, texts: Ints,
    start: int, size: int, room: Ints,
) -> bool:  # fmt: skip
    """Whether a document has an occurrence of each link, each near the one before.

    For each position, `room` has how many of the last link's occurrences begin before it and how many end before it,
    and then whether one of this link's begins, or ends, just before it.
    """
    for at in range(4 * size + 4):
        room[at] = 0
    for link in range(first, last, _FIELDS):
        distance = operations[link + 5]
        for phrase in range(operations[link + 1], operations[link + 2]):
            length = phrases[phrase + 1] - phrases[phrase]
            for at in range(size - length + 1):
                end = at + length
                follows = room[4 * at + 1] > room[4 * max(at - distance, 0) + 1]
                is_near = link == first or follows or room[4 * min(end + distance, size)] > room[4 * end]
                if is_near and _stands_at(steps, phrases[phrase], length, offsets, slots, texts, start + at):
                    room[4 * at + 6] = room[4 * end + 3] = 1
        for at in range(4, 4 * size + 4, 4):
            room[at], room[at + 1] = room[at - 4] + room[at + 2], room[at - 3] + room[at + 3]
            room[at + 2] = room[at + 3] = 0
    return bool(room[4 * size])


@kernel
def _evaluate(
    first: int, last: int, operations: Longs, phrases: Longs, steps: Ints, anchors: Longs, offsets: Longs, slots: Ints,
    holder_offsets: Longs, holders: Ints, row_of: Longs, rows: Longs, place_offsets: Longs, documents: Ints,
    positions: Ints, starts: Longs, texts: Ints, width: int, stack: Longs, room: Ints,
) -> None:  # fmt: skip
    top = -width
    for operation in range(_FIELDS * first, _FIELDS * last, _FIELDS):
        kind, own, distance = operations[operation], operations[operation + 1], operations[operation + 5]
        if kind == LINK:
            continue
        if kind == CHAIN:
            links = operation - _FIELDS * distance
            for document in range(width << 6):
                word, bit = top + (document >> 6), 1 << (document & 63)
                if stack[word] & bit and not _is_chained(
                    operations, links, operation, phrases, steps, offsets, slots, texts, starts[document],
                    starts[document + 1] - starts[document], room,
                ):  # fmt: skip
                    stack[word] ^= bit
            continue
        if kind == NOT:
            for at in range(top, top + width):
                stack[at] = ~stack[at]
            continue
        if kind > NOT:
            top -= width
            for at in range(top, top + width):
                stack[at] = stack[at] & stack[at + width] if kind == ALL else stack[at] | stack[at + width]
            continue
        top += width
        if kind == _STEP and row_of[own] >= 0:
            row = row_of[own] * width
            for at in range(width):
                stack[top + at] = rows[row + at]
            continue
        for at in range(top, top + width):
            stack[at] = 0
        if kind == _STEP:
            for at in range(holder_offsets[own], holder_offsets[own + 1]):
                stack[top + (holders[at] >> 6)] |= 1 << (holders[at] & 63)
            continue
        others = operations[operation + 3]
        for phrase in range(own, operations[operation + 2]):
            for other in range(others, max(operations[operation + 4], others + 1)):
                _mark(
                    phrase, other, distance, phrases, steps, anchors, offsets, slots, place_offsets, documents,
                    positions, starts, texts, stack, top,
                )  # fmt: skip
