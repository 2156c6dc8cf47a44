"""Queries as weighted bags of keys, many at a time."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tmcli.arrays import Array, Floats, Ints, Longs, offsets_of, owners
from tmcli.frozen import frozen
from tmcli.retrieval.vocabulary import CHARACTER, STOP, pair_keys, pair_starts
from tmcli.sparse import Csr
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
    # False once feedback has turned the counts into shares.
    holds_counts: bool = True

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def summed(cls, count: int, *entries: Entries) -> "Bags":
        """From entries in any order. The weights of a key in a bag are added up, and kept if that is above zero."""
        bags, keys, weights = map(np.concatenate, zip(*entries, strict=True))
        distinct, columns = _numbered(keys)
        order = np.argsort(bags, kind="stable")
        table = Csr.of(offsets_of(np.bincount(bags, minlength=count)), columns[order], weights[order], len(distinct))
        # Transposing twice sorts each row, in linear time.
        table = table.transposed().transposed()
        is_first = np.diff(table.indices, prepend=-1, append=-1) != 0
        is_first[table.indptr] = True
        firsts = np.flatnonzero(is_first[:-1])
        sums = np.add.reduceat(table.data, firsts, dtype=np.float64).astype(np.float32)
        firsts, sums = firsts[sums > 0], sums[sums > 0]
        return cls(np.searchsorted(firsts, table.indptr), table.indices[firsts], sums, distinct.astype(np.int64))

    @classmethod
    def counted(cls, sequences: Sequences, kinds: Array, weights: Array | None = None) -> "Bags":
        """Each sequence's terms and pairs of characters. Stop words count only where there is nothing else."""
        terms, bags = sequences.ids, owners(sequences.offsets)
        kept = _searched(sequences, kinds)
        pairs = pair_starts(kinds[terms] == CHARACTER, sequences.offsets)
        keys = np.concatenate([terms[kept], pair_keys(terms[pairs], terms[pairs + 1])])
        places = np.concatenate([np.flatnonzero(kept), pairs])
        return cls.summed(
            len(sequences), (bags[places], keys, np.ones(len(keys)) if weights is None else weights[places])
        )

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


def _numbered(keys: Array) -> tuple[Array, Array]:
    """The distinct keys, and each key's place among them; without sorting, if they are many and close together."""
    if keys.max(initial=0) >= len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.bincount(keys) > 0
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[keys]


def _searched(sequences: Sequences, kinds: Array) -> Array:
    """A mask of the terms that are searched for: all but the stop words, unless a sequence has only those."""
    is_content = kinds[sequences.ids] != STOP
    has_content = np.diff(offsets_of(is_content)[sequences.offsets]) > 0
    return np.asarray(is_content | np.repeat(~has_content, np.diff(sequences.offsets)))
