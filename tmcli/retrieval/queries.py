"""Queries as weighted bags of keys, many at a time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tmcli.arrays import Array, Bools, Floats, Ints, Longs, offsets_of, owners
from tmcli.frozen import frozen
from tmcli.retrieval.vocabulary import CHARACTER, STOP, pair_keys, pair_starts
from tmcli.sparse import Csr, count_ids
from tmcli.text.tokens import Sequences

# Parallel arrays of bags, keys and weights.
Entries = tuple[Array, Array, Array]


@frozen
class Bags:
    """Bag `i` gives `weights[offsets[i]:offsets[i + 1]]` to the keys `keys[columns[...]]`. Keys ascend."""

    offsets: Longs
    columns: Ints
    weights: Floats
    keys: Longs
    # For all queries or for each: false once feedback or a prefix has turned the counts into shares.
    holds_counts: bool | Bools = True

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def is_count(self) -> Bools:
        """For each weight."""
        return np.repeat(np.broadcast_to(self.holds_counts, len(self)), np.diff(self.offsets))

    @classmethod
    def none(cls) -> "Bags":
        return cls(offsets_of([]), np.empty(0, np.int32), np.empty(0, np.float32), np.empty(0, np.int64))

    @classmethod
    def summed(cls, count: int, *entries: Entries) -> "Bags":
        """From entries in any order. The weights of a key in a bag are added up, and kept if that is above zero."""
        bags, keys, weights = map(np.concatenate, zip(*entries, strict=True))
        distinct, columns = numbered(keys)
        order = np.argsort(bags, kind="stable")
        table = Csr.of(offsets_of(np.bincount(bags, minlength=count)), columns[order], weights[order], len(distinct))
        # Transposing twice sorts each row, in linear time.
        table = table.transposed().transposed()
        is_first = np.diff(table.indices, prepend=-1, append=-1) != 0
        is_first[table.indptr] = True
        firsts = np.flatnonzero(is_first[:-1])
        sums = np.add.reduceat(table.data, firsts, dtype=np.float64).astype(np.float32)
        firsts, sums = firsts[sums > 0], sums[sums > 0]
        return cls(np.searchsorted(firsts, table.indptr), table.indices[firsts], sums, distinct)

    @classmethod
    def counted(cls, sequences: Sequences, kinds: Array) -> "Bags":
        """Each sequence's terms and pairs of characters. Stop words count only where there is nothing else."""
        terms = sequences.ids
        counts = count_ids([terms], [len(kinds)], sequences.offsets)
        kept = _searched(Sequences(counts.indices, counts.indptr), kinds)
        keys, columns = numbered(counts.indices[kept])
        bags = cls(offsets_of(kept)[counts.indptr], columns, counts.data[kept], keys)
        if not (kinds[keys] == CHARACTER).any():
            return bags
        starts = pair_starts(kinds[terms] == CHARACTER, sequences.offsets)
        pairs = owners(sequences.offsets)[starts], pair_keys(terms[starts], terms[starts + 1]), np.ones(len(starts))
        return cls.summed(len(bags), bags.entries(), pairs)

    @classmethod
    def stacked(cls, parts: Sequence["Bags"]) -> "Bags":
        keys, places = numbered(np.concatenate([part.keys for part in parts]))
        starts = offsets_of([len(part.keys) for part in parts])
        columns = np.concatenate([places[start:].take(p.columns) for start, p in zip(starts, parts, strict=False)])
        offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
        return cls(offsets, columns, np.concatenate([part.weights for part in parts]), keys)

    @cached_property
    def owners(self) -> Longs:
        return owners(self.offsets)

    def entries(self) -> Entries:
        return self.owners, self.keys[self.columns], self.weights

    def sums(self, values: Array) -> Floats:
        """For each bag, the sum of its entries' values."""
        return np.bincount(self.owners, values, len(self)).astype(np.float32)

    def with_weights(self, weights: Array) -> "Bags":
        return replace(self, weights=weights.astype(np.float32))

    def keeping(self, kept: Array) -> "Bags":
        """Only the entries that a mask selects, and the keys that they use."""
        is_used = np.zeros(len(self.keys), bool)
        is_used[self.columns[kept]] = True
        columns = (np.cumsum(is_used, dtype=np.int32) - 1)[self.columns[kept]]
        return Bags(offsets_of(kept)[self.offsets], columns, self.weights[kept], self.keys[is_used], self.holds_counts)


def numbered(keys: Array) -> tuple[Longs, Ints]:
    """The distinct keys, and each key's place among them; without sorting, if they are many and close together."""
    if (most := int(keys.max(initial=0))) >= 16 * len(keys):
        distinct, places = np.unique(keys, return_inverse=True)
        return distinct.astype(np.int64), places.astype(np.int32)
    is_used = np.zeros(most + 1, bool)
    is_used[keys] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1).take(keys)


def _searched(sequences: Sequences, kinds: Array) -> Array:
    """A mask of the terms that are searched for: all but the stop words, unless a sequence has only those."""
    is_content = kinds.take(sequences.ids) != STOP
    has_content = np.diff(offsets_of(is_content)[sequences.offsets]) > 0
    return np.asarray(is_content | np.repeat(~has_content, np.diff(sequences.offsets)))
