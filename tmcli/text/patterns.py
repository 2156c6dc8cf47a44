"""Tokens defined by a user's regular expression."""

from itertools import pairwise

import numpy as np
import regex

from tmcli.arrays import offsets_of
from tmcli.errors import InputError
from tmcli.text.spans import PackedTexts, Spans

_SECONDS_FOR_A_TEXT = 20


def compiled(pattern: str, where: str, flags: int = 0) -> regex.Pattern[str]:
    try:
        return regex.compile(pattern, flags)
    except regex.error as error:
        raise InputError(f"{where}: {pattern!r} is not a regular expression: {error}") from None


def matches(expression: regex.Pattern[str], text: str) -> list[tuple[int, int]]:
    """Where the non-empty matches start and end."""
    try:
        return [match.span() for match in expression.finditer(text, timeout=_SECONDS_FOR_A_TEXT) if match[0]]
    except TimeoutError:
        raise InputError(f"the pattern {expression.pattern!r} backtracks without end on a text; simplify it") from None


def match_tokens(texts: PackedTexts, pattern: str) -> Spans:
    expression = compiled(pattern, "--token-pattern")
    data = texts.data.tobytes()
    found = [matches(expression, data[start : end - 1].decode()) for start, end in pairwise(texts.offsets.tolist())]
    counts = [len(spans) for spans in found]
    byte_of_character = np.flatnonzero(texts.data & 0xC0 != 0x80)
    first_characters = np.repeat(np.searchsorted(byte_of_character, texts.offsets[:-1]), counts)
    characters = np.array([span for spans in found for span in spans], np.int64).reshape(-1, 2)
    bounds = byte_of_character[characters + first_characters[:, None]].astype(np.int32)
    # Forms are kept as lines, so a line feed inside a token becomes a space.
    return Spans(np.frombuffer(data.replace(b"\n", b" "), np.uint8), bounds, offsets_of(counts))
