"""Each learner beside the like estimator of scikit-learn, from the files to a score.

The script fits once, on words and pairs. tmcli also fits on held-out folds, and adds characters to texts this short.
"""

from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.peers.learners import train_and_score
from benchmarks.race import Race
from benchmarks.targets import faster_than

LEARNERS = {
    "trec6": (
        "svm", "nb", "logistic", "sgd", "rocchio", "knn", "kernel-svm", "tree", "forest", "boosting", "mlp", "bagging",
        "voting", "stacking",
    ),
    "emobank": ("ridge", "svr", "linear"),
}  # fmt: skip
CORPORA = list(LEARNERS)


def plan(corpus: Corpus, scratch: Path) -> Race:
    contenders, targets = [], []
    for learner in LEARNERS[corpus.name]:
        command, peer = tmcli("run", *corpus.sources, "--learner", learner, "--json"), f"scikit-learn {learner}"
        # Compiles the learner's kernels.
        setup = [tmcli("run", corpus.test, "--learner", learner)]
        contenders += [Contender(learner, [command], metrics("accuracy", "pearson"), setup)]
        contenders += [train_and_score(peer, corpus, learner)]
        targets.append(faster_than(learner, peer, 1))
    return Race(contenders, targets, runs=1, warm_up=False)
