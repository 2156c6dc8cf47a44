"""The model that `tmcli run` picks, on corpora that played no part in setting its defaults, beside both peers."""

from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.peers import fasttext, scikit_learn
from benchmarks.process import run_process
from benchmarks.race import Race
from benchmarks.targets import score_over_best

CORPORA = [
    "bbc_news/all.jsonl.gz",
    "sms_spam/all.jsonl.gz",
    "spamassassin/messages.tar.gz",
    "as_published/AJGT.xlsx",
    "as_published/e-ticaret_urun_yorumlari.csv",
]


def plan(corpus: Corpus, scratch: Path) -> Race:
    """All get the same texts and the same split, which is tmcli's."""
    run_process(tmcli("ingest", corpus.folder), scratch)
    run_process(tmcli("split"), scratch)
    parted = Corpus(scratch)
    for part, path in ("train", parted.train), ("test", parted.test):
        run_process(tmcli("export", "corpus", "--part", part, "-o", path), scratch)
    ours = Contender("tmcli run", [tmcli("run", *parted.sources, "--json")], metrics("accuracy"))
    peers = [scikit_learn.train_and_score(parted, form) for form in scikit_learn.FORMS]
    peers += filter(None, [fasttext.train_and_score(parted, scratch)])
    target = score_over_best(ours.name, [peer.name for peer in peers], "accuracy")
    return Race([ours, *peers], [target], runs=1, warm_up=False)
