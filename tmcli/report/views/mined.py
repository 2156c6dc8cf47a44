"""Rows that were mined."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any
from xml.etree.ElementTree import Element

from tmcli.report.blocks import chips, number, records, table, titled
from tmcli.report.markup import Content, el
from tmcli.report.plots.charts import sparkline
from tmcli.report.wording import written

Json = Mapping[str, Any]
# For each subcommand of `tmcli mine`: its title, and how to read its rows.
MINERS = {
    "keywords": ("Keywords", "The terms that the documents are most about."),
    "phrases": ("Phrases", "Words that stand together far more often than by chance. At an NPMI of 1 they never part."),
    "concordance": ("Concordance", "A word in its contexts."),
    "itemsets": (
        "Terms that occur together",
        "Support is the share of documents with all; lift, how far above chance.",
    ),
    "rules": ("Association rules", "Confidence is how often the rule holds, and lift how far that is above chance."),
    "trends": (
        "Trends",
        "The bars run from the first date to the last. Change is the later half's rate over the earlier's.",
    ),
    "links": ("Links", "Pages by their links or, without links, pairs of terms that meet unusually often."),
    "duplicates": ("Duplicates", "Groups of exact and near copies."),
    "outliers": ("Outliers", "The documents least like the others, and the words that make them so."),
    "relations": ("Relations", "Pairs of names that are related as some known pairs are."),
}
# For each kind of trend: its title, and its own columns.
_TRENDS = {
    "series": ("Over time", ("count", "change")),
    "burst": ("Bursts", ("start", "end", "documents", "lift", "example")),
    "recurring": ("Recurring", ("when", "times", "due", "last", "next", "example")),
    "follows": ("What follows what", ("then", "lag", "unit", "times", "due")),
    "rising": ("Rising", ("count", "change", "example")),
    "falling": ("Falling", ("count", "change", "example")),
}


def listing(rows: Sequence[Json], keys: Sequence[str]) -> Element | None:
    """With lists of terms as chips, and p-values that are too small to hold as a bound."""

    def cell(key: str, value: Any) -> Any:
        if key == "p_value":
            return number("<1e-300" if value < 1e-300 else written(value))
        return chips(value) if isinstance(value, list) and key in ("terms", "if", "then", "anchors") else value

    return records([{key: cell(key, row.get(key)) for key in keys} for row in rows], keys)


def keyness(rows: Sequence[Json]) -> Element | None:
    groups = [[group, chips(row["term"] for row in own)] for group, own in groupby(rows, lambda row: row["group"])]
    return titled("What sets each class apart", table(["class", "terms"], groups))


def trends(rows: Sequence[Json]) -> Iterator[Content]:
    for kind, own in groupby(rows, lambda row: row["kind"]):
        title, keys = _TRENDS[kind]
        drawn = [{**row, "course": sparkline(row["sparkline"])} for row in own]
        yield titled(title, listing(drawn, ("terms", "course", *keys)))


def concordance(rows: Sequence[Json]) -> Element | None:
    lines = [
        el("tr", el("td", row["left"]), el("td", el("mark", row["match"]), row["right"]), el("td", written(row["id"])))
        for row in rows
    ]
    return el("div.scroll", el("table.concordance", el("tbody", lines))) if rows else None
