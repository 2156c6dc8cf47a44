"""From CoNLL files to a tagger's test score, with no flags, beside the usual python-crfsuite recipe."""

import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.race import Race
from benchmarks.targets import faster_than, score, score_over_best

# The metric, its target, and how many times faster than the peer.
TARGETS = {
    "conll2000": ("span_f1", 0.944, 3),
    "ud_english_ewt": ("token_accuracy", 0.956, 3),
    "wnut17": ("span_f1", 0.22, None),
}
CORPORA = list(TARGETS)


def plan(corpus: Corpus, scratch: Path) -> Race:
    metric, bound, times = TARGETS[corpus.name]
    train, test, dev = (next(corpus.folder.glob(f"*{part}*"), None) for part in ("train", "test", "dev"))
    run = tmcli("run", train, "--test", test, *(["--validation", dev] if dev else []), "--json")
    ours = Contender("tmcli", [run], metrics(metric))
    script = [sys.executable, Path(peers.__file__).with_name("crfsuite_script.py"), train, test]
    peer = Contender("python-crfsuite", [script], metrics(metric))
    targets = [
        score(ours.name, metric, bound),
        score_over_best(ours.name, [peer.name], metric),
        faster_than(ours.name, peer.name, times),
    ]
    return Race([ours, peer], targets)
