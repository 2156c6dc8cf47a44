"""Phrases as single terms: runs of words that stand together far more often than by chance."""

from dataclasses import replace
from functools import reduce
from typing import Self

import numpy as np

from tmcli.arrays import Longs
from tmcli.clustering.readable import joined, readable
from tmcli.errors import InputError
from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.ngrams import LONGEST_NGRAM, Ngrams
from tmcli.mining.collocations import Collocations, collocations
from tmcli.text.characters import UNSPACED, first_roles
from tmcli.text.tokens import Sequences

LONGEST = 4
# These may stand inside a phrase, as in "bank of england". Any other stop word or mark ends one.
_CONNECTORS = ("of", "&", "de", "del", "della", "di", "du", "da", "von", "van")


class Phrases(Ngrams):
    """Of words as they are written, never of stems."""

    @classmethod
    def spell(cls, wording: Wording) -> tuple[list[str], Sequences]:
        analyzer, lexicon = wording.analyzer, wording.lexicon
        words = lexicon.words
        is_word = readable(words, english=analyzer.language == "en") | (first_roles(words) == UNSPACED)
        is_word &= ~analyzer.for_topics().is_stop_word(lexicon)
        is_word |= np.fromiter(map(frozenset(_CONNECTORS).__contains__, words), bool, len(words))
        # Unit -1 is the last name, which no word has: it keeps its place in a text, and is in no n-gram.
        units = np.where(is_word[lexicon.word_of_form], lexicon.word_of_form, np.int32(-1))
        return [*words, "\n"], Sequences(units, np.arange(len(units) + 1))

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        if argument is not None and argument not in map(str, range(2, LONGEST_NGRAM + 1)):
            raise InputError(f"--type phrases:{argument}: write the most words in a phrase, from 2 to {LONGEST_NGRAM}")
        return cls.find(int(argument or LONGEST), replace(training, min_df=max(training.min_df, 2)))[0]

    @classmethod
    def find(cls, longest: int, training: TrainingText) -> tuple[Self, Collocations]:
        """The phrases, and their scores in the same order."""
        candidates = cls.fit_orders(1, longest, training)
        extract = candidates.extractor(training.wording)

        def occurrences(shard: Shard) -> tuple[Longs, int]:
            return extract(shard).column_sums().astype(np.int64), len(shard.tokens.sequences.ids)

        counts, tokens = np.zeros(candidates.width, np.int64), 0
        for times, length in training.map(occurrences, "Scoring phrases"):
            counts, tokens = counts + times, tokens + length
        is_connector = np.array([unit in _CONNECTORS for unit in candidates.units], bool)
        found = collocations(candidates.grams, counts, tokens, is_connector)
        return candidates.keeping(found.columns), found

    def names(self) -> list[str]:
        return [reduce(joined, map(self.units.__getitem__, gram)) for table in self.grams for gram in table.tolist()]
