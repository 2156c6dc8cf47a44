"""Bytes to text, for formats that declare their own character set and are often wrong about it."""

import re

import webencodings

from tmcli.readers.decoding import UTF8, is_mostly_utf8

# Programs write these by default, whatever the text is in. UTF-16 cannot be meant by a label that is itself in ASCII.
_DEFAULT_LABELS = frozenset({"windows-1252", "utf-8", "utf-16le", "utf-16be", "replacement", "x-user-defined"})
# Among all encodings, chardet misreads ordinary Western text. These differ from it too much for that.
_CANDIDATES = ("cp1252", "cp1251", "koi8-r", "big5hkscs", "gb18030", "cp949", "cp932", "euc_jis_2004")
_WESTERN = "cp1252"
# Those scripts all write whole words beyond ASCII. Given a lone "€" or "ü", chardet may take it for Cyrillic.
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{4}")


def decode_declared(data: bytes, *labels: str | None) -> tuple[str, str]:
    """The text and its encoding. Labels mean what they do to a browser; valid UTF-8 is read as nothing else."""
    known = filter(None, (webencodings.lookup(label) for label in labels if label and label.isascii()))
    declared = next((encoding for encoding in known if encoding.name not in _DEFAULT_LABELS), None)
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        encoding = "utf-16"
    elif data.isascii():
        encoding = _seven_bit_encoding(data, (labels[0] or "").lower())
    elif declared and data.decode(errors="ignore").encode() != data:
        encoding = declared.codec_info.name
    elif is_mostly_utf8(data):
        encoding = UTF8
    elif not _FOREIGN_WORD.search(data):
        encoding = _WESTERN
    else:
        import chardet

        found = chardet.detect(data, include_encodings=_CANDIDATES, compat_names=False, no_match_encoding=_WESTERN)
        encoding = found["encoding"] or _WESTERN
    text = data.decode(encoding, "replace").removeprefix("\ufeff")
    # UTF-7 alone can spell half of a surrogate pair, which could not be stored.
    return text.encode(errors="replace").decode() if encoding == "utf-7" else text, encoding


def _seven_bit_encoding(data: bytes, label: str) -> str:
    if b"\x1b$" in data:
        return "iso2022_kr" if label == "iso-2022-kr" else "iso2022_jp_ext"
    return label if label in ("utf-7", "hz-gb-2312", "utf-16le", "utf-16be") else UTF8
