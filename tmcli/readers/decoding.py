"""Bytes to text. UTF-8 is the rule; chardet tells UTF-16 from Windows-1252 when the bytes are not UTF-8."""

import re
from contextlib import suppress

from tmcli.readers.records import MalformedError

UTF8 = "utf-8"
_CANDIDATES = ("utf-16", "utf-16-le", "utf-16-be", "cp1252")
# Their text passes for Windows-1252, with some letters wrong. On a few words, chardet is less sure than this.
_LOOKALIKES, _SURE = ("cp1250", "cp1254", "cp1257"), 0.2
_SAMPLE_BYTES = 200_000
_ADVICE = "name its encoding with --encoding, such as cp1252, cp1251 or shift_jis"


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of a whole file, without a byte order mark. Raises MalformedError."""
    return decode_and_name(data, encoding)[0]


def decode_and_name(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text of a whole file, and the encoding that it was read in."""
    if encoding is None and not is_wide(data):
        with suppress(UnicodeDecodeError):
            return data.decode().removeprefix("\ufeff"), UTF8
    encoding = encoding or detect(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        raise undecodable(error, encoding) from None


def undecodable(error: UnicodeDecodeError, encoding: str) -> MalformedError:
    line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
    return MalformedError(f"byte 0x{error.object[error.start]:02X} is not {encoding}; mend the file or {_ADVICE}", line)


def is_wide(head: bytes) -> bool:
    """Whether a file starts like UTF-16, in which not even a line end is one byte."""
    head = head[:1024]
    return head.startswith((b"\xff\xfe", b"\xfe\xff")) or (0 in head and head.count(0) * 10 > len(head))


def detect(data: bytes) -> str:
    """The encoding of these bytes. Raises MalformedError for one that has to be named."""
    wide = is_wide(data)
    # Windows-1252 text forms UTF-8 sequences only by rare accident, so a fair share of them means a mixed file.
    if not wide and is_mostly_utf8(data, strays_per_letter=4):
        return UTF8

    import chardet

    sample = data[:_SAMPLE_BYTES] if wide else b"\n".join(_non_ascii_lines(data))
    verdict = chardet.detect(sample, include_encodings=_CANDIDATES + _LOOKALIKES, compat_names=False)
    found = verdict["encoding"]
    if found in _LOOKALIKES:
        if verdict["confidence"] >= _SURE and sample.decode(found, "replace") != sample.decode("cp1252", "replace"):
            raise MalformedError(f"the text looks like {found}; give --encoding {found}, or cp1252 if it is Western")
        found = "cp1252"
    if found is None:
        raise MalformedError(f"this does not look like text; give --format, or {_ADVICE}")
    if found == "cp1252" and _has_foreign_words(sample):
        raise MalformedError(f"the text is neither UTF-8, UTF-16 nor Windows-1252; {_ADVICE}")
    return found


def is_mostly_utf8(data: bytes, strays_per_letter: int = 1) -> bool:
    # UTF-8 with a stray byte is damaged UTF-8. Read as anything else, all its good letters would be garbled.
    try:
        data.decode()
    except UnicodeDecodeError:
        valid = data.decode(errors="ignore")
        letters = len(valid) - len(valid.encode("ascii", "ignore"))
        return letters * strays_per_letter >= len(data) - len(valid.encode()) or valid.startswith("\ufeff")
    return True


def _non_ascii_lines(data: bytes) -> list[bytes]:
    return [line for line in data.split(b"\n") if not line.isascii()]


def _has_foreign_words(sample: bytes) -> bool:
    # Any bytes pass for Windows-1252, but no Western language writes mostly accented letters.
    high = len(sample) - len(sample.decode("ascii", "ignore"))
    plain = sum(map(sample.count, b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    in_runs = sum(map(len, re.findall(rb"[\xc0-\xff][\xa1-\xff]{3,}", sample)))
    return high > 10 and (high > plain or in_runs * 2 > high)
