"""Maps the spellings of one word to one string."""

import re
import unicodedata

_DOTLESS_LANGUAGES = ("tr", "az")
# Soft hyphens, direction marks, variation selectors and Arabic stretching only change how a word is drawn.
_INVISIBLE = (
    "[\u00ad\u034f\u061c\u0640\u200c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"
)
# What keyboards and word processors put in place of an apostrophe.
_APOSTROPHES = "’‘´＇ʼ"
_JOINER_IN_WORD = r"\u200d(?![\u2190-\u2bff\U0001f000-\U0001faff])"


def fold(text: str, language: str | None = None) -> str:
    """NFKC and case folding, with one kind of apostrophe and no invisible marks. Lines stay lines."""
    if not text.isascii():
        text = re.sub(f"{_INVISIBLE}|{_JOINER_IN_WORD}", "", text)
        text = unicodedata.normalize("NFKC", re.sub(f"[{_APOSTROPHES}]", "'", text).replace("״", '"'))
    if language in _DOTLESS_LANGUAGES:
        text = text.replace("I", "ı")
    return unicodedata.normalize("NFKC", text.casefold().replace("i\u0307", "i"))


def fold_all(forms: list[str], language: str | None) -> list[str]:
    """Most forms are ASCII, and far cheaper to fold alone than inside one long string that is not."""
    if language in _DOTLESS_LANGUAGES:
        return [fold(form, language) or form for form in forms]
    return [form.lower() if form.isascii() else fold(form) or form for form in forms]
