"""Naming a language, and recognising the one that a corpus is written in."""

from collections import Counter

from tmcli.errors import unknown

# Every language that has a stemmer, a stop list or lemmas, and the other widely written ones.
LANGUAGE_NAMES = {
    "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "bs": "Bosnian", "ca": "Catalan", "cs": "Czech",
    "cy": "Welsh", "da": "Danish", "de": "German", "el": "Greek", "en": "English", "eo": "Esperanto",
    "es": "Spanish", "et": "Estonian", "eu": "Basque", "fa": "Persian", "fi": "Finnish", "fr": "French",
    "ga": "Irish", "gd": "Gaelic", "gl": "Galician", "gu": "Gujarati", "gv": "Manx", "he": "Hebrew",
    "hi": "Hindi", "hr": "Croatian", "hu": "Hungarian", "hy": "Armenian", "id": "Indonesian", "is": "Icelandic",
    "it": "Italian", "ja": "Japanese", "ka": "Georgian", "km": "Khmer", "kn": "Kannada", "ko": "Korean",
    "la": "Latin", "lb": "Luxembourgish", "lo": "Lao", "lt": "Lithuanian", "lv": "Latvian", "mk": "Macedonian",
    "ml": "Malayalam", "mr": "Marathi", "ms": "Malay", "my": "Burmese", "ne": "Nepali", "nl": "Dutch",
    "no": "Norwegian", "pa": "Punjabi", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian",
    "se": "Sami", "sk": "Slovak", "sl": "Slovenian", "sq": "Albanian", "sr": "Serbian", "st": "Sesotho",
    "sv": "Swedish", "sw": "Swahili", "ta": "Tamil", "te": "Telugu", "th": "Thai", "tl": "Tagalog",
    "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "yi": "Yiddish", "zh": "Chinese",
    "af": "Afrikaans", "am": "Amharic", "az": "Azerbaijani", "kk": "Kazakh", "si": "Sinhala",
}  # fmt: skip

ALIASES = {"nb": "no", "nn": "no", "iw": "he", "fil": "tl", "farsi": "fa"}
# So alike that the detector's votes scatter between them; they count as agreeing.
CLOSE_KIN = {"bs": "hr", "sr": "hr", "ms": "id"}

_PASSAGE_LENGTH = 500
_MOST_PASSAGES = 20
_FEWEST_LETTER_BYTES = 80
_FEWEST_DISTINCT_WORDS = 15
_CLEAR_SHARE = 0.6


def language_code(name: str) -> str:
    """The ISO 639-1 code for a code such as `en` or `pt-BR`, or for a language's English name."""
    wanted = name.strip().lower().replace("_", "-").partition("-")[0]
    wanted = ALIASES.get(wanted, wanted)
    for code, english_name in LANGUAGE_NAMES.items():
        if wanted in (code, english_name.lower()):
            return code
    raise unknown("language", name, (f"{code} ({english})" for code, english in sorted(LANGUAGE_NAMES.items())))


def detect_language(sample: str) -> str | None:
    """The code of the sample's language; None if there is too little text or no language has a clear majority.

    CLD3 judges passages from all over the sample, since it names one language for any text, however mixed.
    """
    passages = [passage for passage in _passages(sample) if _is_evidence(passage)]
    if not passages:
        return None
    import gcld3

    detector = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=4 * _PASSAGE_LENGTH)
    verdicts = [detector.FindLanguage(printable(passage)) for passage in passages]
    votes: Counter[str] = Counter(ALIASES.get(v.language, v.language) for v in verdicts if v.is_reliable)
    for code, _ in votes.most_common():
        kin = CLOSE_KIN.get(code, code)
        agreeing = sum(count for other, count in votes.items() if CLOSE_KIN.get(other, other) == kin)
        # Romanised text is reported as, say, "hi-Latn", which no stemmer or stop list fits.
        if code in LANGUAGE_NAMES and agreeing >= _CLEAR_SHARE * len(passages):
            return code
    return None


def _passages(sample: str) -> list[str]:
    step = max(_PASSAGE_LENGTH, len(sample) // _MOST_PASSAGES)
    return [sample[start : start + _PASSAGE_LENGTH] for start in range(0, len(sample), step)]


def _is_evidence(passage: str) -> bool:
    """CLD3 is sure of itself even on a few words said over and over, so only distinct words count."""
    words = {word for word in passage.lower().split() if any(map(str.isalpha, word))}
    letter_bytes = len("".join(filter(str.isalpha, "".join(words))).encode())
    # Scripts without spaces have few "words", but long ones.
    has_variety = len(words) >= _FEWEST_DISTINCT_WORDS or not passage.isascii()
    return letter_bytes >= _FEWEST_LETTER_BYTES and has_variety


def printable(passage: str) -> str:
    """CLD3 stops reading at a control character, and calls an empty text Japanese."""
    return "".join(character if character.isprintable() else " " for character in passage)
