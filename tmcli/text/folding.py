"""Maps the spellings of one word to one string."""

import re
import unicodedata

_DOTLESS_LANGUAGES = ("tr", "az")
# Soft hyphens, direction marks, variation selectors and Arabic stretching only change how a word is drawn.
_INVISIBLE = "[\u00ad\u034f\u061c\u0640\u200c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
_JOINER_IN_WORD = r"\u200d(?![\u2190-\u2bff\U0001f000-\U0001faff])"


def fold(text: str, language: str | None = None) -> str:
    """NFKC and case folding, with one kind of apostrophe and no invisible marks. Lines stay lines."""
    if language in _DOTLESS_LANGUAGES:
        text = unicodedata.normalize("NFKC", text).replace("I", "ı")
    if text.isascii():
        return text.lower()
    text = re.sub(f"{_INVISIBLE}|{_JOINER_IN_WORD}", "", text).replace("’", "'").replace("ʼ", "'")
    folded = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
    return unicodedata.normalize("NFKC", folded)


def fold_all(forms: list[str], language: str | None) -> list[str]:
    """Most forms are ASCII, and far cheaper to fold alone than inside one long string that is not."""
    if language in _DOTLESS_LANGUAGES:
        return [fold(form, language) or form for form in forms]
    return [form.lower() if form.isascii() else fold(form) or form for form in forms]
