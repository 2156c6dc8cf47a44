"""Counts of the matches of a user's regular expressions."""

import unicodedata
from collections.abc import Callable
from typing import Self

import numpy as np

from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.fixed import Fixed
from tmcli.features.listings import entry_lines
from tmcli.frozen import frozen
from tmcli.sparse import Csr
from tmcli.text.patterns import compiled, matches


@frozen
class Patterns(Fixed):
    # By name; the matches of one name's expressions are added up.
    expressions: dict[str, list[str]]

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        expressions: dict[str, list[str]] = {}
        for where, line in entry_lines("patterns", argument, training.files):
            name, _, expression = line.strip().partition("\t")
            expression = expression.strip() or name
            compiled(expression, where)
            expressions.setdefault(name.strip(), []).append(expression)
        return cls(expressions)

    def all_names(self) -> list[str]:
        return list(self.expressions)

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        groups = [[compiled(pattern, name) for pattern in group] for name, group in self.expressions.items()]

        def extract(shard: Shard) -> Csr:
            counts = np.zeros((len(shard.tokens), len(groups)), np.float32)
            for row, written in enumerate(shard.texts()):
                text = unicodedata.normalize("NFC", written).replace("\r\n", "\n")
                counts[row] = [sum(len(matches(expression, text)) for expression in group) for group in groups]
            return Csr.from_dense(counts)

        return extract
