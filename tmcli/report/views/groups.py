"""Clusters and topics, from their summaries."""

from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from tmcli.phrasing import counted
from tmcli.report.blocks import aside, chips, columns, figure, fold, notice, quotation, records, tile, tiles
from tmcli.report.markup import Content, el
from tmcli.report.plots import grids, points, trees
from tmcli.report.plots.canvas import HALF, Axis
from tmcli.report.plots.charts import Curve, curves, signed_bars
from tmcli.report.theme import hue
from tmcli.report.wording import percent, shortened, spoken, written

Json = Mapping[str, Any]
_MOST_CARDS, _MOST_SHADED, _MOST_NODES, _MOST_CELLS = 24, 30, 399, 400
_MEANINGS = {
    "nmi": "agreement with the labels",
    "purity": "in their cluster's main class",
    "adjusted_rand": "0 is chance",
    "silhouette": "separation, from −1 to 1",
    "cohesion": "mean cosine with the centre",
    "coherence": "NPMI of the top terms",
    "diversity": "top terms that are distinct",
}


def opening(kind: str, summary: Json) -> Content:
    """`kind` is "clusters" or "topics"."""
    scores = [tile(spoken(k), v, _MEANINGS.get(k)) for k, v in summary["metrics"].items() if v is not None]
    told = f"Found by the method {summary['method']} in {counted(summary['documents'], 'document')}"
    told += f"; unassigned: {summary['unassigned']:,}" * bool(summary["unassigned"])
    return [aside(f"{told}."), [notice(w) for w in summary["warnings"]], tiles([tile(kind, summary[kind]), *scores])]


def document_map(name: str, documents: Sequence[Json], summary: Json) -> Element:
    caption = (
        f"Each dot is one of a sample of {counted(len(documents), 'text')}; point at it to read it. Similar texts lie"
        " close together (t-SNE), but the sizes of patches and the gaps between them mean little."
    )
    plot = points.document_map(documents, [own["name"] for own in summary["details"]])
    return figure(f"{name} map", "Map of the documents", plot, caption)


def dendrogram(name: str, nodes: Sequence[Json]) -> Element | None:
    if len(nodes) > _MOST_NODES:
        return aside("The tree has too many leaves to draw; `tmcli cluster -k 50` cuts it higher.")
    caption = "The further right two branches join, the more alike they are."
    return figure(f"{name} dendrogram", "Dendrogram", trees.dendrogram(nodes), caption) if nodes[1:] else None


def map_grid(name: str, grid: Sequence[Sequence[Json | None]]) -> Element | None:
    if sum(map(len, grid)) > _MOST_CELLS:
        return aside(f"The self-organising map has over {_MOST_CELLS} cells, which is too many to draw.")
    caption = "Neighbouring cells hold similar documents. Point at a cell to read its exemplar."
    return figure(f"{name} grid", "Self-organising map", grids.map_cells(grid), caption) if grid else None


def cluster_cards(summary: Json) -> Content:
    def card(own: Json) -> Element:
        facts = f"{counted(own['size'], 'document')} · {percent(own['size'] / summary['documents'])}"
        words = chips([*own["terms"], *own["phrases"][:3]])
        return _card(own["cluster"], own, f"{facts} · cohesion {written(own['cohesion'])}", words)

    return _cards([*map(card, summary["details"][:_MOST_CARDS])], summary, ("cluster", "name", "size", "terms"))


def topic_cards(name: str, summary: Json) -> Content:
    def card(own: Json) -> Element:
        facts = f"{percent(own['share'])} of the corpus · coherence {written(own['coherence'])}"
        plot = signed_bars([*zip(own["terms"], own["weights"], strict=True)][:8], is_signed=False)
        drawn = figure(f"{name} topic {own['topic']}", f"Topic {own['topic']}: {own['name']}", plot)
        return _card(own["topic"], own, facts, [drawn, chips(own["phrases"][:4])])

    return _cards([*map(card, summary["details"][:_MOST_CARDS])], summary, ("topic", "name", "share", "terms"))


def by_class(name: str, summary: Json) -> Element | None:
    if not (found := summary.get("by_class")):
        return None
    counts = found["clusters"][:_MOST_SHADED]
    largest = sorted(range(len(found["classes"])), key=lambda n: -sum(row[n] for row in counts))[:_MOST_SHADED]
    rows, classes = _numbered(summary), [found["classes"][n] for n in sorted(largest)]
    cells = {
        (row, column): grids.Cell(
            f"{own[n]:,}", own[n] / sum(own), f"{rows[row]}: {own[n]:,} of {written(classes[column])}"
        )
        for row, own in enumerate(counts)
        for column, n in enumerate(sorted(largest))
        if own[n]
    }
    is_cut = max(len(found["clusters"]), len(found["classes"])) > _MOST_SHADED
    caption = "The labels played no part in the clustering." + f" Only the {_MOST_SHADED} largest each way." * is_cut
    return figure(
        f"{name} by class", "Clusters and classes", grids.heatmap(rows, classes, cells, ("cluster", "class")), caption
    )


def choice_of_k(name: str, summary: Json) -> Element | None:
    if len(tried := sorted((own["k"], own["modularity"]) for own in summary["curve"])) < 2:
        return None
    across, up = (
        Axis.around("clusters", (k for k, _ in tried), whole=True),
        Axis.around("modularity", (m for _, m in tried)),
    )
    plot = curves([Curve("", tried, [f"k = {k}: {written(score)}" for k, score in tried])], across, up, HALF)
    return figure(f"{name} choice of k", "How the number of clusters was chosen", plot)


def topic_shares(name: str, summary: Json, shares: Json) -> Element | None:
    groups = shares["groups"][: _MOST_SHADED + 1]
    if len(groups) < 2:
        return None
    rows, names = _numbered(summary), [own["group"] or "(none)" for own in groups]
    highest = max(max(own["shares"]) for own in groups)
    cells = {
        (row, column): grids.Cell(
            f"{share * 100:.0f}", share / highest, f"{rows[row]}: {percent(share)} in {written(names[column])}"
        )
        for column, own in enumerate(groups)
        for row, share in enumerate(own["shares"][: len(rows)])
        if share >= 0.005
    }
    caption = "Per cent of each column." + f" The first {len(groups)} columns." * (len(groups) < len(shares["groups"]))
    plot = grids.heatmap(rows, names, cells, ("topic", shares["by"]))
    return figure(f"{name} by {shares['by']}", f"Topics by {shares['by']}", plot, caption)


def _numbered(summary: Json) -> list[str]:
    return [f"{n}. {shortened(own['name'], 60)}" for n, own in enumerate(summary["details"][:_MOST_SHADED], 1)]


def _card(number: int, own: Json, facts: str, words: Content) -> Element:
    quoted = [quotation(document["id"], document["text"], most=160) for document in own["typical"]]
    title = el("h4", el(f"i.{hue(number - 1)}"), f"{number}. {written(own['name'])}")
    return el("div.card", title, el("small", facts), words, fold("Typical documents", quoted))


def _cards(cards: Sequence[Element], summary: Json, keys: Sequence[str]) -> Content:
    rest = summary["details"][len(cards) :]
    return [columns(cards, narrow=True), fold(f"The other {len(rest):,}", records(rest, keys))]
