"""Tables of shaded cells: a confusion matrix or any other, and the grid of a self-organising map."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.report.markup import Content, el
from tmcli.report.plots.canvas import WHOLE, canvas, clipped, label, room_for, text_width
from tmcli.report.theme import hue
from tmcli.report.wording import shortened


@frozen
class Cell:
    text: str
    # From 0 to 1.
    shade: float
    hint: str
    colour: str = hue(0)
    href: str | None = None


def heatmap(
    rows: Sequence[str], columns: Sequence[str], cells: Mapping[tuple[int, int], Cell], titles: tuple[str, str]
) -> Element:
    """`titles` say what the rows and the columns are."""
    left, longest = room_for(rows, 230) + 30, room_for(columns, 170)
    needed = max((text_width(cell.text) for cell in cells.values()), default=0) + 8
    wide = max(min(max(360 / len(columns), 40), 110, (WHOLE - left - 80) / len(columns)), needed)
    tall, is_turned = min(max(220 / len(rows), 24), 64), longest > wide - 4
    top, overhang = (longest * 0.72 + 38, max(longest * 0.72 - wide / 2, 0) + 4) if is_turned else (42, 0)
    right, bottom = left + wide * len(columns), top + tall * len(rows)
    drawn: list[Content] = [
        el("rect.blank", x=left, y=top, width=right - left, height=bottom - top),
        label(7, (top + bottom) / 2, titles[0], "middle", "soft", -90),
        label((left + right) / 2, 8, titles[1], "middle", "soft"),
        (label(left - 8, top + (n + 0.5) * tall, clipped(name, 230), "end") for n, name in enumerate(rows)),
    ]
    for n, name in enumerate(columns):
        anchor, turn = (None, -45) if is_turned else ("middle", 0)
        drawn.append(label(left + (n + 0.5) * wide, top - 10, clipped(name, 170), anchor, turn=turn))
    for (row, column), cell in cells.items():
        x, y = left + column * wide, top + row * tall
        # Ink would not be legible on a fuller shade.
        opacity = 0.05 + cell.shade * 0.5
        box = el(f"rect.solid.{cell.colour}", x=x + 1, y=y + 1, width=wide - 2, height=tall - 2, fill_opacity=opacity)
        text = label(x + wide / 2, y + tall / 2, cell.text, "middle", "strong" * (cell.shade > 0.5))
        drawn.append(el("a" if cell.href else "g", el("title", cell.hint), box, text, href=cell.href))
    return canvas(right + overhang, bottom, drawn)


def map_cells(grid: Sequence[Sequence[Mapping[str, Any] | None]]) -> Element:
    """Each cell is a cluster's details, shaded by its size, with as much of its exemplar as fits."""
    wide, largest = min(max(WHOLE / len(grid[0]), 90), 270), max(c["size"] for row in grid for c in row if c)
    tall, letters = (112 if wide > 150 else 84), int(wide / 6.4) - 2

    def drawn(cluster: Mapping[str, Any] | None) -> Iterator[Element]:
        style, opacity = (f"solid.{hue(0)}", 0.06 + 0.26 * cluster["size"] / largest) if cluster else ("blank", 1)
        yield el(f"rect.{style}", x=2, y=2, width=wide - 4, height=tall - 4, rx=6, fill_opacity=opacity)
        if cluster:
            exemplar = "".join(shortened(own["text"], 200) for own in cluster["typical"][:1])
            yield el("title", f"{cluster['name']}\n{exemplar}")
            lines = [(line, "strong") for line in textwrap.wrap(cluster["name"], letters - 2)[: 2 if wide > 150 else 3]]
            lines.append((f"no. {cluster['cluster']} · {counted(cluster['size'], 'document')}", "small"))
            if wide > 150:
                lines += [
                    (line, "small") for line in textwrap.wrap(f"“{exemplar}”", letters, max_lines=3, placeholder="…")
                ]
            yield from (label(10, 16 + 16 * n, clipped(text, wide - 14), style=s) for n, (text, s) in enumerate(lines))

    cells = (
        el("g", drawn(cluster), transform=f"translate({column * wide:.1f} {row * tall})")
        for row, clusters in enumerate(grid)
        for column, cluster in enumerate(clusters)
    )
    return canvas(wide * len(grid[0]), tall * len(grid), cells)
