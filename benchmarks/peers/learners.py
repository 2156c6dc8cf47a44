"""The scikit-learn script for a learner and a feature type, as a contender."""

import sys
from pathlib import Path

from benchmarks.contender import Contender, metrics
from benchmarks.corpus import Corpus
from benchmarks.process import Command


def train_and_score(name: str, corpus: Corpus, learner: str, features: str = "words") -> Contender:
    script = Path(__file__).with_name("sklearn_learners.py")
    command: Command = [sys.executable, script, learner, features, corpus.train, corpus.test]
    return Contender(name, [command], metrics("accuracy", "pearson"))
