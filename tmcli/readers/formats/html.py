"""A web page: its title and main text, with its links as metadata."""

from collections.abc import Iterator
from urllib.parse import urljoin

from tmcli.readers.decoding import decode_and_name
from tmcli.readers.formats._charsets import decode_declared
from tmcli.readers.formats._page import Page, declared_charset
from tmcli.readers.formats._titles import titled
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError, Record


def parse(data: bytes, options: ReadOptions) -> Iterator[Record]:
    if options.encoding:
        markup, encoding = decode_and_name(data, options.encoding)
    else:
        markup, encoding = decode_declared(data, declared_charset(data))
    if markup.count("\0", 0, 1024) > 8:
        raise MalformedError("this is not HTML text; give its --format, or its --encoding if it is utf-16-le")
    page = Page(markup, with_links=True)
    links = [(address, anchor) for address, anchor in page.links if _leaves_page(address)]
    columns = {
        "title": page.title,
        "links": [_resolved(page.base, address) for address, _ in links],
        "anchors": [anchor for _, anchor in links],
    }
    yield Record(titled(page.title, page.main_text()), columns=columns, encoding=encoding)


def _leaves_page(address: str) -> bool:
    return bool(address) and not address.lower().startswith(("#", "javascript:", "data:"))


def _resolved(base: str, address: str) -> str:
    try:
        return urljoin(base, address) if base else address
    except ValueError:  # Not an address at all, such as "http://[oops".
        return address
