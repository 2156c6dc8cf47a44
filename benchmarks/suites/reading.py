"""How fast `ingest` reads each table format, and what more cores gain on an archive of raw mail."""

import json
import os
from pathlib import Path

from benchmarks.contender import Contender, Scores, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, write_formats
from benchmarks.race import Race
from benchmarks.targets import faster_than, throughput

CORPORA = ["imdb", "spamassassin"]

SUFFIXES = {"CSV": "csv", "TSV": "tsv", "JSON Lines": "jsonl", "JSON array": "json", "Parquet": "parquet"}


def count_documents(stdout: str) -> Scores:
    """Shown so that a reader cannot look fast by dropping rows."""
    return {"documents": json.loads(stdout)["documents"]}


def ingest(variant: str, *arguments: str | Path) -> Contender:
    return Contender(f"tmcli ingest, {variant}", [tmcli("ingest", *arguments, "--json")], count_documents)


def plan(corpus: Corpus, scratch: Path) -> Race:
    if corpus.name == "spamassassin":
        archive = corpus.folder / "messages.tar.gz"
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        serial = ingest("one job", archive, "--jobs", "1")
        parallel = ingest(f"all {cores} cores", archive, "--jobs", str(cores))
        return Race([parallel, serial], [faster_than(parallel.name, serial.name, None)])

    paths = {name: scratch / f"{corpus.name}.{suffix}" for name, suffix in SUFFIXES.items()}
    megabytes = in_child_process(write_formats, [corpus.train, corpus.test], list(paths.values()))
    contenders = [ingest(name, path) for name, path in paths.items()]
    targets = [throughput(contender.name, megabytes, 50) for contender in contenders]
    return Race(contenders, targets, notes=[f"Each file holds both parts: {megabytes:.1f} MB of text."])
