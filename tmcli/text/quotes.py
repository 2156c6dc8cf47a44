"""Finding the lines of a message that quote another message."""

import re

from tmcli.text.header_blocks import header_block_end

# Patterns see only this much of a line, which keeps the work linear.
_LONGEST_MARKER = 300
_LONGEST_QUOTED_HEADER = 20

_QUOTED = re.compile(r"[ \t]{0,4}[|:]?>")
# ">5 mg", ">= 3", the mbox escape of "From", an emoticon and a Python prompt.
_LOOKS_QUOTED_ONLY = re.compile(r"\s*(?:> ?[=$€£]?\d|>=|>From |>[:_.]|:>\s*$|>>> )")
# These also begin table rows and lists, so they quote only below an attribution.
_RARER_QUOTED = re.compile(r"[ \t]{0,4}(?:[|:}#]|[A-Za-z]{1,10}>)")
_SAYS = re.compile(
    r"(?:\b(?:wrote|writes|said|says|a écrit|escribió|escreveu|ha scritto|пишет|написала?)"
    r"|\b(?:schrieb|schreef|skrev|Quoting)\b.*) ?(?::|\.\.\.)$"
)
_ATTRIBUTION_START = re.compile(r"(?:On|At|Am|Le|El|Em|Il|Op|Den) .*\d\d|In (?:article |message )?<")
_ADDRESS_OR_DATE = re.compile(r"\S@\S|\d:\d\d|\d/\d\d?/\d|\b(?:19|20)\d\d\b.*,")
_ORIGINAL = re.compile(
    r"-{2,} ?(?:Original Message|Ursprüngliche Nachricht|Message d'origine|Mensaje original|Mensagem original"
    r"|Messaggio originale|Oorspronkelijk bericht) ?-{2,}$",
    re.IGNORECASE,
)
_FORWARD = re.compile(
    r"-{2,} ?(?:Forwarded (?:message|by)|Weitergeleitete Nachricht|Message transféré)|Begin forwarded message:$",
    re.IGNORECASE,
)
# All that the patterns of a quote or of an appended message can start with.
_MAY_MATTER = re.compile(r"\s*+(?:[->|:}#]|[A-Za-z]{1,10}>|\*?(?:From|Von|De|Da|Van) ?:|(?i:begin forwarded))")
_SENDER = re.compile(r"\*?(?:From|Von|De|Da|Van) ?:")


def without_quotes(lines: list[str], *, keep_forwards: bool) -> list[str]:
    """The lines without quoted ones, their attributions, and an earlier message appended below the reply."""
    if len(lines) == 1:  # A lone line answers nothing, whatever it begins with.
        return lines
    kept: list[str] = []
    has_own_words = False
    index = 0
    while index < len(lines):
        line = lines[index]
        marker = line[:_LONGEST_MARKER].strip()
        if not _MAY_MATTER.match(line):
            kept.append(line)
            has_own_words, index = has_own_words or bool(marker), index + 1
            continue
        is_forward = _FORWARD.match(marker)
        if is_forward and keep_forwards:
            return kept + lines[index:]
        header_end = _appended_header_end(lines, index, is_marked=bool(is_forward or _ORIGINAL.match(marker)))
        if header_end is not None:
            following = _next_filled(lines, header_end)
            # With nothing above it, or with its lines marked, the answer is below or between the older lines.
            if has_own_words and not (following < len(lines) and _QUOTED.match(lines[following])):
                return kept
            index = header_end
        elif (quote_end := _quote_end(lines, index, kept)) > index:
            index = quote_end
            has_own_words = any(map(str.strip, kept[-_LONGEST_QUOTED_HEADER:]))
        else:
            kept.append(line)
            has_own_words = has_own_words or bool(marker)
            index += 1
    return kept


def _appended_header_end(lines: list[str], index: int, *, is_marked: bool) -> int | None:
    """Where the heading of an appended message ends, if one begins at `index`."""
    if is_marked:
        return header_block_end(lines, _next_filled(lines, index + 1), _LONGEST_QUOTED_HEADER) or index + 1
    if not _SENDER.match(lines[index]):
        return None
    # Outlook's unmarked heading has a "Sent:" line. Digests and bug reports hold other header blocks.
    sent = index + 1 < len(lines) and lines[index + 1].lstrip("*").startswith(("Sent:", "Gesendet:", "Envoyé"))
    return header_block_end(lines, index, _LONGEST_QUOTED_HEADER) if sent else None


def _quote_end(lines: list[str], index: int, kept: list[str]) -> int:
    """Where the quote at `index` ends (`index` if there is none). Takes its attribution off `kept`."""
    pattern = _QUOTED if _QUOTED.match(lines[index]) else _RARER_QUOTED
    if not pattern.match(lines[index]):
        return index
    attribution = _attribution_start(kept)
    if attribution is None and (pattern is _RARER_QUOTED or _LOOKS_QUOTED_ONLY.match(lines[index][:_LONGEST_MARKER])):
        following = lines[index + 1][:_LONGEST_MARKER] if index + 1 < len(lines) else ""
        if pattern is _RARER_QUOTED or not _QUOTED.match(following) or _LOOKS_QUOTED_ONLY.match(following):
            return index
    if attribution is not None:
        del kept[attribution:]
    while index < len(lines) and pattern.match(lines[index]):
        index += 1
    return index


def _attribution_start(kept: list[str]) -> int | None:
    """The index at which a closing "On Monday, Ann wrote:" begins; mail programs wrap it over up to three lines."""
    last = next((n for n in range(len(kept) - 1, max(len(kept) - 4, -1), -1) if kept[n].strip()), None)
    if last is None or len(kept[last]) > _LONGEST_MARKER or not _SAYS.search(kept[last].rstrip()):
        return None
    for first in range(last, max(last - 3, -1), -1):
        line = kept[first].strip()
        if not line or len(line) > _LONGEST_MARKER or (first < last and line.endswith((".", "!", "?"))):
            break
        if _ATTRIBUTION_START.match(line):
            return first
    # A sentence of the author's own can end in "wrote:" too.
    is_name = len(kept[last].split()) <= (2 if kept[last][0].islower() else 4)
    return last if is_name or _ADDRESS_OR_DATE.search(kept[last]) else None


def _next_filled(lines: list[str], index: int) -> int:
    while index < len(lines) and not lines[index].strip():
        index += 1
    return index
