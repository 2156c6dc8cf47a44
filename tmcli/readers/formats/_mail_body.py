"""The readable text among a mail's MIME parts."""

import re
from dataclasses import dataclass, field
from email.message import Message

from tmcli.readers import limits
from tmcli.readers.formats._charsets import decode_declared
from tmcli.readers.formats._mail_headers import decoded_header
from tmcli.readers.records import MalformedError

TOO_DEEP = f"the mail's parts are nested over the limit of {limits.NESTING} levels"
_HTML_START = re.compile(rb"\s*<(?:!doctype html|html|head|body|font|center|table)\b", re.IGNORECASE)
_FOOTER_RULE = re.compile(r"\n[-_]{2}")
# A plain alternative this much shorter than the HTML only says "your mail program cannot show this".
_STUB_RATIO = 4
_LONGEST_STUB = 400


@dataclass
class Body:
    # For parts that declare no charset.
    default_charset: str | None
    attachments: list[str] = field(default_factory=list)
    # That of the first text part.
    encoding: str | None = None

    def texts(self, part: Message, depth: int = 0) -> list[str]:
        """The text of each inline part, in order, and of one among alternatives."""
        if depth > limits.NESTING:
            raise MalformedError(TOO_DEEP)
        kind = part.get_content_type()
        if part.is_multipart():
            children = [child for child in part.get_payload() if isinstance(child, Message)]
            if kind == "multipart/alternative":
                return self._best_alternative(children, depth + 1)
            return [text for child in children for text in self.texts(child, depth + 1)]
        # A multipart whose boundary never comes is left as one piece of text.
        is_text = kind.startswith(("text/plain", "text/html", "text/enriched", "multipart/"))
        if is_text and (depth == 0 or part.get_content_disposition() != "attachment"):
            return [self._text(part)]
        if name := part.get_filename():
            self.attachments.append(decoded_header(name, self.encoding))
        return []

    def _best_alternative(self, parts: list[Message], depth: int) -> list[str]:
        best: list[str] = []
        for part in parts:  # The plainest comes first.
            texts = self.texts(part, depth)
            if sum(map(len, texts)) > _STUB_RATIO * sum(map(len, best)):
                best = texts
            if sum(map(len, best)) > _LONGEST_STUB:
                break
        return best

    def _text(self, part: Message) -> str:
        if str(part.get("content-transfer-encoding", "")).lower() == "base64":
            # Lists append their footer as plain text even here, where it would decode to noise.
            part.set_payload(_FOOTER_RULE.split(str(part.get_payload()), maxsplit=1)[0])
        data = part.get_payload(decode=True)
        if not isinstance(data, bytes):
            return ""
        charset = part.get_content_charset() or self.default_charset
        if part.get_content_subtype().startswith("html") or _HTML_START.match(data):
            from tmcli.readers.formats._page import Page, declared_charset

            markup, encoding = decode_declared(data, charset, declared_charset(data))
            text = Page(markup).whole_text()
        else:
            text, encoding = decode_declared(data, charset)
            text = text.replace("\r\n", "\n").replace("\r", "\n")
            if str(part.get_param("delsp", "")).lower() == "yes":  # RFC 3676: such lines break within words.
                text = re.sub(r"(?<!^--) \n(?!>)", "", text, flags=re.MULTILINE)
        self.encoding = self.encoding or encoding
        return text.strip()
