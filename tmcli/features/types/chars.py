"""Character n-grams of the folded text, with a space between tokens except in scripts that have none."""

import numpy as np

from tmcli.arrays import offsets_of
from tmcli.features.blocks import Wording
from tmcli.features.ngrams import Ngrams
from tmcli.text.characters import UNSPACED, first_roles
from tmcli.text.tokens import Sequences, Tokens


class Chars(Ngrams):
    default_orders = (2, 5)
    separator = ""

    @classmethod
    def spell(cls, wording: Wording) -> tuple[list[str], Sequences]:
        terms = wording.terms
        is_unspaced = (first_roles(terms.names) == UNSPACED).tolist()
        spelled = [name if bare else " " + name for name, bare in zip(terms.names, is_unspaced, strict=True)]
        code_points = np.frombuffer("".join(spelled).encode("utf-32-le"), np.uint32)
        present = np.bincount(code_points) > 0
        of_term = Sequences((np.cumsum(present) - 1).astype(np.int32)[code_points], offsets_of([*map(len, spelled)]))
        of_form = Tokens(terms.spelling, np.arange(len(terms.names), dtype=np.int32)).spelled(of_term)
        return [*map(chr, np.flatnonzero(present).tolist())], of_form
