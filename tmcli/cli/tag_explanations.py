"""Explanations of a tagger, for a terminal, a pipe or JSON."""

from tmcli.cli.output import Output
from tmcli.project.manifest import Json


def show_tagger(out: Output, overview: Json) -> None:
    if out.json:
        out.record(overview)
    else:
        rows = ({"for": own["label"], **term} for own in overview["classes"] for term in own["terms"])
        out.rows(rows, ["for", "term", "weight"])


def show_tags(out: Output, found: Json) -> None:
    if out.json:
        out.record(found)
        return
    spans = [f"{own['text']} ({own['label']} {own['confidence']:.2f})" for own in found["spans"]]
    out.facts({"id": found["id"], "part": found["part"], "text": " ".join(found["text"].split()), "spans": spans})
    is_known = any("true" in own for own in found["reasons"])
    columns = ["token", *["true"] * is_known, "tag", "probability", "rival"]
    rows = [
        [*map(own.get, columns), "; ".join(f"{one['feature']} {one['weight']:+.2f}" for one in own["features"])]
        for own in found["reasons"]
    ]
    out.table([*columns, "for the tag, against the rival"], rows)
