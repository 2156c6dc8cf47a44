"""Every classifier on its defaults, from the files to a score."""

from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.race import Race
from benchmarks.targets import Target, score

CORPORA = ["20newsgroups"]
MOST_SECONDS = 120
# What each kind of learner is expected to reach on this corpus.
MIN_ACCURACY = {
    **dict.fromkeys(("svm", "kernel-svm", "nbsvm", "logistic", "sgd", "mlp", "voting", "stacking"), 0.84),
    "nb": 0.82,
    **dict.fromkeys(("rocchio", "knn", "forest", "boosting"), 0.74),
    "bagging": 0.65,
    **dict.fromkeys(("tree", "rules"), 0.55),
}


def plan(corpus: Corpus, scratch: Path) -> Race:
    def contender(learner: str) -> Contender:
        return Contender(learner, [tmcli("run", *corpus.sources, "--learner", learner, "--json")], metrics("accuracy"))

    # With no class named, one-class learns them all, and each document that it flags counts as an error.
    contenders = [*map(contender, MIN_ACCURACY), contender("one-class")]
    floors = [score(learner, "accuracy", bound) for learner, bound in MIN_ACCURACY.items()]
    return Race(contenders, [*(_in_time(each.name) for each in contenders), *floors], runs=1, warm_up=False)


def _in_time(name: str) -> Target:
    return Target(name, "seconds", lambda results: results[name].seconds, MOST_SECONDS, is_ceiling=True)
