"""The per-shard stages and training on Dask clusters of one and of two one-core workers, and without one."""

import atexit
import json
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.generated import write_corpus
from benchmarks.inputs import in_child_process
from benchmarks.race import Race
from benchmarks.suites.scale import WORDS
from benchmarks.targets import Target, faster_than

CORPORA = ["20newsgroups"]
IS_LONG = True


def start_cluster(told: Path, workers: int) -> str:
    """It lasts until the benchmarks end. Returns its address."""
    flags = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", told)
    for role in ("scheduler", "--port", "0"), *[("worker", "--nthreads", "1", "--memory-limit", "0")] * workers:
        process = subprocess.Popen([sys.executable, "-m", "dask", *role, *flags], stderr=subprocess.DEVNULL)
        atexit.register(process.terminate)
    for _ in range(600):
        if told.exists() and told.read_text().endswith("}"):
            break
        time.sleep(0.1)
    return json.loads(told.read_text())["address"]


def plan(corpus: Corpus, scratch: Path) -> Race:
    places = {
        "local": (),
        "one worker": ("--scheduler", start_cluster(scratch / "one.json", 1)),
        "two workers": ("--scheduler", start_cluster(scratch / "two.json", 2)),
    }
    in_child_process(write_corpus, corpus.folder.parent, source := scratch / "corpus.jsonl", 1_000_000, WORDS)
    project = ("--project", scratch / "project")
    setup, contenders, targets = [tmcli("ingest", source, *project), tmcli("split", *project)], [], []
    for stage in "preprocess", "featurize", "train":
        for place, flags in places.items():
            commands = [tmcli(stage, "--force", *flags, *project)]
            commands += [tmcli("evaluate", "--force", "--json", *flags, *project)] * (stage == "train")
            scores = metrics("accuracy") if stage == "train" else None
            contenders.append(Contender(f"{stage}, {place}", commands, scores, setup))
        targets.append(faster_than(f"{stage}, two workers", f"{stage}, one worker", 1.6))

    def points_apart(results):
        local, remote = (results[f"train, {place}"].scores.get("accuracy") for place in ("local", "two workers"))
        return None if None in (local, remote) else 100 * abs(local - remote)

    targets.append(Target("train, two workers", "points from local", points_apart, 0.2, is_ceiling=True))
    return Race(contenders, targets, runs=1, warm_up=False)
