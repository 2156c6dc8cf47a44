"""Documents in another language than their corpus. A detector alone is too often sure of itself on short texts."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from tmcli.arrays import Doubles, Longs
from tmcli.text.cleanup import STRIPPABLE, strip_parts
from tmcli.text.folding import fold
from tmcli.text.languages import ALIASES, CLOSE_KIN, LANGUAGE_NAMES, detect_language, printable
from tmcli.text.stop_words import STOP_LIST_LANGUAGES, built_in_stop_words

MOST_EXAMINED = 2000
_FEWEST_TOKENS = 4
_EXAMINED_CHARACTERS = 600


def worth_examining(shares: Doubles, lengths: Longs) -> Longs:
    """Given the share of each document that the language's commonest words make up: the strangest first."""
    rows = np.flatnonzero(lengths >= _FEWEST_TOKENS)
    usual = float(np.median(shares[rows])) if len(rows) else 0.0
    rows = rows[shares[rows] <= usual / 2]
    return rows[np.argsort((shares[rows] - usual) * np.sqrt(np.minimum(lengths[rows], 50)), kind="stable")]


def other_languages(texts: Iterable[str], language: str) -> Iterator[str | None]:
    """For each text, its language if that is clearly another."""
    import gcld3

    detector = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=4 * _EXAMINED_CHARACTERS)
    for whole in texts:
        text = strip_parts(whole, STRIPPABLE)
        passage = text[max(len(text) - _EXAMINED_CHARACTERS, 0) // 2 :][:_EXAMINED_CHARACTERS]
        verdict = detector.FindLanguage(printable(passage))
        code = ALIASES.get(verdict.language, verdict.language)
        is_other = code in LANGUAGE_NAMES and CLOSE_KIN.get(code, code) != CLOSE_KIN.get(language, language)
        yield code if is_other and verdict.probability >= 0.9 and _is_borne_out(passage, code, language) else None


def _is_borne_out(passage: str, code: str, language: str) -> bool:
    """By its script, by that language's function words, or where they are not listed by a long stretch of prose."""
    letters = "".join(filter(str.isalpha, passage))
    if 2 * sum(letter > "\u036f" for letter in letters) > len(letters):
        return len(letters) >= 8
    words = [word for word in (word.strip(".,;:!?¿¡\"'()") for word in fold(passage).split()) if len(word) > 1]
    if code not in STOP_LIST_LANGUAGES:
        is_prose = sum(word[0].islower() for word in passage.split()) >= 0.7 * len(passage.split())
        return is_prose and detect_language(passage) == code
    theirs, ours = _function_words(code), _function_words(language)
    votes = len(set(words) & theirs - ours)
    return votes >= max(2, 0.1 * len(set(words))) and votes > 2 * len(set(words) & ours - theirs)


@cache
def _function_words(code: str) -> frozenset[str]:
    return built_in_stop_words(code)
