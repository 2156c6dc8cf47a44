"""Stripping what surrounds a message's own words. In doubt, a line is kept."""

from collections.abc import Collection

from tmcli.errors import unknown
from tmcli.text.header_blocks import header_block_end
from tmcli.text.quotes import without_quotes
from tmcli.text.signatures import without_list_footers, without_signature

STRIPPABLE = ("headers", "quotes", "signatures")


def strip_parts(text: str, parts: Collection[str]) -> str:
    """The text without the named parts. A text that has none of them comes back unchanged."""
    for part in parts:
        if part not in STRIPPABLE:
            raise unknown("part to strip", part, STRIPPABLE)
    lines = text.splitlines(keepends=True)
    body_start = header_block_end(lines, next((n for n, line in enumerate(lines) if line.strip()), 0))
    header, body = lines[: body_start or 0], lines[body_start or 0 :]
    if "quotes" in parts:
        body = without_quotes(body, keep_forwards=False)
    if "signatures" in parts:
        body = without_signature(without_list_footers(body))
    kept = body if "headers" in parts else header + body
    return text if len(kept) == len(lines) else "".join(kept).strip()


def strip_replies_and_footers(body: str, *, is_forward: bool = False) -> str:
    """A mail's body without what repeats other mail. Forwarded text stays: it is often all that the mail says."""
    lines = body.splitlines(keepends=True)
    if not is_forward:
        lines = without_quotes(lines, keep_forwards=True)
    return "".join(without_list_footers(lines)).strip() or body.strip()
