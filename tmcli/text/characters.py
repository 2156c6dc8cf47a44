"""The role that each character plays in a token, looked up in the Unicode tables when it is first met."""

import threading
import unicodedata

import numpy as np

from tmcli.arrays import Array, Bytes
from tmcli.text.folding import fold

UNKNOWN, SPACE, LETTER, DIGIT, MARK, UNSPACED, EMOJI, FLAG_HALF, PUNCTUATION = range(9)

# The first pattern that matches a character gives its role.
_PATTERNS = {
    SPACE: r"[\p{White_Space}\p{Cc}\u200b\ufffd]",
    MARK: r"[\p{M}\p{Cf}\p{Grapheme_Extend}\p{Emoji_Modifier}\u0e33\u0eb3]",
    DIGIT: r"\p{Nd}",
    FLAG_HALF: r"\p{Regional_Indicator}",
    EMOJI: r"\p{Extended_Pictographic}",
    UNSPACED: r"(?=[\p{L}\p{Nl}])"
    r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}](?<!\u02bc)",
    LETTER: r"[\p{L}\p{N}]",
    PUNCTUATION: r"(?s:.)",
}
_BASE = 0x9E3779B97F4A7C15
_SILENT = ("Pc", "Pd", "Ps", "Pe", "Pi", "Pf", "Po", "Zs", "Zl", "Zp", "Cc", "Cf")


def _ascii_role(character: str) -> int:
    if character.isalnum():
        return DIGIT if character.isdigit() else LETTER
    return PUNCTUATION if " " < character < "\x7f" else SPACE


def _essence(character: str) -> tuple[int, int]:
    """The factor and the summand with which a character extends a polynomial hash of its folded, decomposed form.

    Spaces, punctuation and ASCII signs leave the hash as it is.
    """
    factor, summand = 1, 0
    for part in unicodedata.normalize("NFKD", fold(character)):
        if part.isalnum() or not (part.isascii() or unicodedata.category(part) in _SILENT):
            factor, summand = factor * _BASE % 2**64, (summand * _BASE + ord(part)) % 2**64
    return factor, summand


ESSENCES: Array = np.zeros((0x110000, 2), np.uint64)
ESSENCES[:128] = np.array([_essence(chr(code)) for code in range(128)], np.uint64)
ROLES: Bytes = np.zeros(0x110000, np.uint8)
ROLES[:128] = [_ascii_role(chr(code)) for code in range(128)]
_lock = threading.Lock()


def learn_roles(code_points: list[int]) -> None:
    """Fill in `ROLES` and `ESSENCES` for these characters."""
    if not code_points:
        return
    import regex

    with _lock:
        pattern = regex.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()))
        roles = list(_PATTERNS)
        matches = pattern.finditer("".join(map(chr, code_points)))
        ESSENCES[code_points] = np.array([_essence(chr(code)) for code in code_points], np.uint64)
        ROLES[code_points] = [roles[(match.lastindex or 0) - 1] for match in matches]


def first_roles(words: list[str]) -> Bytes:
    """The role of each word's first character."""
    code_points = np.array(words, dtype="U1").view(np.uint32)
    learn_roles(sorted(set(code_points[ROLES[code_points] == UNKNOWN].tolist())))
    return ROLES[code_points]
