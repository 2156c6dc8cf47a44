"""Puts the documents that are read into a corpus: shards, labels, ids, and a summary."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import orjson
import polars as pl

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.parallel import Workers
from tmcli.phrasing import counted
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json
from tmcli.readers.documents import Choices, Documents
from tmcli.readers.reading import Reading
from tmcli.readers.roles import NONE
from tmcli.stages import sources
from tmcli.stages.intake import labelling
from tmcli.stages.intake.building import CORRECTIONS, stored_corrections
from tmcli.stages.intake.identity import Identities
from tmcli.stages.intake.layers import refuse_mixed_layers
from tmcli.stages.intake.shards import Written, in_shards, sample_of, write_shard
from tmcli.stages.intake.table import Table
from tmcli.stages.options import IngestOptions
from tmcli.stages.stored.corpus import Corpus

REJECTED = "rejected.jsonl"


def assemble(
    inputs: Iterable[tuple[str | None, Reading]],
    options: IngestOptions,
    previous: Artifact | None,
    workers: Workers,
    out: Draft,
) -> Json:
    """Each of the `inputs` has the part that its documents are put in."""
    base = Corpus(previous) if previous and options.append else None
    table = Table.copy_of(base, out) if base else Table(out)
    held, first_shard = len(table.frame), table.shard_count
    readings: list[Reading] = []

    def shards() -> Iterator[partial[Written]]:
        shard = first_shard
        for part, reading in inputs:
            readings.append(reading)
            start, shorten = shard, sources.short_names(reading.paths)
            for documents in in_shards(followed(reading)):
                yield partial(write_shard, out, shard, documents, reading.choices, part, shorten)
                shard += 1
            if shard == start:
                bad = f", only {counted(len(reading.rejected), 'malformed record')}" if reading.rejected else ""
                raise InputError(f"{', '.join(reading.paths)}: there are no documents{bad}")

    written = workers.each(lambda write: write(), shards())
    _extend(table, written)
    if table.frame["empty"].all():
        raise InputError(f"{', '.join(readings[0].paths)}: every text is empty; name the right column with --text")
    if table.frame["target"].count() and table.frame["labelling"].count():
        raise InputError("some documents have classes and others numbers; name the column with --label or --target")

    choices = readings[0].choices
    warnings = list(dict.fromkeys(note for reading in readings for note in reading.notes))
    labelled = [own for own in (base and base.choices, *(reading.choices for reading in readings)) if own and own.label]
    if len({own.tagged for own in labelled}) > 1:
        raise InputError("some files label whole documents, and others tokens or spans; make a corpus of each kind")
    if choices.tagged:
        refuse_mixed_layers(table, pl.concat(shard.paths for shard in written))
        labelling.note_spellings(table, warnings)
    else:
        labelling.merge_spellings(table, base.truth.classes if base else (), warnings)
    known_hashes = {number: shard.content_ids for number, shard in enumerate(written, first_shard)}
    identities = Identities(table, held, options.on_duplicate, warnings, known_hashes)
    identities.settle(choices.id, options.reading.id in (None, NONE), bool(base and base.facts["has_given_ids"]))
    _keep_corrections(table, previous, options, warnings)

    multi_label = any(reading.choices.multi_label for reading in readings) or bool(base and base.choices.multi_label)
    facts: Json = {
        "choices": asdict(replace(_completed(base.choices, choices) if base else choices, multi_label=multi_label)),
        "has_given_ids": base.facts["has_given_ids"] if base else identities.uses_given_ids,
        "columns": list(
            dict.fromkeys([*(base.facts["columns"] if base else ()), *(c for w in written for c in w.columns)])
        ),
        "sample": base.facts["sample"] if base else sample_of([shard.sample for shard in written]),
    }
    if not facts["has_given_ids"]:
        facts["choices"]["id"] = None
    summary = table.write(facts, workers)
    rejected = [record for reading in readings for record in reading.rejected]
    if rejected:
        out.write(REJECTED, b"".join(orjson.dumps(record) + b"\n" for record in rejected))
    if summary["empty"]:
        warnings.append(f"the text is empty in {counted(summary['empty'], 'document')}")
    added = sum(len(shard.frame) for shard in written) - identities.skipped - identities.dropped
    counts = {"added": added, "skipped": identities.skipped, "dropped": identities.dropped, "rejected": len(rejected)}
    return {**summary, **counts, "warnings": warnings}


def followed(reading: Reading, task: str = "Reading") -> Iterator[Documents]:
    with feedback.progress(task, reading.bytes_total) as advance:
        for documents in reading:
            advance(reading.bytes_read)
            yield documents


def _extend(table: Table, written: list[Written]) -> None:
    frames, threads, start = [table.frame], [table.threads], len(table.frame)
    for shard in written:
        frames.append(shard.frame.with_columns(table.labellings.numbers(shard.labels)))
        threads.append(shard.threads + np.array([start, 0]))
        start += len(shard.frame)
    table.frame, table.threads = pl.concat(frames, rechunk=True), np.concatenate(threads)


def _completed(old: Choices, new: Choices) -> Choices:
    old = replace(old, tagged=old.tagged or new.tagged, spans=old.spans or new.spans)
    return replace(old, label=old.label or new.label, target=old.target or new.target, date=old.date or new.date)


def _keep_corrections(table: Table, previous: Artifact | None, options: IngestOptions, warnings: list[str]) -> None:
    corrections = stored_corrections(previous) if previous and not options.discard_labels else []
    if not corrections:
        return
    kept = labelling.carry_over(table, corrections)
    if kept:
        table.out.write_json(CORRECTIONS, kept)
    if kept and not options.append:
        warnings.append(f"kept {counted(len(kept), 'label')} set by `tmcli label`; --discard-labels would drop them")
    if previous and (lost := len(corrections) - len(kept)):
        warnings.append(
            f"left {counted(lost, 'label')} set by `tmcli label` behind in {previous.ref}: the document is gone, or"
            " its text or label has changed in the file"
        )
