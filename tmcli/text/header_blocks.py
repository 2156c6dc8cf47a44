"""Telling a block of mail or news headers from prose that happens to hold colons."""

import re

_FIELD = re.compile(r"\*?([^\W\d][\w.-]{0,60}) ?:")
_ENVELOPE = re.compile(r"From \S+ +\w{3},? .{0,40}\d\d:\d\d")
_SUBJECT_NAMES = frozenset({"subject", "betreff", "objet", "asunto", "assunto", "oggetto", "onderwerp"})
_KNOWN_NAMES = _SUBJECT_NAMES | {
    "from", "to", "cc", "bcc", "date", "sent", "sender", "reply-to", "return-path", "received", "delivered-to",
    "message-id", "in-reply-to", "references", "mime-version", "content-type", "content-transfer-encoding",
    "newsgroups", "path", "xref", "organization", "lines", "distribution", "nntp-posting-host", "importance",
    "von", "an", "gesendet", "datum", "de", "à", "envoyé", "para", "enviado", "da", "inviato", "van", "aan",
}  # fmt: skip


def header_block_end(lines: list[str], start: int, most_lines: int | None = None) -> int | None:
    """The index of the line after the header block that begins at `start`; None if none begins there."""
    if start < len(lines) and _ENVELOPE.match(lines[start]):
        start += 1
    known_names: set[str] = set()
    has_address = in_known_field = False
    end = start
    for index in range(start, len(lines) if most_lines is None else min(len(lines), start + most_lines)):
        line = lines[index]
        if not line.strip():
            # Only a blank line shows that the unfamiliar fields before it were headers too.
            end = index
            break
        if field := _FIELD.match(line):
            name = field[1].lower()
            in_known_field = name in _KNOWN_NAMES or name.startswith("x-")
            if in_known_field:
                known_names.add(name)
                has_address = has_address or "@" in line
        elif index == start or line[0] not in " \t":
            break
        if in_known_field:
            end = index + 1
    # "From: London", "To: Paris" is an itinerary, and "Subject: maths", "Date: Monday" a timetable.
    is_header = len(known_names) >= 2 if has_address else len(known_names) >= 3 and known_names & _SUBJECT_NAMES
    return end if is_header else None
