"""Built-in stop lists: function words only, and never a negation, so that "not good" differs from "good"."""

from functools import cache

from tmcli.text.folding import fold
from tmcli.text.stop_lists import FUNCTION_WORDS

STOP_LIST_LANGUAGES = tuple(FUNCTION_WORDS)

# Function words that no list holds.
_NEGATIONS = {
    "ar": "لا ولا لم ولم لن ما غير دون ضد",
    "ca": "mai ni no sense",
    "cs": "ani bez ne není nic nikdy",
    "da": "ikke",
    "de": "kein keine keinem keinen keiner keines nicht nichts ohne",
    "el": "δε δεν μη μην ούτε όχι χωρίς",
    "en": "no nor not cannot",
    "es": "nada ni no sin",
    "eu": "ez",
    "fi": "ei eivät emme en et ette",
    "fr": "n ne ni pas sans",
    "ga": "gan nach ná ní níor",
    "hi": "न ना नहीं",
    "hu": "nem nincs nélkül sem semmi",
    "hy": "ոչ չէ առանց",
    "id": "belum belumlah bukan bukankah bukanlah bukannya enggak enggaknya jangan jangankan janganlah tak tanpa "
    "tidak tidakkah tidaklah",
    "it": "non",
    "nl": "geen niet niets zonder",
    "no": "ikke ikkje ingen ingi inkje uten",
    "pl": "bez nic nie nigdy żaden",
    "pt": "nem não sem",
    "ro": "fără nicăieri nici nimeni nimic nu",
    "ru": "без не нельзя нет ни никогда ничего",
    "sv": "ej icke ingen inte utan",
    "tr": "değil hiç yok",
    "uk": "без не ні ніколи нічого",
}
# Spellings that are as common as the listed ones: cedillas for commas below, and е for ё.
_RESPELLINGS = {"ro": str.maketrans("șț", "şţ"), "ru": str.maketrans("ё", "е")}


@cache
def built_in_stop_words(code: str) -> frozenset[str]:
    """The language's stop words, folded; empty for a language that has no list."""
    words = FUNCTION_WORDS.get(code, "")
    return frozenset(fold(f"{words} {words.translate(_RESPELLINGS.get(code, {}))}").split())


def negations(code: str) -> list[str]:
    """The function words that the language's stop list leaves out."""
    return _NEGATIONS.get(code, "").split()
