"""Curves, bars, histograms and intervals."""

from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from tmcli.frozen import frozen
from tmcli.report.markup import Content, el
from tmcli.report.plots.canvas import HALF, THIRD, Axis, Frame, canvas, clipped, label, legend, path, room_for
from tmcli.report.theme import hue
from tmcli.report.wording import span, written

_ROW = 22
_SPARKS = "▁▂▃▄▅▆▇█"


@frozen
class Curve:
    # Without one it is not in the legend.
    name: str
    points: Sequence[tuple[float, float]]
    # With these, each point is marked, and says this under the pointer.
    hints: Sequence[str] = ()
    # For each point, its x and the ends of its interval.
    band: Sequence[tuple[float, float, float]] = ()
    # A line to measure the others by.
    is_guide: bool = False
    # With these, the points are not joined, and their areas tell these amounts.
    sizes: Sequence[int] = ()


def shares(title: str) -> Axis:
    return Axis.around(title, [0, 1])


def curves(drawn: Sequence[Curve], across: Axis, up: Axis, width: int = THIRD) -> Element:
    colours = ["soft" if curve.is_guide else hue(n) for n, curve in enumerate(drawn)]
    key, key_height = legend([(c.name, colour) for c, colour in zip(drawn, colours, strict=True) if c.name], 0, width)
    frame = Frame.within(across, up, width, 280)

    def marks(curve: Curve) -> Iterator[Element]:
        if curve.band:
            outline = [(x, low) for x, low, _ in curve.band] + [(x, high) for x, _, high in curve.band[::-1]]
            yield el("g", path("solid", (frame.at(*point) for point in outline)), opacity=0.18)
        if not curve.sizes:
            yield path("curve" + ".dashed" * curve.is_guide, (frame.at(*point) for point in curve.points))
        radii = [max(8 * (size / max(curve.sizes)) ** 0.5, 2) for size in curve.sizes] or [3.5] * len(curve.points)
        for (x, y), hint, radius in zip(curve.points, curve.hints, radii, strict=False):
            yield el("circle.solid", el("title", hint), cx=frame.x(x), cy=frame.y(y), r=radius)

    lines = [el(f"g.{colour}", marks(c)) for c, colour in zip(drawn, colours, strict=True) if c.points]
    return canvas(width, 286 + key_height, frame.axes(), lines[::-1], el("g", key, transform="translate(0 284)"))


def histogram(heights: Sequence[int], across: Axis, hints: Sequence[str], width: int = HALF) -> Element:
    """Bins of equal width, from one end of the axis to the other."""
    frame = Frame.within(across, Axis.around("documents", [0, *heights], whole=True, steps=4), width, 220)
    step = (frame.right - frame.left) / len(heights)
    drawn = (
        _bar(
            hue(0),
            frame.left + n * step,
            frame.y(size),
            step - (step > 4),
            max(frame.bottom - frame.y(size), 0.7),
            hint,
        )
        for n, (size, hint) in enumerate(zip(heights, hints, strict=True))
        if size
    )
    return canvas(width, 220, frame.axes(uprights=False), drawn)


def stacked_bars(names: Sequence[str], parts: Mapping[str, Sequence[int]], width: int = HALF) -> Element:
    """For each name, its count in each part."""
    totals, left = [sum(sizes) for sizes in zip(*parts.values(), strict=True)], room_for(names, width * 0.4) + 8
    key, top = legend([(part, hue(n)) for n, part in enumerate(parts)] if len(parts) > 1 else [], left, width)
    step = min(max(190 / len(names), _ROW), 44)
    scale, drawn = (width - left - 64) / max(*totals, 1), list[Content]()
    for row, (name, total) in enumerate(zip(names, totals, strict=True)):
        x, y = left, top + (row + 0.5) * step
        for n, (part, sizes) in enumerate(parts.items()):
            drawn.append(
                _bar(hue(n), x, y - step * 0.36, sizes[row] * scale, step * 0.72, f"{name}: {sizes[row]:,} {part}")
            )
            x += sizes[row] * scale
        drawn += [_name(left, y, name), label(x + 6, y, f"{total:,}", style="soft.small")]
    return canvas(width, top + len(names) * step, key, drawn)


def signed_bars(weights: Sequence[tuple[str, float]], width: int = THIRD, *, is_signed: bool = True) -> Element:
    left = max(room_for((name for name, _ in weights), width * 0.6) + 8, width * 0.3)
    low, high = (extreme(0, *(weight for _, weight in weights)) for extreme in (min, max))
    scale, drawn = (width - left - 52) / (high - low or 1), list[Content]()
    form = "+" * is_signed + (".2f" if 0.1 <= high - low < 1000 else ".2g")
    for row, (name, weight) in enumerate(weights):
        y, start = (row + 0.5) * 20, left + (min(weight, 0) - low) * scale
        drawn += [
            _name(left, y, name),
            _bar(hue(weight < 0), start, y - 7, abs(weight) * scale, 14, name),
            label(width, y, format(weight, form), "end", "soft.small"),
        ]
    return canvas(width, len(weights) * 20, drawn)


def intervals(
    rows: Sequence[tuple[str, float | None, Sequence[float] | None]], title: str, width: int = HALF
) -> Element:
    """For each name, a score as a dot and its interval as a line."""
    across = Axis.around(title, (v for _, score, ends in rows if score is not None for v in (score, *(ends or ()))))
    left, bottom = room_for((name for name, _, _ in rows), width * 0.35) + 16, len(rows) * 26 + 4
    frame, drawn = Frame(across, Axis("", 0, 1, ()), left, 0, width - 20, bottom), list[Content]()
    for row, (name, score, ends) in enumerate(rows):
        y = row * 26 + 15
        drawn.append(_name(left - 4, y, name))
        if score is not None:
            line = path("curve", [(frame.x(end), y) for end in ends]) if ends else None
            dot = el("circle.solid", cx=frame.x(score), cy=y, r=4.5)
            drawn.append(el(f"g.{hue(0)}", el("title", f"{name}: {written(score)} ({span(ends)})"), line, dot))
    return canvas(width, bottom + 40, frame.axes(), drawn)


def sparkline(blocks: str) -> Element:
    """From one that is written in block characters, which fonts draw unevenly."""
    heights = [(_SPARKS.find(block) * 2.5 + 1) * (block in _SPARKS) for block in blocks]
    step = 160 / max(len(heights), 1)
    outline = "".join(f"M{n * step:.1f} 20v-{height:g}h{step * 0.8:.1f}V20z" for n, height in enumerate(heights))
    return el("svg.plot", el(f"path.solid.{hue(0)}", d=outline), width=160, height=20)


def _bar(colour: str, x: float, y: float, width: float, height: float, hint: str) -> Element:
    return el(f"rect.solid.{colour}", el("title", hint[:200]), x=x, y=y, width=width, height=height)


def _name(right: float, y: float, name: str) -> Element:
    return label(right - 8, y, clipped(name, right - 8), "end")
