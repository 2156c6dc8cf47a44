"""The page around the sections. It has no script, and its policy forbids the browser to fetch anything."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from tmcli.report.blocks import Section, aside, prose, tiles
from tmcli.report.markup import el
from tmcli.report.theme import page_style

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_MOST_TILES = 6


def page(title: str, subtitle: str, sections: Sequence[Section], signature: str) -> Element:
    head = el(
        "head",
        el("meta", charset="utf-8"),
        el("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        el("meta", name="viewport", content="width=device-width, initial-scale=1"),
        el("link", rel="icon", href="data:,"),
        el("title", title),
    )
    SubElement(head, "style").text = page_style()
    links = [el("a", "Summary", href="#summary"), *(el("a", own.title, href=f"#{own.key}") for own in sections)]
    switch = el("label", el("input", type="checkbox", id="theme"), "Light / dark")
    main = el(
        "main",
        el("h1", title),
        aside(subtitle),
        _summary(sections),
        (el("section", el("h2", own.title), own.body, id=own.key) for own in sections),
        el("footer", signature),
    )
    return el("html", head, el("body", el("nav", el("div", links, switch)), main), lang="en")


def html_of(root: Element) -> bytes:
    return f"<!DOCTYPE html>\n{tostring(root, 'unicode', method='html')}\n".encode()


def _summary(sections: Sequence[Section]) -> Element:
    def points(section: Section) -> list[Element]:
        told = [*section.takeaways, *((failure, "bad") for failure in section.failures[:1])]
        return [el(f"li.{tone}", prose(sentence)) for sentence, tone in told]

    rows = (el("li", el("a", own.title, href=f"#{own.key}"), el("ul", points(own))) for own in sections if points(own))
    figures = [figure for own in sections for figure in own.tiles][:_MOST_TILES]
    return el("section", el("h2", "Summary"), tiles(figures), el("ul.takeaways", rows), id="summary")
