"""Finding the signature and the mailing list footers at the end of a message."""

import re

_LONGEST_LINE = 160
_LONGEST_FOOTER = 10
_MOST_FOOTERS = 8
# "-- " is the standard's mark. Without its space it also divides prose, so less may follow it.
_LONGEST_SIGNATURE = {"-- ": 15, "--": 6}

_RULE = re.compile(r"-- ?$|[-_=*~]{10}")
_LIST_NOTICE = re.compile(
    r"/listinfo\b|\bto unsubscribe\b|\(un\)subscription|unsubscribe@|-request@|email is sponsored by|groups sponsor"
    r"|because you are subscribed|\bmailing list[\s(<-]+\S+@",
    re.IGNORECASE,
)
# Some lists add only the address of their page.
_LIST_PAGE = re.compile(r"https?://\S+/listinfo/\S+\s*$")
_DEVICE_NOTE = re.compile(r"(?:Sent from my (?:iPhone|iPad|Android|BlackBerry|Samsung|phone)|Get Outlook for )[\w ]*$")


def without_list_footers(lines: list[str]) -> list[str]:
    """The lines without the closing blocks, each under a rule, that a mailing list added."""
    for _ in range(_MOST_FOOTERS):
        start = _footer_start(lines)
        if start is None:
            break
        lines = lines[:start]
    return lines


def without_signature(lines: list[str]) -> list[str]:
    tail = _filled_tail(lines, max(_LONGEST_SIGNATURE.values()) + 1)
    for below, index in enumerate(tail):
        line = lines[index].rstrip("\r\n")
        is_mark = below <= _LONGEST_SIGNATURE.get(line, -1) or (below == 0 and _DEVICE_NOTE.match(line))
        if is_mark and (line == "-- " or not _is_prose(lines[index + 1 :])):
            return lines[:index] if _has_text(lines[:index]) else lines
    return lines


def _footer_start(lines: list[str]) -> int | None:
    tail = _filled_tail(lines, _LONGEST_FOOTER + 1)
    if len(tail) > 1 and _LIST_PAGE.match(lines[tail[0]]) and not lines[tail[1]].rstrip().endswith(":"):
        return tail[0]
    # A rule on the last line closes a box, whose top is further up.
    start = next((index for index in tail[1:] if _RULE.match(lines[index].rstrip())), None)
    if start is None or not _has_text(lines[:start]):
        return None
    paragraphs = re.split(r"\n\s*\n", "".join(line.strip() + "\n" for line in lines[start:]).strip())
    # The notice opens the block; one further down may follow the author's own last words.
    opening = paragraphs[0] if "\n" in paragraphs[0] else "\n".join(paragraphs[:2])
    return start if _LIST_NOTICE.search(opening) else None


def _filled_tail(lines: list[str], most: int) -> list[int]:
    """The indexes of the last lines that hold text, last first, up to one as long as a paragraph."""
    indexes: list[int] = []
    for index in range(len(lines) - 1, -1, -1):
        if len(indexes) == most or len(lines[index]) > _LONGEST_LINE:
            break
        if lines[index].strip():
            indexes.append(index)
    return indexes


def _is_prose(lines: list[str]) -> bool:
    """Sentences, with none of the addresses and numbers that people sign with."""
    text = "".join(lines).strip()
    return text.endswith((".", "!", "?")) and not re.search(r"@|://|www\.|\d{3}[ -]\d{3}", text)


def _has_text(lines: list[str]) -> bool:
    return any(map(str.strip, lines))
