"""N-grams over any kind of unit: words, characters, shapes. They stay integers until their names are asked for."""

import re
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from typing import Any, ClassVar, Self

import numpy as np

from tmcli.arrays import Array, Ints, Longs, offsets_of
from tmcli.errors import InputError
from tmcli.features.blocks import Block, Shard, TrainingText, Wording
from tmcli.features.frequent import frequent
from tmcli.features.pairs import PairTable, pairs_by_document
from tmcli.frozen import frozen
from tmcli.sparse import Csr, count_ids
from tmcli.text.tokens import Sequences

LONGEST_NGRAM = 10
# The entries of a lexicon may be longer than any n-gram that is learned.
_LONGEST_STORED = 100


@frozen
class Ngrams(Block):
    """`grams[i]` has a row of unit numbers for each n-gram of one order; orders ascend."""

    units: list[str]
    grams: list[Ints]
    # Only this many of a document's first tokens count or, if it is negative, of its last.
    lead: int | None = None

    default_orders: ClassVar[tuple[int, int]]
    separator: ClassVar[str] = " "

    @classmethod
    @abstractmethod
    def spell(cls, wording: Wording) -> tuple[list[str], Sequences]:
        """The units' names, and each form of the lexicon as a sequence of units."""

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        return cls.fit_orders(*parse_orders(argument, cls.default_orders), training)

    @classmethod
    def fit_orders(cls, lowest: int, highest: int, training: TrainingText, lead: int | None = None) -> Self:
        """An n-gram is never in more documents than its parts, so each order grows from the one below."""
        names, spelling = cls.spell(training.wording)
        units = len(names)

        def frequencies(shard: Shard) -> tuple[Longs, Ints, int]:
            sequences = _units_of(shard, spelling, lead)
            holders = count_ids([sequences.ids], [units], sequences.offsets).row_counts()
            met = np.flatnonzero(holders)  # Few of a large vocabulary are in any one shard.
            return met, holders[met], len(sequences.ids)

        counts, length = np.zeros(units, np.int64), 0
        for met, holders, own_length in training.map(frequencies, "Counting terms"):
            counts[met] += holders
            length += own_length
        kept = sorted(np.flatnonzero(counts >= training.min_df).tolist(), key=names.__getitem__)
        renumbered = np.full(units, -1, np.int32)
        renumbered[kept] = np.arange(len(kept))
        known = Sequences(renumbered[spelling.ids], spelling.offsets)
        grams = [np.arange(len(kept), dtype=np.int32)[:, None]]
        tables: list[PairTable] = []

        def next_order(shard: Shard) -> Longs:
            sequences = _units_of(shard, known, lead)
            return pairs_by_document(_layers(sequences, tables)[-1], sequences, len(tables) + 2)

        for order in range(2, highest + 1):
            keys = frequent(training, next_order, length, f"Counting {order}-grams")
            prefixes, last = (keys >> 32).astype(np.int32), keys.astype(np.int32)
            grams.append(np.column_stack([grams[-1][prefixes], last]))
            if order < highest:
                tables.append(PairTable(len(keys)))
                tables[-1].add(prefixes, last)
        return cls([names[unit] for unit in kept], grams[lowest - 1 :], lead)

    @property
    def width(self) -> int:
        return sum(map(len, self.grams))

    def names(self) -> list[str]:
        first = np.array(self.units, object)
        following = self.separator + first
        names: list[str] = []
        for grams in self.grams:
            joined = first[grams[:, 0]]
            for column in grams.T[1:]:
                joined = joined + following[column]
            names += joined.tolist()
        return names

    @cached_property
    def _lookup(self) -> tuple[dict[str, int], list[PairTable]]:
        # Units are numbered with the unigram features first, as each table numbers its features before its prefixes.
        unigrams = self.grams[0][:, 0] if self.grams[0].shape[1] == 1 else np.empty(0, np.int32)
        is_feature = np.zeros(len(self.units), bool)
        is_feature[unigrams] = True
        number_of_unit = np.argsort(np.argsort(~is_feature, kind="stable")).astype(np.int32)
        tables = _tables([number_of_unit[grams] for grams in self.grams])
        return dict(zip(self.units, number_of_unit.tolist(), strict=True)), tables

    def extractor(self, wording: Wording) -> Callable[[Shard], Csr]:
        (numbers, tables), (names, spelling) = self._lookup, self.spell(wording)
        renumbered = np.fromiter(map(numbers.get, names, repeat(-1)), np.int32, len(names))
        known = Sequences(renumbered[spelling.ids], spelling.offsets)

        def extract(shard: Shard) -> Csr:
            sequences = _units_of(shard, known, self.lead)
            layers = _layers(sequences, tables)[-len(self.grams) :]
            return count_ids(layers, [len(grams) for grams in self.grams], sequences.offsets)

        return extract

    def keeping(self, columns: Array) -> Self:
        starts = offsets_of([len(grams) for grams in self.grams])
        pieces = np.split(columns, np.searchsorted(columns, starts[1:-1]))
        kept = [grams[piece - start] for grams, piece, start in zip(self.grams, pieces, starts, strict=False)]
        used = np.zeros(len(self.units), bool)
        for grams in kept:
            used[grams] = True
        renumbered = (np.cumsum(used) - 1).astype(np.int32)
        units = [self.units[unit] for unit in np.flatnonzero(used).tolist()]
        return replace(self, units=units, grams=[renumbered[grams] for grams in kept])

    def state(self) -> dict[str, Any]:
        return {"units": self.units, "grams": self.grams, "lead": self.lead}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        block = cls(state["units"], [np.asarray(grams, np.int32) for grams in state["grams"]], state["lead"])
        if block.grams[-1].shape[1] > _LONGEST_STORED or not block.grams[0].shape[1] or abs(block.lead or 0) > 10**9:
            raise ValueError("its n-grams have lengths that none can have")
        for order, grams in enumerate(block.grams, block.grams[0].shape[1]):
            if grams.shape[1:] != (order,) or grams.min(initial=0) < 0 or grams.max(initial=-1) >= len(block.units):
                raise ValueError("its n-grams do not fit its vocabulary")
        return block


def parse_orders(argument: str | None, default: tuple[int, int]) -> tuple[int, int]:
    if argument is None:
        return default
    match = re.fullmatch(r"(\d+)(?:-(\d+))?", argument)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= LONGEST_NGRAM:
        raise InputError(f"--type: {argument!r} is no n-gram length; write one such as 2 or 1-3, up to {LONGEST_NGRAM}")
    return int(match[1]), int(match[2] or match[1])


def _units_of(shard: Shard, spelling: Sequences, lead: int | None) -> Sequences:
    tokens = shard.tokens
    return (tokens if lead is None else replace(tokens, sequences=tokens.sequences.edges(lead))).spelled(spelling)


def _layers(sequences: Sequences, tables: list[PairTable]) -> list[Ints]:
    """For each order from 1, the number of the n-gram that starts at each position."""
    layers = [sequences.ids]
    for order, table in enumerate(tables, 2):
        layers.append(table.extend(layers[-1], sequences, order))
    return layers


def _tables(all_grams: list[Ints]) -> list[PairTable]:
    """A table for each order from 2, holding that order's n-grams and then the prefixes of longer ones."""
    tables = []
    prefixes = [grams[:, 0] for grams in all_grams]
    for order in range(2, all_grams[-1].shape[1] + 1):
        reaching = [index for index, grams in enumerate(all_grams) if grams.shape[1] >= order]
        tables.append(PairTable(sum(len(all_grams[index]) for index in reaching)))
        for index in reaching:
            prefixes[index] = tables[-1].add(prefixes[index], all_grams[index][:, order - 1])
    return tables
