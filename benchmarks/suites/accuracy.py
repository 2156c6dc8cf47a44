"""The model that `tmcli run` picks with no flags, beside every form of the scikit-learn script."""

from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.peers import scikit_learn
from benchmarks.race import Race
from benchmarks.targets import score, score_over_best

MIN_SCORES = {
    "20newsgroups": {"accuracy": 0.88},
    "imdb": {"accuracy": 0.918},
    "reuters90": {"micro_f1": 0.895, "macro_f1": 0.60},
    "banking77": {"accuracy": 0.912},
    "trec6": {"accuracy": 0.905},
    "germeval2018": {"accuracy": 0.755},
    "goemotions": {"micro_f1": 0.585},
    "sib200_hindi": {"accuracy": 0.75},
    "sib200_japanese": {"accuracy": 0.75},
    "emobank": {"pearson": 0.565},
}
MAX_SCORES = {name: {"calibration_error": 0.03} for name in ("20newsgroups", "imdb", "banking77")}
CORPORA = list(MIN_SCORES)


def plan(corpus: Corpus, scratch: Path) -> Race:
    floors, ceilings = MIN_SCORES[corpus.name], MAX_SCORES.get(corpus.name, {})
    auto = Contender("tmcli run", [tmcli("run", *corpus.sources, "--json")], metrics(*floors, *ceilings))
    peers = [scikit_learn.train_and_score(corpus, form) for form in scikit_learn.FORMS]
    targets = [
        *(score(auto.name, metric, bound) for metric, bound in floors.items()),
        *(score(auto.name, metric, bound, is_ceiling=True) for metric, bound in ceilings.items()),
        *(score_over_best(auto.name, [peer.name for peer in peers], metric) for metric in floors),
    ]
    # Scores repeat, so one cold run is enough; its time may include compiling kernels.
    return Race([auto, *peers], targets, runs=1, warm_up=False)
