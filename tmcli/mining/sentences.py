"""Sentences, told from punctuation and capitals alone."""

import numpy as np

from tmcli.arrays import Longs
from tmcli.features.types.style import SENTENCE_ENDS
from tmcli.text.tokens import Lexicon, Sequences

_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "prof", "st", "vs", "e.g", "i.e", "u.s", "u.k"})


class Sentences:
    def __init__(self, lexicon: Lexicon) -> None:
        words, of_form = lexicon.words, lexicon.word_of_form
        self._is_mark = lexicon.is_punctuation[of_form]
        self._is_end = np.isin(np.array(words, "U1"), [*SENTENCE_ENDS])[of_form]
        self._is_dot = np.array([word == "." for word in words], bool)[of_form]
        is_short = [word in _ABBREVIATIONS for word in words]
        is_initial = [len(form) == 1 and form.isupper() for form in lexicon.forms]
        self._is_abbreviation = np.array(is_short, bool)[of_form] | np.array(is_initial, bool)

    def starts(self, documents: Sequences) -> Longs:
        """The position of each sentence's first word, in documents of forms."""
        forms = documents.ids
        is_break = np.append(self._is_end[forms], False)
        is_break[1:-1] &= ~(self._is_dot[forms[1:]] & self._is_abbreviation[forms[:-1]])
        stretches = np.cumsum(is_break.astype(np.int32) + np.bincount(documents.offsets, minlength=len(is_break)))
        words = np.flatnonzero(~self._is_mark[forms])
        return words[np.diff(stretches[words], prepend=-1) > 0]
