"""Function words, which tell of an author and not of a subject. Stop lists and stemming leave them alone."""

from typing import Self

import numpy as np

from tmcli.features.blocks import TrainingText, Wording
from tmcli.features.fixed import size_of
from tmcli.features.ngrams import Ngrams
from tmcli.text.folding import fold_all
from tmcli.text.stop_words import built_in_stop_words, negations
from tmcli.text.tokens import Sequences

# Too rare for a stop list, and for that reason telling of an author.
_RARER = {
    "en": "although always amid among amongst another anything around behind beneath beside besides beyond cannot"
    " despite either else enough ever every except hence however indeed less likewise many may might moreover much must"
    " nevertheless often onto otherwise ought perhaps quite rather several shall since still thereby therefore though"
    " throughout thus till toward towards unless upon via whenever whereas whereby whether whilst whose within yet"
}


class FunctionWords(Ngrams):
    @classmethod
    def spell(cls, wording: Wording) -> tuple[list[str], Sequences]:
        lexicon = wording.lexicon
        words = lexicon.word_of_form
        return lexicon.words, Sequences.of_optional(np.where(lexicon.is_punctuation[words], -1, words))

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        """The language's list; or, given a number or a language without one, the most frequent words."""
        count, language = size_of("function-words", argument, 100, 100_000), training.wording.analyzer.language or ""
        words = cls.fit_orders(1, 1, training)
        if argument is None and (listed := built_in_stop_words(language)):
            wanted = set(fold_all([*listed, *negations(language), *_RARER.get(language, "").split()], language))
            return words.keeping(np.flatnonzero([word in wanted or word.endswith("n't") for word in words.names()]))
        extract = words.extractor(training.wording)
        totals = sum(training.map(lambda shard: extract(shard).column_sums(), "Ranking words"), np.zeros(words.width))
        return words.keeping(np.sort(np.argsort(-totals, kind="stable")[:count]))
