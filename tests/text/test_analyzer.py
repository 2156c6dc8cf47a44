import json
import random
import unicodedata

import pytest

from tmcli.errors import InputError
from tmcli.text.analyzer import VERSION, Analyzer
from tmcli.text.folding import fold, fold_all

LETTERS = [*"aIiİıßẞςΣéÅǅﬁＡｶが한ёЙ'’ ", "e\u0301", "ｶﾞ", "कि", "\u00ad"]


def terms(text, analyzer=None):
    analyzer = analyzer or Analyzer()
    tokens, lexicon = analyzer.tokenize([text])
    made = analyzer.terms(lexicon)
    return [made.names[term] for term in made.of_form[tokens.sequences.ids] if term >= 0]


def search_terms(text, language):
    return terms(text, Analyzer(language).for_topics())


@pytest.mark.parametrize(
    "spellings",
    [
        "we've we’ve We‘ve we´ve weʼve",
        "résumé re\u0301sume\u0301 RÉSUMÉ",
        "Straße STRASSE",
        "οδος ΟΔΟΣ",
        "abc ＡＢＣ a\u00adbc",
        "istanbul İstanbul",
        "كتاب كتـــاب",
        'צה"ל צה״ל',
        "ガ ｶﾞ",
        "葛 葛\U000e0100",
        "❤ ❤️",
    ],
)
def test_spellings_of_one_term(spellings):
    first, *others = terms(spellings)
    assert others == [first] * spellings.count(" ")


def test_what_stays_distinct():
    assert terms("C++, C#, C; vitamin D") == ["c++", "c#", "c", "vitamin", "d"]
    assert terms("किताब अच्छी है।") == ["किताब", "अच्छी", "है"]
    assert len(set(terms("ok👍🏽👎 👩‍🔬 resume résumé"))) == 6


def test_turkish_has_two_letters_i():
    assert terms("ISPARTA İzmir I\u0307zmir don´t", Analyzer("tr")) == ["ısparta", "izmir", "izmir", "don't"]


def test_the_stop_list_keeps_negations():
    assert search_terms("It is not good", "en") == ["not", "good"]
    assert search_terms("It isn’t good", "en") == ["isn't", "good"]


@pytest.mark.parametrize(
    ("language", "elided", "plain"),
    [("fr", "C'est l’homme qu'il aime", "homme aime"), ("it", "c'è l'amico", "amico"), ("ca", "l'home", "home")],
)
def test_elided_function_words_do_not_count(language, elided, plain):
    assert search_terms(elided, language) == search_terms(plain, language) != []


def test_an_elided_negation_is_no_stop_word():
    assert terms("c'est n'est", Analyzer("fr", stem=False).for_topics()) == ["n'est"]


def test_choices_outrank_the_defaults_of_search():
    assert terms("the mice ran", Analyzer("en", lemmas=True).for_topics()) == ["mouse", "run"]
    assert terms("the cats", Analyzer("en", stem=False, stop_words=()).for_topics()) == ["the", "cats"]


def test_a_token_pattern_replaces_the_rules_but_not_folding():
    assert terms("É-mail :) 鸭肉 x", Analyzer(pattern=r"[\w-]{2,}|:\)")) == ["é-mail", ":)", "鸭肉"]
    with pytest.raises(InputError, match="--token-pattern"):
        terms("a", Analyzer(pattern="("))


@pytest.mark.parametrize("language", [None, "tr"])
def test_folding_is_stable_and_blind_to_unicode_form(language):
    draw = random.Random(0)
    for _ in range(500):
        text = "x" + "".join(draw.choices(LETTERS, k=draw.randrange(8)))
        folded = fold(text, language)
        assert fold(folded, language) == folded == fold_all([text], language)[0]
        assert terms(unicodedata.normalize("NFD", text), Analyzer(language)) == terms(text, Analyzer(language))


def test_numbers_spell_the_texts_again():
    draw = random.Random(0)
    words = ["".join(draw.choices("abÉж", k=draw.randrange(1, 40))) for _ in range(5000)]
    texts = [" ".join(draw.choices(words, k=draw.randrange(60))) for _ in range(300)]
    tokens, lexicon = Analyzer().tokenize(texts)
    ids, ends = tokens.sequences.ids, tokens.sequences.offsets.tolist()
    assert [" ".join(lexicon.forms[form] for form in ids[run]) for run in map(slice, ends, ends[1:])] == texts
    assert len(set(lexicon.forms)) == len(lexicon.forms)


def test_state_survives_json_and_a_later_version_is_refused():
    analyzer = Analyzer("de", True, ("der",), strip=("quotes",), pattern=r"\w+")
    assert Analyzer.from_state(json.loads(json.dumps(analyzer.state()))) == analyzer
    with pytest.raises(ValueError, match="upgrade"):
        Analyzer.from_state({"version": VERSION + 1})
