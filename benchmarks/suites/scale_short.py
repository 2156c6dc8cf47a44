"""`run` on 5,000,000 generated documents of about 18 words."""

from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.generated import write_corpus
from benchmarks.inputs import in_child_process
from benchmarks.race import Race
from benchmarks.targets import memory_within

CORPORA = ["20newsgroups"]
IS_LONG = True


def plan(corpus: Corpus, scratch: Path) -> Race:
    in_child_process(write_corpus, corpus.folder.parent, source := scratch / "short.jsonl", 5_000_000, 18)
    run = Contender("tmcli run", [tmcli("run", source, "--json")], metrics("accuracy"))
    return Race([run], [memory_within(run.name, 4000)], runs=1, warm_up=False)
