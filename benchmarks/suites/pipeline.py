"""From raw files to a score: in one command, stage by stage, and with tmcli choosing the model."""

from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.peers import fasttext, scikit_learn
from benchmarks.race import Race
from benchmarks.targets import faster_than, no_more_memory, score, time_within

MIN_ACCURACY = {"20newsgroups": 0.865, "imdb": 0.905}
CORPORA = [*MIN_ACCURACY, "banking77"]

FEATURES = ("--type", "words:1-2")
LEARNER = ("--learner", "svm")


def plan(corpus: Corpus, scratch: Path) -> Race:
    accuracy = metrics("accuracy")
    script = scikit_learn.train_and_score(corpus)
    run = ("run", *corpus.sources, "--json")
    auto = Contender("tmcli run", [tmcli(*run)], accuracy)
    if corpus.name == "banking77":
        # So small that start-up and choosing a model are most of the work.
        return Race([auto, script], [time_within(auto.name, script.name, 1.5)])

    svm = Contender("tmcli run, svm", [tmcli(*run, *LEARNER, *FEATURES)], accuracy)
    stages = [
        tmcli("ingest", *corpus.sources),
        tmcli("split"),
        tmcli("preprocess"),
        tmcli("featurize", *FEATURES),
        tmcli("train", *LEARNER),
        tmcli("evaluate", "--json"),
    ]
    staged = Contender("tmcli, six commands", stages, accuracy)
    race = Race(
        [svm, staged, auto, script],
        [
            faster_than(svm.name, script.name, 5),
            faster_than(staged.name, script.name, 2.5),
            faster_than(auto.name, script.name, 4),
        ],
    )
    if peer := fasttext.train_and_score(corpus, scratch):
        race.contenders.append(peer)
        race.targets += [faster_than(svm.name, peer.name, 2.5), faster_than(auto.name, peer.name, 2)]
    else:
        race.notes.append("fastText was skipped: the `fasttext` program is not installed.")
    race.targets += [no_more_memory(svm.name, script.name), score(svm.name, "accuracy", MIN_ACCURACY[corpus.name])]
    return race
