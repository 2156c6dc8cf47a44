"""Maps the spellings of one word to one string, and the spellings of one text to one number."""

import re
import string
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any

import xxhash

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


_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
_ASCII = bytes(range(128))


def fingerprints(texts: Iterable[str]) -> list[int]:
    """Equal for texts that differ only in case, spacing, punctuation or Unicode form."""
    return [xxhash.xxh3_64_intdigest(_essence(text)) for text in texts]


def _essence(text: str) -> bytes:
    data = text.encode(errors="replace")
    if not text.isascii():
        foreign = data.translate(None, _ASCII).decode()
        if _needs_folding(foreign):
            data = _foreign_punctuation().sub("", fold(text)).encode(errors="replace")
    return data.translate(_LOWER, _NOT_ALPHANUMERIC) or b"".join(text.encode(errors="replace").split())


def _needs_folding(foreign: str) -> bool:
    """A few lower-case accented letters, the usual case, need none."""
    return not (foreign.isalpha() and fold(foreign) == foreign)


@cache
def _foreign_punctuation() -> Any:
    import regex

    return regex.compile(r"[^\x00-\x7f](?<=[\p{P}\p{Z}\p{Cc}\p{Cf}])")
