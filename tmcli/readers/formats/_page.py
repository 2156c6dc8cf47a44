"""The text and links of an HTML page, gathered in one pass over the parser's events."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from lxml import etree

from tmcli.readers.records import MalformedError

# Far more than a page needs, since old editors leave a <font> open on every line.
DEEPEST = 2000

_UNSEEN = frozenset(
    {"script", "style", "template", "svg", "iframe", "noembed", "noframes", "datalist", "xml", "rt", "title"}
)
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "div", "dl", "dt",
     "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend",
     "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary", "table", "textarea", "tr", "ul"}
)  # fmt: skip
# Stands for the edge of a block until the lines are cut; the parser never passes one on.
_EDGE = "\0"
_SEPARATORS = dict.fromkeys(_BLOCKS, _EDGE) | dict.fromkeys(("td", "th", "button", "img", "input", "label"), " ")
# Other elements change the place only by their attributes.
_TELLING = _UNSEEN | {
    "main", "article", "section", "pre", "textarea", "nav", "noscript", "select", "header", "footer"
}  # fmt: skip
_NAVIGATION_ROLES = frozenset({"navigation", "banner", "contentinfo", "search", "menubar"})
_NAVIGATION_CLASSES = frozenset(
    {"nav", "navbar", "navigation", "navheader", "navfooter", "breadcrumb", "breadcrumbs", "site-header", "site-footer",
     "skip-link", "cookie-banner", "headerlink"}
)  # fmt: skip
# An id of "navigation" on a section is the slug of its heading, so only the short forms count.
_NAVIGATION_IDS = frozenset({"nav", "navbar", "breadcrumbs"})
_CHARSET = re.compile(rb"""<(?:meta\s[^<>]{0,300}?charset|\?xml\s[^<>]{0,40}?encoding)\s*=\s*["']?([\w.:-]+)""", re.I)


class _Place(NamedTuple):
    """What the open elements make of the text within them."""

    unseen: bool = False
    navigation: bool = False
    main: bool = False
    article: bool = False
    preformatted: bool = False
    cited: bool = False


_Run = tuple[_Place, str]


class Page:
    """A parsed page. `start`, `end`, `data` and `close` are for lxml to call, so they are kept short."""

    def __init__(self, markup: str) -> None:
        self.base = self.title = ""
        # Each link's address and text.
        self.links: list[tuple[str, str]] = []
        self._pieces: list[str] = []
        self.data: Callable[[str], None] = self._pieces.append
        self._places = [_Place()]
        # The number of the piece at which each change of place comes.
        self._changes = [(0, self._places[0])]
        # Of the open link: its address, its text so far, and the piece with which that goes on.
        self._link: tuple[str, str, int] | None = None
        # Events rather than a tree, from which libxml2 drops whatever follows </html>.
        parser = etree.HTMLParser(target=self, encoding="utf-8", no_network=True, huge_tree=True)  # type: ignore[call-overload]
        etree.fromstring(markup.replace(_EDGE, "").encode(errors="replace") or b" ", parser)

    def main_text(self) -> str:
        """The <main> element if there is one, without navigation. A page of nothing but navigation keeps it."""
        content = [(place, _EDGE * (_EDGE in text) if place.navigation else text) for place, text in self._runs()]
        return _laid_out([run for run in content if run[0].main]) or _laid_out(content) or self.whole_text()

    def whole_text(self) -> str:
        """All visible text. Lines that a mail program marked as cited begin with "> "."""
        return _laid_out(self._runs())

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        places = self._places
        outer = place = places[-1]
        if len(places) > DEEPEST:
            raise MalformedError(f"HTML elements are nested over the limit of {DEEPEST} levels")
        if attributes:
            get = attributes.get
            entered = _entered(outer, tag, get("class", ""), get("role"), get("type"), get("id") in _NAVIGATION_IDS)
            place = entered or outer
            if tag in ("a", "img", "base") and not outer.unseen:
                self._follow(tag, attributes)
        elif tag in _TELLING:
            place = _entered(outer, tag, "", None, None, False) or outer
        places.append(place)
        if place is not outer:
            self._changes.append((len(self._pieces), place))
        if tag in _SEPARATORS:
            self.data(_SEPARATORS[tag])

    def end(self, tag: str) -> None:
        if tag in _SEPARATORS:
            self.data(_SEPARATORS[tag])
        elif tag == "a" and not self._places[-1].unseen:
            self._end_link()
        place = self._places.pop()
        if place is self._places[-1]:
            return
        if place.unseen:
            first = self._changes.pop()[0]
            if tag == "title":
                self.title = self.title or _one_line("".join(self._pieces[first:]))
            del self._pieces[first:]
        else:
            self._changes.append((len(self._pieces), self._places[-1]))

    def close(self) -> None:
        self._end_link()

    def _follow(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "base":
            self.base = self.base or attributes.get("href", "")
        elif tag == "a" and "href" in attributes:
            if self._link:
                self._end_link()
            self._link = attributes["href"].strip(), "", len(self._pieces)
        elif tag == "img" and self._link:
            address, text, first = self._link
            text += f"{''.join(self._pieces[first:])} {attributes.get('alt', '')} "
            self._link = address, text, len(self._pieces)

    def _end_link(self) -> None:
        if self._link:
            (address, text, first), self._link = self._link, None
            self.links.append((address, _one_line(text + "".join(self._pieces[first:]))))

    def _runs(self) -> list[_Run]:
        changes = pairwise([*self._changes, (len(self._pieces), _Place())])
        return [(place, "".join(self._pieces[start:end])) for (start, place), (end, _) in changes]


def declared_charset(data: bytes) -> str | None:
    found = _CHARSET.search(data, 0, 16384)
    return found[1].decode() if found else None


@lru_cache(maxsize=4096)
def _entered(outer: _Place, tag: str, classes: str, role: str | None, kind: str | None, is_menu: bool) -> _Place | None:
    """The place within an element, if it is not the one around it."""
    if outer.unseen:
        return None
    if tag in _UNSEEN:
        return outer._replace(unseen=True)
    if tag == "main" or role == "main":
        place = outer._replace(main=True, article=True, navigation=False)
        return None if place == outer else place
    is_named = is_menu or role in _NAVIGATION_ROLES or not _NAVIGATION_CLASSES.isdisjoint(classes.lower().split())
    place = outer._replace(
        article=outer.article or tag in ("article", "section"),
        preformatted=outer.preformatted or tag in ("pre", "textarea"),
        cited=outer.cited or (tag == "blockquote" and (kind == "cite" or "gmail_quote" in classes)),
        navigation=outer.navigation
        or tag in ("nav", "noscript", "select")
        or (tag in ("header", "footer") and not outer.article)
        or (is_named and tag not in ("html", "body")),
    )
    return None if place == outer else place


def _one_line(text: str) -> str:
    return " ".join(text.replace(_EDGE, " ").split())


def _laid_out(runs: list[_Run]) -> str:
    """A line for each block and line break, with runs of space made single."""
    lines: list[str] = []
    for cited, group in groupby(runs, lambda run: run[0].cited):
        text = "".join([own.replace("\n", _EDGE) if place.preformatted else own for place, own in group])
        # A soft hyphen only marks where a word may break.
        filled = filter(None, map(str.strip, " ".join(text.replace("\xad", "").split()).split(_EDGE)))
        lines += map("> ".__add__, filled) if cited else filled
    return "\n".join(lines)
