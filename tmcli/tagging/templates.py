"""A token's features: for each template, the values that some attributes have at and around it."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from tmcli.arrays import Array, Ints, Longs, offsets_of, owners
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.parallel import SERIAL, Workers
from tmcli.tagging.attributes import Gazetteer, sentence_cases, spellings, tag_habits
from tmcli.tagging.passages import Marks, Passages, numbered
from tmcli.tagging.tokenizing import Habits

# Attributes, each with its distance from the token.
Template = tuple[tuple[str, int], ...]
# An attribute's values are numbered from 2.
_UNKNOWN, _EDGE, _FIRST = 0, 1, 2

_OF_WORDS = """
    word0 form0 shape0 pattern0 case0 prefix1:0 prefix2:0 prefix3:0 prefix4:0
    suffix1:0 suffix2:0 suffix3:0 suffix4:0 suffix5:0 word-2 word-1 word1 word2 shape-1 shape1
    suffix2:-1 suffix2:1 suffix3:-1 suffix3:1 word-1,word0 word0,word1 word-2,word-1 word1,word2 word-1,word1
    case-1,case0,case1 shape-1,shape0 shape0,shape1 word-1,case0 case0,word1 case0,suffix2:0
    case-2,case-1,case0 case0,case1,case2 word0,suffix2:1 suffix2:-1,word0 sentence0,case0
"""
_OF_A_COLUMN = """
    *-2 *-1 *0 *1 *2 *-2,*-1 *-1,*0 *0,*1 *1,*2 *-1,*1 *-2,*-1,*0 *-1,*0,*1 *0,*1,*2
    word0,*0 word0,*-1 word0,*1 word-1,*0 word1,*0 word0,*1,*2
"""
# Not of the token itself, whose usual tags would leave its other features nothing to learn.
_OF_USUAL_TAGS = """
    usual1 usual2 usual1,usual2 word0,usual1 word0,usual1,usual2 suffix2:0,usual1 case0,usual1
"""
_OF_A_LIST = "*-1 *0 *1 *0,case0"


def _templates(written: str, name: str = "") -> Iterator[Template]:
    def part(text: str) -> tuple[str, int]:
        attribute = text.partition(":")[0] if ":" in text else text.rstrip("-012")
        return name if attribute == "*" else attribute, int(text[len(attribute) :].lstrip(":"))

    return (tuple(map(part, own.split(","))) for own in written.split())


@frozen
class TokenFeatures:
    """Features are numbered from 1, template after template, in the order of their keys."""

    habits: Habits
    columns: list[str]
    gazetteers: dict[str, Gazetteer]
    # The words that training had in lower case more than once.
    common: frozenset[str]
    # Where each token has a tag of its own: by word, the tags that training usually gave it.
    usual: dict[str, str]
    values: dict[str, list[str]]
    templates: list[Template]
    # For each template, its features: the numbers of their values, as the digits of one number.
    keys: list[Longs]

    @classmethod
    def fit(
        cls,
        passages: Passages,
        marks: Marks,
        habits: Habits,
        gazetteers: dict[str, Gazetteer],
        min_count: int,
        most: int,
        workers: Workers = SERIAL,
    ) -> "TokenFeatures":
        """A feature that joins several values must occur `min_count` times, or more if there are over `most`."""
        counts = Counter(passages.forms)
        common = frozenset(form for form, count in counts.items() if count > 1 and form.islower())
        usual = tag_habits(passages.forms, marks.tags) if marks.spans is None else {}
        blank = cls(habits, list(passages.columns), gazetteers, common, usual, {}, [], [])
        attributes = blank._attributes(passages)
        blank = replace(blank, values={name: sorted(set(own)) for name, (own, _) in attributes.items()})
        templates = [*_templates(_OF_WORDS + _OF_USUAL_TAGS * bool(usual))]
        templates += [own for name in passages.columns for own in _templates(_OF_A_COLUMN, f"column:{name}")]
        templates += [own for name in gazetteers for own in _templates(_OF_A_LIST, name)]
        templates = [own for own in templates if math.prod(blank._radices(own)) < 2**63]
        blank = replace(blank, templates=templates)
        found = workers.each(_distinct, blank._keys(attributes, passages.sentences))
        least = [min_count if len(own) > 1 else 1 for own in templates]
        sizes = np.concatenate([own[own >= bar] for (_, own), bar in zip(found, least, strict=True)])
        floor = int(np.sort(sizes)[-most - 1]) + 1 if len(sizes) > most else 1
        return replace(
            blank, keys=[keys[own >= max(bar, floor)] for (keys, own), bar in zip(found, least, strict=True)]
        )

    @property
    def types(self) -> list[str]:
        return ["words", *(f"column:{name}" for name in self.columns), *self.gazetteers]

    @cached_property
    def starts(self) -> Longs:
        return offsets_of([*map(len, self.keys)]) + 1

    @property
    def count(self) -> int:
        """With feature 0, which stands for none."""
        return int(self.starts[-1])

    def of(self, passages: Passages, workers: Workers = SERIAL) -> Ints:
        """A row for each token, and a column for each template."""
        table = np.zeros((len(self.templates), len(passages.forms)), np.int32)
        found = self._keys(self._attributes(passages), passages.sentences)

        def look_up(item: tuple[int, Longs]) -> None:
            number, keys = item
            known = self.keys[number]
            bits = (2 * len(known) + 1).bit_length()
            slots = np.zeros(1 << bits, np.int32)
            _number(known, len(known), int(self.starts[number]), slots, bits, keys, len(keys), table[number])

        workers.each(look_up, enumerate(found))
        return np.ascontiguousarray(table.T)

    def name(self, feature: int) -> str:
        """As `word[-1]=in & case=title`."""
        number = int(np.searchsorted(self.starts, feature, "right")) - 1
        template, key = self.templates[number], self.keys[number][feature - self.starts[number]]
        parts = []
        for (attribute, at), digit in zip(template, np.unravel_index(key, self._radices(template)), strict=True):
            value = self.values[attribute][digit - _FIRST] if digit >= _FIRST else "(start)" if at < 0 else "(end)"
            parts.append(f"{attribute.removeprefix('column:')}{f'[{at:+}]' if at else ''}={value}")
        return " & ".join(parts)

    def _radices(self, template: Template) -> list[int]:
        return [len(self.values[attribute]) + _FIRST for attribute, _ in template]

    def _attributes(self, passages: Passages) -> dict[str, tuple[list[str], Array]]:
        """For each attribute, some values, and each token's place among them."""
        forms, places = passages.distinct
        found = {name: (own, places) for name, own in spellings(forms, self.common.__contains__).items()}
        found["usual"] = [self.usual.get(word, "(rare)") for word in found["word"][0]], places
        found["sentence"] = sentence_cases(found["shape"][0], places, passages.sentences)
        found |= {f"column:{name}": numbered(passages.columns[name]) for name in self.columns}
        return found | {name: numbered(own.tags(passages)) for name, own in self.gazetteers.items()}

    @cached_property
    def _numbers(self) -> dict[str, dict[str, int]]:
        return {
            name: dict(zip(own, range(_FIRST, _FIRST + len(own)), strict=True)) for name, own in self.values.items()
        }

    def _keys(self, attributes: dict[str, tuple[list[str], Array]], sentences: Longs) -> Iterator[Longs]:
        reach = max(abs(at) for template in self.templates for _, at in template)
        # Each token's place in a row that has a gap around every sentence.
        spots = np.arange(sentences[-1]) + reach * (owners(sentences) + 1)
        size, spaced = int(sentences[-1]) + reach * len(sentences), {}
        for name, (values, places) in attributes.items():
            spaced[name] = np.full(size, _EDGE, np.int64)
            numbers = np.fromiter(map(self._numbers[name].get, values, repeat(_UNKNOWN)), np.int64, len(values))
            spaced[name][spots] = numbers[places]
        for template in self.templates:
            keys: Any = 0
            for (name, at), radix in zip(template, self._radices(template), strict=True):
                keys = keys * radix + spaced[name][reach + at : size - reach + at]
            yield keys[spots - reach] if len(spots) else spots

    def state(self) -> dict[str, Any]:
        return {
            "habits": {**vars(self.habits), "pieces": sorted(self.habits.pieces)},
            "columns": self.columns,
            "gazetteers": {name: [[*own.entries], [*own.entries.values()]] for name, own in self.gazetteers.items()},
            "common": sorted(self.common),
            "usual": self.usual,
            "values": self.values,
            "templates": self.templates,
            "keys": self.keys,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "TokenFeatures":
        found = cls(
            Habits(**{**state["habits"], "pieces": frozenset(state["habits"]["pieces"])}),
            list(state["columns"]),
            {name: Gazetteer(dict(zip(*own, strict=True))) for name, own in state["gazetteers"].items()},
            frozenset(state["common"]),
            dict(state["usual"]),
            dict(state["values"]),
            [tuple((str(name), int(at)) for name, at in template) for template in state["templates"]],
            [np.ascontiguousarray(keys, np.int64) for keys in state["keys"]],
        )
        empty = np.zeros(1, np.int64)
        attributes = found._attributes(Passages([], [], empty, empty, {name: [] for name in found.columns}))
        used = {name for template in found.templates for name, _ in template}
        if not (used and all(found.templates) and used <= attributes.keys() <= found.values.keys()):
            raise ValueError("its templates do not fit its attributes")
        for template, keys in zip(found.templates, found.keys, strict=True):
            fits = keys.min(initial=0) >= 0 and keys.max(initial=0) < math.prod(found._radices(template))
            if not fits or keys.ndim != 1 or any(abs(at) > 9 for _, at in template):
                raise ValueError("its features do not fit their values")
        return found


def _slot(key: int, known: Longs, slots: Ints, bits: int) -> int:
    """Where the key is or would go. A slot holds a place among the known keys, counted from 1."""
    slot = int(np.int64(np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - bits)))
    while slots[slot] and known[slots[slot] - 1] != key:
        slot = slot + 1 & (1 << bits) - 1
    return slot


@kernel
def _number(known: Longs, count: int, first: int, slots: Ints, bits: int, keys: Longs, size: int, to: Ints) -> None:
    """The known keys are numbered from `first`, and any other is 0."""
    for place in range(count):
        slots[_slot(known[place], known, slots, bits)] = place + 1
    for at in range(size):
        found = slots[_slot(keys[at], known, slots, bits)]
        to[at] = first + found - 1 if found else 0


def _distinct(keys: Longs) -> tuple[Longs, Longs]:
    """In order, with their counts."""
    if keys.max(initial=0) > 2 * len(keys):
        return np.unique(keys, return_counts=True)
    counts = np.bincount(keys)
    return np.flatnonzero(counts), counts[counts > 0]
