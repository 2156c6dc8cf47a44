"""Each miner with no flags, from the raw file, beside a script: on a few long documents, and on many short ones."""

import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, tmcli
from benchmarks.corpus import Corpus
from benchmarks.race import Race
from benchmarks.targets import faster_than

FILES = {"sotu": "docs.jsonl.gz", "goemotions": "train.jsonl.gz"}
CORPORA = list(FILES)
MINERS = ["keywords", "phrases", "rules", "links", "outliers", "concordance people"]


def plan(corpus: Corpus, scratch: Path) -> Race:
    path, script = corpus.folder / FILES[corpus.name], Path(peers.__file__).with_name("mining_script.py")
    contenders, targets = [], []
    for miner, *words in map(str.split, [*MINERS, *["trends"] * (corpus.name == "sotu")]):
        commands = [tmcli("ingest", path), tmcli("mine", miner, *words)]
        ours = Contender(f"tmcli {miner}", commands, setup=commands if corpus.name == CORPORA[0] else ())
        contenders += [ours, Contender(f"script, {miner}", [[sys.executable, script, miner, path]])]
        targets.append(faster_than(ours.name, contenders[-1].name, None if miner == "concordance" else 1))
    notes = [
        "The scripts use scikit-learn and pyfim, and do less: no stems, tests of significance, bursts or examples.",
        "That of the concordance is no peer but the cost of reading the input: one regular expression, nothing kept.",
    ]
    return Race(contenders, targets, runs=1, warm_up=False, notes=notes)
