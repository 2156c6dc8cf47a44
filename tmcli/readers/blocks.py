"""A stream of any size as blocks of whole lines."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import compress

from tmcli.readers import decoding, limits
from tmcli.readers.decoding import UTF8
from tmcli.readers.records import MalformedError
from tmcli.readers.source import Source


def text_blocks(source: Source) -> Iterator[tuple[int, str]]:
    """Decoded blocks whose lines end in `\\n`, each with the number of its first line."""
    blocks = ByteBlocks(source)
    line = 1
    for block in blocks:
        yield line, blocks.text(block, line)
        line += block.count(b"\n")


def numbered_lines(source: Source, blank_too: bool = False) -> Iterator[tuple[list[int], list[str]]]:
    """The lines that are not blank, a block at a time: their numbers, and their text without space around it."""
    blocks, numbers = ByteBlocks(source), range(1)
    for block in blocks:
        lines = blocks.lines(block, numbers.stop)
        lines = list(map(str.rstrip if source.account.keep_margins else str.strip, lines))
        numbers = range(numbers.stop, numbers.stop + len(lines))
        if blank_too:
            yield list(numbers), lines
        elif any(lines):
            yield list(compress(numbers, lines)), list(filter(None, lines))


class ByteBlocks:
    """Blocks that end at a line end. The first block that is not ASCII settles the encoding for all."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._encoding: str | None = None
        source.encoding = UTF8

    @property
    def may_be_utf8(self) -> bool:
        return self._encoding in (None, UTF8)

    def found_utf8(self, block: bytes) -> None:
        """For a parser that has validated a block itself."""
        if self._encoding is None and not block.isascii():
            self._encoding = UTF8

    def text(self, block: bytes, line: int) -> str:
        """With `\\n` for each line end. `line` is the number of the first."""
        text = self.decode(block, line)
        # A pattern finds a rare pair of characters several times faster than `replace` does.
        return re.sub("\r\n", "\n", text) if "\r" in text else text

    def lines(self, block: bytes, line: int) -> list[str]:
        """With or without their ends."""
        if self.may_be_utf8:
            with suppress(UnicodeDecodeError):
                lines = list(map(bytes.decode, io.BytesIO(block)))
                self.found_utf8(block)
                return lines
        return self.decode(block, line).removesuffix("\n").split("\n")

    def decode(self, block: bytes, line: int) -> str:
        guessed_otherwise = not (self.may_be_utf8 or self._source.options.encoding)
        if guessed_otherwise and not block.isascii() and decoding.is_mostly_utf8(block):
            reason = f"UTF-8 follows text in {self._encoding}; save the file in one encoding, or give --encoding"
            raise self._source.error(reason, line)
        try:
            text = block.decode(self._encoding or UTF8)
        except UnicodeDecodeError:
            pass
        else:
            if self._encoding is None and not text.isascii():
                self._encoding = UTF8
            return text
        if self._encoding is None:
            self._encoding = self._source.encoding = self._detect(block)
        return "\n".join(self._decode_line(raw, number) for number, raw in enumerate(block.split(b"\n"), line))

    def _decode_line(self, raw: bytes, line: int) -> str:
        encoding = self._encoding or UTF8
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError as error:
            reason = decoding.undecodable(error, encoding).reason
            self._source.reject(line, reason, raw.decode(encoding, "backslashreplace"))
            return ""

    def _detect(self, data: bytes) -> str:
        try:
            return decoding.detect(data)
        except MalformedError as error:
            raise self._source.error(error.reason) from None

    def __iter__(self) -> Iterator[bytes]:
        rest: list[bytes] = []
        held = line_ends = 0
        carriage_returns = False
        for chunk in self._chunks():
            if not line_ends:
                if not held and chunk.startswith(codecs.BOM_UTF8):
                    chunk, self._encoding = chunk.removeprefix(codecs.BOM_UTF8), UTF8
                # Excel for the Mac ends rows with a lone CR, and keeps LF for the breaks within a cell.
                lone = chunk.count(b"\r", 0, 1 << 16) - chunk.count(b"\r\n", 0, 1 << 16) - chunk.endswith(b"\r")
                carriage_returns = lone * 2 > chunk.count(b"\n", 0, 1 << 16) and b"\r\n" not in chunk
            if carriage_returns:
                chunk = chunk.replace(b"\r", b"\n")
            end = chunk.rfind(b"\n") + 1
            if held + (chunk.find(b"\n") if end else len(chunk)) > limits.DOCUMENT_BYTES:
                raise self._source.error(f"a line is too long: {limits.TOO_LONG}")
            if end:
                line_ends += 1
                yield b"".join([*rest, memoryview(chunk)[:end]])
                rest, held = [], 0
            rest.append(chunk[end:])
            held += len(chunk) - end
        if last := b"".join(rest).removesuffix(b"\x1a"):  # DOS programs end a file with Ctrl-Z.
            yield last

    def _chunks(self) -> Iterator[bytes]:
        source = self._source
        head = source.stream.peek(1)
        encoding = source.options.encoding or (self._detect(head) if decoding.is_wide(head) else None)
        read = source.stream.read1 if source.live else source.stream.read
        chunks = iter(partial(read, limits.BLOCK_BYTES), b"")
        if encoding is None:
            return chunks
        source.encoding = codecs.lookup(encoding).name
        if "\n".encode(encoding) == b"\n" and not source.encoding.startswith(("iso2022", "utf-7", "hz")):
            self._encoding = source.encoding
            return chunks
        self._encoding = UTF8
        return self._transcoded(chunks, encoding)

    def _transcoded(self, chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
        """As UTF-8, for encodings that cannot be cut at a line feed byte."""
        line = 1
        try:
            for text in codecs.iterdecode(chunks, encoding):
                yield text.encode()
                line += text.count("\n")
        except UnicodeDecodeError as error:
            fault = decoding.undecodable(error, encoding)
            raise self._source.error(fault.reason, line + fault.line - 1) from None
        except UnicodeError as error:
            raise self._source.error(f"{error}; check --encoding", line) from None
