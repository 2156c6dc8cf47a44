"""A mail's headers as text, and the date and thread that they give."""

import re
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import parsedate_to_datetime

from tmcli.readers.formats._charsets import decode_declared

# decode_header takes quadratic time, and no honest header with encoded words is longer.
_LONGEST_ENCODED = 20_000
_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
# Decoded apart from the text around them, which decode_header would turn into escapes.
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+", re.IGNORECASE)


def decoded_headers(fields: list[tuple[str, str]], charset: str | None) -> list[tuple[str, str]]:
    """Each header's lower-case name and its value on one line. Raw bytes are taken to be in the body's charset."""
    return [(name.lower(), decoded_header(value, charset)) for name, value in fields]


def decoded_header(value: str, charset: str | None) -> str:
    if not value.isascii() or "\x1b" in value:
        value = decode_declared(value.encode(errors="surrogateescape"), charset)[0]
    if "=?" in value and len(value) < _LONGEST_ENCODED:
        value = _ENCODED_WORDS.sub(_decoded_words, value)
    return " ".join(value.split())


def sent_at(headers: dict[str, str]) -> datetime | None:
    """The Date header in UTC; failing that, the time at which the last server received the mail."""
    for written in (headers.get("date", ""), headers.get("received", "").rpartition(";")[2]):
        try:
            date = parsedate_to_datetime(written)
            date = date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
        except (ValueError, OverflowError):
            continue
        if date.year >= 1970:  # Programs with the year 2000 bug write 0102.
            return date
    return None


def threads(headers: dict[str, str]) -> tuple[str, ...]:
    """The ids of this mail and of those that it follows."""
    own = _MESSAGE_ID.findall(headers.get("message-id", "")) or headers.get("message-id", "").split()
    replied_to = headers.get("in-reply-to", "")
    # Older programs add the sender's <address>, which would join all of that person's threads.
    parents = _MESSAGE_ID.findall(replied_to)
    parent = parents[:1] if replied_to.startswith("<") else parents[-1:] if replied_to.endswith(">") else []
    return tuple(dict.fromkeys([*own[:1], *parent, *_MESSAGE_ID.findall(headers.get("references", ""))]))


def _decoded_words(words: re.Match[str]) -> str:
    try:
        parts = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(part if isinstance(part, str) else decode_declared(part, charset)[0] for part, charset in parts)
