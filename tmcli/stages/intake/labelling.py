"""Merges the spellings of a label, and applies the corrections that `tmcli label` recorded."""

from collections import Counter
from collections.abc import Collection

import polars as pl

from tmcli.evaluation.names import label_key
from tmcli.frozen import frozen
from tmcli.phrasing import listed
from tmcli.stages.intake.table import Table


@frozen
class Correction:
    id: str
    fingerprint: int
    # Labels or a target; `replaced` is what the ingested file said.
    value: list[str] | float
    replaced: list[str] | float | None
    source: str


def merge_spellings(table: Table, established: Collection[str], warnings: list[str]) -> None:
    """Labels that differ only in case or spacing become the established spelling, or else the commonest."""
    sizes = table.labellings.sizes(table.frame["labelling"])
    spellings: dict[str, list[str]] = {}
    for label in sorted(sizes, key=lambda label: (label not in established, -sizes[label], label.swapcase())):
        spellings.setdefault(label_key(label), []).append(label)
    merged = {other: first for first, *others in spellings.values() for other in others}
    if not merged:
        return
    for first, *others in spellings.values():
        if others:
            warnings.append(f"read {listed(others)} as the label {first!r}")
    sets = [tuple(dict.fromkeys(merged.get(label, label) for label in labels)) for labels in table.labellings.sets]
    table.frame = table.frame.with_columns(table.labellings.numbers([*sets]).gather(table.frame["labelling"]))


def note_spellings(table: Table, warnings: list[str]) -> None:
    """For tags, which are not merged: some tag sets tell `n` from `N`."""
    labels = table.labellings.sizes(table.frame["labelling"])
    counts = Counter(map(label_key, labels))
    if alike := sorted((label for label in labels if counts[label_key(label)] > 1), key=label_key):
        warnings.append(f"the tags {listed(alike)} differ only in case or spacing, and are kept apart")


def rows_of(table: Table, ids: list[str]) -> list[int | None]:
    rows = pl.Series(ids, dtype=pl.String).replace_strict(
        table.frame["id"], pl.arange(len(table.frame), eager=True), default=None
    )
    return rows.to_list()


def values_at(table: Table, rows: list[int]) -> list[list[str] | float | None]:
    """The labels or target that each row has now."""
    found = table.frame[rows]
    pairs = zip(table.labellings.sets_of(found["labelling"]), found["target"].to_list(), strict=True)
    return [sorted(labels) if target is None and labels is not None else target for labels, target in pairs]


def apply(table: Table, corrections: list[Correction], rows: list[int]) -> None:
    if not corrections:
        return
    values = [correction.value for correction in corrections]
    labels = table.labellings.numbers([tuple(value) if isinstance(value, list) else None for value in values])
    targets = pl.Series([None if isinstance(value, list) else value for value in values], dtype=pl.Float64)
    table.frame = table.frame.with_columns(
        table.frame["labelling"].clone().scatter(rows, labels),
        table.frame["target"].clone().scatter(rows, targets),
        table.frame["label_source"].clone().scatter(rows, [correction.source for correction in corrections]),
    )


def carry_over(table: Table, corrections: list[Correction]) -> list[Correction]:
    """Apply again each correction whose document still has the id, text and label that it had."""
    found = [
        (c, row)
        for c, row in zip(corrections, rows_of(table, [c.id for c in corrections]), strict=True)
        if row is not None
    ]
    current = values_at(table, [row for _, row in found])
    fingerprints = table.frame["fingerprint"][[row for _, row in found]].to_list()
    holding = [
        (correction, row)
        for (correction, row), value, own in zip(found, current, fingerprints, strict=True)
        if own == correction.fingerprint and value in (correction.replaced, correction.value)
    ]
    apply(table, [correction for correction, _ in holding], [row for _, row in holding])
    return [correction for correction, _ in holding]
