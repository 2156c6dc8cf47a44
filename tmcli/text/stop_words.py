"""Built-in stop lists: function words only, and never a negation, so that "not good" differs from "good"."""

import unicodedata
from collections.abc import Iterable
from functools import cache

# A language is offered only once its list has been searched for negations, so these keys are the languages offered.
_NEGATIONS = {
    "ar": "لا ولا لم ولم لن ما غير دون ضد",
    "ca": "sense",
    "da": "ikke",
    "de": "kein keine keinem keinen keiner keines nicht nichts ohne",
    "en": "no nor not cannot",
    "es": "nada ni no sin",
    "eu": "ez",
    "fi": "ei eivät emme en et ette",
    "fr": "n ne pas",
    "ga": "gan nach ná ní níor",
    "hi": "न ना नहीं",
    "hu": "nem nincs nélkül sem semmi",
    "hy": "",
    "id": "belum belumlah bukan bukankah bukanlah bukannya enggak enggaknya jangan jangankan janganlah tak tanpa "
    "tidak tidakkah tidaklah",
    "it": "non",
    "ja": "",
    "nl": "geen niet niets zonder",
    "no": "ikke ikkje ingen ingi inkje uten",
    "pl": "bez nic nie nigdy żaden",
    "pt": "nem não sem",
    "ro": "fără nicăieri nici nimeni nimic nu",
    "ru": "без не нельзя нет ни никогда ничего",
    "sv": "ej icke ingen inte utan",
    "tr": "hiç",
}
STOP_LIST_LANGUAGES = tuple(_NEGATIONS)

# Words of opinion or subject matter that the published lists carry over from the corpora they were counted on.
_CONTENT_WORDS = {
    "ar": "قوة لقاء يوم و6",
    "ca": "bé llarg ús",
    "es": "sentid sentida sentidas sentido sentidos siente sintiendo",
    "hi": "वर्ग",
    "hu": "cikk cikkek cikkeket jobban jó jól nagy nagyobb új",
    "id": "kecil lama",
    "pl": "dobrze",
    "ro": "acord bine bucur bună caut fata frumos halbă mulţumesc nevoie noroc timp",
    "ru": "лучше хорошо",
}


@cache
def built_in_stop_words(code: str) -> frozenset[str]:
    """The language's stop words, case-folded and in NFKC; empty for a language that has no list."""
    if code not in _NEGATIONS:
        return frozenset()
    kept = {"", *_NEGATIONS[code].split(), *_CONTENT_WORDS.get(code, "").split()}
    words = {word for word in _published_list(code) if word not in kept and not word.endswith("n't")}
    if code == "hu":  # The list was once read as Latin-1, which has no ő.
        words = {word.replace("õ", "ő") for word in words}
    if code == "ro":  # The list has the cedillas of older fonts; today's text has commas below.
        words |= {word.replace("ş", "ș").replace("ţ", "ț") for word in words}
    return frozenset(unicodedata.normalize("NFKC", word).casefold() for word in words)


def negations(code: str) -> list[str]:
    """The function words that the language's stop list leaves out."""
    return _NEGATIONS.get(code, "").split()


def _published_list(code: str) -> Iterable[str]:
    """Snowball's list where there is one. Whoosh ships those, but cuts the English contractions into pieces."""
    from whoosh.lang.stopwords import stoplists

    words: Iterable[str]
    if code in stoplists and code != "en":
        words = stoplists[code]
    else:
        import stopwords

        words = stopwords.get_stopwords(code)
    return words
