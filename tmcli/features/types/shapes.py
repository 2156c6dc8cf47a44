"""N-grams of word shapes: `McDonald's 3rd!` is `AaAa'a 0a !`."""

import unicodedata
from itertools import groupby

from tmcli.features.blocks import Wording
from tmcli.features.ngrams import Ngrams
from tmcli.text.interning import intern_strings
from tmcli.text.tokens import Sequences

# By Unicode category. Letters that have no case are x, and accents and joiners leave no trace.
_SIGNS = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "x", "Lm": "x", "Nd": "0", "Mn": "", "Mc": "", "Me": "", "Cf": ""}


class Shapes(Ngrams):
    default_orders = (1, 3)
    is_evidence = False

    @classmethod
    def spell(cls, wording: Wording) -> tuple[list[str], Sequences]:
        forms = wording.lexicon.forms
        signs = {ord(c): _SIGNS.get(unicodedata.category(c), c) for c in set("".join(forms))} | {ord("’"): "'"}
        of_form, spelled = intern_strings([form.translate(signs) or "x" for form in forms])
        of_spelled, names = intern_strings([*map(_shortened, spelled)])
        return names, Sequences.of_optional(of_spelled[of_form])


def _shortened(signs: str) -> str:
    """Runs become one sign, but two for capitals, so that `I` and `USA` differ."""
    return "".join("AA" if sign == "A" and len([*run]) > 1 else sign for sign, run in groupby(signs))
