"""From a raw file to its near copies, among which some are planted 0.1 above the threshold, beside rensa."""

import json
import random
import sys
from functools import partial
from itertools import combinations
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, Scores, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, read_rows, write_rows
from benchmarks.race import Race
from benchmarks.targets import faster_than, score

CORPORA = ["imdb"]
THRESHOLD, PLANTED = 0.8, 1000


def write_planted(sources: list[Path], path: Path) -> list[str]:
    """Each copy has words replaced for as long as it stays 0.1 above the threshold. Returns the originals' ids."""
    from benchmarks.peers.rensa_script import jaccard

    rows, generator = [row for source in sources for row in read_rows(source)], random.Random(0)
    originals = generator.sample(rows, PLANTED)
    for row in originals:
        words, text = row["text"].split(), row["text"]
        while jaccard(row["text"], edited := " ".join(words)) >= THRESHOLD + 0.1:
            text, words[generator.randrange(len(words))] = edited, f"word{generator.randrange(10**6)}"
        rows.append({**row, "id": f"copy of {row['id']}", "text": text})
    write_rows(rows, path)
    return [row["id"] for row in originals]


def judged(path: Path, originals: list[str], stdout: str) -> Scores:
    """Every two ids of a row count as a reported pair."""
    from benchmarks.peers.rensa_script import jaccard

    pairs = {pair for line in stdout.splitlines() for pair in combinations(json.loads(line)["ids"], 2)}
    with path.open(encoding="utf-8") as lines:
        texts = {row["id"]: row["text"] for row in map(json.loads, lines)}
    return {
        "recall": sum((id_, f"copy of {id_}") in pairs for id_ in originals) / len(originals),
        "pairs below": sum(jaccard(texts[first], texts[second]) < THRESHOLD for first, second in pairs),
    }


def plan(corpus: Corpus, scratch: Path) -> Race:
    path = scratch / "planted.jsonl"
    originals = in_child_process(write_planted, [corpus.train, corpus.test], path)
    read_scores = partial(in_child_process, judged, path, originals)
    mine = tmcli("mine", "duplicates", "--threshold", str(THRESHOLD), "--json")
    ours = Contender("tmcli", [tmcli("ingest", path), mine], read_scores)
    script = Path(peers.__file__).with_name("rensa_script.py")
    peer = Contender("rensa", [[sys.executable, script, path, str(THRESHOLD)]], read_scores)
    targets = [score(ours.name, "recall", 0.99), score(ours.name, "pairs below", 0, is_ceiling=True)]
    return Race([ours, peer], [*targets, faster_than(ours.name, peer.name, 2)])
