"""Frequent sets of up to three terms: the mining beside pyfim's, and the whole command beside an mlxtend script."""

import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process
from benchmarks.race import Race
from benchmarks.result import Results
from benchmarks.targets import Target, faster_than, ratio

CORPORA = ["reuters90"]
MINING, SETS = "mining seconds", "sets"


def write_stop_list(path: Path) -> None:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    path.write_text("\n".join(sorted(ENGLISH_STOP_WORDS)))


def plan(corpus: Corpus, scratch: Path) -> Race:
    paths, stop_list = [corpus.train, corpus.test], scratch / "stop.txt"
    in_child_process(write_stop_list, stop_list)
    commands = [
        tmcli("ingest", *paths),
        tmcli("preprocess", "--no-stem", "--token-pattern", r"\w\w+", "--stop-words", stop_list),
        tmcli("mine", "itemsets", "--min-support", "0.005", "--max-size", "3", "--top", "0", "--json"),
    ]
    # An untimed run of tmcli stands in for a round of warming up, which mlxtend would make long.
    whole = Contender("tmcli ingest, preprocess, mine", commands, lambda out: {SETS: out.count("\n")}, setup=commands)
    script = Path(peers.__file__).with_name("itemsets_script.py")
    ours, pyfim, mlxtend = (
        Contender(f"{miner} script", [[sys.executable, script, miner, *paths]], metrics(MINING, SETS))
        for miner in ("tmcli", "pyfim", "mlxtend")
    )

    def mining_speed(results: Results) -> float | None:
        return ratio(results[pyfim.name].scores.get(MINING), results[ours.name].scores.get(MINING))

    def difference(results: Results) -> float | None:
        one, other = (results[contender.name].scores.get(SETS) for contender in (whole, pyfim))
        return None if one is None or other is None else abs(one - other)

    targets = [
        Target(whole.name, "sets more or fewer than pyfim's", difference, 0, is_ceiling=True),
        Target(ours.name, "speed of mining / pyfim eclat", mining_speed, 1),
        faster_than(whole.name, pyfim.name, 1),
        faster_than(whole.name, mlxtend.name, 10),
    ]
    notes = ["The scripts share scikit-learn's tokens. They count the sets; tmcli prints each with examples."]
    return Race([whole, ours, pyfim, mlxtend], targets, runs=1, warm_up=False, notes=notes)
