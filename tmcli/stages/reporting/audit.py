"""What the audit finds."""

from dataclasses import asdict

from tmcli.phrasing import counted
from tmcli.report.blocks import Section, aside, fold, notice, paragraph, records, table, tile
from tmcli.report.markup import Content, el
from tmcli.report.wording import capital, shortened, spoken, written
from tmcli.stages.audit import audit
from tmcli.stages.audits.findings import Audit
from tmcli.stages.reporting.subject import Subject

# Checking labels fits several models, so those of a larger corpus are checked only on request.
MOST_TOKENS, MOST_DOCUMENTS = 2_000_000, 20_000
_ON_REQUEST = "in a corpus of this size, only `tmcli report --full` looks for them"
_TITLES = {"empty_ids": "Empty documents", "foreign": "Other languages", "leaks": "Leaks into test"}


def fill(subject: Subject, section: Section) -> None:
    lengths = subject.tokens.all_lengths
    is_quick = subject.corpus.choices.tagged or (lengths.sum() <= MOST_TOKENS and len(lengths) <= MOST_DOCUMENTS)
    left_out = None if is_quick or subject.request.full else _ON_REQUEST
    found = audit(subject.pipeline, subject.given, subject.request.top, labels_left_out=left_out)
    if subject.model and subject.stale(subject.model):
        section.add(
            aside("The audit is of the corpus as it is now; stale inputs were made again for it, and not kept.")
        )
    _show(section, found)


def _show(section: Section, found: Audit) -> None:
    section.tiles.append(tile("audit findings", len(found.findings)))
    if not found.findings:
        section.add(notice(f"the audit finds nothing amiss in {counted(found.documents, 'document')}", "good"))
        section.conclude("The checks that were made find nothing amiss.", "good")
    checks = dict.fromkeys(finding.check for finding in found.findings)
    for check in checks:
        own = [finding for finding in found.findings if finding.check == check]
        for finding in own:
            section.conclude(finding.summary, "warn")
        told = [(notice(finding.summary), paragraph(finding.advice)) for finding in own]
        section.add(el("h3", _TITLES.get(check) or capital(spoken(check))), told, _details(found, check))
    if "suspect_labels" not in checks:
        section.add(fold("No label is likely to be wrong. These fit least", _details(found, "suspect_labels")))
    if found.not_checked.get("suspect_labels") == _ON_REQUEST:
        section.conclude(f"Not checked for wrong labels: {_ON_REQUEST}.")
    section.add(aside(f"Not checked for {spoken(check)}: {why}.") for check, why in found.not_checked.items())


def _details(found: Audit, check: str) -> Content:
    if check == "rare_classes":
        return table(["class", "distinct training texts"], [*found.rare_classes.items()])
    if check == "empty_ids":
        return aside(f"Their ids: {written(found.empty_ids)}.")
    rows = [asdict(own) for own in getattr(found, check)]
    for row in rows:
        row.pop("other_ids", None)
        if "ids" in row:
            row["ids"] = [*row["ids"][:3], *["…"] * (len(row["ids"]) > 3)]
        if examples := row.pop("examples", None):
            row["example"] = "; ".join(
                f"{shortened(e['value'], 80) or '(empty)'} → {e['label']} ({e['documents']:,})" for e in examples[:3]
            )
    return records(rows)
