"""The pieces that sections are made of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element

from tmcli.phrasing import counted
from tmcli.report.markup import Content, el, flattened
from tmcli.report.wording import capital, shortened, spoken, written

MOST_ROWS = 200
QUOTED_CHARACTERS, _PROSE_CHARACTERS = 400, 220
_ROWS_UNSCROLLED, _SHORT = 22, 22
_PROSE = ("text", "example", "sentence")


@dataclass
class Section:
    key: str
    title: str
    body: list[Content] = field(default_factory=list)
    # For the head of the page: figures, and sentences each with a tone ("good", "warn", "bad" or none).
    tiles: list[Element] = field(default_factory=list)
    takeaways: list[tuple[str, str]] = field(default_factory=list)
    # Why each part that should be there is not.
    failures: list[str] = field(default_factory=list)

    def add(self, *content: Content) -> None:
        self.body += flattened(content)

    def conclude(self, sentence: str, tone: str = "") -> None:
        self.takeaways.append((sentence, tone))


def prose(text: str) -> Content:
    """With what stands between backticks as code."""
    return [el("code", piece) if number % 2 else piece for number, piece in enumerate(text.split("`"))]


def paragraph(text: str) -> Element:
    return el("p", prose(text))


def aside(text: str) -> Element:
    return el("p.aside", prose(text))


def notice(text: str, tone: str = "warn") -> Element:
    return el(f"p.notice.{tone}", prose(capital(text.removesuffix(".")) + "."))


def badge(text: str, tone: str = "") -> Element:
    return el(f"span.badge.{tone}", text)


def tile(name: str, value: Any, detail: str | None = None) -> Element:
    return el("div.tile", el("span", capital(name)), el("b", written(value)), detail and el("small", detail))


def tiles(content: Content) -> Element:
    return el("div.tiles", content)


def columns(*content: Content, narrow: bool = False) -> Element | None:
    """Side by side, as far as the window allows."""
    items = list(flattened(content))
    return el("div.columns" + ".narrow" * narrow, items) if items else None


def fold(title: Content, *content: Content) -> Element | None:
    items = list(flattened(content))
    return el("details", el("summary", title), items) if items else None


def titled(title: str, *content: Content) -> Element | None:
    items = list(flattened(content))
    return el("div", el("h4", title), items) if items else None


def figure(name: str, title: str, plot: Element, caption: str | None = None) -> Element:
    """`name` is that of its image file."""
    plot.set("aria-label", el("b", title).text or "")
    said = caption and el("figcaption", prose(caption))
    return el("figure", el("h4", title), el("div.scroll", plot), said, data_name=name)


def chips(words: Iterable[str]) -> Element:
    return el("span.chips", (el("bdi", shortened(word, 60)) for word in words))


def meter(share: float | None) -> Element:
    """A number from 0 to 1, with a bar."""
    return el("span.meter", written(share), el("i", el("i", style=f"width:{max(share or 0, 0):.0%}")))


def table(header: Sequence[str], rows: Sequence[Sequence[Any]], most: int = MOST_ROWS) -> Element | None:
    """A cell is an element or a plain value. A column with nothing in it is left out."""
    if not rows:
        return None
    shown = rows[:most]
    filled = [
        [cell for cell in cells if cell is not None and cell not in ("", [])] for cells in zip(*shown, strict=True)
    ]
    kinds = {place: _kind(header[place], cells) for place, cells in enumerate(filled) if cells}
    # The decimal points of a column line up.
    is_large = [any(isinstance(cell, float) and 10 <= abs(cell) < 1e12 for cell in cells) for cells in filled]

    def cell_of(value: Any, place: int) -> Element:
        if is_large[place] and isinstance(value, float):
            value = f"{value:,.1f}"
        elif kinds[place] == "prose" and isinstance(value, str):
            value = shortened(value, _PROSE_CHARACTERS)
        content = value if isinstance(value, Element) else written(value)
        return el(f"td.{kinds[place]}", content, dir="auto" if kinds[place] == "prose" else None)

    head = el("tr", (el(f"th.{kind}", capital(header[place])) for place, kind in kinds.items()))
    body = (el("tr", (cell_of(row[place], place) for place in kinds)) for row in shown)
    whole = el(
        "div.scroll" + ".tall" * (len(shown) > _ROWS_UNSCROLLED), el("table", el("thead", head), el("tbody", body))
    )
    return el("div", whole, aside(f"The first {most:,} of {len(rows):,} rows.")) if len(rows) > most else whole


def records(rows: Sequence[Mapping[str, Any]], keys: Sequence[str] = ()) -> Element | None:
    """A table of these keys, or of all."""
    keys = keys or [*(rows[0] if rows else ())]
    return table([*map(spoken, keys)], [[row.get(key) for key in keys] for row in rows])


def number(content: Content, href: str | None = None) -> Element:
    """A cell that is aligned as numbers are."""
    return el("a.figure" if href else "span.figure", content, href=href)


def quotation(id_: str, text: str, remark: str = "", most: int = QUOTED_CHARACTERS) -> Element:
    source = el("cite", shortened(id_, 80), remark and f" · {remark}")
    return el("blockquote", source, el("p", shortened(text, most) or "(empty)", dir="auto"))


def drawer(anchor: str, title: str, total: int, quotations: Sequence[Element]) -> Element:
    """Documents, hidden until a link to `anchor` is followed."""
    count = counted(total, "document") + f"; here are {len(quotations):,}" * (len(quotations) < total)
    # A link to no element closes it without scrolling the page.
    head = el("header", el("a.close", "Close", href="#/"), el("h4", title), el("small", count))
    return el("aside.drawer", head, quotations, id=anchor)


def _kind(name: str, cells: Sequence[Any]) -> str:
    if all(map(_is_number, cells)):
        return "number"
    if name in _PROSE:
        return "prose"
    longest = max((len(written(cell)) for cell in cells if not isinstance(cell, Element)), default=None)
    return "" if longest is None else "short" if longest <= _SHORT else "name"


def _is_number(cell: Any) -> bool:
    if isinstance(cell, Element):
        return cell.get("class") in ("figure", "meter")
    return isinstance(cell, int | float)
