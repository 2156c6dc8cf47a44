"""Stems and lemmas for a vocabulary of distinct, case-folded words."""

import re
import unicodedata

from tmcli.errors import InputError, missing_extra
from tmcli.text.languages import LANGUAGE_NAMES

# Snowball's Serbian stemmer reads both alphabets, and was made for the whole Serbo-Croatian group.
_SHARED_STEMMERS = {"bs": "serbian", "hr": "serbian"}
_LEMMA_DICTIONARIES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
# The French and Italian stemmers take off an elided article themselves; the Catalan one does not.
_CATALAN_ELISION = re.compile(r"^[dlmnst]'(?=.)")


def has_stemmer(code: str) -> bool:
    import Stemmer

    return _algorithm(code) in Stemmer.algorithms()


def stem_words(words: list[str], code: str) -> list[str]:
    """The Snowball stem of each word."""
    import Stemmer

    if not has_stemmer(code):
        offered = ", ".join(sorted(filter(has_stemmer, LANGUAGE_NAMES)))
        raise InputError(f"there is no stemmer for the language {code!r}; use --no-stem, or one of: {offered}")
    if code == "ca":
        words = [_CATALAN_ELISION.sub("", word) for word in words]
    # No word comes twice, so a cache would only cost time.
    stems = Stemmer.Stemmer(_algorithm(code), 0).stemWords(words)
    # Some stemmers reduce a word that looks like a bare suffix to nothing.
    return [stem or word for word, stem in zip(words, stems, strict=True)]


def lemmatize_words(words: list[str], code: str) -> list[str]:
    """The dictionary form of each word, case-folded; a word that the dictionary lacks stays as it is."""
    try:
        from simplemma.strategies import DefaultStrategy
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    except ImportError:
        raise missing_extra("--lemmas", "lemmas") from None

    dictionary = _LEMMA_DICTIONARIES.get(code, code)
    if dictionary not in SUPPORTED_LANGUAGES:
        offered = sorted(c for c in LANGUAGE_NAMES if _LEMMA_DICTIONARIES.get(c, c) in SUPPORTED_LANGUAGES)
        raise InputError(f"there are no lemmas for the language {code!r}; there are for: {', '.join(offered)}")
    strategy = DefaultStrategy()

    def lemma(word: str) -> str:
        # The dictionary would turn "don't" into "do" and "n'est" into "être", and lose the negation.
        if not word or word.endswith(("n't", "n’t")) or word.startswith(("n'", "n’")) or word == "cannot":
            return word
        # Case folding writes the Greek final sigma as the medial one.
        spelled = word[:-1] + "ς" if word.endswith("σ") else word
        return unicodedata.normalize("NFKC", strategy.get_lemma(spelled, dictionary) or word).casefold()

    return [lemma(word) for word in words]


def _algorithm(code: str) -> str:
    return _SHARED_STEMMERS.get(code) or LANGUAGE_NAMES.get(code, "").lower()
