"""nDCG@10 on judged collections, with one setting for all, beside bm25s."""

from importlib.util import find_spec
from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.peers import search_engines
from benchmarks.race import Race
from benchmarks.targets import score_over_best

CORPORA = ["cranfield", "cisi", "npl", "scifact"]
METRIC = "ndcg@10"


def plan(corpus: Corpus, scratch: Path) -> Race:
    documents, queries = corpus.folder / "corpus.jsonl.gz", corpus.folder / "queries.jsonl"
    scoring = ("--qrels", corpus.folder / "qrels.tsv", "--json")
    ways = [(), ("--feedback",), *([("--rank", "hybrid")] if find_spec("onnxruntime") else [])]
    ours = [
        Contender(
            " ".join(["tmcli search", *flags]),
            [tmcli("ingest", documents), tmcli("search", "--queries", queries, *flags, *scoring)],
            metrics(METRIC),
        )
        for flags in ways
    ]
    peer = [search_engines.bm25s(documents, queries, "numpy"), tmcli("search", "--score", search_engines.RUN, *scoring)]
    targets = [score_over_best(contender.name, ["bm25s"], METRIC) for contender in ours]
    return Race([*ours, Contender("bm25s", peer, metrics(METRIC))], targets, runs=1, warm_up=False)
