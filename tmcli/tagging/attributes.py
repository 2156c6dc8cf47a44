"""What can be read off a word's spelling, and where the entries of a user's lists occur."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from tmcli.tagging.passages import Passages
from tmcli.tagging.schemes import tags_of

_DIGITS = str.maketrans("123456789’", "000000000'")
_SIGNS = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "o", "Lm": "o", "Nd": "d", "Mn": "", "Mc": "", "Cf": "", "So": "*"}


def normal(form: str) -> str:
    """In lower case, with every digit 0."""
    return (form if form.isascii() else unicodedata.normalize("NFC", form)).lower().translate(_DIGITS)


@lru_cache(maxsize=4096)
def _sign(character: str) -> str:
    return _SIGNS.get(unicodedata.category(character), character)


def spellings(forms: list[str], is_common: Callable[[str], bool]) -> dict[str, list[str]]:
    """By attribute, a value for each form. `is_common` tells the words that are often written in lower case."""
    words = [*map(normal, forms)]
    signs = ["".join(map(_sign, form[:40])) for form in forms]
    short = {own: "".join(sign for sign, _ in groupby(own))[:8] for own in set(signs)}
    cases = {own: _case(own) for own in short}
    return {
        "word": words,
        "form": forms,
        "shape": [short[own] for own in signs],
        "pattern": [own if len(own) < 7 else f"{own[:3]}…{own[-3:]}" for own in signs],
        "case": [cases[own] + " common" * is_common(word) for own, word in zip(signs, words, strict=True)],
        **{f"prefix{n}": [word[:n] for word in words] for n in range(1, 5)},
        **{f"suffix{n}": [word[-n:] for word in words] for n in range(1, 6)},
    }


def _case(signs: str) -> str:
    if signs[:1] == "X":
        return "upper" if "x" not in signs and len(signs) > 1 else "title"
    return "mixed" if "X" in signs else "lower" if "x" in signs else "digits" if "d" in signs else "none"


@dataclass(frozen=True)
class Gazetteer:
    # From an entry, in lower case and without its spaces, to its category. So it matches however it is cut in tokens.
    entries: dict[str, str]

    @classmethod
    def of(cls, entries: Iterable[tuple[str, str]]) -> "Gazetteer":
        categories: dict[str, set[str]] = {}
        for term, category in entries:
            categories.setdefault(_key(term), set()).add(category)
        return cls({key: "+".join(sorted(own)) for key, own in categories.items() if key})

    @cached_property
    def _beginnings(self) -> set[str]:
        return {key[:end] for key in self.entries for end in range(1, min(len(key), 6) + 1)}

    def tags(self, passages: Passages) -> list[str]:
        """The longest entry at each place, from the left, in BIOES."""
        keys = {form: _key(form) for form in set(passages.forms)}
        words, spans = [keys[form] for form in passages.forms], []
        longest = max(map(len, self.entries), default=0)
        for start, last in pairwise(passages.sentences.tolist()):
            while start < last:
                key, found = "", None
                for end in range(start, last):
                    key += words[end]
                    if len(key) > longest or key[:6] not in self._beginnings:
                        break
                    if key in self.entries:
                        found = (start, end + 1, self.entries[key])
                spans += [found] if found else []
                start = found[1] if found else start + 1
        return tags_of(spans, len(words), "bioes")


def _key(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).casefold().replace("’", "'").split())
