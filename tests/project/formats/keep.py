"""Makes a small project with every kind of artifact, and keeps it in a zip file with what it answers.

    python tests/project/formats/keep.py [FILE]

By default FILE is FORMAT.zip beside this script. Keep that of each released format: test_formats.py opens them all.
It needs the extra tmcli[embeddings].
"""

import csv
import json
import shlex
import sys
import tempfile
import zipfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

from tmcli.cli.main import execute
from tmcli.learners.registry import LEARNERS
from tmcli.project.manifest import FORMAT

SAMPLES = Path(__file__).resolve().parents[3] / "sample_corpora"
LABELS = ("billing", "returns", "account")
SMALL = {"forest": "trees=4", "boosting": "rounds=4", "bagging": "bags=2", "mlp": "hidden=4", "knn": "k=5"}
TYPES = (
    "words:1-3 chars:2 lead:5 tail:5 phrases shapes:1-2 function-words length style lexicon:words.txt"
    " patterns:patterns.txt column:channel column:minutes lsa:3 hashing:32"
)
FILES = {
    "words.txt": "refund*\nmy account\ninvoice\n",
    "patterns.txt": "number\t\\d+\n",
    "rules.txt": 'refund* AND NOT "my card" -> returns\npassword OR login -> account\nOTHERWISE -> billing\n',
    "queries.txt": "refund for a return\ncharged twice\n",
}


def run(line):
    with open("output", "w", encoding="utf-8") as file, redirect_stdout(file):
        if execute([*shlex.split(line), "--project", "project", "--json", "--quiet"]):
            sys.exit(f"tmcli {line} failed")
    return [json.loads(row) for row in Path("output").read_bytes().splitlines()]


def write_rows(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_inputs():
    with (SAMPLES / "support_messages.csv").open(encoding="utf-8", newline="") as file:
        rows = [{**row, "minutes": len(row["text"]) / 8} for row in csv.DictReader(file) if len(row["text"]) < 130]
    by_label = [[row for row in rows if row["label"] == label] for label in LABELS]
    rows = [row for own in by_label for row in own[:14]]
    write_rows("messages.jsonl", rows)
    write_rows("several.jsonl", [{"text": row["text"], "labels": [row["label"], row["channel"]]} for row in rows])
    write_rows("new.jsonl", [row for own in by_label for row in own[14:16]])
    notes = (SAMPLES / "trade_notes.jsonl").read_bytes().splitlines(keepends=True)
    Path("notes.jsonl").write_bytes(b"".join(notes[:10]))
    write_rows("new_notes.jsonl", [{"text": json.loads(line)["text"]} for line in notes[8:12]])
    sentences = (SAMPLES / "parts_of_speech.conllu").read_bytes().split(b"\n\n")
    Path("tags.conllu").write_bytes(b"\n\n".join([*sentences[:6], b""]))
    judged = [(1, row) for row in by_label[1][:5]] + [(2, row) for row in by_label[0][:5]]
    Path("qrels.txt").write_text("".join(f"{query} 0 {row['id']} 1\n" for query, row in judged))
    for name, text in FILES.items():
        Path(name).write_text(text)


def building():
    yield "ingest messages.jsonl --text text --label label"
    yield "ingest messages.jsonl --text text --target minutes --name numbers"
    yield "ingest several.jsonl --name several"
    for corpus in ("default", "numbers", "several"):
        yield f"featurize --corpus {corpus} --type words:1 --min-df 2 --name {corpus}"
    for name, entry in LEARNERS.items():
        features = "default" if "multi-class" in entry.tasks else "numbers"
        settings = f"--set {SMALL[name]}" if name in SMALL else ""
        yield f"train --features {features} --learner {name} {settings} --name {name}"
    yield "train --learner nb --set variant=bernoulli --name bernoulli"
    yield "train --features several --learner svm --name several"
    yield "train --rules rules.txt --name given"
    yield f"featurize --type {' --type '.join(TYPES.split())} --min-df 3 --name types"
    yield "train --features types --learner svm --set scaling=max --name types"
    yield "run notes.jsonl --name spans"
    yield "run tags.conllu --name tags"
    yield from ("train", "evaluate", "promote", "cluster -k 3", "topics -k 3", "embed")
    yield "search --queries queries.txt --qrels qrels.txt"


def asking():
    for model in sorted(path.name for path in Path("project/model").iterdir()):
        yield f"predict {'new_notes' if model in ('spans', 'tags') else 'new'}.jsonl --model {model}"
    yield "predict new.jsonl --clusters default"
    yield from (f"export {kind}" for kind in ("corpus", "split", "tokens", "clusters", "topics", "run"))
    yield "search 'refund for a return' --top 3"


def keep(target):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs()
        for line in building():
            run(line)
        Path("answers.json").write_text(json.dumps({line: run(line) for line in asking()}))
        Path("output").unlink()
        with zipfile.ZipFile(target, "w") as archive:
            for path in filter(Path.is_file, sorted(Path().rglob("*"))):
                archive.writestr(zipfile.ZipInfo(path.as_posix()), path.read_bytes(), zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    keep(Path(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name(f"{FORMAT}.zip")).resolve())
