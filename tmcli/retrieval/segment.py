"""A part of the index that is complete in itself: some documents' postings, term sequences and texts."""

from functools import cached_property

import numpy as np

from tmcli.arrays import Array, Floats, Ints, Longs, narrowed, offsets_of, select_runs
from tmcli.frozen import frozen
from tmcli.retrieval.store import Store, string_at
from tmcli.retrieval.vocabulary import CHARACTER, STOP, Vocabulary, is_pair, pair_keys, pair_starts
from tmcli.sparse import Csr, count_ids
from tmcli.text.tokens import Sequences, Tokens


def segment_arrays(
    tokens: Tokens, spelling: Sequences, heads: Longs | None, vocabulary: Vocabulary
) -> dict[str, Array]:
    """`spelling` gives each form's term, if it has one, and `heads` the number of tokens in each document's title."""
    is_used = np.zeros(len(vocabulary), bool)
    is_used[spelling.ids[select_runs(spelling.offsets, tokens.forms)[0]]] = True
    terms = np.flatnonzero(is_used)
    local = Sequences((np.cumsum(is_used, dtype=np.int32) - 1)[spelling.ids], spelling.offsets)
    # With titles, each document is two runs: its title and the rest.
    parts, offsets = 1 if heads is None else 2, tokens.sequences.offsets
    if heads is not None:
        offsets = np.insert(offsets, np.arange(1, len(offsets)), np.minimum(offsets[:-1] + heads, offsets[1:]))
    runs = Tokens(Sequences(tokens.sequences.ids, offsets), tokens.forms).spelled(local)
    kinds, keys, layers = vocabulary.kinds[terms], terms, [runs.ids]
    widths = [len(terms)]
    if (kinds == CHARACTER).any():
        starts = pair_starts((kinds == CHARACTER)[runs.ids], runs.offsets)
        layers.append(np.full(len(runs.ids), -1, np.int32))
        pairs, layers[1][starts] = np.unique(
            pair_keys(terms[runs.ids[starts]], terms[runs.ids[starts + 1]]), return_inverse=True
        )
        keys, widths = np.concatenate([terms, pairs]), [len(terms), len(pairs)]
    counts = count_ids(layers, widths, runs.offsets)
    is_counted = np.append(kinds != STOP, np.zeros(len(keys) - len(terms)))
    lengths = counts.dot(is_counted.astype(np.float32)[:, None]).reshape(-1, parts)
    postings = counts.transposed()
    return {
        "keys": narrowed(keys),
        **(_plain_postings(postings) if heads is None else _titled_postings(postings)),
        "lengths": narrowed(lengths.sum(axis=1)),
        "title_lengths": narrowed(lengths[:, :-1].sum(axis=1)),
        "sequences": narrowed(runs.ids),
        "sequence_offsets": narrowed(runs.offsets[::parts]),
        "occurrences": narrowed(counts.column_sums()),
    }


def _plain_postings(postings: Csr) -> dict[str, Array]:
    arrays: dict[str, Array] = {"offsets": postings.indptr, "documents": postings.indices, "counts": postings.data}
    return {name: narrowed(array) for name, array in arrays.items()}


def _titled_postings(postings: Csr) -> dict[str, Array]:
    """Merge each posting in a title with the one in the rest of its document."""
    documents = postings.indices >> 1
    is_first = np.diff(documents, prepend=-1) != 0
    is_first[postings.indptr[:-1]] = True
    firsts = np.flatnonzero(is_first)
    counts = np.add.reduceat(postings.data, firsts)
    in_title = np.where(postings.indices[firsts] & 1, 0, postings.data[firsts])
    merged = Csr(offsets_of(is_first)[postings.indptr], documents[firsts], counts, postings.width // 2)
    return {**_plain_postings(merged), "title_counts": narrowed(in_title)}


@frozen
class Postings:
    """For each of some keys, a run of the documents that hold it, and how often each does."""

    offsets: Longs
    documents: Ints
    counts: Floats


class Segment:
    """Its documents are numbered from zero. A slot is the place of a key among the segment's own."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.lengths, self.title_lengths = store.whole("lengths"), store.whole("title_lengths")

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def keys(self) -> Array:
        return self._store.whole("keys")

    def slots(self, keys: Array) -> Longs:
        """-1 for a key that no document here holds."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        slots = np.searchsorted(self.keys, np.minimum(keys, self.keys[-1], dtype=np.int64).astype(self.keys.dtype))
        return np.where(self.keys[slots] == keys, slots, -1)

    def frequencies(self, keys: Array) -> Longs:
        """Two rows: the number of documents that hold each key, and the number of times that it occurs."""
        slots, offsets = self.slots(keys), self._store.whole("offsets")
        found = slots[slots >= 0]
        frequencies = np.zeros((2, len(keys)), np.int64)
        frequencies[:, slots >= 0] = offsets[found + 1] - offsets[found], self._store.whole("occurrences")[found]
        return frequencies

    def term_frequencies(self) -> tuple[Array, Longs]:
        terms = self.keys[~is_pair(self.keys)]
        return terms, self.frequencies(terms)

    def postings(self, keys: Array, title_weight: float = 1) -> Postings:
        """An occurrence in the title counts `title_weight` times."""
        slots = self.slots(keys)
        names = ["documents", "counts", *["title_counts"] * (title_weight != 1 and "title_counts" in self._store)]
        offsets = self._store.whole("offsets").astype(np.int64)
        (documents, counts, *in_title), found = self._store.runs(names, offsets, slots[slots >= 0])
        counts = counts.astype(np.float32)
        if in_title:
            counts += np.float32(title_weight - 1) * in_title[0]
        return Postings(found[offsets_of(slots >= 0)], documents.astype(np.int32), counts)

    def weighed_lengths(self, title_weight: float) -> Floats:
        lengths: Floats = (self.lengths + (title_weight - 1.0) * self.title_lengths).astype(np.float32)
        return lengths

    def slot_sequences(self, documents: Array) -> Sequences:
        """The slots of the documents' terms in order, stop words included."""
        offsets = self._store.whole("sequence_offsets").astype(np.int64)
        (slots,), selected = self._store.runs(["sequences"], offsets, documents)
        return Sequences(slots.astype(np.int32), selected)

    def sequences(self, documents: Array) -> Sequences:
        """The same as terms."""
        slots = self.slot_sequences(documents)
        return Sequences(self.keys.astype(np.int32).take(slots.ids), slots.offsets)

    def text(self, document: int) -> str:
        return string_at(self._store, "texts", document)

    def title(self, document: int) -> str | None:
        return (string_at(self._store, "titles", document) or None) if "titles" in self._store else None
