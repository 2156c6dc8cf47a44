"""A mail's headers and its tree of parts.

The `email` parser takes a line at a time, attachments too. So a well-formed mail is cut up here, and it gets the rest.
"""

import re
from email import message_from_string
from email.message import Message
from email.policy import Compat32

from tmcli.readers import limits

Fields = list[tuple[str, str]]

_HEAD = re.compile(r"(?:From [^\r\n]*+\r?\n)?((?:[!-9;-~]++:[^\r\n]*+\r?\n(?:[ \t][^\r\n]*+\r?\n)*+)*+)\r?\n")
_FIELD = re.compile(r"([^:]++):[ \t]*+(.*+(?:\n[ \t].*+)*+)\n")
_BOUNDARY_END = re.compile(r"(--)?[ \t]*+(?:\r?\n|\Z)")
# The parameters of content headers are parsed in quadratic time, and those that matter come first.
_LONGEST_CONTENT_HEADER = 2000


class _BoundedPolicy(Compat32):
    """The older policy, since the newer one builds objects for every header and takes twelve times as long."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        return _bounded(*super().header_source_parse(sourcelines))


_POLICY = _BoundedPolicy()


def parse_mail(data: bytes) -> tuple[Message, Fields]:
    """The message, in which only the content headers can be relied on, and all its headers as they are written."""
    text = data.decode("ascii", "surrogateescape")
    if found := _well_formed(text, 0):
        return found
    message = message_from_string(text, policy=_POLICY)
    return message, list(message.raw_items())


def _bounded(name: str, value: str) -> tuple[str, str]:
    return name, value[:_LONGEST_CONTENT_HEADER] if name.lower() in ("content-type", "content-disposition") else value


def _well_formed(text: str, depth: int) -> tuple[Message, Fields] | None:
    if depth > limits.NESTING or not (head := _HEAD.match(text)):
        return None
    message, fields, body = Message(_POLICY), _FIELD.findall(head[1]), text[head.end() :]
    for name, value in fields:
        if name[:8].lower() == "content-":
            message.set_raw(*_bounded(name, value.rstrip("\r\n")))
    kind = message.get_content_type()
    if not kind.startswith(("multipart/", "message/")):
        message.set_payload(body)
        return message, fields
    if kind.startswith(("message/", "multipart/digest")) or not (parts := _parts(body, message.get_boundary())):
        return None
    for part in parts:
        if not (found := _well_formed(part, depth + 1)):
            return None
        message.attach(found[0])
    return message, fields


def _parts(body: str, boundary: str | None) -> list[str] | None:
    if not boundary or "\r--" in body:
        return None
    parts: list[str] = []
    for piece in f"\n{body}".split(f"\n--{boundary}")[1:]:
        if not (ending := _BOUNDARY_END.match(piece)):
            return None
        if ending[1]:
            return parts
        parts.append(piece[ending.end() :].removesuffix("\r"))
    return None
