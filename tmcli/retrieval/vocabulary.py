"""The terms of an index. Stop words are terms too, apart from all others, so that phrases can hold them."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tmcli.arrays import Array, Bools, Ints, Longs, narrowed
from tmcli.retrieval.store import Store
from tmcli.text.analyzer import Analyzer
from tmcli.text.characters import UNSPACED, first_roles
from tmcli.text.interning import intern_lines, intern_strings, split_lines
from tmcli.text.tokens import Lexicon, Sequences

CONTENT, STOP, CHARACTER = range(3)
# No token holds a line feed or begins with this, so it keeps "doing" the stop word from "doings" the noun.
_STOP_MARK = "\x1f"
_LAST = "\U0010ffff"


def _lines(strings: Sequence[str]) -> bytes:
    return "\n".join([*strings, ""]).encode()


def _unaccented(text: str) -> str:
    """Only Latin letters lose their marks."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text)))


def named_terms(analyzer: Analyzer, lexicon: Lexicon) -> tuple[Ints, list[str], Array]:
    """Each word's term (-1 for punctuation), and each term's name and kind, in order of first appearance."""
    if analyzer.language == "en":  # Where accents are optional.
        lexicon = replace(lexicon, words=[word if word.isascii() else _unaccented(word) for word in lexicon.words])
    plain = replace(analyzer, stop_words=()).terms(lexicon)
    kept = np.flatnonzero(plain.of_word >= 0)
    kinds = np.where(first_roles(lexicon.words) == UNSPACED, CHARACTER, CONTENT)
    # In a script without spaces, a character on the stop list is also a part of other words.
    kinds[analyzer.is_stop_word(lexicon) & (kinds == CONTENT)] = STOP
    names = [*map(plain.names.__getitem__, plain.of_word[kept].tolist())]
    for place in np.flatnonzero(kinds[kept] == STOP).tolist():
        names[place] = _STOP_MARK + lexicon.words[kept[place]]
    of_word = plain.of_word
    of_word[kept], distinct = intern_strings(names)
    term_kinds = np.zeros(len(distinct), np.uint8)
    term_kinds[of_word[kept]] = kinds[kept]
    return of_word, distinct, term_kinds


def vocabulary_arrays(analyzer: Analyzer, lexicon: Lexicon, forms_seen: Ints) -> dict[str, Array]:
    """`forms_seen` lists a form once for each shard that holds it."""
    of_word, names, kinds = named_terms(analyzer, lexicon)
    spread = np.bincount(lexicon.word_of_form[forms_seen], minlength=len(of_word))
    return {
        "terms": np.frombuffer(_lines(names), np.uint8),
        "kinds": kinds,
        "words": np.frombuffer(_lines(lexicon.words), np.uint8),
        "term_of_word": of_word,
        "word_spread": narrowed(spread),
    }


def pair_keys(first: Array, second: Array) -> Longs:
    """A term's key is its number. Two adjacent characters are searched as a pair, whose key is above all those."""
    keys: Longs = (first.astype(np.int64) + 1) << 32 | second.astype(np.int64)
    return keys


def pair_terms(keys: Longs) -> tuple[Longs, Longs]:
    return (keys >> 32) - 1, keys & 0xFFFFFFFF


def is_pair(keys: Array) -> Bools:
    return keys >= 1 << 32


def pair_starts(is_character: Bools, offsets: Longs) -> Longs:
    """The positions, in some sequences, of the characters that another follows."""
    begins = np.append(is_character[:-1] & is_character[1:], False)
    begins[offsets[1:] - 1] = False
    return np.flatnonzero(begins)


class Vocabulary:
    def __init__(self, analyzer: Analyzer, store: Store) -> None:
        # Queries are not mail, so nothing is stripped from them.
        self.analyzer, self._store = replace(analyzer, strip=()), store
        self.kinds = store.whole("kinds")

    def __len__(self) -> int:
        return len(self.kinds)

    def terms_of(self, lexicon: Lexicon) -> tuple[Ints, Array]:
        """Each word's term (-1 for punctuation), and all terms' kinds. Unknown terms are numbered past the known."""
        of_word, names, kinds = named_terms(self.analyzer, lexicon)
        numbers = intern_lines(self._store.whole("terms").tobytes() + _lines(names))[0][len(self) :]
        terms = np.append(numbers, np.int32(-1))[of_word]
        if self.analyzer.language != "en" and len(unknown := np.flatnonzero(terms >= len(self))):
            alike = self._but_for_accents([lexicon.words[word] for word in unknown.tolist()])
            terms[unknown[alike >= 0]] = alike[alike >= 0]
        return terms, np.concatenate([self.kinds, kinds[numbers >= len(self)]])

    def _but_for_accents(self, words: list[str]) -> Ints:
        """For each word, the term of the most widespread word that differs from it only in accents, or else -1."""
        known = len(self.term_of_word)
        lines = (self._store.whole("words").tobytes() + _lines(words)).decode()
        numbers = intern_lines(_unaccented(lines).encode())[0]
        order = np.argsort(self._store.whole("word_spread"), kind="stable")[::-1]
        bare, firsts = np.unique(numbers[:known][order], return_index=True)
        terms = np.full(len(numbers), -1, np.int32)
        terms[bare] = self.term_of_word[order[firsts]]
        return terms[numbers[known:]]

    def analyze(self, texts: Sequence[str]) -> tuple[Sequences, Array]:
        """The texts as sequences of terms, and all terms' kinds."""
        tokens, lexicon = self.analyzer.tokenize(texts)
        of_word, kinds = self.terms_of(lexicon)
        return tokens.spelled(Sequences.of_optional(of_word[lexicon.word_of_form])), kinds

    @cached_property
    def words(self) -> list[str]:
        return split_lines(self._store.whole("words").tobytes())

    @property
    def term_of_word(self) -> Ints:
        return self._store.whole("term_of_word")

    def beginning_with(self, prefixes: list[str]) -> list[Ints]:
        """For each folded prefix, the terms of the words that begin with it."""
        if not prefixes:
            return []
        shortest, words = min(map(len, prefixes)), self.words
        heads = {prefix[:shortest] for prefix in prefixes}
        found = sorted((number for number, word in enumerate(words) if word[:shortest] in heads), key=words.__getitem__)
        terms, words = self.term_of_word[found], [words[number] for number in found]
        runs = (terms[bisect_left(words, prefix) : bisect_left(words, prefix + _LAST)] for prefix in prefixes)
        return [np.unique(run[run >= 0]) for run in runs]

    def shown(self, key: int) -> str:
        """A word that people would know the term by: its most widespread one, and of those the shortest."""
        if key >> 32:
            return self.shown((key >> 32) - 1) + self.shown(key & 0xFFFFFFFF)
        spread, words = self._store.whole("word_spread"), np.flatnonzero(self.term_of_word == key).tolist()
        return self.words[min(words, key=lambda word: (-int(spread[word]), len(self.words[word])))]
