"""The plots of a page as SVG or PNG files."""

import re
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from xml.etree.ElementTree import Element, tostring

from tmcli.errors import missing_extra
from tmcli.report.markup import el
from tmcli.report.plots.canvas import clipped, label
from tmcli.report.theme import image_style

_MARGIN, _HEADING, _ZOOM = 16, 28, 2


def check_format(suffix: str) -> None:
    if suffix == "png" and not find_spec("resvg_py"):
        raise missing_extra("--plot-format png", "png")


def images(root: Element, suffix: str, theme: str) -> Iterator[tuple[str, bytes]]:
    """The name and the content of a file for each figure."""
    uses: Counter[str] = Counter()
    for figure in root.iter("figure"):
        stem = "-".join(re.findall(r"\w+", figure.attrib["data-name"].casefold()))[:60]
        uses[stem] += 1
        drawing = _standing_alone(next(figure.iter("svg")), theme)
        # A stem holds no dot, so a numbered name is never another figure's.
        yield (
            stem + f".{uses[stem]}" * (uses[stem] > 1) + f".{suffix}",
            _png(drawing) if suffix == "png" else drawing.encode(),
        )


def _standing_alone(plot: Element, theme: str) -> str:
    inner_width, inner_height = map(float, plot.attrib["viewBox"].split()[2:])
    width, height = inner_width + 2 * _MARGIN, inner_height + 2 * _MARGIN + _HEADING
    whole = el(
        "svg.plot",
        el("style", image_style(theme)),
        el("rect.paper", width=width, height=height),
        label(_MARGIN, _MARGIN + 6, clipped(plot.attrib["aria-label"], inner_width * 0.92), style="strong"),
        el("g", list(plot), transform=f"translate({_MARGIN} {_MARGIN + _HEADING})"),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:g} {height:g}",
        width=width,
        height=height,
    )
    return tostring(whole, "unicode")


def _png(drawing: str) -> bytes:
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(drawing, zoom=_ZOOM))
