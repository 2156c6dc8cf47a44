"""The text and links of an HTML page, gathered in one pass over the parser's events."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from lxml import etree

from tmcli.readers.records import MalformedError

# Far more than a page needs, since old editors leave a <font> open on every line.
DEEPEST = 2000

_UNSEEN = frozenset({"script", "style", "template", "svg", "iframe", "noembed", "noframes", "datalist", "xml", "rt"})
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt",
     "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend",
     "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary", "table", "textarea", "tr", "ul"}
)  # fmt: skip
_SPACED = frozenset({"td", "th", "button", "img", "input", "label"})
_NAVIGATION_ROLES = frozenset({"navigation", "banner", "contentinfo", "search", "menubar"})
_NAVIGATION_NAMES = frozenset(
    {"nav", "navbar", "navigation", "navheader", "navfooter", "breadcrumb", "breadcrumbs", "site-header", "site-footer",
     "skip-link", "cookie-banner", "headerlink"}
)  # fmt: skip
_CHARSET = re.compile(rb"""<(?:meta\s[^<>]{0,300}?charset|\?xml\s[^<>]{0,40}?encoding)\s*=\s*["']?([\w.:-]+)""", re.I)
# Stands for the edge of a block until the lines are cut; the parser never passes one on.
_EDGE = "\0"


class _Place(NamedTuple):
    """What the open elements make of the text within them."""

    unseen: bool = False
    title: bool = False
    navigation: bool = False
    main: bool = False
    article: bool = False
    preformatted: bool = False
    cited: bool = False


class Page:
    """A parsed page. `start`, `end`, `data` and `close` are for lxml to call."""

    def __init__(self, markup: str) -> None:
        self.base = ""
        self.links: list[tuple[str, list[str]]] = []
        self._title: list[str] = []
        self._pieces: list[tuple[str, _Place]] = []
        self._places = [_Place()]
        self._anchor: list[str] = []
        # Events rather than a tree, from which libxml2 drops whatever follows </html>.
        parser = etree.HTMLParser(target=self, encoding="utf-8", no_network=True, huge_tree=True)  # type: ignore[call-overload]
        etree.fromstring(markup.replace(_EDGE, "").encode(errors="replace") or b" ", parser)

    @property
    def title(self) -> str:
        return " ".join("".join(self._title).split())

    def main_text(self) -> str:
        """The <main> element if there is one, without navigation. A page of nothing but navigation keeps it."""
        content = [piece for piece in self._pieces if not piece[1].navigation or piece[0] == _EDGE]
        return _laid_out([piece for piece in content if piece[1].main]) or _laid_out(content) or self.whole_text()

    def whole_text(self) -> str:
        """All visible text. Lines that a mail program marked as cited begin with "> "."""
        return _laid_out(self._pieces)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._places) > DEEPEST:
            raise MalformedError(f"HTML elements are nested over the limit of {DEEPEST} levels")
        place = self._enter(tag, attributes, self._places[-1])
        self._places.append(place)
        self._separate(tag, place)
        if tag == "br":
            self.data(" ")
            self._pieces.append(("\n", place))
        elif tag == "a" and "href" in attributes and not place.unseen:
            self._anchor = []
            self.links.append((attributes["href"].strip(), self._anchor))
        elif tag == "img":
            self._anchor.append(f" {attributes.get('alt', '')} ")
        elif tag == "base":
            self.base = self.base or attributes.get("href", "")

    def end(self, tag: str) -> None:
        self._separate(tag, self._places.pop())
        if tag == "a":
            self._anchor = []

    def data(self, text: str) -> None:
        place = self._places[-1]
        if place.title:
            self._title.append(text)
        elif not place.unseen:
            self._pieces.append((text if place.preformatted else text.replace("\n", " "), place))
            self._anchor.append(text)

    def close(self) -> None:
        """Nothing is pending at the end."""

    def _separate(self, tag: str, place: _Place) -> None:
        if tag in _BLOCKS:
            self._pieces.append((_EDGE, place))
            self._anchor.append(" ")
        elif tag in _SPACED:
            self._pieces.append((" ", place))

    def _enter(self, tag: str, attributes: Mapping[str, str], place: _Place) -> _Place:
        role = attributes.get("role") if attributes else None
        if place.unseen:
            return place
        if tag in _UNSEEN:
            return place._replace(unseen=True)
        if tag == "title":
            return place._replace(unseen=True, title=not self._title)
        if tag == "main" or role == "main":
            return place._replace(main=True, article=True, navigation=False)
        if tag in ("article", "section"):
            place = place._replace(article=True)
        elif tag in ("pre", "textarea"):
            place = place._replace(preformatted=True)
        elif tag == "blockquote" and (attributes.get("type") == "cite" or "gmail_quote" in attributes.get("class", "")):
            place = place._replace(cited=True)
        if (
            tag in ("nav", "noscript", "select")
            or (tag in ("header", "footer") and not place.article)
            or (attributes and tag not in ("html", "body") and (role in _NAVIGATION_ROLES or _named_nav(attributes)))
        ):
            return place._replace(navigation=True)
        return place


def declared_charset(data: bytes) -> str | None:
    found = _CHARSET.search(data, 0, 16384)
    return found[1].decode() if found else None


def _named_nav(attributes: Mapping[str, str]) -> bool:
    names = attributes.get("class", "").lower().split()
    # An id of "navigation" on a section is the slug of its heading, so only the short forms count.
    return not _NAVIGATION_NAMES.isdisjoint(names) or attributes.get("id") in ("nav", "navbar", "breadcrumbs")


def _laid_out(pieces: list[tuple[str, _Place]]) -> str:
    """A line for each block and line break, with runs of space made single."""
    runs: list[tuple[bool, list[str]]] = []
    for text, place in pieces:
        if not runs or runs[-1][0] != place.cited:
            runs.append((place.cited, []))
        runs[-1][1].append(text)
    lines = []
    for cited, texts in runs:
        # A soft hyphen only marks where a word may break.
        for line in "".join(texts).replace("\xad", "").replace(_EDGE, "\n").split("\n"):
            if words := line.split():
                lines.append("> " * cited + " ".join(words))
    return "\n".join(lines)
