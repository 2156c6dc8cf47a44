"""The scikit-learn script as a contender."""

import sys
from pathlib import Path

from benchmarks.contender import Contender, metrics
from benchmarks.corpus import Corpus
from benchmarks.process import Command

NAME = "scikit-learn"
FORMS = ("bigram", "unigram", "char_wb")


def script(*arguments: str | Path) -> Command:
    return [sys.executable, Path(__file__).with_name("sklearn_script.py"), *arguments]


def train_and_score(corpus: Corpus, form: str = "bigram") -> Contender:
    command = script("--form", form, "score", corpus.train, corpus.test)
    name = NAME if form == "bigram" else f"{NAME} {form}"
    return Contender(name, [command], metrics("accuracy", "micro_f1", "macro_f1", "pearson"))
