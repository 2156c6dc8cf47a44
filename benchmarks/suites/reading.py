"""`ingest` of each format, beside a script that reads it with the usual library and saves the table."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, Scores, tmcli
from benchmarks.corpus import Corpus
from benchmarks.formats import write_formats, write_mailboxes
from benchmarks.inputs import in_child_process
from benchmarks.race import Race
from benchmarks.targets import faster_than, throughput

# By corpus and number of documents: the files to write, each with its peers. A packed one follows its original.
WRITTEN = {
    "imdb": {
        50_000: {
            "rows.csv": ["csv", "polars"],
            "rows.tsv": ["csv"],
            "rows.jsonl": ["json", "polars"],
            "rows.json": ["json"],
            "rows.parquet": ["polars"],
            "rows.csv.gz": ["csv"],
            "rows.ft": ["str.split"],
            "rows.txt": ["str.split"],
        },
        10_000: {"rows.arff": ["liac-arff"], "rows.trec": ["lxml"]},
    },
    "banking77": {400_000: {"rows.csv": ["csv"], "rows.jsonl": ["json"]}, 50_000: {"rows.xlsx": ["calamine"]}},
    "sib200_japanese": {50_000: {"rows.csv": ["csv"], "rows.csv.bz2": ["csv"]}},
    "20newsgroups": {
        15_000: {"folder.txt": ["pathlib"], "folder.txt.zip": ["zipfile"]},
        5_000: {"folder.html": ["selectolax"]},
        1_000: {"folder.pdf": ["pypdfium2"]},
        200: {"folder.docx": ["python-docx"]},
    },
}
AS_PUBLISHED = {
    "spamassassin": {"messages.tar.gz": ["email"]},
    "reuters21578": {"reuters21578.tar.gz": ["lxml"]},
    "conll2000": {"train.txt.gz": ["a loop"]},
    "ud_english_ewt": {"en_ewt-ud-train.conllu.gz": ["a loop"]},
}
CORPORA = [*WRITTEN, *AS_PUBLISHED]
LEAST_MEGABYTES_A_SECOND = 50
FLOOR = (
    "The scripts are the cost of reading and saving the input: they check no row or id, and make no hash or"
    " fingerprint. Those for mail and HTML also leave charsets, quoted replies and layout alone."
)


def count_documents(stdout: str) -> Scores:
    """Shown so that a reader cannot look fast by dropping rows."""
    return {"documents": json.loads(stdout)["documents"]}


def enter(race: Race, path: Path, readers: list[str]) -> Contender:
    ours = Contender(f"tmcli, {path.name}", [tmcli("ingest", path, "--json")], count_documents)
    race.contenders.append(ours)
    for reader in readers:
        script = [sys.executable, Path(peers.__file__).with_name("readers_script.py"), reader, path]
        race.contenders.append(peer := Contender(f"{reader}, {path.name}", [script], count_documents))
        race.targets.append(faster_than(ours.name, peer.name, 1))
    return ours


def plan(corpus: Corpus, scratch: Path) -> Race:
    race = Race([], [], warm_up=False)
    race.notes.append(FLOOR)
    for name, readers in AS_PUBLISHED.get(corpus.name, {}).items():
        enter(race, corpus.folder / name, readers)
    if corpus.name == "spamassassin":
        folder, mbox = scratch / "messages", scratch / "messages.mbox"
        in_child_process(write_mailboxes, corpus.folder / "messages.tar.gz", folder, mbox)
        enter(race, mbox, ["mailbox"])
    for count, files in WRITTEN.get(corpus.name, {}).items():
        paths = [scratch / name for name in files]
        megabytes = in_child_process(write_formats, [corpus.train, corpus.test], paths, count)
        race.notes.append(f"{count:,} documents, {megabytes:.1f} MB of text: {', '.join(files)}")
        for path, readers in zip(paths, files.values(), strict=True):
            ours = enter(race, path, readers)
            if megabytes > 60:
                race.targets.append(throughput(ours.name, megabytes, LEAST_MEGABYTES_A_SECOND))
    # In place of a warm-up, since the files were just written: compile the kernels.
    race.contenders[0] = replace(race.contenders[0], setup=race.contenders[0].commands)
    return race
