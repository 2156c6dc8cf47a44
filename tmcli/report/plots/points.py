"""Documents as dots, each of which shows its text under the pointer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from tmcli.arrays import Array
from tmcli.report.markup import Content, el
from tmcli.report.plots.canvas import HALF, WHOLE, Axis, Frame, canvas, clipped, label, path
from tmcli.report.theme import hue
from tmcli.report.wording import shortened

_MAP_WIDTH, _MAP_HEIGHT, _MOST_NAMED, _HINT = 720, 560, 24, 140


def scatter(points: Sequence[tuple[float, float, str]], titles: tuple[str, str]) -> Element:
    """Both axes have one scale, and a line shows where the two are equal."""
    across, up = (Axis.around(title, (value for x, y, _ in points for value in (x, y))) for title in titles)
    frame = Frame.within(across, up, HALF, 420)
    dots = (el("circle", el("title", hint), cx=frame.x(x), cy=frame.y(y), r=2.5) for x, y, hint in points)
    equal = path("curve.dashed.soft", [frame.at(end, end) for end in (up.low, up.high)])
    return canvas(HALF, 420, frame.axes(), el(f"g.dots.{hue(0)}", dots, opacity=0.7), equal)


def document_map(documents: Sequence[Mapping[str, Any]], names: Sequence[str]) -> Element:
    """Each document has an `id`, a `text`, an `x` and a `y`, and a `group` that counts through `names` from 1."""
    places = np.array([(own["x"], own["y"]) for own in documents])
    places = (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-9) * (
        _MAP_WIDTH - 32,
        _MAP_HEIGHT - 32,
    ) + 16
    groups = np.array([own["group"] or 0 for own in documents])
    sizes, radius = Counter(groups.tolist()), 2.8 if len(documents) > 800 else 4
    named = sorted(group for group, _ in sizes.most_common(_MOST_NAMED))
    dots: list[Content] = []
    labels: list[Content] = []
    for group in sorted(sizes):
        rows, colour = np.flatnonzero(groups == group), hue(group - 1) if group else "soft"
        lead = f"{group}. {shortened(names[group - 1], 50)}" if group else "in no group"
        members = [documents[n] for n in rows.tolist()]
        hints = (f"{shortened(one['id'], 60)} · {lead}\n{shortened(one['text'], _HINT)}" for one in members)
        own = (
            el("circle", el("title", hint), cx=x, cy=y, r=radius)
            for hint, (x, y) in zip(hints, places[rows].round(1).tolist(), strict=True)
        )
        dots.append(el(f"g.dots.{colour}", own))
        if group in named:
            y = 14 + named.index(group) * 23
            labels += [
                _number(group, colour, _MAP_WIDTH + 28, y),
                label(_MAP_WIDTH + 46, y, clipped(names[group - 1] if group else lead, WHOLE - _MAP_WIDTH - 50)),
                _number(group, colour, *_densest(places[rows])) if group else None,
            ]
    border = el("rect.grid", x=0.5, y=0.5, width=_MAP_WIDTH, height=_MAP_HEIGHT - 1, rx=8)
    return canvas(WHOLE, _MAP_HEIGHT, border, dots, labels)


def _number(group: int, colour: str, x: float, y: float) -> Element:
    """Colours repeat, and not every reader tells them apart."""
    disc = el("circle.halo", cx=x, cy=y, r=9.5, stroke_width=2.5)
    return el(f"g.label.{colour}", disc, label(x, y, str(group or ""), "middle", "strong.small"))


def _densest(places: Array) -> list[float]:
    """A group may lie in several patches, with its mean in none."""
    some = places[:: len(places) // 300 + 1]
    crowding = np.exp(-np.square(some[:, None] - some).sum(axis=2) / 40**2).sum(axis=1)
    return [float(value) for value in some[crowding.argmax()]]
