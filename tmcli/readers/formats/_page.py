"""The text and links of an HTML page. libxml2 walks the tree, and only the elements that matter are seen in Python."""

import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from tmcli.readers.records import MalformedError

# That of libxml2, and far more than a page needs, though old editors leave a <font> open on every line.
_DEEPEST = 2048

_UNSEEN = ("script", "style", "template", "svg", "iframe", "noembed", "noframes", "datalist", "xml", "rt")
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "div", "dl", "dt",
     "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend",
     "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary", "table", "textarea", "tr", "ul"}
)  # fmt: skip
_SPACED = frozenset({"td", "th", "button", "img", "input", "label"})
# Stands for the edge of a block until the lines are cut; the parser never passes one on.
_EDGE = "\0"
# A stylesheet cannot hold that, so it writes characters that Unicode keeps for a program's own use.
_WRITTEN_EDGE, _CHANGE = "\ufdd0", "\ufdd1"
_SEPARATORS = dict.fromkeys(_BLOCKS, _WRITTEN_EDGE) | dict.fromkeys(_SPACED, " ")
# Other elements change the place only by their attributes.
_TELLING = (
    "main",
    "article",
    "section",
    "pre",
    "textarea",
    "nav",
    "noscript",
    "select",
    "header",
    "footer",
    "blockquote",
)
_NAVIGATION_ROLES = frozenset({"navigation", "banner", "contentinfo", "search", "menubar"})
_NAVIGATION_CLASSES = frozenset(
    {"nav", "navbar", "navigation", "navheader", "navfooter", "breadcrumb", "breadcrumbs", "site-header", "site-footer",
     "skip-link", "cookie-banner", "headerlink"}
)  # fmt: skip
# An id of "navigation" on a section is the slug of its heading, so only the short forms count.
_NAVIGATION_IDS = frozenset({"nav", "navbar", "breadcrumbs"})
_TELLING_WORDS = _NAVIGATION_ROLES | _NAVIGATION_CLASSES | _NAVIGATION_IDS | {"main"}
_NAMING = frozenset({"class", "role", "id"})
# No page has an element of this name, since the parser makes all names lower case.
_PLACE = "Place"
_FLATTEN = etree.XSLT(
    etree.XML(f"""
    <stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
      <output method="text" encoding="utf-8"/>
      <template match="{"|".join(_BLOCKS)}">{_WRITTEN_EDGE}<apply-templates/>{_WRITTEN_EDGE}</template>
      <template match="{"|".join(_SPACED)}"><text> </text><apply-templates/><text> </text></template>
      <template match="{_PLACE}"><value-of select="@Start"/><apply-templates/><value-of select="@End"/></template>
    </stylesheet>""")
)
# With the number of an element that begins, or with none where one ends.
_CHANGES = re.compile(rf"{_CHANGE}(\d*);".encode())
_CHARSET = re.compile(rb"""<(?:meta\s[^<>]{0,300}?charset|\?xml\s[^<>]{0,40}?encoding)\s*=\s*["']?([\w.:-]+)""", re.I)


class _Place(NamedTuple):
    """What the open elements make of the text within them."""

    navigation: bool = False
    main: bool = False
    article: bool = False
    preformatted: bool = False
    cited: bool = False


_Run = tuple[_Place, str]
# An element's tag, class, role and type, and whether its id is that of a menu.
_Traits = tuple[str, str, str | None, str | None, bool]
_OUTERMOST = _Place()


class Page:
    def __init__(self, markup: str, *, with_links: bool = False) -> None:
        root = _parsed(markup)
        etree.strip_elements(root, *_UNSEEN, with_tail=False)
        self.base = self.title = ""
        for element in root.iter("title", "base"):
            if element.tag == "base":
                self.base = self.base or element.get("href", "")
            else:
                self.title, element.text = self.title or _one_line(element.text or ""), None
        # Each link's address and text.
        self.links = _links(root) if with_links else []
        self._runs = _runs(root)

    def main_text(self) -> str:
        """The <main> element if there is one, without navigation. A page of nothing but navigation keeps it."""
        content = [(place, _EDGE * (_EDGE in text) if place.navigation else text) for place, text in self._runs]
        return _laid_out([run for run in content if run[0].main]) or _laid_out(content) or self.whole_text()

    def whole_text(self) -> str:
        """All visible text. Lines that a mail program marked as cited begin with "> "."""
        return _laid_out(self._runs)


def declared_charset(data: bytes) -> str | None:
    found = _CHARSET.search(data, 0, 16384)
    return found[1].decode() if found else None


def _parsed(markup: str) -> etree._Element:
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(markup.replace(_EDGE, "").encode(errors="replace") or b" ", parser)
    if parser.error_log.filter_from_fatals():  # Faults of the markup are never fatal; reaching a limit is.
        raise MalformedError(f"HTML elements are nested over the limit of {_DEEPEST} levels")
    if root is None:
        return etree.Element("html")
    root.extend(list(root.itersiblings()))  # Whatever follows </html>.
    return root


def _links(root: etree._Element) -> list[tuple[str, str]]:
    return [
        (address.strip(), _one_line(_anchor(link) if len(link) else link.text or ""))
        for link in root.iter("a")
        if (address := link.get("href")) is not None
    ]


def _anchor(link: etree._Element) -> str:
    """A link that is left open ends where the next begins."""
    pieces: list[str | None] = []
    for event, element in etree.iterwalk(link, events=("start", "end")):
        tag = element.tag
        if tag == "a" and (event == "end" or (element is not link and element.get("href") is not None)):
            break
        if tag in _SEPARATORS:
            pieces.append(" ")
        pieces.append(element.tail if event == "end" else element.get("alt") if tag == "img" else element.text)
    return "".join(filter(None, pieces))


def _runs(root: etree._Element) -> list[_Run]:
    """The page's text, cut wherever the place changes."""
    marked = _mark_places(root)
    written: bytes = bytes(_FLATTEN(root))  # type: ignore[call-overload]
    first, *rest = _CHANGES.split(written.replace(_WRITTEN_EDGE.encode(), _EDGE.encode()))
    places, runs = [_OUTERMOST], [(_OUTERMOST, first.decode())]
    for number, text in zip(rest[::2], rest[1::2], strict=True):
        if number in marked:
            places.append(_entered(places[-1], *marked[number]) or places[-1])
        elif len(places) > 1:
            places.pop()
        runs.append((places[-1], text.decode()))
    return runs


def _mark_places(root: etree._Element) -> dict[bytes, _Traits]:
    """Renames the elements that can change the place, for `_FLATTEN` to write their numbers."""
    elements = list(root.iter(*_TELLING))
    elements += [own for own in root.iter() for name, value in own.items() if name in _NAMING and _is_telling(value)]
    marked: dict[bytes, _Traits] = {}
    for element in dict.fromkeys(elements):
        tag, get = str(element.tag), element.get
        traits = tag, get("class", ""), get("role"), get("type"), get("id") in _NAVIGATION_IDS
        if _entered(_OUTERMOST, *traits):
            number, separator = str(len(marked)), _SEPARATORS.get(tag, "")
            marked[number.encode()], element.tag = traits, _PLACE
            element.set("Start", f"{_CHANGE}{number};{separator}")
            element.set("End", f"{separator}{_CHANGE};")
    return marked


@lru_cache(maxsize=4096)
def _is_telling(value: str) -> bool:
    return not _TELLING_WORDS.isdisjoint(value.lower().split())


@lru_cache(maxsize=4096)
def _entered(outer: _Place, tag: str, classes: str, role: str | None, kind: str | None, is_menu: bool) -> _Place | None:
    """The place within an element, if it is not the one around it."""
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
    return " ".join(text.split())


def _laid_out(runs: list[_Run]) -> str:
    """A line for each block and line break, with runs of space made single."""
    lines: list[str] = []
    for cited, group in groupby(runs, lambda run: run[0].cited):
        text = "".join([own.replace("\n", _EDGE) if place.preformatted else own for place, own in group])
        # A soft hyphen only marks where a word may break.
        filled = filter(None, map(str.strip, " ".join(text.replace("\xad", "").split()).split(_EDGE)))
        lines += map("> ".__add__, filled) if cited else filled
    return "\n".join(lines)
