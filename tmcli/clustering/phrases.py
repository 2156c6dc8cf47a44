"""Pairs of terms that stand next to each other far more often than chance would have it."""

from collections import Counter

import numpy as np

from tmcli.arrays import Ints, Longs
from tmcli.clustering.readable import joined
from tmcli.frozen import frozen
from tmcli.sparse import Csr, count_ids
from tmcli.text.tokens import Sequences

_TIMES_CHANCE = 4


@frozen
class Phrases:
    # The documents that were searched, as rows of the term counts; and for each, a 1 for every phrase in it.
    rows: Longs
    presence: Csr
    # Each phrase's two terms.
    terms: Longs
    # Each occurrence's phrase, and its two forms.
    _occurrences: Longs
    _written: Ints
    _forms: list[str]

    @classmethod
    def find(cls, rows: Longs, documents: Sequences, term_of_form: Ints, forms: list[str]) -> "Phrases":
        """A form whose term is negative, such as a stop word or a comma, is in no phrase."""
        terms = term_of_form[documents.ids]
        first, second, width = terms[:-1], terms[1:], int(term_of_form.max(initial=0)) + 2
        is_pair = np.append((first >= 0) & (second >= 0) & (first != second), False)
        is_pair[documents.offsets - 1] = False
        starts = np.flatnonzero(is_pair)
        keys = first[starts].astype(np.int64) * width + second[starts]
        keys, pair_of_start, times = np.unique(keys, return_inverse=True, return_counts=True)
        pairs, totals = np.column_stack(np.divmod(keys, width)), np.bincount(terms + 1, minlength=width)[1:]
        is_bound = times * len(terms) >= _TIMES_CHANCE * totals[pairs[:, 0]] * totals[pairs[:, 1]]

        counts = count_ids([pair_of_start.astype(np.int32)], [len(keys)], np.searchsorted(starts, documents.offsets))
        is_kept = is_bound & (counts.row_counts() >= (2 if len(rows) < 500 else 3))
        counts, starts = counts.keep_columns(np.flatnonzero(is_kept)), starts[is_kept[pair_of_start]]
        occurrences = (np.cumsum(is_kept) - 1)[pair_of_start[is_kept[pair_of_start]]]
        written = np.column_stack([documents.ids[starts], documents.ids[starts + 1]])
        return cls(rows, counts.with_data(np.ones_like(counts.data)), pairs[is_kept], occurrences, written, forms)

    def shown(self, phrase: int) -> str:
        """As it is written most often."""
        spellings = Counter(map(tuple, self._written[self._occurrences == phrase][:100].tolist()))
        return joined(*(self._forms[form] for form in spellings.most_common(1)[0][0]))
