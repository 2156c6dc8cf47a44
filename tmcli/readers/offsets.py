"""What a span's offsets count. Python counts characters; a browser counts UTF-16 units, two for an emoji."""

import re
from collections import Counter
from typing import Any

from tmcli.readers.options import CHARACTERS, UTF16
from tmcli.readers.stretches import ImpossibleError, Places, Stretch, stretches_of, untrimmed

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
# Two letters or digits of scripts that put a space after a name: not Thai, Chinese, Korean and their neighbours.
_WITHIN_A_WORD = re.compile(r"[^\W_\u0e00-\u109f\u1780-\u17ff\u2e80-\U0010ffff]{2}")
_AGREEING_SHARE = 0.9

Marks = tuple[list[Stretch], list[Stretch]]


class SpanReader:
    """Reads the spans of one file. Records that can be read only one way show how to read the others."""

    def __init__(self, given: str | None) -> None:
        self._given = given
        self._shown: Counter[str] = Counter()
        self.used_utf16 = False

    def survey(self, text: str, items: Any, links: Any) -> None:
        if not self._given and _has_two_units(text):
            possible = _readings(text, items, links)
            if len(fitting := _best_fitting(text, items, possible)) == 1:
                self._shown[fitting[0]] += 1

    def read(self, text: str, items: Any, links: Any) -> Marks:
        if self._given or not _has_two_units(text):
            return stretches_of(text, items, links, _places(text, self._given or CHARACTERS))
        possible = _readings(text, items, links)
        if not possible or possible.get(CHARACTERS) == possible.get(UTF16):
            return stretches_of(text, items, links, _places(text, CHARACTERS))
        likely = _best_fitting(text, items, possible)
        if len(likely) > 1:
            likely = [unit for unit, count in self._shown.items() if count >= _AGREEING_SHARE * self._shown.total()]
        if not likely:
            raise ImpossibleError(_ambiguity(text, possible))
        self.used_utf16 |= likely[0] == UTF16
        return possible[likely[0]]


def _has_two_units(text: str) -> bool:
    return not text.isascii() and bool(_TWO_UNITS.search(text))


def _places(text: str, unit: str) -> Places:
    if unit == CHARACTERS or text.isascii():
        return range(len(text) + 1)
    places = [place for at, own in enumerate(text) for place in ((at, None) if own > "\uffff" else (at,))]
    return [*places, len(text)]


def _readings(text: str, items: Any, links: Any) -> dict[str, Marks]:
    found = {}
    for unit in CHARACTERS, UTF16:
        try:
            found[unit] = stretches_of(text, items, links, _places(text, unit))
        except ImpossibleError:
            continue
    return found


def _best_fitting(text: str, items: Any, possible: dict[str, Marks]) -> list[str]:
    """To cut a word is worse than to start or end with space."""

    def misfit(unit: str) -> tuple[bool, bool]:
        places = _places(text, unit)
        bounds = [untrimmed(item, places)[:2] for item in items]
        cuts = any(at and _WITHIN_A_WORD.match(text, at - 1) for both in bounds for at in both)
        return cuts, cuts or any(text[start].isspace() or text[end - 1].isspace() for start, end in bounds)

    misfits = {unit: misfit(unit) for unit in possible}
    return [unit for unit in possible if misfits[unit] == min(misfits.values())]


def _ambiguity(text: str, possible: dict[str, Marks]) -> str:
    pairs = zip(possible[CHARACTERS][0], possible[UTF16][0], strict=False)
    ones, twos = (repr(text[start:end][:80]) for start, end, _ in max(pairs, key=lambda pair: pair[0] != pair[1]))
    return (
        f"after an emoji, a span covers {ones} if offsets count characters, and {twos} if they count UTF-16 units, as"
        f" in a browser; give --offsets {CHARACTERS} or --offsets {UTF16}"
    )
