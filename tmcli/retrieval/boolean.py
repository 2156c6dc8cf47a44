"""Boolean queries in the terms of an index: the conditions that decide a match, and the words that rank it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress, pairwise

import numpy as np

from tmcli.arrays import Array, Bools, Longs, offsets_of, owners, select_runs
from tmcli.retrieval.index import Index
from tmcli.retrieval.matching import Conditions
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.syntax import LINK, parse, syntax_error
from tmcli.retrieval.vocabulary import Vocabulary
from tmcli.text.tokens import Sequences


class BooleanQueries:
    """A word fills some positions, and a step is the terms that may stand at one: a single term, or a prefix's."""

    def __init__(self, index: Index, texts: Sequence[str]) -> None:
        phrases, operations = zip(*map(parse, texts), strict=True)
        own_words, positions, is_wanted = zip(*chain.from_iterable(phrases), strict=True)
        phrase_offsets, word_offsets = offsets_of([*map(len, phrases)]), offsets_of([*map(len, own_words)])
        self._index, self._words = index, [*chain.from_iterable(own_words)]
        self._word_offsets = word_offsets[phrase_offsets]
        self._is_wanted: Bools = np.repeat(is_wanted, np.diff(word_offsets))
        self._is_prefix = np.array([word[-1] == "*" for word in self._words], bool)
        self._steps, self._terms, self._kinds = _resolved(index.vocabulary, self._words, self._is_prefix)
        steps = Sequences(self._steps.ids, self._steps.offsets[word_offsets])
        for phrase in np.flatnonzero(np.diff(steps.offsets) == 0).tolist():
            text = texts[owners(phrase_offsets)[phrase]]
            raise syntax_error(text, positions[phrase], "there is no word here, and punctuation is not indexed")
        offsets = offsets_of([*map(len, operations)])
        table = np.fromiter(chain.from_iterable(chain.from_iterable(operations)), np.int64).reshape(offsets[-1], -1)
        table[:, 1:5] += (phrase_offsets[owners(offsets)] * (table[:, 0] <= LINK))[:, None]
        self.conditions = Conditions.of(index, offsets, table, steps, self._terms)

    def _texts(self, is_chosen: Bools) -> list[str]:
        words = [word.rstrip("*") for word in compress(self._words, is_chosen.tolist())]
        return [" ".join(words[start:end]) for start, end in pairwise(self._offsets(is_chosen).tolist())]

    def _offsets(self, is_chosen: Bools) -> Longs:
        """Where each query's words begin, among those that a mask chooses."""
        return offsets_of(is_chosen)[self._word_offsets]

    def wanted_texts(self) -> list[str]:
        """Each query without its operators and its negated words."""
        return self._texts(self._is_wanted)

    def whole_texts(self) -> list[str]:
        """The same without prefixes."""
        return self._texts(self._is_wanted & ~self._is_prefix)

    def analyzed(self) -> tuple[Sequences, Array]:
        """The whole texts as sequences of terms, and all terms' kinds."""
        is_whole = self._is_wanted & ~self._is_prefix
        places, offsets = select_runs(self._steps.offsets, np.flatnonzero(is_whole))
        terms = self._terms.ids[self._terms.offsets[self._steps.ids[places]]]
        return Sequences(terms, offsets[self._offsets(is_whole)]), self._kinds

    def bags(self, plain: Bags) -> Bags:
        """What ranks the matches: `plain`, which is of the whole texts, and the terms that prefixes stand for."""
        words = np.flatnonzero(self._is_wanted & self._is_prefix & (np.diff(self._steps.offsets) > 0))
        if not len(words):
            return plain
        places, offsets = select_runs(self._terms.offsets, self._steps.ids[self._steps.offsets[words + 1] - 1])
        terms, prefixes = self._terms.ids[places], owners(offsets)
        # Rare completions are mostly typos, which should not outrank the word that was meant.
        spread, widest = self._index.frequencies(terms)[0], np.ones(len(words), np.int64)
        np.maximum.at(widest, prefixes, spread)
        entries = owners(self._word_offsets)[words[prefixes]], terms, np.sqrt(spread / widest[prefixes])
        has_no_prefix = np.bincount(entries[0], minlength=len(plain)) == 0
        return replace(Bags.summed(len(plain), plain.entries(), entries), holds_counts=has_no_prefix)


def _resolved(vocabulary: Vocabulary, words: list[str], is_prefix: Bools) -> tuple[Sequences, Sequences, Array]:
    """Each word's steps, each step's terms, and all terms' kinds."""
    tokens, lexicon = vocabulary.analyzer.tokenize([word.rstrip("*") for word in words])
    term_of_word, kinds = vocabulary.terms_of(lexicon)
    parts = lexicon.word_of_form[tokens.sequences.ids]
    is_kept = term_of_word[parts] >= 0
    parts, offsets = parts[is_kept], offsets_of(is_kept)[tokens.sequences.offsets]
    terms, steps = np.unique(term_of_word[parts], return_inverse=True)
    ends = offsets[1:][is_prefix & (np.diff(offsets) > 0)] - 1
    prefixes, numbers = np.unique(parts[ends], return_inverse=True)
    steps[ends] = len(terms) + numbers
    completions = vocabulary.beginning_with([lexicon.words[word] for word in prefixes.tolist()])
    sizes = np.append(np.ones(len(terms), np.int64), np.array([*map(len, completions)], np.int64))
    step_terms = Sequences(np.concatenate([terms, *completions]), offsets_of(sizes))
    return Sequences(steps.astype(np.int32), offsets), step_terms, kinds
