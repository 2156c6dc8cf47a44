import pytest

from tmcli.text.languages import LANGUAGE_NAMES
from tmcli.text.stop_words import STOP_LIST_LANGUAGES, built_in_stop_words, negations

NEGATIONS = {
    "ar": "لا لم لن ليس",
    "de": "nicht nie kein keine keinen nichts ohne nein",
    "en": "not no never nor neither without don't can't won't isn't cannot nothing none",
    "es": "no nunca ni sin nada tampoco",
    "fi": "ei en eivät ilman",
    "fr": "ne n pas jamais sans ni rien aucun",
    "hi": "नहीं न ना मत बिना",
    "it": "non mai senza né",
    "nl": "niet geen nooit zonder",
    "pl": "nie nigdy bez",
    "pt": "não nem sem nunca",
    "ru": "не нет ни никогда без",
    "tr": "değil yok hiç",
}


@pytest.mark.parametrize("code", NEGATIONS)
def test_no_list_holds_a_negation(code):
    assert not built_in_stop_words(code) & set(NEGATIONS[code].split())


@pytest.mark.parametrize("code", STOP_LIST_LANGUAGES)
def test_lists_are_short_and_folded(code):
    words = built_in_stop_words(code)
    assert code in LANGUAGE_NAMES
    assert not words & set(negations(code))
    assert 20 < len(words) < 400
    assert all(word and word == word.casefold().strip() for word in words)


def test_function_words_only():
    assert {"the", "of", "we've"} <= built_in_stop_words("en")
    assert not {"computer", "system", "good", "c", "d"} & built_in_stop_words("en")


def test_a_negation_in_one_language_is_a_stop_word_in_another():
    assert "no" in built_in_stop_words("pt")


def test_both_common_spellings_are_listed():
    assert {"её", "ее"} <= built_in_stop_words("ru")
    assert {"şi", "și"} <= built_in_stop_words("ro")


def test_a_language_without_a_list():
    assert built_in_stop_words("yi") == frozenset()
