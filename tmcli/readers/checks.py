"""Reading options are checked once, before any file is opened."""

from dataclasses import replace

from tmcli.errors import InputError, unknown
from tmcli.readers.options import CHARACTERS, UTF16, ReadOptions
from tmcli.readers.registry import FORMATS, by_suffix

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


def checked(options: ReadOptions) -> ReadOptions:
    """The options in their one spelling: `--format xlsx` is `excel`, and `--delimiter tab` a tab."""
    format = options.format and options.format.lower()
    if format and format not in FORMATS:
        format = by_suffix(f".{format}")
        if format is None:
            raise unknown("format", options.format or "", FORMATS)
    delimiter = options.delimiter and _DELIMITER_NAMES.get(options.delimiter.lower(), options.delimiter)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InputError(f"--delimiter takes one character or 'tab', not {options.delimiter!r}")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes . or , and not {options.decimal!r}")
    if options.offsets not in (None, CHARACTERS, UTF16):
        raise InputError(f"--offsets takes {CHARACTERS} or {UTF16}, not {options.offsets!r}")
    if options.date_format not in (None, "dmy", "mdy") and "%" not in (options.date_format or ""):
        raise InputError(f"--date-format takes dmy, mdy or a pattern such as '%d/%m/%Y', not {options.date_format!r}")
    if options.encoding is not None:
        try:
            "\n".encode(options.encoding)
        except (LookupError, UnicodeError):
            raise InputError(f"--encoding {options.encoding} is not known; try utf-8, cp1252 or shift_jis") from None
    return replace(options, format=format, delimiter=delimiter)
