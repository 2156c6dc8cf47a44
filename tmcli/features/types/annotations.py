"""What a tagger finds in a document: n-grams of its tags, or counts of its types of span."""

from collections.abc import Callable, Mapping
from dataclasses import field
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import xxhash

from tmcli.arrays import Longs, offsets_of, owners
from tmcli.errors import InputError
from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.fixed import Fixed
from tmcli.frozen import frozen
from tmcli.sparse import Csr, count_ids
from tmcli.tagging.tagger import Tagger, spans_on

_LONGEST = 3
# Tags of training documents are kept for when those are counted. Each takes some room beside its tags.
_KEPT_BYTES, _BYTES_A_DOCUMENT = 200_000_000, 150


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
        def extract(shard: Shard) -> Csr:
            passages = self.tagger.passages(shard.texts())
            starts, _, kinds = spans_on(self.tagger.path(passages))
            return count_ids([kinds.astype(np.int32)], [self.full_width], np.searchsorted(starts, passages.documents))

        return extract


@frozen
class PartsOfSpeech(_Annotations):
    # In order. An n-gram is a number whose digits are those of its tags, counted from 1.
    grams: Longs

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        blank = cls(cls.tagger_in("pos", argument, training, False), np.arange(0))

        def distinct(shard: Shard) -> tuple[Longs, dict[int, bytes]]:
            """Each n-gram once for each document that has it, and the tags."""
            keys, tags = blank._tagged(shard)
            layers, documents = blank._layers(tags)
            held = np.sort(layers * len(documents) + owners(documents), axis=None)
            held = held[(held >= len(documents)) & (np.diff(held, prepend=-1) > 0)]
            return held // len(documents), dict(zip(keys, tags, strict=True))

        found, kept, size = [], dict[int, bytes](), 0
        for held, tags in training.map(distinct, "Tagging"):
            found.append(held)
            size += sum(map(len, tags.values())) + _BYTES_A_DOCUMENT * len(tags)
            if size <= _KEPT_BYTES:
                kept |= tags
        grams, counts = np.unique(np.concatenate(found), return_counts=True)
        block = cls(blank.tagger, grams[counts >= training.min_df])
        block._kept_tags.update(kept)
        return block

    @cached_property
    def _kept_tags(self) -> dict[int, bytes]:
        """By the hash of a text."""
        return {}

    @property
    def _tag_type(self) -> np.dtype[Any]:
        return np.min_scalar_type(-len(self.tagger.classes) - 1)

    def _tagged(self, shard: Shard) -> tuple[list[int], list[bytes]]:
        """Each text's hash, and its tags: counted from 1, and negative where they start a sentence."""
        texts = shard.texts()
        keys = [xxhash.xxh3_128_intdigest(text.encode(errors="surrogatepass")) for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._kept_tags}
        passages = self.tagger.passages([*new.values()])
        tags = (self.tagger.path(passages) + 1).astype(self._tag_type)
        tags[passages.sentences[:-1]] *= -1
        found = {
            key: tags[a:b].tobytes() for key, (a, b) in zip(new, pairwise(passages.documents.tolist()), strict=True)
        }
        return keys, [(found if key in found else self._kept_tags)[key] for key in keys]

    def _layers(self, tagged: list[bytes]) -> tuple[Longs, Longs]:
        """For each length, the n-gram that starts at each token, or 0; and where the documents start."""
        signed = np.frombuffer(b"".join(tagged), self._tag_type).astype(np.int64)
        tags, sentences = np.abs(signed), np.append(np.flatnonzero(signed < 0), len(signed))
        left, layers = sentences[owners(sentences) + 1] - np.arange(len(tags)), [tags]
        for size in range(1, _LONGEST):
            layers.append((layers[-1] * (len(self.tagger.classes) + 1) + np.roll(tags, -size)) * (left > size))
        return np.stack(layers), offsets_of([*map(len, tagged)]) // self._tag_type.itemsize

    def all_names(self) -> list[str]:
        names = ["", *self.tagger.classes]
        digits = np.column_stack(np.unravel_index(self.grams, [len(names)] * _LONGEST)).tolist()
        return [" ".join(names[digit] for digit in own if digit) for own in digits]

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        known = np.append(self.grams, -1)

        def extract(shard: Shard) -> Csr:
            layers, documents = self._layers(self._tagged(shard)[1])
            places = np.searchsorted(self.grams, grams := layers.T.ravel())
            ids = np.where(known[places] == grams, places, -1).astype(np.int32)
            return count_ids([ids], [len(self.grams)], documents * _LONGEST)

        return extract
