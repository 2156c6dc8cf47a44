"""How to read files. Every field is the command-line flag of the same name; left unset, it is found from the file."""

from tmcli.frozen import frozen

# What the offsets of spans may count.
CHARACTERS, UTF16 = "characters", "utf-16"


@frozen
class ReadOptions:
    text: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    target: str | None = None
    id: str | None = None
    date: str | None = None
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    label_separator: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    keep_quotes: bool = False
    skip_bad: bool = False
    offsets: str | None = None
