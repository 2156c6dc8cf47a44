"""Explanations, for a terminal or a pipe."""

import re

from tmcli import feedback
from tmcli.cli.output import Marked, Output
from tmcli.explaining.decisions import Reasoning
from tmcli.stages.explain import Explanation, Overview

_SHOWN_CHARACTERS, _NEIGHBOUR_CHARACTERS = 2000, 100
# From the least part of the strongest token's share, to the styles for and against. Not by colour alone.
_STYLES = [(0.5, "bold reverse green", "bold reverse underline red"), (0.15, "bold green", "underline red")]
_SPACE = re.compile(r"[\t\r\n]")


def show_overview(out: Output, overview: Overview) -> None:
    if not overview.exact:
        feedback.note(f"a {overview.learner} model has no weights; these tell how each term alone sways it")
    groups = [(own.label or "higher", own.terms) for own in overview.classes]
    if len(overview.classes) == 1:
        (only,) = overview.classes
        groups.append((f"not {only.label}" if only.label else "lower", only.against))
    if out.is_terminal:
        rows = [[name, ", ".join(f"{t.term} {t.weight:+.2f}" for t in terms)] for name, terms in groups]
        out.table(["for", "strongest terms"], rows)
    else:
        cells = ({"for": name, **vars(term)} for name, terms in groups for term in terms)
        out.rows(cells, ["for", "term", "weight"])
    for line in ["", *overview.structure] if overview.structure else ():
        out.line(line)


def show_explanation(out: Output, found: Explanation, top: int, *, is_first: bool) -> None:
    if not is_first:
        out.line()
    answer = {name: cell for name, cell in found.prediction.items() if name != "no_evidence"}
    out.facts({"id": found.id, "part": found.part, "true": found.true, **answer})
    if found.prediction["no_evidence"]:
        feedback.note("the text has no term that the model knows")
    if is_first and not found.reasons[0].exact:
        feedback.note("the model is not linear, so the shares are estimates; they still add up to its score")
    for reason in found.reasons:
        _show_reason(out, found.text, reason, top)
    out.table(["decided by"], [[step] for step in found.steps])
    rows = [[n.id, n.similarity, n.true, " ".join(n.text.split())[:_NEIGHBOUR_CHARACTERS]] for n in found.neighbours]
    out.table(["id", "similarity", "true", "text"], rows, "Nearest training documents")


def _show_reason(out: Output, text: str, reason: Reasoning, top: int) -> None:
    rival = f" against {reason.rival}" if reason.rival else ""
    question = "predicted value" if reason.label is None else f"log-odds of {reason.label}{rival}"
    rows: list[list[object]] = [[term.term, term.count or None, term.share] for term in reason.terms[:top]]
    if rest := reason.terms[top:]:
        rows.append([f"({len(rest):,} more)", None, sum(term.share for term in rest)])
    rows += [["(with no term)", None, reason.base], [f"= {question}", None, reason.score]]
    out.table(["term", "times", "share"], rows)
    out.table(["absent, and would tell against", "mean share in train"], [[t.term, t.share] for t in reason.absent])
    if reason.highlights:
        legend = "green speaks for it, underlined red against" if out.is_terminal else "[+for] and [-against]"
        out.table([f"text: {legend}"], [[_marked(text, reason, in_colour=out.is_terminal)]])


def _marked(text: str, reason: Reasoning, *, in_colour: bool) -> Marked | str:
    """Of a long text, the stretch around its strongest token."""
    strongest = max(reason.highlights, key=lambda token: abs(token.share))
    first = max(min(strongest.start - _SHOWN_CHARACTERS // 2, len(text) - _SHOWN_CHARACTERS), 0)
    last, lead = first + _SHOWN_CHARACTERS, "…" * (first > 0)
    shown, shift = lead + _SPACE.sub(" ", text[first:last]) + "…" * (last < len(text)), len(lead) - first
    marks = []
    for token in reason.highlights:
        styles = [pair for least, *pair in _STYLES if abs(token.share) >= least * abs(strongest.share)]
        if styles and first <= token.start and token.end <= last:
            marks.append((token.start + shift, token.end + shift, token.share < 0, styles[0]))
    if in_colour:
        return Marked(shown, [(start, end) for start, end, _, _ in marks], [pair[side] for _, _, side, pair in marks])
    for start, end, is_against, _ in reversed(marks):
        shown = f"{shown[:start]}[{'+-'[is_against]}{shown[start:end]}]{shown[end:]}"
    return shown
