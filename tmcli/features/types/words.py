"""Word n-grams, of whole documents or of their first or last words."""

from typing import Self

import numpy as np

from tmcli.errors import InputError
from tmcli.features.blocks import TrainingText, Wording
from tmcli.features.ngrams import Ngrams
from tmcli.text.tokens import Sequences

# Other punctuation is passed over: it costs time, and on held-out documents it adds nothing.
_TELLING_MARKS = "!?؟$€£¥₹%"


class Words(Ngrams):
    default_orders = (1, 2)

    @classmethod
    def spell(cls, wording: Wording) -> tuple[list[str], Sequences]:
        terms, lexicon = wording.terms, wording.lexicon
        is_silent = lexicon.is_punctuation.copy()
        marks = np.flatnonzero(is_silent)
        is_silent[marks] = [lexicon.words[mark][0] not in _TELLING_MARKS for mark in marks.tolist()]
        return terms.names, Sequences.of_optional(np.where(is_silent[lexicon.word_of_form], -1, terms.of_form))

    def phrases(self) -> list[tuple[int, int, int]]:
        ends = np.cumsum([len(grams) for grams in self.grams]).tolist()
        return [(end - len(grams), end, grams.shape[1]) for grams, end in zip(self.grams, ends, strict=True)]


class Lead(Words):
    """A title, subject or opening says more of a document than its share of the words."""

    direction = 1

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        if argument is not None and not (argument.isdecimal() and 0 < int(argument) < 10**9):
            name = cls.__name__.lower()
            raise InputError(f"--type {name}:{argument}: write a number of tokens, as in {name}:30")
        return cls.fit_orders(1, 1, training, lead=cls.direction * int(argument or 30))


class Tail(Lead):
    """A verdict tends to come last."""

    direction = -1
