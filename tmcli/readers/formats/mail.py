"""Mail: one message as in .eml and Maildir, or many as in mbox."""

import os
import re
from collections.abc import Iterator
from email import message_from_bytes
from email.policy import Compat32
from typing import Any, BinaryIO

from tmcli.readers import limits
from tmcli.readers.formats._mail_body import TOO_DEEP, Body
from tmcli.readers.formats._mail_headers import decoded_headers, sent_at, threads
from tmcli.readers.layout import MAILDIR_FILE
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError, Record
from tmcli.text.cleanup import strip_replies_and_footers

# A column for every header ever seen would give a mailbox hundreds of nearly empty ones.
_COLUMNS = ("subject", "from", "to", "cc", "reply-to", "date", "message-id", "in-reply-to", "references", "list-id")
_OPTIONAL_COLUMNS = ("newsgroups", "keywords", "x-gmail-labels", "x-folder")
_FORWARD_SUBJECT = re.compile(r"(?:\[[^\]]{1,40}\] ?)?\[?(?:fwd?|wg|tr|rv):", re.IGNORECASE)
_BOM = b"\xef\xbb\xbf"
_ENVELOPE = re.compile(rb"From .{0,300}\d\d?:\d\d.{0,40}[\r\n]")
_HEADER = re.compile(rb"[!-9;-~]+:")
_ESCAPED_FROM = re.compile(rb"([\r\n])>(>*From )")
_LONGEST_CONTENT_HEADER = 2000


class _BoundedPolicy(Compat32):
    """The older policy, since the newer one builds objects for every header and takes twelve times as long."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        # The parameters of these are parsed in quadratic time, and those that matter come first.
        is_parsed = name.lower() in ("content-type", "content-disposition")
        return name, value[:_LONGEST_CONTENT_HEADER] if is_parsed else value


_POLICY = _BoundedPolicy()


def is_whole(name: str, head: bytes) -> bool:
    """Whether the path identifies the mail. An mbox grows, and a Maildir renames a mail once it has been read."""
    return not (head.removeprefix(_BOM).lstrip().startswith(b"From ") or MAILDIR_FILE.match(os.path.basename(name)))


def split(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each message of an mbox, or the whole of any other file.

    The `mailbox` module needs a path, and cuts at every "From " that a writer forgot to escape.
    """
    lines: list[bytes] = []
    first_line, size, is_mbox = 1, 0, False
    for line in _lines(stream):
        if not lines:
            line = line.removeprefix(_BOM)
            if not line.strip():
                first_line += 1
                continue
            is_mbox = line.startswith(b"From ")
        elif lines[-1][:5] == b"From " and is_mbox and len(lines) > 1 and _starts_message(lines[-1], line):
            yield first_line, b"".join(lines[:-1])
            first_line, size, lines = first_line + len(lines) - 1, 0, lines[-1:]
        lines.append(line)
        size += len(line)
        if size > limits.DOCUMENT_BYTES:
            raise MalformedError(limits.TOO_LONG, first_line)
    if lines:
        yield first_line, b"".join(lines)


def parse(data: bytes, options: ReadOptions) -> Iterator[Record]:
    if data.startswith(b"From "):
        data = _ESCAPED_FROM.sub(rb"\1\2", data)
    body = Body(options.encoding)
    try:
        message = message_from_bytes(data, policy=_POLICY)
        texts = body.texts(message)
    except RecursionError:
        raise MalformedError(TOO_DEEP) from None
    except (ValueError, TypeError):  # How the library fails on a damaged RFC 2231 parameter.
        raise MalformedError("a Content-Type or Content-Disposition header is damaged") from None
    if not message.keys():
        raise MalformedError("this is not a mail, since it does not begin with headers; for plain text, --format text")
    fields = decoded_headers(message, message.get_content_charset() or options.encoding or body.encoding)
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


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Old Macintosh mailboxes end their lines in a carriage return alone."""
    while block := stream.read(limits.BLOCK_BYTES) + stream.readline(limits.DOCUMENT_BYTES):
        yield from block.splitlines(keepends=True)


def _starts_message(line: bytes, following: bytes) -> bool:
    return bool(_ENVELOPE.match(line) and _HEADER.match(following))
