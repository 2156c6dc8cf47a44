"""Word n-grams, of whole documents or of their first words."""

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


class Lead(Words):
    """A title, subject or opening says more of a document than its share of the words."""

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        if argument is not None and not (argument.isdecimal() and int(argument) > 0):
            raise InputError(f"--type lead:{argument}: write a number of words, as in lead:20")
        return cls.fit_orders(1, 1, training, lead=int(argument or 20))
