"""Tokenized documents, and the vocabulary that their numbers point into."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from tmcli.arrays import Array, Bools, Ints, Longs, offsets_of, select_runs
from tmcli.frozen import frozen
from tmcli.kernels import kernel


@frozen
class Sequences:
    """Document `i` is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: Ints
    offsets: Longs

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Array) -> "Sequences":
        if len(rows) == len(self):
            return self
        positions, offsets = select_runs(self.offsets, rows)
        return Sequences(self.ids[positions], offsets)

    def edges(self, length: int) -> "Sequences":
        """The first `length` items of each sequence or, if it is negative, the last."""
        starts, ends = self.offsets[:-1], self.offsets[1:]
        bounds = (
            (starts, np.minimum(starts + length, ends)) if length > 0 else (np.maximum(ends + length, starts), ends)
        )
        positions, offsets = select_runs(np.stack(bounds, axis=1).ravel(), np.arange(0, 2 * len(self), 2))
        return Sequences(self.ids[positions], offsets)

    @classmethod
    def of_optional(cls, ids: Array) -> "Sequences":
        """A sequence of one item for each id, and an empty one where it is negative."""
        return cls(ids[ids >= 0].astype(np.int32), offsets_of(ids >= 0))


@frozen
class Tokens:
    """Documents as sequences of their own numbers; `forms` turns those into a lexicon's."""

    sequences: Sequences
    forms: Ints

    def __len__(self) -> int:
        return len(self.sequences)

    def take(self, rows: Array) -> "Tokens":
        """Some documents; `rows` ascend."""
        return Tokens(self.sequences.take(rows), self.forms)

    def spelled(self, spelling: Sequences) -> Sequences:
        """The documents with each token replaced by its form's sequence in `spelling`, which may be empty."""
        positions, starts = select_runs(spelling.offsets, self.forms)
        units, source = np.append(spelling.ids[positions], np.int32(0)), self.sequences
        offsets, starts32 = np.zeros_like(source.offsets), starts.astype(np.int32)
        room = len(source.ids) * 9 // 8
        while True:
            ids = np.empty(room + 1, np.int32)
            _spell(source.ids, source.offsets, len(source), starts32, units, room, ids, offsets)
            if offsets[-1] <= room:
                return Sequences(ids[: offsets[-1]], offsets)
            room = int(offsets[-1])


@kernel
def _spell(
    tokens: Ints, offsets: Longs, documents: int, starts: Ints, units: Ints, room: int, ids: Ints, to_offsets: Longs
) -> None:
    """Writes no further than `room`, but counts on, so that the caller learns how much is needed."""
    size = 0
    for document in range(documents):
        for at in range(offsets[document], offsets[document + 1]):
            start = starts[tokens[at]]
            length = starts[tokens[at] + 1] - start
            ids[min(size, room)] = units[start]
            if length > 1 and size + length <= room:
                for unit in range(1, length):
                    ids[size + unit] = units[start + unit]
            size += length
        to_offsets[document + 1] = size


@frozen
class Lexicon:
    """Forms are tokens as they were written, and words are forms after folding."""

    load_forms: Callable[[], list[str]]
    words: list[str]
    word_of_form: Ints
    is_punctuation: Bools

    @cached_property
    def forms(self) -> list[str]:
        return self.load_forms()


@frozen
class Terms:
    """Words after stop lists and stemming. A dropped word has the term -1."""

    names: list[str]
    of_word: Ints
    of_form: Ints

    @cached_property
    def spelling(self) -> Sequences:
        return Sequences.of_optional(self.of_form)
