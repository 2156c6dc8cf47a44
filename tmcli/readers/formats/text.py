"""A text or Markdown file as one document. Markdown's marks stay, since no tokenizer takes them for words."""

from tmcli.readers.decoding import decode_and_name
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import Record


def parse(data: bytes, options: ReadOptions) -> list[Record]:
    text, encoding = decode_and_name(data, options.encoding)
    return [Record(text.replace("\r\n", "\n").replace("\r", "\n").strip("\n"), encoding=encoding)]
