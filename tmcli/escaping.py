"""Keeps a user's text from acting on the terminal that shows it."""

# Control characters, line separators, and the marks that reorder the rest of a line.
_ACTIVE = [*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _ACTIVE}


def inert(text: str) -> str:
    """One line, with each control character spelled out as Python would: \\t, \\n, \\x1b."""
    return text if text.isprintable() else text.translate(_ESCAPES)


def inert_lines(text: str) -> str:
    return "\n".join(map(inert, text.split("\n")))
