"""What can be read off a word's spelling, and where the entries of a user's lists occur."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

import numpy as np

from tmcli.arrays import Array, Longs, offsets_of, owners
from tmcli.frozen import frozen
from tmcli.tagging.passages import Passages
from tmcli.tagging.schemes import tags_of

# Rarer words stand in for those that training never saw.
_LEAST_FOR_HABIT = 4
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


def tag_habits(forms: list[str], tags: list[str]) -> dict[str, str]:
    """For each word that is not rare, its usual tags, the commonest first. It lets a token look ahead."""
    words = {form: normal(form) for form in set(forms)}
    pairs = Counter(zip(map(words.__getitem__, forms), tags, strict=True))
    totals, usual = Counter(map(words.__getitem__, forms)), dict[str, list[str]]()
    for (word, tag), count in pairs.most_common():
        if totals[word] >= _LEAST_FOR_HABIT and count * 10 >= totals[word]:
            usual.setdefault(word, []).append(tag)
    return {word: "|".join(own[:2]) for word, own in usual.items()}


def sentence_cases(shapes: list[str], places: Array, sentences: Longs) -> tuple[list[str], Array]:
    """Some values, and each token's place among them: how its sentence uses capitals, which tell little in a title."""
    capitals, smalls = (np.array([own[:1] == sign for own in shapes], np.int64)[places] for sign in "Xx")
    capitals, smalls, firsts = (
        *(np.diff(offsets_of(own)[sentences]) for own in (capitals, smalls)),
        capitals[sentences[:-1]],
    )
    kinds = np.select([smalls == 0, capitals == 0, capitals > smalls, firsts == 0], [0, 1, 2, 3], 4)
    return ["all capitals", "no capitals", "many capitals", "starts small", "ordinary"], kinds[owners(sentences)]


def _case(signs: str) -> str:
    if signs[:1] == "X":
        return "upper" if "x" not in signs and len(signs) > 1 else "title"
    return "mixed" if "X" in signs else "lower" if "x" in signs else "digits" if "d" in signs else "none"


@frozen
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
