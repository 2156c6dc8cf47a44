"""Labelling a whole file with a model that was trained beforehand."""

from pathlib import Path

from benchmarks.contender import Contender, tmcli
from benchmarks.corpus import Corpus
from benchmarks.peers import scikit_learn
from benchmarks.race import Race
from benchmarks.targets import faster_than

CORPORA = ["imdb"]


def plan(corpus: Corpus, scratch: Path) -> Race:
    project = ("--project", scratch / "project")
    ours = Contender(
        "tmcli predict",
        [tmcli("predict", corpus.test, "-o", "out.jsonl", *project)],
        setup=[tmcli("run", *corpus.sources, *project)],
    )
    pickled = scratch / "pipeline.pkl"
    script = Contender(
        scikit_learn.NAME,
        [scikit_learn.script("predict", pickled, corpus.test, "out.jsonl")],
        setup=[scikit_learn.script("save", corpus.train, pickled)],
    )
    return Race([ours, script], [faster_than(ours.name, script.name, 5)])
