"""The one way that text becomes terms, for every command: strip, tokenize, fold, drop stop words, stem."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from tmcli.arrays import Bools
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.text.characters import EMOJI, FLAG_HALF, LETTER, first_roles
from tmcli.text.folding import fold_all
from tmcli.text.interning import intern, intern_strings, split_lines
from tmcli.text.scanner import scan
from tmcli.text.spans import PackedTexts, Spans
from tmcli.text.tokens import Lexicon, Sequences, Terms, Tokens

VERSION = 1
_ELIDING_LANGUAGES = ("ca", "fr", "it")


@frozen
class Analyzer:
    language: str | None = None
    # Where these two are None, each consumer picks what suits it.
    stem: bool | None = None
    stop_words: tuple[str, ...] | None = None
    lemmas: bool = False
    strip: tuple[str, ...] = ()
    pattern: str | None = None
    version: int = VERSION

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Analyzer":
        tuples: dict[str, Any] = {key: tuple(value) for key, value in state.items() if isinstance(value, list)}
        analyzer = cls(**state | tuples)
        if analyzer.version > VERSION:
            raise ValueError(f"its analyzer has version {analyzer.version}; upgrade tmcli")
        return analyzer

    def for_topics(self) -> "Analyzer":
        """With the defaults of search, clustering and mining. Left alone, an analyzer keeps every word as it is."""
        from tmcli.text.stop_words import built_in_stop_words
        from tmcli.text.word_forms import has_stemmer

        if self.language is None:
            return self
        return replace(
            self,
            stem=not self.lemmas and has_stemmer(self.language) if self.stem is None else self.stem,
            stop_words=tuple(sorted(built_in_stop_words(self.language)))
            if self.stop_words is None
            else self.stop_words,
        )

    def stripped(self, texts: Sequence[str]) -> Sequence[str]:
        if not self.strip:
            return texts
        from tmcli.text.cleanup import strip_parts

        return [strip_parts(text, self.strip) for text in texts]

    def spans(self, texts: PackedTexts) -> Spans:
        """The tokens of texts that are already stripped."""
        if self.pattern is None:
            return scan(texts)
        from tmcli.text.patterns import match_tokens

        return match_tokens(texts, self.pattern)

    def number(self, texts: PackedTexts) -> tuple[Sequences, bytes]:
        """Stripped texts as sequences of numbers, and the form of each number as lines."""
        spans = self.spans(texts)
        ids, forms = intern(spans)
        return Sequences(ids, spans.offsets), forms

    def tokenize(self, texts: Sequence[str]) -> tuple[Tokens, Lexicon]:
        sequences, lines = self.number(PackedTexts.of(self.stripped(texts)))
        forms = split_lines(lines)
        return Tokens(sequences, np.arange(len(forms), dtype=np.int32)), self.lexicon(forms)

    def lexicon(self, forms: list[str]) -> Lexicon:
        word_of_form, words = intern_strings(fold_all(forms, self.language))
        roles = first_roles(words)
        is_punctuation = ((roles < LETTER) | (roles > max(EMOJI, FLAG_HALF))) & (self.pattern is None)
        return Lexicon(lambda: forms, words, word_of_form, is_punctuation)

    def is_stop_word(self, lexicon: Lexicon) -> Bools:
        if not self.stop_words:
            return np.zeros(len(lexicon.words), bool)
        stopped = set(fold_all(list(self.stop_words), self.language))
        if self.language in _ELIDING_LANGUAGES:  # "qu'il" is two stop words, and "n'est" holds a negation.
            stopped |= {word for word in lexicon.words if "'" in word and stopped.issuperset(word.split("'"))}
        return np.fromiter(map(stopped.__contains__, lexicon.words), bool, len(lexicon.words))

    def terms(self, lexicon: Lexicon, *, punctuation: bool = False) -> Terms:
        if self.stem or self.lemmas:
            of_word, names = intern_strings(self._reduced(lexicon.words))
        else:
            of_word, names = np.arange(len(lexicon.words), dtype=np.int32), lexicon.words
        of_word[self.is_stop_word(lexicon) | (lexicon.is_punctuation & (not punctuation))] = -1
        return Terms(names, of_word, of_word[lexicon.word_of_form])

    def _reduced(self, words: list[str]) -> list[str]:
        from tmcli.text.word_forms import lemmatize_words, stem_words

        if self.language is None:
            raise InputError("stems and lemmas need a language, and none is clear from the text; give --language")
        return lemmatize_words(words, self.language) if self.lemmas else stem_words(words, self.language)
