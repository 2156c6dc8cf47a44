"""Tokens in which each page is followed by the anchor texts of the links to it, for the search index."""

import numpy as np

from tmcli.arrays import Ints, offsets_of
from tmcli.errors import InputError
from tmcli.project.artifact import Artifact
from tmcli.project.hashing import hash_bytes
from tmcli.stages.mining.pages import NEEDS, hypertext_of
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.tokens import StoredTokens
from tmcli.text.interning import intern_strings
from tmcli.text.spans import PackedTexts
from tmcli.text.tokens import Sequences, Tokens

# An anchor text counts once for each page that uses it, up to this many times.
_MOST_REPEATS = 5


class AnchoredTokens(StoredTokens):
    def __init__(self, artifact: Artifact, corpus: Corpus) -> None:
        super().__init__(artifact)
        anchors = hypertext_of(corpus, np.arange(len(corpus))).anchors
        if not any(anchors):
            raise InputError(f"--anchors: no document has an anchor text; it needs {NEEDS}, with a column `anchors`")
        texts = ["".join(f"{text}\n" * min(uses, _MOST_REPEATS) for text, uses in own.items()) for own in anchors]
        self._anchors, lines = self.analyzer.number(PackedTexts.of(texts))
        known = self.lexicon.forms
        numbers, forms = intern_strings([*known, *lines.decode().split("\n")[:-1]])
        self._anchor_forms, self._starts = numbers[len(known) :], corpus.starts
        self.lexicon = self.analyzer.lexicon(forms)
        # A segment can be kept only while the links to it stay the same too.
        mark = hash_bytes("\0".join(texts).encode(errors="replace"))
        self.facts = {**self.facts, "sources": [f"{source}+{mark}" for source in self.facts["sources"]]}

    def forms(self, shard: int) -> Ints:
        return np.concatenate([super().forms(shard), self._anchor_forms[self._of_shard(shard)[0]]])

    def tokens(self, shard: int) -> Tokens:
        own, (_, added) = super().tokens(shard).sequences, self._of_shard(shard)
        lengths = np.diff(added.offsets)
        ids = np.insert(own.ids, np.repeat(own.offsets[1:], lengths), added.ids + len(super().forms(shard)))
        return Tokens(Sequences(ids, own.offsets + offsets_of(lengths)), self.forms(shard))

    def _of_shard(self, shard: int) -> tuple[Ints, Sequences]:
        """The anchors' forms that the shard uses, and its anchors as numbers of those."""
        piece = self._anchors.take(np.arange(self._starts[shard], self._starts[shard + 1]))
        used, ids = np.unique(piece.ids, return_inverse=True)
        return used, Sequences(ids.astype(np.int32), piece.offsets)
