"""A dendrogram, and the graph of what was made from what."""

from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.report.markup import Content, el
from tmcli.report.plots.canvas import WHOLE, canvas, clipped, label, path
from tmcli.report.theme import hue

_BRANCHES = 700
_BOX_WIDTH, _BOX_HEIGHT, _ACROSS, _DOWN = 168, 46, 228, 58


def dendrogram(nodes: Sequence[Mapping[str, Any]]) -> Element:
    """The root comes first, and is drawn on the left. Heights are scaled between the lowest merge and the highest."""
    heights = [node["height"] for node in nodes if node["children"]] or [0.0]
    low, high, leaves = min(heights), max(heights), sum(not node["children"] for node in nodes)
    step = 30 if leaves <= 24 else 20

    def place(node: Mapping[str, Any]) -> tuple[float, float]:
        share = 0.12 + 0.88 * (node["height"] - low) / (high - low or 1) if node["children"] else 0
        return 8 + (_BRANCHES - 8) * (1 - share), (node["position"] + 0.5) * step

    places, drawn = {node["node"]: place(node) for node in nodes}, list[Content]()
    parents = {child: places[node["node"]][0] for node in nodes for child in node["children"]}
    for node in nodes:
        x, y = places[node["node"]]
        drawn += [path("thin.soft", [(x, y), (x, places[child][1]), places[child]]) for child in node["children"]]
    for node in nodes:
        (x, y), size = places[node["node"]], counted(node["size"], "document")
        colour = "soft" if node["children"] else hue(node["cluster"] - 1)
        drawn.append(el(f"circle.solid.{colour}", el("title", f"{node['name']}: {size}"), cx=x, cy=y, r=4))
        if not node["children"]:
            drawn.append(label(x + 12, y, clipped(f"{node['cluster']}. {node['name']}", WHOLE - _BRANCHES - 70)))
            drawn.append(label(WHOLE, y, f"{node['size']:,}", "end", "soft.small"))
        elif (room := x - parents.get(node["node"], x) - 12) > 60:
            drawn.append(label(x - 7, y - 9, clipped(node["name"], room), "end", "soft.small"))
    return canvas(WHOLE, leaves * step, drawn)


@frozen
class Step:
    name: str
    detail: str
    hint: str
    colour: str
    # The places of its inputs, which come before it.
    inputs: Sequence[int]


def flow(steps: Sequence[Step]) -> Element:
    """Each step stands to the right of its inputs, and no higher than the first of them."""
    cells: list[tuple[int, int]] = []
    for step in steps:
        column = max((cells[n][0] + 1 for n in step.inputs), default=0)
        row = min((cells[n][1] for n in step.inputs), default=0)
        while (column, row) in cells:
            row += 1
        cells.append((column, row))
    corners, lines, boxes = [(c * _ACROSS + 1, r * _DOWN + 1) for c, r in cells], list[Content](), list[Content]()
    for step, (x, y) in zip(steps, corners, strict=True):
        for start, level in (corners[n] for n in step.inputs):
            bend, (first, last) = x - (_ACROSS - _BOX_WIDTH) / 2, (v + _BOX_HEIGHT / 2 for v in (level, y))
            lines.append(
                el("path.thin.soft", d=f"M{start + _BOX_WIDTH} {first}C{bend} {first} {bend} {last} {x} {last}")
            )
        boxes.append(
            el(
                f"g.{step.colour}",
                el("title", step.hint),
                el("rect.box", x=x, y=y, width=_BOX_WIDTH, height=_BOX_HEIGHT, rx=7),
                label(x + 10, y + 15, clipped(step.name, _BOX_WIDTH - 22), style="strong"),
                label(
                    x + 10,
                    y + 32,
                    clipped(step.detail, _BOX_WIDTH - 6),
                    style="small." + ("soft" if step.colour == "rule" else "tinted"),
                ),
            )
        )
    width, height = (max(corner[axis] for corner in corners) for axis in (0, 1))
    return canvas(width + _BOX_WIDTH + 1, height + _BOX_HEIGHT + 1, lines, boxes)
