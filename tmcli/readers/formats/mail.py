"""Mail: one message as in .eml and Maildir, or many as in mbox."""

import codecs
import os
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from tmcli.readers import limits
from tmcli.readers.formats._mail_body import TOO_DEEP, Body
from tmcli.readers.formats._mail_headers import decoded_headers, sent_at, threads
from tmcli.readers.formats._mime import parse_mail
from tmcli.readers.layout import MAILDIR_FILE
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError, Record
from tmcli.text.cleanup import strip_replies_and_footers

# A column for every header ever seen would give a mailbox hundreds of nearly empty ones.
_COLUMNS = ("subject", "from", "to", "cc", "reply-to", "date", "message-id", "in-reply-to", "references", "list-id")
_OPTIONAL_COLUMNS = ("newsgroups", "keywords", "x-gmail-labels", "x-folder")
_FORWARD_SUBJECT = re.compile(r"(?:\[[^\]]{1,40}\] ?)?\[?(?:fwd?|wg|tr|rv):", re.IGNORECASE)
# An envelope line, and the start of a header after it.
_ENVELOPE = re.compile(rb"From (?<=[\r\n]From )[^\r\n]{0,300}\d\d?:\d\d[^\r\n]{0,40}(?:\r\n?|\n)[!-9;-~]{1,200}:")
_LONGEST_ENVELOPE = 600
_BLANK_LINES = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*[\r\n])?")
_ESCAPED_FROM = re.compile(rb">(?<=[\r\n]>)(?=>*From )")


def is_whole(name: str, head: bytes) -> bool:
    """Whether the path identifies the mail. An mbox grows, and a Maildir renames a mail once it has been read."""
    is_mbox = head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"From ")
    return not (is_mbox or MAILDIR_FILE.match(os.path.basename(name)))


def split(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each message of an mbox, or the whole of any other file.

    The `mailbox` module needs a path, and cuts at every "From " that a writer forgot to escape.
    """
    pending = stream.read(limits.BLOCK_BYTES)
    start = blank.end() if (blank := _BLANK_LINES.match(pending)) else 0
    line, searched, is_mbox = 1 + _count_lines(pending[:start]), start + 1, pending.startswith(b"From ", start)
    while True:
        for found in _ENVELOPE.finditer(pending, searched) if is_mbox else ():
            yield line, (message := pending[start : found.start()])
            line, start = line + _count_lines(message), found.start()
        if len(pending := pending[start:]) > limits.DOCUMENT_BYTES:
            raise MalformedError(limits.TOO_LONG, line)
        if not (block := stream.read(limits.BLOCK_BYTES)):
            break
        start, searched, pending = 0, max(len(pending) - _LONGEST_ENVELOPE, 1), pending + block
    if pending and not pending.isspace():
        yield line, pending


def _count_lines(data: bytes) -> int:
    """Old Macintosh mailboxes end their lines in a carriage return alone."""
    return data.count(b"\n") + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)


def parse(data: bytes, options: ReadOptions) -> Iterator[Record]:
    if data.startswith(b"From "):
        data = _ESCAPED_FROM.sub(b"", data)
    body = Body(options.encoding)
    try:
        message, written = parse_mail(data)
        texts = body.texts(message)
    except RecursionError:
        raise MalformedError(TOO_DEEP) from None
    except (ValueError, TypeError):  # How the library fails on a damaged RFC 2231 parameter.
        raise MalformedError("a Content-Type or Content-Disposition header is damaged") from None
    if not written:
        raise MalformedError("this is not a mail, since it does not begin with headers; for plain text, --format text")
    fields = decoded_headers(written, message.get_content_charset() or options.encoding or body.encoding)
    headers = dict(reversed(fields))  # Where a header repeats, the first counts.
    if not options.keep_quotes:
        is_forward = bool(_FORWARD_SUBJECT.match(headers.get("subject", "")))
        texts = [strip_replies_and_footers(text, is_forward=is_forward) for text in texts]

    columns: dict[str, Any] = {name: headers.get(name) for name in _COLUMNS}
    columns |= {name: headers[name] for name in _OPTIONAL_COLUMNS if name in headers}
    columns["headers"] = "\n".join(f"{name}: {value}" for name, value in fields if name not in columns)
    columns["attachments"] = body.attachments
    text = "\n\n".join(filter(None, [headers.get("subject"), *texts]))
    yield Record(text, date=sent_at(headers), threads=threads(headers), columns=columns, encoding=body.encoding)
