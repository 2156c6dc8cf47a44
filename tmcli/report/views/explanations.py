"""A model's strongest terms, and single decisions with each word's share highlighted."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from tmcli.explaining.decisions import Reasoning
from tmcli.report.blocks import MOST_ROWS, aside, chips, columns, figure, fold, quotation, records, table, titled
from tmcli.report.markup import Content, el
from tmcli.report.plots.canvas import HALF
from tmcli.report.plots.charts import signed_bars
from tmcli.report.wording import percent, shortened, written

_MOST_PLOTTED, _SHOWN_CHARACTERS, _SHOWN_TERMS, _MOST_LINES = 9, 1000, 8, 400
_FAINTEST = 0.08


def strongest(name: str, groups: Mapping[str, Sequence[tuple[str, float]]]) -> Content:
    """For each class, its terms and their weights."""
    groups = {label: terms for label, terms in groups.items() if terms}
    if len(groups) > _MOST_PLOTTED:
        rows = [[label, chips(term for term, _ in terms)] for label, terms in groups.items()]
        return table(["class", "terms, the strongest first"], rows, MOST_ROWS)
    is_narrow = len(groups) > 2
    plots = {label: signed_bars(terms) if is_narrow else signed_bars(terms, HALF) for label, terms in groups.items()}
    drawn = (figure(f"{name} terms {label}", written(label), plot) for label, plot in plots.items())
    return columns(drawn, narrow=is_narrow)


def structure(lines: Sequence[str]) -> Element | None:
    if not lines:
        return None
    rest = aside(f"The first {_MOST_LINES} of {len(lines):,} lines.") if lines[_MOST_LINES:] else None
    return titled("The model as text", el("pre", "\n".join(line[:400] for line in lines[:_MOST_LINES])), rest)


def decision(
    name: str, title: str, facts: str, text: str, reason: Reasoning, neighbours: Sequence[tuple[str, str, str]]
) -> Element:
    """`neighbours` are the id, text and a remark of training documents."""
    if reason.label is None:
        legend: Content = [el("mark", "Raises"), " and ", el("mark.against", "lowers"), " the prediction"]
    else:
        against = f"for {written(reason.rival)}" if reason.rival else "against it"
        legend = ["Speaks ", el("mark", f"for {written(reason.label)}"), " or ", el("mark.against", against)]
    terms = [(term.term, term.share) for term in reason.terms[:_SHOWN_TERMS]]
    return el(
        "div.card",
        el("h4", title),
        el("small", facts),
        columns(
            el("div", el("p", _highlighted(text, reason), dir="auto"), el("small", legend)),
            figure(f"{name} {title}", f"{title}: the largest shares", signed_bars(terms, HALF)) if terms else None,
        ),
        fold("Nearest training documents", (quotation(*own) for own in neighbours)),
    )


def tagged(title: str, tokens: Sequence[Mapping[str, Any]]) -> Element | None:
    rows = [
        {
            "token": own["token"],
            "tag": own["tag"],
            "probability": percent(own["probability"]),
            "rival": own["rival"],
            "weightiest_features": chips(f"{f['feature']} {f['weight']:+.2f}" for f in own["features"]),
        }
        for own in tokens
    ]
    return fold(f"Token by token: {shortened(title, 100)}", records(rows))


def _highlighted(text: str, reason: Reasoning) -> Iterator[Content]:
    """Of a long text, the stretch around its strongest token."""
    peak = max(reason.highlights, key=lambda token: abs(token.share), default=None)
    done = max(min((peak.start if peak else 0) - _SHOWN_CHARACTERS // 2, len(text) - _SHOWN_CHARACTERS), 0)
    last, text = done + _SHOWN_CHARACTERS, text.translate({9: " ", 13: " "})
    yield "…" * (done > 0)
    for token in sorted(reason.highlights, key=lambda token: token.start):
        weight = abs(token.share / peak.share) if peak and peak.share else 0
        if weight >= _FAINTEST and done <= token.start and token.end <= last:
            yield text[done : token.start]
            style, done = f"--weight:{0.1 + 0.4 * weight:.0%}", token.end
            yield el(
                "mark" + ".against" * (token.share < 0),
                text[token.start : done],
                style=style,
                title=f"{token.share:+.3g}",
            )
    yield text[done:last] + "…" * (last < len(text))
