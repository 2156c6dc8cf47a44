"""Measures of a document's length and style, standardized on the training documents."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from tmcli.arrays import Array, Doubles, Longs
from tmcli.clustering.matrices import product
from tmcli.errors import InputError
from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.fixed import Fixed, check_moments, moments, standardized
from tmcli.frozen import frozen
from tmcli.sparse import Csr, count_ids
from tmcli.text.characters import DIGIT, EMOJI, FLAG_HALF, first_roles

SENTENCE_ENDS = ".!?。।॥؟۔։።"
_LONG_WORD = 7
# The parts that a token can play in a sentence.
_WORD, _END = 1, 2
_LENGTHS = ("words", "characters", "sentences")
_MANNER = (
    "word length", "sentence length", "distinct words", "words used once", "long words", "capitalized words",
    "words in capitals", "numbers", "punctuation", "commas", "questions", "exclamations", "emoji",
)  # fmt: skip


@frozen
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
    # What a token of each form adds to its document's totals.
    adds: dict[str, Array] = {"words": is_word, "characters": sizes}
    if has_manner := names != _LENGTHS:
        adds |= {
            "letters": sizes * is_word,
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
    table, parts = np.stack([*adds.values()], axis=1, dtype=np.float32), (is_word * _WORD + is_end * _END).astype("B")
    counted_word = np.where(is_word, word_of_form, np.int32(-1))

    def measure(shard: Shard) -> Doubles:
        offsets, tokens = shard.tokens.sequences.offsets, shard.tokens.forms[shard.tokens.sequences.ids]
        sums = product(Csr.of(offsets, tokens, np.ones(len(tokens), np.float32), len(table)), table)
        totals, lengths = dict(zip(adds, sums.T.astype(np.float64), strict=True)), np.diff(offsets)
        words, sentences = totals["words"], _sentences(parts[tokens], offsets)
        found = {name: total / lengths.clip(1) for name, total in totals.items()}
        found |= zip(_LENGTHS, np.log1p([words, totals["characters"], sentences]), strict=True)
        if has_manner:
            uses = count_ids([counted_word[tokens]], [len(lexicon.words)], offsets)
            found |= {
                "word length": totals["letters"] / words.clip(1),
                "sentence length": np.log1p(words / sentences.clip(1)),
                "distinct words": np.diff(uses.indptr) / words.clip(1),
                "words used once": np.diff(np.flatnonzero(uses.data == 1).searchsorted(uses.indptr)) / words.clip(1),
            }
        return np.where(lengths[:, None] > 0, np.column_stack([found[name] for name in names]), np.nan)

    return measure


def _sentences(parts: Array, offsets: Longs) -> Longs:
    """A sentence starts at a word with a document's start or a closing mark between it and the word before."""
    places = np.flatnonzero(parts)
    parts, offsets = parts[places], places.searchsorted(offsets)
    follows_word = np.append(False, parts & _WORD > 0)
    follows_word[offsets] = False
    is_start = (parts == _WORD + _END) | ((parts == _WORD) & ~follows_word[:-1])
    return np.diff(np.flatnonzero(is_start).searchsorted(offsets))
