"""Measures of a document's length and style, standardized on the training documents."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from tmcli.arrays import Array, Doubles, owners
from tmcli.errors import InputError
from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.fixed import Fixed, check_moments, moments, standardized
from tmcli.sparse import Csr, count_ids
from tmcli.text.characters import DIGIT, EMOJI, FLAG_HALF, first_roles

SENTENCE_ENDS = ".!?。।॥؟۔։።"
_LONG_WORD = 7
_LENGTHS = ("words", "characters", "sentences")
_MANNER = (
    "word length", "sentence length", "distinct words", "words used once", "long words", "capitalized words",
    "words in capitals", "numbers", "punctuation", "commas", "questions", "exclamations", "emoji",
)  # fmt: skip


@dataclass(frozen=True)
class Style(Fixed):
    means: Doubles
    deviations: Doubles

    measures: ClassVar[tuple[str, ...]] = _LENGTHS + _MANNER
    holds_counts = False
    is_evidence = False

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        if argument is not None:
            raise InputError(f"--type {cls.__name__.lower()} takes nothing after its name; leave out :{argument}")
        return cls(*moments(training.map(measurer(training.wording, cls.measures), "Measuring")))

    def all_names(self) -> list[str]:
        return list(self.measures)

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        measure = measurer(wording, self.measures)
        return lambda shard: Csr.from_dense(standardized(measure(shard), self.means, self.deviations))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        check_moments(state, len(cls.measures))
        return super().from_state(state)


class Length(Style):
    measures = _LENGTHS


def measurer(wording: Wording, names: tuple[str, ...]) -> Callable[[Shard], Doubles]:
    """Gives a row of these measures for each document; NaN for one with no token."""
    lexicon = wording.lexicon
    forms, word_of_form = lexicon.forms, lexicon.word_of_form
    roles, is_mark = first_roles(lexicon.words)[word_of_form], lexicon.is_punctuation[word_of_form]
    is_emoji = (roles == EMOJI) | (roles == FLAG_HALF)
    is_word = ~is_mark & ~is_emoji
    sizes = np.fromiter(map(len, lexicon.words), np.int32)[word_of_form]
    initials = np.array(lexicon.words, "U1")[word_of_form]
    is_end = np.isin(initials, [*SENTENCE_ENDS])
    shares = {
        "long words": is_word & (sizes >= _LONG_WORD),
        "capitalized words": np.array([form[:1].isupper() for form in forms], bool),
        "words in capitals": np.array([form.isupper() for form in forms], bool) & (sizes > 1),
        "numbers": roles == DIGIT,
        "punctuation": is_mark,
        "commas": np.isin(initials, [*",、،"]),
        "questions": np.isin(initials, [*"?؟"]),
        "exclamations": initials == "!",
        "emoji": is_emoji,
    }

    def measure(shard: Shard) -> Doubles:
        offsets, tokens = shard.tokens.sequences.offsets, shard.tokens.forms[shard.tokens.sequences.ids]
        documents, lengths = owners(offsets), np.diff(offsets)

        def total(of_token: Array) -> Doubles:
            return np.bincount(documents, of_token, len(lengths)).astype(np.float64)

        in_words = is_word[tokens]
        # A sentence starts at a word with a document's start or a closing mark between it and the word before.
        stretches = (np.cumsum(is_end[tokens]) + documents)[in_words]
        sentences = np.bincount(documents[in_words][np.diff(stretches, prepend=-1) > 0], minlength=len(lengths))
        words = total(in_words)
        uses = count_ids([np.where(in_words, word_of_form[tokens], np.int32(-1))], [len(lexicon.words)], offsets)
        found = {
            "words": np.log1p(words),
            "characters": np.log1p(total(sizes[tokens])),
            "sentences": np.log1p(sentences),
            "word length": total(sizes[tokens] * in_words) / words.clip(1),
            "sentence length": np.log1p(words / sentences.clip(1)),
            "distinct words": np.diff(uses.indptr) / words.clip(1),
            "words used once": np.bincount(owners(uses.indptr), uses.data == 1, len(lengths)) / words.clip(1),
            **{name: total(flags[tokens]) / lengths.clip(1) for name, flags in shares.items() if name in names},
        }
        return np.where(lengths[:, None] > 0, np.column_stack([found[name] for name in names]), np.nan)

    return measure
