"""From raw files to clusters, with k given and no other flag, beside scikit-learn's best recipe."""

import json
import statistics
import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.process import run_process
from benchmarks.race import Race
from benchmarks.targets import Target, faster_than, score_over_best

CLASSES = {"bbc_news": 5, "20newsgroups": 20, "banking77": 77, "trec6": 6, "sms_spam": 2, "sib200_hindi": 7}
MIN_NMI = {"bbc_news": 0.89, "20newsgroups": 0.71}
CORPORA = list(CLASSES)


def all_parts(corpus: Corpus) -> list[Path]:
    return sorted(corpus.folder.glob("*.jsonl.gz"))


def plan(corpus: Corpus, scratch: Path) -> Race:
    k, paths = str(CLASSES[corpus.name]), all_parts(corpus)
    ingest, cluster = tmcli("ingest", *paths), tmcli("cluster", "-k", k, "--json")
    ours = Contender("tmcli", [ingest, cluster], metrics("nmi"))
    script = [sys.executable, Path(peers.__file__).with_name("sklearn_clusters.py"), k, *paths]
    peer = Contender("scikit-learn", [script], metrics("nmi"))

    run_process(ingest, scratch)
    summaries = (json.loads(run_process([*cluster, "--seed", str(seed)], scratch).stdout) for seed in range(5))
    mean = statistics.mean(summary["metrics"]["nmi"] for summary in summaries)
    targets = [
        Target(ours.name, "nmi, mean of five seeds", lambda _: mean, MIN_NMI.get(corpus.name)),
        score_over_best(ours.name, [peer.name], "nmi"),
        faster_than(ours.name, peer.name, 2 if corpus.name in MIN_NMI else None),
    ]
    return Race([ours, peer], targets)
