"""With a tenth of the labels flipped at random: the share of flips among as many top suspects, beside cleanlab."""

import json
import random
import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, Scores, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, read_rows, write_rows
from benchmarks.race import Race
from benchmarks.targets import faster_than, score_over_best

CORPORA = ["bbc_news", "banking77", "20newsgroups"]


def write_flipped(source: Path, path: Path) -> set[str]:
    """Returns the ids of the documents whose label was changed."""
    rows, generator = read_rows(source), random.Random(0)
    classes = sorted({row["label"] for row in rows})
    for number, row in enumerate(rows):
        row["id"] = str(number)
    flipped = generator.sample(rows, len(rows) // 10)
    for row in flipped:
        row["label"] = generator.choice([name for name in classes if name != row["label"]])
    write_rows(rows, path)
    return {row["id"] for row in flipped}


def plan(corpus: Corpus, scratch: Path) -> Race:
    path, source = scratch / "flipped.jsonl", corpus.train if corpus.train.exists() else corpus.folder / "all.jsonl.gz"
    flipped = in_child_process(write_flipped, source, path)
    top = str(len(flipped))

    def best_precision(*rankings: list[str]) -> Scores:
        return {"precision": max(len(flipped.intersection(ids)) for ids in rankings) / len(flipped)}

    ours = Contender(
        "tmcli",
        [tmcli("ingest", path), tmcli("audit", "--top", top, "--json")],
        lambda stdout: best_precision([row["id"] for row in json.loads(stdout)["suspect_labels"]]),
    )
    script: list[str | Path] = [sys.executable, Path(peers.__file__).with_name("cleanlab_script.py"), path, top]
    others = [
        Contender(f"cleanlab, C={c}", [[*script, "-c", c]], lambda stdout: best_precision(*json.loads(stdout).values()))
        for c in ("1", "10")
    ]
    targets = [score_over_best(ours.name, [peer.name for peer in others], "precision")]
    targets += [faster_than(ours.name, peer.name, 2) for peer in others]
    return Race([ours, *others], targets, notes=["cleanlab is given the better of two of its scores."])
