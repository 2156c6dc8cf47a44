"""Sentences and names, told from punctuation and capitals alone."""

import numpy as np

from tmcli.arrays import Array, Bools, Ints, Longs
from tmcli.features.types.style import SENTENCE_ENDS
from tmcli.text.tokens import Lexicon, Sequences

_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "prof", "st", "vs", "e.g", "i.e", "u.s", "u.k"})
LONGEST_NAME = 4
# The share of a word's uses within sentences that must have a capital for it to be a name by itself.
_NAME_SHARE = 0.9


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


def name_forms(lexicon: Lexicon, inner_uses: Array, is_stop_word: Bools) -> tuple[Bools, Bools]:
    """The forms that may be a part of a name, and those that are one alone, given their uses within sentences."""
    of_form, words = lexicon.word_of_form, len(lexicon.words)
    has_capital = np.array(
        [form[:1].isupper() and len(form) > 1 and not form[-1].isdigit() for form in lexicon.forms], bool
    )
    capitals, uses = (np.bincount(of_form, times, words) for times in (inner_uses * has_capital, inner_uses))
    is_name = has_capital & ((capitals > 0) & (capitals >= _NAME_SHARE * uses))[of_form]
    # Headlines are written in capitals, whatever their words.
    is_shouted = np.array([form.isupper() for form in lexicon.forms], bool)
    is_part = (is_name | (has_capital & ~is_shouted)) & ~is_stop_word[of_form]
    return is_part, is_name & is_part


def names_in(documents: Sequences, starts: Longs, is_part: Bools, is_name: Bools) -> tuple[Longs, Ints]:
    """Where each name starts, and a row of its forms that is filled up with -1. `starts` are those of sentences."""
    forms = documents.ids
    inside, opens = np.append(is_part[forms], False), np.zeros(len(forms) + 1, bool)
    inside[starts] = is_name[forms[starts]]
    opens[starts] = opens[documents.offsets] = True
    continues = inside & np.append(False, inside[:-1]) & ~opens
    firsts = np.flatnonzero(inside & ~continues)
    lengths = np.flatnonzero(inside & ~np.append(continues[1:], False)) - firsts + 1
    is_kept = (lengths <= LONGEST_NAME) & ((lengths > 1) | is_name[forms[firsts]])
    firsts, steps = firsts[is_kept], np.arange(LONGEST_NAME)
    table = forms[np.minimum(firsts[:, None] + steps, len(forms) - 1)]
    return firsts, np.where(steps < lengths[is_kept, None], table, np.int32(-1))
