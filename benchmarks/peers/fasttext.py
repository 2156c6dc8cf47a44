"""The `fasttext` program as a contender."""

import shutil
from pathlib import Path

from benchmarks.contender import Contender, Scores
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, write_for_fasttext

NAME = "fastText"
SETTINGS = {
    "20newsgroups": "-dim 20 -lr 1.0 -epoch 25",
    "imdb": "-dim 10 -lr 0.5 -epoch 5 -wordNgrams 2",
}
OTHERWISE = "-dim 20 -lr 1.0 -epoch 25 -wordNgrams 2"


def read_accuracy(stdout: str) -> Scores:
    """With one label a document, precision at 1 is accuracy."""
    return {"accuracy": float(dict(line.split() for line in stdout.splitlines())["P@1"])}


def train_and_score(corpus: Corpus, scratch: Path) -> Contender | None:
    """Prepares its input now, untimed. None where the program is not installed."""
    program = shutil.which("fasttext")
    if program is None:
        return None
    train, test = scratch / "fasttext.train", scratch / "fasttext.test"
    in_child_process(write_for_fasttext, corpus.train, train)
    in_child_process(write_for_fasttext, corpus.test, test)
    settings = [*SETTINGS.get(corpus.name, OTHERWISE).split(), "-thread", "2", "-verbose", "0"]
    supervised = [program, "supervised", "-input", train, "-output", "model", *settings]
    return Contender(NAME, [supervised, [program, "test", "model.bin", test]], read_accuracy)
