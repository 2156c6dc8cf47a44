import sys

import pytest
import Stemmer

from tmcli.errors import InputError
from tmcli.text.languages import language_code
from tmcli.text.word_forms import has_stemmer, lemmatize_words, stem_words


def test_stems():
    assert stem_words(["running", "runs", "c++"], "en") == ["run", "run", "c++"]
    assert stem_words(["häuser", "haus"], "de") == ["haus", "haus"]


@pytest.mark.parametrize("algorithm", [name for name in Stemmer.algorithms() if "porter" not in name])
def test_every_snowball_language_stems_and_loses_no_word(algorithm):
    assert all(stem_words(["a", "'s", "leri", "ـ", "ο"], language_code(algorithm)))


def test_a_language_without_a_stemmer():
    assert not has_stemmer("ja")
    with pytest.raises(InputError, match="--no-stem"):
        stem_words(["猫"], "ja")


def test_lemmas_keep_negations_and_unknown_words():
    words = ["mice", "went", "don't", "cannot", "not", "zxqv"]
    assert lemmatize_words(words, "en") == ["mouse", "go", "don't", "cannot", "not", "zxqv"]


def test_a_language_without_lemmas():
    with pytest.raises(InputError, match="no lemmas for the language 'ja'"):
        lemmatize_words(["猫"], "ja")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma.strategies", None)
    with pytest.raises(InputError, match=r"pip install '\.\[lemmas\]'"):
        lemmatize_words(["mice"], "en")
