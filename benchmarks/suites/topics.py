"""Twenty topics from raw files, beside tomotopy's LDA. One scorer, which is neither's, judges the words of both."""

import json
import math
import re
import statistics
import sys
from functools import cache
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, Scores, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, read_rows
from benchmarks.race import Race
from benchmarks.suites.clustering import all_parts
from benchmarks.targets import faster_than, score_over_best

CORPORA = ["20newsgroups", "bbc_news"]
TOPICS, ITERATIONS = "20", "200"


def plan(corpus: Corpus, scratch: Path) -> Race:
    paths = all_parts(corpus)

    @cache
    def coherence(stdout: str) -> Scores:
        return {"npmi": in_child_process(mean_npmi, [t["terms"] for t in json.loads(stdout)["details"]], paths)}

    def contender(name: str, *flags: str) -> Contender:
        return Contender(name, [tmcli("ingest", *paths), tmcli("topics", "-k", TOPICS, "--json", *flags)], coherence)

    default, lda = contender("tmcli"), contender("tmcli, lda", "--method", "lda")
    if not find_spec("tomotopy"):
        return Race([default, lda], [], notes=["tomotopy was skipped: install the `bench` extra."])
    in_child_process(write_stop_list, stop_list := scratch / "stop.txt")
    script = Path(peers.__file__).with_name("tomotopy_script.py")
    peer = Contender("tomotopy", [[sys.executable, script, TOPICS, ITERATIONS, stop_list, *paths]], coherence)
    targets = [
        score_over_best(default.name, [peer.name], "npmi"),
        faster_than(default.name, peer.name, 2),
        faster_than(lda.name, peer.name, None),
    ]
    return Race([default, lda, peer], targets)


def write_stop_list(path: Path) -> None:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    path.write_text("\n".join(ENGLISH_STOP_WORDS), encoding="utf-8")


def mean_npmi(topics: list[list[str]], paths: list[Path]) -> float:
    """Over the pairs of each topic's words, as they are written, by the documents that hold both."""
    holders: dict[str, set[int]] = {word.lower(): set() for words in topics for word in words}
    texts = [row["text"].lower() for path in paths for row in read_rows(path)]
    for number, text in enumerate(texts):
        for word in holders.keys() & re.findall(r"\w+", text):
            holders[word].add(number)

    def npmi(first: set[int], second: set[int]) -> float:
        both = len(first & second)
        return math.log(both * len(texts) / len(first) / len(second)) / math.log(len(texts) / both) if both else -1

    pairs = (pair for words in topics for pair in combinations(words, 2))
    return statistics.mean(npmi(holders[first.lower()], holders[second.lower()]) for first, second in pairs)
