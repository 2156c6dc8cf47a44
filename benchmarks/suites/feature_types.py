"""Each feature type under a linear SVM: beside scikit-learn where that has one like it, and otherwise beside words."""

import json
import sys
from pathlib import Path

from benchmarks import peers as scripts
from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, read_rows
from benchmarks.peers.learners import train_and_score
from benchmarks.process import Command
from benchmarks.race import Race
from benchmarks.targets import faster_than, time_within

CORPORA = ["20newsgroups", "imdb"]
WITH_A_PEER = ("hashing", "lsa", "function-words")
PATTERNS = {"address": r"\w+@\w+\.\w+", "year": r"\b(19|20)\d\d\b", "price": r"\$\d+", "thanks": r"(?i)thank(s| you)"}
LEXICON = {"faith": "god jesus* church* bible", "sport": "game* team* hockey", "machine": "disk* driver* window*"}
MOST_TIMES_WORDS = 2
# By type: what both sides' taggers learn from. They are trained beforehand, untimed.
TAGGED = {"pos": "ud_english_ewt/en_ewt-ud-dev.conllu.gz", "entities": "wnut17/emerging.dev.conll.gz"}
COLUMNS = {"column": "characters", "category": "opening"}
# python-crfsuite would take minutes to tag all the reviews.
TAGGED_STEP, COLUMN_STEP = 50, 4


def plan(corpus: Corpus, scratch: Path) -> Race:
    return _of_annotations(corpus, scratch) if corpus.name == "imdb" else _of_text(corpus, scratch)


def write_with_columns(source: Path, path: Path, step: int) -> None:
    rows = ({**row, "characters": len(row["text"]), "opening": row["text"].split()[0]} for row in read_rows(source))
    path.write_text("".join(json.dumps(row) + "\n" for row in list(rows)[::step]))


def _of_annotations(corpus: Corpus, scratch: Path) -> Race:
    """The types that read a tagger or a metadata column."""
    script: Command = [sys.executable, Path(scripts.__file__).with_name("features_script.py")]
    note = f"The taggers read one review in {TAGGED_STEP}. A column stands beside the words of one in {COLUMN_STEP}."
    race = Race([], [], runs=1, warm_up=False, notes=[note])
    for step, kinds in (TAGGED_STEP, TAGGED), (COLUMN_STEP, COLUMNS):
        train, test = (scratch / f"{part}-{step}.jsonl" for part in ("train", "test"))
        for source, path in (corpus.train, train), (corpus.test, test):
            in_child_process(write_with_columns, source, path, step)
        for kind, given in kinds.items():
            ours = theirs = given
            setup = []
            if kind in TAGGED:
                conll, project = corpus.folder.parent / given, ("--project", scratch / kind)
                ours, theirs = str(scratch / f"{kind}.pkl"), str(scratch / f"{kind}.crfsuite")
                setup = [tmcli("run", conll, *project), tmcli("export", "model", "-o", ours, *project)]
                setup.append([*script, "tagger", conll, theirs])
            types = ["--type", "words:1"] * (kind in COLUMNS) + ["--type", f"{kind}:{ours}"]
            run = tmcli("run", train, "--test", test, "--learner", "svm", *types, "--json")
            peer = Contender(f"script {kind}", [[*script, kind, theirs, train, test]], metrics("accuracy"))
            race.contenders.extend([Contender(kind, [run], metrics("accuracy"), setup), peer])
            race.targets.append(faster_than(kind, peer.name, 2))
    return race


def _of_text(corpus: Corpus, scratch: Path) -> Race:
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
