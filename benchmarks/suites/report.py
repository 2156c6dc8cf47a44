"""The report on a corpus with its clusters and topics. It has no peer, so it stands beside reading that corpus."""

from pathlib import Path

from benchmarks.contender import Contender, tmcli
from benchmarks.corpus import Corpus
from benchmarks.race import Race
from benchmarks.suites.clustering import all_parts
from benchmarks.targets import Target, ratio

CORPORA = ["sib200_japanese", "20newsgroups", "goemotions"]


def plan(corpus: Corpus, scratch: Path) -> Race:
    ingest, project = tmcli("ingest", *all_parts(corpus)), ("--project", scratch / "project")
    setup = [[*ingest, *project], tmcli("cluster", *project), tmcli("topics", *project)]
    report = Contender("report", [tmcli("report", "-o", "report.html", *project)], setup=setup)
    cost = Target("report", "time / ingest", lambda of: ratio(of["report"].seconds, of["ingest"].seconds), None)
    return Race([report, Contender("ingest", [ingest])], [cost], runs=1)
