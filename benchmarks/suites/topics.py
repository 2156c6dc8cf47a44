"""Twenty topics from raw files, beside tomotopy and scikit-learn. One scorer, which is nobody's, judges all words."""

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
METHODS = ("nmf", "lda", "lsa")


def plan(corpus: Corpus, scratch: Path) -> Race:
    paths = all_parts(corpus)

    @cache
    def coherence(stdout: str) -> Scores:
        return {"npmi": in_child_process(mean_npmi, [t["terms"] for t in json.loads(stdout)["details"]], paths)}

    def ours(method: str) -> Contender:
        commands = [tmcli("ingest", *paths), tmcli("topics", "-k", TOPICS, "--method", method, "--json")]
        return Contender(f"tmcli, {method}", commands, coherence, setup=commands)

    def peer(name: str, script: str, *arguments: str | Path) -> Contender:
        command = [sys.executable, Path(peers.__file__).with_name(script), *arguments, *paths]
        return Contender(name, [command], coherence)

    own, notes = {method: ours(method) for method in METHODS}, []
    # scikit-learn's LDA would take minutes on the larger corpus.
    compared = [method for method in METHODS if method != "lda" or corpus.name == "bbc_news"]
    pairs = [(own[m], peer(f"scikit-learn, {m}", "sklearn_topics.py", m, TOPICS)) for m in compared]
    if find_spec("tomotopy"):
        in_child_process(write_stop_list, stop_list := scratch / "stop.txt")
        tomotopy = peer("tomotopy", "tomotopy_script.py", TOPICS, ITERATIONS, stop_list)
        pairs += [(own["nmf"], tomotopy), (own["lda"], tomotopy)]
    else:
        notes.append("tomotopy was skipped: install the `bench` extra.")
    targets = [faster_than(one.name, other.name, 2) for one, other in pairs]
    targets += [score_over_best(one.name, ["tomotopy"], "npmi") for one, other in pairs if other.name == "tomotopy"]
    contenders = {contender.name: contender for pair in pairs for contender in pair}
    return Race(list(contenders.values()), targets, warm_up=False, notes=notes)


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
