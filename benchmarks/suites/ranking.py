"""nDCG@10 on judged collections, with one setting for all, beside bm25s.

Encoding the documents for --rank hybrid takes minutes. TMCLI_BENCH_KEEP names a folder that keeps the projects, and so
the vectors, from one run to the next.
"""

import os
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.peers import search_engines
from benchmarks.race import Race
from benchmarks.result import Results
from benchmarks.targets import Target, score_over_best

CORPORA = ["cranfield", "cisi", "npl", "scifact"]
METRIC = "ndcg@10"
LEAST_MEANS = {(): 0.480, ("--feedback",): 0.495, ("--rank", "hybrid"): 0.530}
# By contender and collection. A race is one collection, and the means span them all.
_scores: dict[str, dict[str, float]] = defaultdict(dict)


def mean_so_far(who: str, corpus: Corpus, least: float) -> Target:
    """Measured once every collection has been run."""

    def measure(results: Results) -> float | None:
        if (score := results[who].scores.get(METRIC)) is not None:
            _scores[who][corpus.name] = score
        return fmean(_scores[who].values()) if len(_scores[who]) == len(CORPORA) else None

    return Target(who, f"mean {METRIC} of all {len(CORPORA)}", measure, least)


def plan(corpus: Corpus, scratch: Path) -> Race:
    documents, queries = corpus.folder / "corpus.jsonl.gz", corpus.folder / "queries.jsonl"
    scoring = ("--qrels", corpus.folder / "qrels.tsv", "--json")
    project = ("--project", Path(os.environ.get("TMCLI_BENCH_KEEP") or scratch).resolve() / corpus.name)
    contenders, targets = [], []
    for flags, least in LEAST_MEANS.items():
        if "hybrid" in flags and not find_spec("onnxruntime"):
            continue
        name = " ".join(["tmcli search", *flags])
        search = tmcli("search", "--queries", queries, *flags, *scoring, "--force", *project)
        contenders.append(Contender(name, [search], metrics(METRIC), setup=[tmcli("ingest", documents, *project)]))
        targets += [score_over_best(name, ["bm25s"], METRIC), mean_so_far(name, corpus, least)]
    peer = [search_engines.bm25s(documents, queries, "numpy"), tmcli("search", "--score", search_engines.RUN, *scoring)]
    contenders.append(Contender("bm25s", peer, metrics(METRIC)))
    return Race(
        contenders, targets, runs=1, warm_up=False, notes=["Only the scores compare: the times are of unlike work."]
    )
