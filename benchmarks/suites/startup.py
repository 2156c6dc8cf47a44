"""Commands that should feel instant on a finished project, against the time that importing numpy takes."""

import sys
from pathlib import Path

from benchmarks.contender import Contender, tmcli
from benchmarks.corpus import Corpus
from benchmarks.race import Race
from benchmarks.targets import time_within

CORPORA = ["imdb"]


def plan(corpus: Corpus, scratch: Path) -> Race:
    project = ("--project", scratch / "project")
    line = scratch / "line.jsonl"
    line.write_text('{"text": "A slow first hour, but the ending is wonderful."}\n')
    # Only the first contender's setup does the work. The warm-up builds the search index.
    build = [tmcli("run", *corpus.sources, *project)]
    limits = [
        (Contender("tmcli --help", [tmcli("--help")]), 2.5),
        (Contender("tmcli status", [tmcli("status", *project)], setup=build), 2.5),
        (Contender("tmcli train, up to date", [tmcli("train", *project)], setup=build), 2.5),
        (Contender("tmcli ingest, up to date", [tmcli("ingest", *corpus.sources, *project)], setup=build), 2.5),
        (Contender("tmcli predict, one line", [tmcli("predict", line, *project)], setup=build), 5),
        (Contender("tmcli search, one query", [tmcli("search", "slow but wonderful", *project)], setup=build), 5),
    ]
    numpy = Contender("import numpy", [[sys.executable, "-c", "import numpy"]])
    return Race(
        [*(contender for contender, _ in limits), numpy],
        [time_within(contender.name, numpy.name, times) for contender, times in limits],
        runs=15,  # short commands are noisy
    )
