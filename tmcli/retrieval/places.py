"""Where some terms stand in a segment. The index keeps no positions, so they are taken from its sequences."""

import numpy as np

from tmcli.arrays import Bools, Ints, Longs, offsets_of
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.retrieval.segment import Segment
from tmcli.sparse import occurrences
from tmcli.text.tokens import Sequences


@frozen
class Places:
    """Slot `s` stands at `positions[offsets[s]:offsets[s + 1]]` of the texts, which ascend, in those `documents`."""

    # Each document's slots in order; none if it lacks all of the terms.
    texts: Sequences
    offsets: Longs
    documents: Ints
    positions: Ints

    @classmethod
    def of(cls, segment: Segment, terms: Ints) -> "Places":
        is_read, is_wanted = np.zeros(len(segment), bool), np.zeros(len(segment.keys), bool)
        is_read[segment.postings(terms).documents] = True
        slots = segment.slots(terms)
        is_wanted[slots[slots >= 0]] = True
        read = segment.slot_sequences(np.flatnonzero(is_read))
        texts = Sequences(read.ids, read.offsets[offsets_of(is_read)])
        offsets = offsets_of(occurrences(texts.ids, len(is_wanted)) * is_wanted)
        # The other slots all go to one spare place, which keeps the loop free of branches.
        documents, positions = np.empty((2, offsets[-1] + 1), np.int32)
        cursors = np.where(is_wanted, offsets[:-1], offsets[-1])
        _invert(len(texts), texts.offsets, texts.ids, is_wanted, cursors, documents, positions)
        return cls(texts, offsets, documents, positions)


@kernel
def _invert(
    count: int, starts: Longs, slots: Ints, is_wanted: Bools, cursors: Longs, documents: Ints, positions: Ints
) -> None:
    for document in range(count):
        for at in range(starts[document], starts[document + 1]):
            place = cursors[slots[at]]
            documents[place], positions[place] = document, at
            cursors[slots[at]] = place + is_wanted[slots[at]]
