"""Each feature type under a linear SVM: beside scikit-learn where that has one like it, and otherwise beside words."""

from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.peers.learners import train_and_score
from benchmarks.race import Race
from benchmarks.targets import faster_than, time_within

CORPORA = ["20newsgroups"]
WITH_A_PEER = ("hashing", "lsa", "function-words")
PATTERNS = {"address": r"\w+@\w+\.\w+", "year": r"\b(19|20)\d\d\b", "price": r"\$\d+", "thanks": r"(?i)thank(s| you)"}
LEXICON = {"faith": "god jesus* church* bible", "sport": "game* team* hockey", "machine": "disk* driver* window*"}
MOST_TIMES_WORDS = 2


def plan(corpus: Corpus, scratch: Path) -> Race:
    patterns, lexicon = scratch / "patterns.tsv", scratch / "lexicon.tsv"
    patterns.write_text("".join(f"{name}\t{pattern}\n" for name, pattern in PATTERNS.items()))
    lexicon.write_text("".join(f"{term}\t{name}\n" for name, terms in LEXICON.items() for term in terms.split()))

    def contender(spec: str) -> Contender:
        command = tmcli("run", *corpus.sources, "--learner", "svm", "--type", spec, "--json")
        return Contender(spec.partition(":")[0], [command], metrics("accuracy"))

    others = [*map(contender, ("phrases", "shapes", "length", "style", f"lexicon:{lexicon}", f"patterns:{patterns}"))]
    peers = {spec: train_and_score(f"scikit-learn {spec}", corpus, "svm", spec) for spec in WITH_A_PEER}
    targets = [faster_than(spec, peer.name, 2) for spec, peer in peers.items()]
    targets += [time_within(other.name, "words", MOST_TIMES_WORDS) for other in others]
    contenders = [contender("words"), *others, *map(contender, WITH_A_PEER), *peers.values()]
    return Race(contenders, targets, runs=1, warm_up=False)
