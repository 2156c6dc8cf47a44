"""What every plot is drawn with: a canvas, labels, a legend, and axes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element

from tmcli.frozen import frozen
from tmcli.report.markup import Content, el
from tmcli.report.wording import shortened

# The widths of a third, a half and the whole of the page.
THIRD, HALF, WHOLE = 340, 520, 1080
LINE = 18
Ticks = Sequence[tuple[float, str]]


def canvas(width: float, height: float, *content: Content) -> Element:
    """It shrinks with the window while its labels stay legible, and then scrolls."""
    style = f"max-width:{width * 1.1:.0f}px;min-width:{width * 0.62:.0f}px"
    return el("svg.plot", content, viewBox=f"0 0 {width:.0f} {height:.0f}", style=style, role="group")


def text_width(text: str) -> float:
    """An estimate, since the reader's fonts are not known."""
    return sum(
        12 if east_asian_width(c) in "WF" else 3.5 if c in " .,:;'ijlt!|" else 9 if c.isupper() or c in "mw@" else 6.5
        for c in text
    )


def clipped(text: str, width: float) -> str:
    text = el("b", shortened(text, 200)).text or ""
    if text_width(text) <= width:
        return text
    while text and text_width(text) > width - 10:
        text = text[:-1]
    return f"{text.rstrip()}…"


def room_for(names: Iterable[str], most: float) -> float:
    return min(max((text_width(clipped(name, most)) for name in names), default=0) + 1, most)


def label(x: float, y: float, text: str, anchor: str | None = None, style: str = "", turn: int = 0) -> Element:
    """Centred on `y`."""
    transform = f"rotate({turn} {x:.1f} {y:.1f})" if turn else None
    return el(f"text.{style}", text, x=x, y=y + 4, text_anchor=anchor, transform=transform)


def path(style: str, points: Iterable[tuple[float, float]], *content: Content) -> Element:
    return el(f"path.{style}", content, d="M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points))


def legend(entries: Sequence[tuple[str, str]], left: float, width: float) -> tuple[list[Element], float]:
    """For names and their colours, at the top of a plot; and the height that it takes."""
    drawn, x, y = [], left, 8.0
    for name, colour in entries:
        text = clipped(name, 190)
        if x > left and x + text_width(text) + 16 > width:
            x, y = left, y + LINE
        drawn += [el(f"rect.solid.{colour}", x=x, y=y - 5, width=10, height=10, rx=2), label(x + 15, y, text)]
        x += text_width(text) + 30
    return drawn, y + 10 if entries else 0


@frozen
class Axis:
    title: str
    low: float
    high: float
    ticks: Ticks

    @classmethod
    def around(cls, title: str, values: Iterable[float], *, whole: bool = False, steps: int = 5) -> "Axis":
        """From one round number to another; with `whole`, its ticks are integers."""
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        rough = (high - low or abs(high) / 5 or 1) / steps
        unit = 10.0 ** math.floor(math.log10(rough))
        step = max(next(unit * n for n in (1, 2, 5, 10) if unit * n >= rough * 0.999), whole)
        first = math.floor(low / step + 1e-9)
        marks = [n * step for n in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]
        digits = max(-math.floor(math.log10(step) + 1e-9), 0)
        form = f",.{digits}f" if digits < 6 and abs(marks[-1]) < 1e7 else ".4g"
        return cls(title, marks[0], marks[-1], [(mark, format(mark, form)) for mark in marks])

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low or 1), 0), 1)


@frozen
class Frame:
    """The rectangle between two axes."""

    across: Axis
    up: Axis
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def within(cls, across: Axis, up: Axis, width: float, height: float) -> "Frame":
        left = room_for((text for _, text in up.ticks), 90) + 28
        right = width - max(room_for((text for _, text in across.ticks[-1:]), 90) / 2, 8)
        return cls(across, up, left, 8, right, height - 40)

    def x(self, value: float) -> float:
        return self.left + self.across.share(value) * (self.right - self.left)

    def y(self, value: float) -> float:
        return self.bottom - self.up.share(value) * (self.bottom - self.top)

    def at(self, x: float, y: float) -> tuple[float, float]:
        return self.x(x), self.y(y)

    def axes(self, *, uprights: bool = True) -> Iterator[Element]:
        for value, text in self.up.ticks:
            yield path("grid", [(self.left, self.y(value)), (self.right, self.y(value))])
            yield label(self.left - 6, self.y(value), text, "end", "soft.small")
        for value, text in self.across.ticks:
            yield path(
                "grid", [(self.x(value), self.top if uprights else self.bottom), (self.x(value), self.bottom + 4)]
            )
            yield label(self.x(value), self.bottom + 13, text, "middle", "soft.small")
        yield label((self.left + self.right) / 2, self.bottom + 31, self.across.title, "middle", "soft")
        yield label(7, (self.top + self.bottom) / 2, self.up.title, "middle", "soft", -90)
