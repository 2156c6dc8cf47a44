import shutil
import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tmcli.cli.common import Common, CorpusRef, FeaturesRef, ModelRef, Seed, SplitRef, TokensRef, refs
from tmcli.cli.output import Output
from tmcli.cli.reading import ReadFlags
from tmcli.errors import InputError
from tmcli.escaping import inert
from tmcli.phrasing import counted

if TYPE_CHECKING:
    from tmcli.stages.audits.findings import Audit

_SHOWN_CHARACTERS, _SHOWN_IDS = 100, 4
_GROUP_COLUMNS = ("documents", "similarity", "labels", "ids", "text")
_COLUMNS = {
    "suspect_labels": ("id", "part", "label", "suggested", "doubt", "text"),
    "leaks": ("id", "train_id", "similarity", "text"),
    "shortcuts": ("kind", "name", "accuracy", "example"),
    "copies": _GROUP_COLUMNS,
    "conflicting_labels": _GROUP_COLUMNS,
    "foreign": ("id", "language", "text"),
}


def command(
    paths: Annotated[
        list[str] | None, Argument(metavar="[PATH...]", help="New documents, or another corpus, to check for drift.")
    ] = None,
    *,
    top: Annotated[int, Option(min=0, metavar="N", help="Documents to list for each finding; 0 for all.")] = 20,
    seed: Seed = 0,
    corpus: CorpusRef = None,
    split: SplitRef = None,
    tokens: TokensRef = None,
    features: FeaturesRef = None,
    model: ModelRef = None,
    reading: ReadFlags,
    common: Common,
) -> None:
    """Look for wrong labels, copies, leaks into test, shortcuts, rare classes, odd documents and drift.

    \b
    tmcli audit
    tmcli audit --top 100 --json
    tmcli audit this_week.csv
    """
    from tmcli.stages.audit import audit

    if reading != ReadFlags() and not paths:
        raise InputError("reading flags such as --text describe new documents; name their file, or drop the flags")
    given = refs(corpus=corpus, split=split, tokens=tokens, features=features, model=model)
    with common.pipeline() as pipeline:
        found = audit(pipeline, given, top or None, new=paths or (), reading=reading.options(), seed=seed)
    if common.json:
        common.out.record(asdict(found))
    else:
        render(common.out, found)


def render(out: Output, audit: "Audit") -> None:
    out.line(f"{counted(audit.documents, 'document')}, {counted(len(audit.findings), 'finding')}")
    checks = dict.fromkeys(finding.check for finding in audit.findings)
    for check in checks:
        for finding in (finding for finding in audit.findings if finding.check == check):
            out.line()
            _paragraph(out, finding.summary, "")
            _paragraph(out, finding.advice, "  ")
        _details(out, audit, check)
    if audit.suspect_labels and "suspect_labels" not in checks:
        out.line()
        out.line("No label is likely to be wrong. These fit least:")
        _details(out, audit, "suspect_labels")
    if audit.drift and "drift" not in checks and "drift" not in audit.not_checked:
        out.line()
        out.line(f"No clear drift in {counted(audit.drift.documents, 'new document')}.")
    if audit.not_checked:
        out.table(("not checked", "why"), list(audit.not_checked.items()))


def _paragraph(out: Output, text: str, indent: str) -> None:
    width = min(shutil.get_terminal_size().columns, 110)
    for line in textwrap.wrap(inert(text), width - 2, break_on_hyphens=False) if out.is_terminal else [text]:
        out.line(indent + line)


def _details(out: Output, audit: "Audit", check: str) -> None:
    if check in _COLUMNS:
        out.table(_COLUMNS[check], [[_cell(row, name) for name in _COLUMNS[check]] for row in getattr(audit, check)])
    elif check == "rare_classes":
        out.table(("label", "texts"), list(audit.rare_classes.items()))
    elif check == "empty_ids":
        out.facts({"ids": audit.empty_ids})
    elif audit.drift:
        words, labels = audit.drift.words, audit.drift.labels
        rows = [("median words", *map(round, audit.drift.median_words.values()))]
        rows.append(("unknown words", *map(words.unknown_words.get, ("train", "new"))))
        rows += [(f"word {row['word']}", row["train"], row["new"]) for row in (*words.rising, *words.falling)]
        if labels and labels.is_clear:
            rows += [(f"label {row['label']}", row["train"], row["new"]) for row in labels.changes]
        out.table(("", "train", "new"), rows)


def _cell(row: Any, name: str) -> Any:
    if name == "example":
        example = row.examples[0]
        return f"{example['value'][:_SHOWN_CHARACTERS]} → {example['label']} ({example['documents']:,})"
    value = getattr(row, name)
    if name == "ids" and len(value) > _SHOWN_IDS:
        return [*value[:_SHOWN_IDS], "…"]
    return value[:_SHOWN_CHARACTERS] if name == "text" else value
