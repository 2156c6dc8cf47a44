"""Each clustering method, from raw files, beside the like method of scikit-learn."""

import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.race import Race
from benchmarks.suites.clustering import CLASSES, all_parts
from benchmarks.targets import faster_than

CORPORA = ["bbc_news", "trec6"]
# scikit-learn has no self-organising map, so k-means stands beside ours.
PEER_OF = {method: method for method in ("kmeans", "mixture", "agglomerative", "divisive", "dbscan", "hdbscan")}
PEER_OF["som"] = "kmeans"


def plan(corpus: Corpus, scratch: Path) -> Race:
    k, paths = str(CLASSES[corpus.name]), all_parts(corpus)
    script = [sys.executable, Path(peers.__file__).with_name("sklearn_clusters.py"), k, *paths]
    contenders, targets = {}, []
    for method, like in PEER_OF.items():
        flags = [] if "dbscan" in method else ["-k", k]
        commands = [tmcli("ingest", *paths), tmcli("cluster", "--method", method, *flags, "--json")]
        ours = Contender(f"tmcli, {method}", commands, metrics("nmi"), setup=commands)
        peer = Contender(f"scikit-learn, {like}", [[*script, "--method", like]], metrics("nmi"))
        contenders |= {ours.name: ours, peer.name: peer}
        targets.append(faster_than(ours.name, peer.name, 1))
    return Race(list(contenders.values()), targets, warm_up=False)
