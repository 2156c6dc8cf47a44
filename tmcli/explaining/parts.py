"""A text's weighted vector, cut into one part for each occurrence of a term. The parts add up to the vector."""

import numpy as np

from tmcli.arrays import Array, Longs, offsets_of, owners
from tmcli.explaining.naming import feature_names, type_of
from tmcli.explaining.places import Passage, sources
from tmcli.features.vocabulary import Vocabulary
from tmcli.frozen import frozen
from tmcli.sparse import Csr


@frozen
class Parts:
    terms: list[str]
    # For each occurrence: a row, the number of its term, and its tokens. A measure of the whole text has none.
    vectors: Csr
    term_of: Longs
    tokens: list[tuple[int, ...]]

    @classmethod
    def of(cls, vocabulary: Vocabulary, passage: Passage, counts: Csr, vector: Csr) -> "Parts":
        """A feature's weighted value is divided among its sources as its raw value is."""
        names = feature_names(vocabulary, counts.indices, {})
        places: dict[tuple[str, tuple[int, ...]], int] = {}
        entries: list[tuple[int, int, float]] = []
        for (spec, block), start in zip(vocabulary.blocks.items(), vocabulary.starts.tolist(), strict=False):
            present = counts.keep_columns(np.arange(start, start + block.width))
            unplaced = set(present.indices.tolist())
            for (term, tokens), column, amount in sources(type_of(spec), block, passage, present):
                unplaced.discard(column)
                place = names[start + column] if term is None else term, tokens
                entries.append((places.setdefault(place, len(places)), start + column, amount))
            entries += [
                (places.setdefault((names[start + c], ()), len(places)), start + c, 1) for c in sorted(unplaced)
            ]
        table = np.array(entries, np.float64).reshape(-1, 3)
        rows, columns, amounts = table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), table[:, 2]
        totals = np.bincount(columns, amounts, vector.width)[columns]
        values = vector.column_sums()[columns] * amounts / np.where(totals == 0, 1, totals)
        terms: dict[str, int] = {}
        term_of = np.array([terms.setdefault(term, len(terms)) for term, _ in places], np.int64)
        matrix = _summed(rows, columns, values, len(places), vector.width)
        return cls(list(terms), matrix, term_of, [tokens for _, tokens in places])


def grouped(vectors: Csr, groups: Array, count: int) -> Csr:
    """A row for each group, which is the sum of its rows."""
    return _summed(groups[owners(vectors.indptr)], vectors.indices, vectors.data, count, vectors.width)


def _summed(rows: Array, columns: Array, values: Array, height: int, width: int) -> Csr:
    cells, numbers = np.unique(rows * width + columns, return_inverse=True)
    lengths = np.bincount(cells // width, minlength=height)
    return Csr.of(offsets_of(lengths), cells % width, np.bincount(numbers, values, len(cells)), width)
