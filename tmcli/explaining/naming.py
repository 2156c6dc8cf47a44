"""What features are called when people are shown them."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from tmcli.arrays import Array
from tmcli.clustering.readable import joined
from tmcli.features.types.words import Words
from tmcli.features.vocabulary import Vocabulary

# Their features' names say what they are. Any other gets its type in front, so as not to pass for a word.
_SELF_EXPLAINING = ("words", "function-words", "rules", "column", "category")


def type_of(spec: str) -> str:
    return spec.partition(":")[0]


def phrase(words: list[str]) -> str:
    return reduce(joined, words)


def feature_names(vocabulary: Vocabulary, columns: Array, word_of_stem: Mapping[str, str]) -> dict[int, str]:
    """By column."""
    wanted = np.unique(columns)
    names: list[str] = []
    for spec, block in vocabulary.keeping(wanted).blocks.items():
        own = block.names()
        if word_of_stem and isinstance(block, Words):
            own = [" ".join(word_of_stem.get(stem, stem) for stem in name.split(" ")) for name in own]
        names += own if type_of(spec) in _SELF_EXPLAINING else [f"{type_of(spec)}:{name}" for name in own]
    return dict(zip(wanted.tolist(), names, strict=True))
