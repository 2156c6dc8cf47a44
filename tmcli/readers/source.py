"""One open input, and the account that is kept of all of them."""

from dataclasses import dataclass, field
from io import BufferedReader

from tmcli.errors import InputError
from tmcli.readers import limits
from tmcli.readers.documents import Rejected
from tmcli.readers.layout import Place
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError

_EXAMPLES = 3


@dataclass
class Account:
    """What was set aside or mended on the way, for the user to be told."""

    skip_bad: bool
    # Whoever wants an answer for each line needs the blank ones too.
    keep_blank_lines: bool = False
    # Offsets into a line count the space that it starts with.
    keep_margins: bool = False
    rejected: list[Rejected] = field(default_factory=list)
    # By whether they mark spans: where tags were first met. None until a file with tags is opened.
    tag_origins: dict[bool, str] | None = None
    _counts: dict[str, int] = field(default_factory=dict)
    _examples: dict[str, list[tuple[str, int | None]]] = field(default_factory=dict)

    def reject(self, file: str, line: int, reason: str, record: str = "") -> None:
        """Stop at a malformed record, or set it aside if the user asked for that."""
        if not self.skip_bad:
            raise InputError(f"{file}, line {line}: {reason} (--skip-bad sets such records aside)")
        self.rejected.append(Rejected(file, line, reason, record))

    def note(self, what: str, file: str, line: int | None = None) -> None:
        """Count one case of something; however many there are, they make one note."""
        self._counts[what] = self._counts.get(what, 0) + 1
        if self._counts[what] <= _EXAMPLES:
            self._examples.setdefault(what, []).append((file, line))

    def notes(self) -> list[str]:
        return [f"{what} ({self._where(what)})" for what in self._counts]

    def _where(self, what: str) -> str:
        places, previous = [], None
        for file, line in self._examples[what]:
            places.append(file if line is None else f"line {line}" if file == previous else f"{file}, line {line}")
            previous = file
        count = self._counts[what]
        return ", ".join(places) + (f"; {count:,} in all" if count > _EXAMPLES else "")


@dataclass
class Source:
    """A file, an archive member or a pipe, already decompressed."""

    name: str
    stream: BufferedReader
    format: str
    options: ReadOptions
    account: Account
    place: Place
    # Column names that are looked for besides the usual ones; they help to tell a header.
    wanted: frozenset[str]
    # A pipe: hand on whatever has arrived rather than wait for a full block.
    live: bool = False
    # Set by whatever decodes the stream.
    encoding: str | None = None

    def reject(self, line: int, reason: str, record: str = "") -> None:
        self.account.reject(self.name, line, reason, record)

    def note(self, what: str, line: int | None = None) -> None:
        self.account.note(what, self.name, line)

    def error(self, reason: str, line: int | None = None) -> InputError:
        """The error for a fault of the whole file, which no skipping of records mends."""
        return InputError(f"{self.name}: {reason}" if line is None else f"{self.name}, line {line}: {reason}")

    def read_whole(self) -> bytes:
        blocks, size = [], 0
        while block := self.stream.read(limits.BLOCK_BYTES):
            blocks.append(block)
            if (size := size + len(block)) > limits.WHOLE_FILE_BYTES:
                raise MalformedError(limits.TOO_LARGE)
            if len(block) < limits.BLOCK_BYTES and not self.live:
                break
        return b"".join(blocks)
