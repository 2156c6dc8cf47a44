"""The time and memory of every clustering method and topic model on 50,000 long documents."""

from pathlib import Path

from benchmarks.contender import Contender, tmcli
from benchmarks.corpus import Corpus
from benchmarks.race import Race
from benchmarks.suites.clustering import all_parts
from benchmarks.targets import Target, memory_within

CORPORA = ["imdb"]
METHODS = ("auto", "kmeans", "mixture", "agglomerative", "divisive", "dbscan", "hdbscan", "som")
RUNS = [
    *(("cluster", "--method", method) for method in METHODS),
    *(("cluster", "--reduce", reduction) for reduction in ("lsa", "autoencoder")),
    *(("topics", "--method", method) for method in ("nmf", "lda", "lsa")),
]
MOST_SECONDS, MOST_MB = 180, 4000


def plan(corpus: Corpus, scratch: Path) -> Race:
    contenders = [Contender(" ".join(run), [tmcli("ingest", *all_parts(corpus)), tmcli(*run)]) for run in RUNS]
    targets = [target for contender in contenders for target in _limits(contender.name)]
    return Race(contenders, targets, runs=1, warm_up=False)


def _limits(name: str) -> list[Target]:
    return [
        Target(name, "seconds", lambda results: results[name].seconds, MOST_SECONDS, is_ceiling=True),
        memory_within(name, MOST_MB),
    ]
