"""`evaluate`, `compare` and `explain` on trained models, beside scikit-learn: with 77 labels, and with a thousand."""

import gzip
import json
import random
import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, read_rows, write_rows
from benchmarks.process import Command
from benchmarks.race import Race
from benchmarks.targets import faster_than

# The second only lends its texts to generated labels.
CORPORA = ["banking77", "goemotions"]
LABELS, SIZES = 1000, {"train": 8000, "test": 4000}
JOBS = {
    "evaluate": "evaluate --force",
    "compare": "compare default nb",
    "explain": "explain",
    "cv": "evaluate --cv --force",
}


def write_parts(corpus: Corpus, folder: Path) -> None:
    generator = random.Random(0)
    for part, source in ("train", corpus.train), ("test", corpus.test):
        if corpus.name == CORPORA[0]:
            write_rows(read_rows(source), folder / f"{part}.jsonl")
            continue
        with gzip.open(source, "rb") as lines:
            texts = [json.loads(line)["text"] for line in lines][: SIZES[part]]
        rows = []
        for number, text in enumerate(texts):
            # Each label has four words of its own, and a document one of them.
            cue, label = f"cue{number % LABELS}{generator.choice('abcd')}", f"label{number % LABELS}"
            rows.append({"id": f"{part}{number}", "text": f"{text} {cue}", "label": label})
        write_rows(rows, folder / f"{part}.jsonl")


def plan(corpus: Corpus, scratch: Path) -> Race:
    in_child_process(write_parts, corpus, scratch)
    project, script = ("--project", scratch / "project"), Path(peers.__file__).with_name("judging_script.py")
    parts = scratch / "train.jsonl", "--test", scratch / "test.jsonl"
    training = [
        tmcli("run", *parts, "--type", "words:1-2", "--learner", "svm", *project),
        tmcli("train", "--learner", "nb", "--name", "nb", *project),
        tmcli("explain", *project),
    ]
    saving: list[Command] = [[sys.executable, script, "save", scratch]]
    contenders, targets = [], []
    for job, words in JOBS.items():
        setups = (training, saving) if job == "evaluate" else ((), ())
        if job != "cv" or corpus.name == CORPORA[0]:  # With a thousand labels the script's takes too long.
            ours = Contender(f"tmcli {job}", [tmcli(*words.split(), *project)], setup=setups[0])
            peer = Contender(f"scikit-learn, {job}", [[sys.executable, script, job, scratch]], setup=setups[1])
            contenders += [ours, peer]
            targets.append(faster_than(ours.name, peer.name, 1))
    notes = ["Both have an SVM and naive Bayes on words and pairs. The script gives no intervals, and stores nothing."]
    return Race(contenders, targets, runs=1, warm_up=False, notes=notes)
