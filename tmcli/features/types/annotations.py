"""What a tagger finds in a document: n-grams of its tags, or counts of its types of span."""

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, Self

import numpy as np

from tmcli.arrays import Longs, owners
from tmcli.errors import InputError
from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.fixed import Fixed
from tmcli.frozen import frozen
from tmcli.sparse import Csr, count_ids
from tmcli.tagging.tagger import Tagged, Tagger

_LONGEST = 3


@frozen
class TextWithTaggers(TrainingText):
    # By the file that a type names.
    taggers: Mapping[str, Tagger] = field(default_factory=dict)


@frozen
class _Annotations(Fixed):
    """It holds the whole tagger, so that a model which uses it can predict alone."""

    tagger: Tagger

    is_evidence = False

    @staticmethod
    def tagger_in(kind: str, argument: str | None, training: TrainingText, has_spans: bool) -> Tagger:
        if not isinstance(training, TextWithTaggers) or not argument or argument not in training.taggers:
            raise InputError(f"--type {kind} needs a tagger, of this project or exported, as in {kind}:tagger.pkl")
        tagger = training.taggers[argument]
        if tagger.has_spans != has_spans:
            raise InputError(
                f"--type {kind} needs a tagger of {'spans' if has_spans else 'tokens'}, and this is not one"
            )
        if tagger.features.columns:
            raise InputError(
                f"--type {kind}: the tagger reads the column {tagger.features.columns[0]!r}, which raw text lacks;"
                " train it on the words alone, with `tmcli featurize --type words`"
            )
        return tagger

    def tagged(self, shard: Shard) -> Tagged:
        return self.tagger.tag(self.tagger.passages(shard.texts()))

    def state(self) -> dict[str, Any]:
        return {**super().state(), "tagger": self.tagger.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return super().from_state({**state, "tagger": Tagger.from_state(state["tagger"])})


@frozen
class Entities(_Annotations):
    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        return cls(cls.tagger_in("entities", argument, training, True))

    def all_names(self) -> list[str]:
        return self.tagger.classes

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        numbers = {name: number for number, name in enumerate(self.tagger.classes)}

        def extract(shard: Shard) -> Csr:
            tagged = self.tagged(shard)
            spans = tagged.marks.spans or []
            offsets = np.searchsorted([start for start, _, _ in spans], tagged.passages.documents)
            return count_ids([np.array([numbers[kind] for _, _, kind in spans], np.int32)], [len(numbers)], offsets)

        return extract


@frozen
class PartsOfSpeech(_Annotations):
    # In order. An n-gram is a number whose digits are those of its tags, counted from 1.
    grams: Longs

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        blank = cls(cls.tagger_in("pos", argument, training, False), np.arange(0))

        def distinct(shard: Shard) -> Longs:
            """Each n-gram once for each document that has it."""
            layers, documents = blank._layers(shard)
            keys = np.unique(layers * len(documents) + owners(documents))
            return keys[keys >= len(documents)] // len(documents)

        grams, counts = np.unique(np.concatenate([*training.map(distinct, "Tagging")]), return_counts=True)
        return cls(blank.tagger, grams[counts >= training.min_df])

    def _layers(self, shard: Shard) -> tuple[Longs, Longs]:
        """For each length, the n-gram that starts at each token, or 0; and where the documents start."""
        tagged, numbers = self.tagged(shard), {name: n for n, name in enumerate(self.tagger.classes, 1)}
        tags, sentences = np.array([numbers[tag] for tag in tagged.marks.tags], np.int64), tagged.passages.sentences
        left, layers = sentences[owners(sentences) + 1] - np.arange(len(tags)), [tags]
        for size in range(1, _LONGEST):
            layers.append((layers[-1] * (len(numbers) + 1) + np.roll(tags, -size)) * (left > size))
        return np.stack(layers), tagged.passages.documents

    def all_names(self) -> list[str]:
        names = ["", *self.tagger.classes]
        digits = np.column_stack(np.unravel_index(self.grams, [len(names)] * _LONGEST)).tolist()
        return [" ".join(names[digit] for digit in own if digit) for own in digits]

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        known = np.append(self.grams, -1)

        def extract(shard: Shard) -> Csr:
            layers, documents = self._layers(shard)
            places = np.searchsorted(self.grams, grams := layers.T.ravel())
            ids = np.where(known[places] == grams, places, -1).astype(np.int32)
            return count_ids([ids], [len(self.grams)], documents * _LONGEST)

        return extract
