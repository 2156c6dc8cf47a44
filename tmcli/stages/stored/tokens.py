"""Tokens: for each shard of the corpus, its documents as numbers of surface forms."""

from functools import cached_property
from typing import Any

import numpy as np
import orjson

from tmcli.arrays import Array, Ints, offsets_of
from tmcli.features.blocks import Shard, Wording
from tmcli.project.array_files import read_array, read_arrays
from tmcli.project.artifact import Artifact
from tmcli.stages.stored.corpus import Corpus
from tmcli.text.analyzer import Analyzer
from tmcli.text.tokens import Lexicon, Sequences, Tokens


def token_file(shard: int) -> str:
    return f"shards/{shard:05}.npy"


class StoredTokens:
    def __init__(self, artifact: Artifact) -> None:
        self.artifact = artifact
        self.facts = artifact.read_json("tokens.json")
        self.analyzer = Analyzer.from_state(self.facts["analyzer"])
        self._arrays = read_arrays(artifact, "tokens.npz")
        self.all_lengths = self._arrays["lengths"]
        self._document_starts = offsets_of(self._arrays["shard_documents"])
        self._form_starts = offsets_of(self._arrays["shard_forms"])

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker on a cluster maps the files itself, and reads the lexicon only if it needs it."""
        return StoredTokens, (self.artifact,)

    @cached_property
    def lexicon(self) -> Lexicon:
        def strings(name: str) -> list[str]:
            return list(orjson.loads(memoryview(self.artifact.read(name))))

        word_of_form, is_punctuation = self._arrays["word_of_form"], self._arrays["is_punctuation"]
        return Lexicon(lambda: strings("forms.json"), strings("words.json"), word_of_form, is_punctuation)

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.analyzer, self.lexicon)

    def lengths(self, shard: int) -> Array:
        return self.all_lengths[self._document_starts[shard] : self._document_starts[shard + 1]]

    def forms(self, shard: int) -> Ints:
        return self._arrays["forms"][self._form_starts[shard] : self._form_starts[shard + 1]]

    def tokens(self, shard: int) -> Tokens:
        ids = read_array(self.artifact, token_file(shard)).astype(np.int32)
        return Tokens(Sequences(ids, offsets_of(self.lengths(shard))), self.forms(shard))

    def shard(self, corpus: Corpus, number: int) -> Shard:
        return Shard(
            self.tokens(number),
            lambda: list(self.analyzer.stripped(corpus.texts(number))),
            lambda name: corpus.column(number, name),
        )
