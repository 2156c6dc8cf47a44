"""A user's lexicon: how often a document uses each category's terms, or the sums of their scores."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from tmcli.arrays import Array, offsets_of
from tmcli.errors import InputError
from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.fixed import Fixed
from tmcli.features.listings import Entry, lexicon_entries
from tmcli.features.ngrams import Ngrams
from tmcli.frozen import frozen
from tmcli.sparse import Csr, count_ids, side_by_side
from tmcli.text.tokens import Sequences

ANY = "(any)"
_LONGEST_ENTRY = 50
# An entry's terms, and what it adds to each feature.
_Table = dict[tuple[str, ...], dict[str, float]]


class _Phrases(Ngrams):
    @classmethod
    def spell(cls, wording: Wording) -> tuple[list[str], Sequences]:
        terms = replace(wording.analyzer, stop_words=()).terms(wording.lexicon, punctuation=True)
        return terms.names, terms.spelling


@frozen
class Lexicon(Fixed):
    categories: list[str]
    listed: _Phrases
    prefixes: list[str]
    # A row for each phrase and then each prefix.
    weights: Csr
    # What the logarithms of summed scores are divided by; None where terms are only counted.
    divisor: float | None

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        return cls.of_entries([entry for entry in lexicon_entries(argument, training.files) if entry.weight], training)

    @classmethod
    def of_entries(cls, entries: list[Entry], training: TrainingText) -> Self:
        phrases, prefixes = _tables(entries, training.wording)
        ordered = sorted(phrases, key=lambda terms: (len(terms), terms))
        units = {unit: number for number, unit in enumerate(sorted({unit for terms in ordered for unit in terms}))}
        grams = [
            np.array([[units[unit] for unit in terms] for terms in ordered if len(terms) == n], np.int32).reshape(-1, n)
            for n in range(1, max(map(len, ordered), default=1) + 1)
        ]
        rows = [*(phrases[terms] for terms in ordered), *prefixes.values()]
        columns = {name: number for number, name in enumerate(sorted({name for row in rows for name in row}))}
        indices, data = [columns[name] for row in rows for name in row], [w for row in rows for w in row.values()]
        weights = Csr.of(offsets_of([*map(len, rows)]), np.array(indices), np.array(data), len(columns))
        is_scored = any(entry.weight != 1 for entry in entries)
        starts = [prefix for (prefix,) in prefixes]
        block = cls(list(columns), _Phrases(list(units), grams), starts, weights, 1.0 if is_scored else None)
        return block._scaled(training) if is_scored else block

    def _scaled(self, training: TrainingText) -> Self:
        """So that the training rows with any score are about 1 long."""
        squares = filled = 0.0
        for values in training.map(self.all_values(training.wording), "Scoring"):
            squares += float(np.square(values.data, dtype=np.float64).sum())
            filled += np.count_nonzero(np.diff(values.indptr))
        return replace(self, divisor=float(np.sqrt(squares / filled)) if filled else 1.0)

    @property
    def holds_counts(self) -> bool:
        return self.divisor is None

    def all_names(self) -> list[str]:
        return self.categories

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        count_phrases = self.listed.extractor(wording)
        longest = _longest_prefixes(self.prefixes, wording.lexicon.words)[wording.lexicon.word_of_form]
        spelling = Sequences.of_optional(longest)

        def extract(shard: Shard) -> Csr:
            found = shard.tokens.spelled(spelling)
            counts = side_by_side([count_phrases(shard), count_ids([found.ids], [len(self.prefixes)], found.offsets)])
            uses = self.weights.take(counts.indices)
            uses = uses.with_data(uses.data * np.repeat(counts.data, np.diff(uses.indptr)))
            sums = uses.sum_rows(np.arange(len(uses)), counts.indptr)
            data = sums.data if self.divisor is None else np.log1p(sums.data) / self.divisor
            return Csr.of(sums.indptr, sums.indices, data, sums.width)

        return extract

    def state(self) -> dict[str, Any]:
        return {**super().state(), "listed": self.listed.state(), "weights": self.weights.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        phrases, weights = _Phrases.from_state(state["listed"]), Csr.from_state(state["weights"])
        if (len(weights), weights.width) != (phrases.width + len(state["prefixes"]), len(state["categories"])):
            raise ValueError("its lexicon's weights do not fit its terms")
        return super().from_state({**state, "listed": phrases, "weights": weights})


def _tables(entries: list[Entry], wording: Wording) -> tuple[_Table, _Table]:
    """Of phrases and of prefixes. Entries pass through the analyzer that the documents do."""
    analyzer = replace(wording.analyzer, strip=())
    is_prefix = [entry.term.endswith("*") and entry.term[-2:-1].isalpha() for entry in entries]
    tokens, lexicon = analyzer.tokenize(
        [e.term[:-1] if cut else e.term for e, cut in zip(entries, is_prefix, strict=True)]
    )
    names, spelling = _Phrases.spell(Wording(analyzer, lexicon))
    terms, words = tokens.spelled(spelling), tokens.spelled(Sequences.of_optional(lexicon.word_of_form))
    signed = {entry.category for entry in entries if entry.weight < 0}
    phrases: _Table = {}
    prefixes: _Table = {}
    for row, (entry, cut) in enumerate(zip(entries, is_prefix, strict=True)):
        source, spelled = (words, lexicon.words) if cut else (terms, names)
        key = tuple(spelled[unit] for unit in source.ids[source.offsets[row] : source.offsets[row + 1]].tolist())
        if cut and len(key) > 1:
            raise InputError(f"{entry.where}: a * can end only a single word; write out the forms of {entry.term!r}")
        if len(key) > _LONGEST_ENTRY:
            raise InputError(f"{entry.where}: an entry has at most {_LONGEST_ENTRY} words; write one on each line")
        if key:
            features = (prefixes if cut else phrases).setdefault(key, {})
            if entry.category is None:
                features |= {" ".join(key) + "*" * cut: 1, ANY: 1}
            else:
                sign = "" if entry.category not in signed else " −" if entry.weight < 0 else " +"
                features[entry.category + sign] = abs(entry.weight)
    return phrases, prefixes


def _longest_prefixes(prefixes: list[str], words: list[str]) -> Array:
    """For each word, the number of the longest prefix that it starts with, or -1."""
    found = np.full(len(words), -1, np.int32)
    if prefixes:
        order = sorted(range(len(words)), key=words.__getitem__)
        for number, prefix in sorted(enumerate(prefixes), key=lambda pair: len(pair[1])):
            start, end = (bisect_left(order, bound, key=words.__getitem__) for bound in (prefix, prefix + "\U0010ffff"))
            found[order[start:end]] = number
    return found
