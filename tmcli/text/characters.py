"""The role that each character plays in a token, looked up in the Unicode tables when it is first met."""

import threading

import numpy as np

from tmcli.arrays import Bytes

UNKNOWN, SPACE, LETTER, DIGIT, MARK, UNSPACED, EMOJI, FLAG_HALF, PUNCTUATION = range(9)

# The first pattern that matches a character gives its role.
_PATTERNS = {
    SPACE: r"[\p{White_Space}\p{Cc}\u200b\ufffd]",
    MARK: r"[\p{M}\p{Cf}\p{Grapheme_Extend}\p{Emoji_Modifier}\u0e33\u0eb3]",
    DIGIT: r"\p{Nd}",
    FLAG_HALF: r"\p{Regional_Indicator}",
    EMOJI: r"\p{Extended_Pictographic}",
    UNSPACED: r"(?=[\p{L}\p{Nl}])[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}](?<!\u02bc)",
    LETTER: r"[\p{L}\p{N}]",
    PUNCTUATION: r"(?s:.)",
}


def _ascii_role(character: str) -> int:
    if character.isalnum():
        return DIGIT if character.isdigit() else LETTER
    return PUNCTUATION if " " < character < "\x7f" else SPACE


ROLES: Bytes = np.zeros(0x110000, np.uint8)
ROLES[:128] = [_ascii_role(chr(code)) for code in range(128)]
_lock = threading.Lock()


def learn_roles(code_points: list[int]) -> None:
    """Fill in `ROLES` for these characters."""
    if not code_points:
        return
    import regex

    with _lock:
        pattern = regex.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()))
        roles = list(_PATTERNS)
        matches = pattern.finditer("".join(map(chr, code_points)))
        ROLES[code_points] = [roles[(match.lastindex or 0) - 1] for match in matches]


def first_roles(words: list[str]) -> Bytes:
    """The role of each word's first character."""
    code_points = np.array(words, dtype="U1").view(np.uint32)
    learn_roles(sorted(set(code_points[ROLES[code_points] == UNKNOWN].tolist())))
    return ROLES[code_points]
