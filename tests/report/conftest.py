from contextlib import chdir
from pathlib import Path

import pytest
from lxml import html

from tmcli.cli.main import execute


@pytest.fixture(scope="session")
def whole(tmp_path_factory, sample):
    """A folder with a project that has every kind of artifact, its report.html, and that page's plots."""
    folder = tmp_path_factory.mktemp("whole")
    search = ["search", "--queries", sample.with_name("support_queries.jsonl")]
    search += ["--qrels", sample.with_name("support_qrels.tsv")]
    steps = [
        ["ingest", sample],
        "featurize --type words:1",
        "train --learner svm",
        "evaluate --curve --by channel",
        "train --learner nb --name nb",
        "cluster --method agglomerative -k 6",
        "cluster --method som --grid 2x3 --name grid",
        "topics -k 4",
        search,
        [*search, "--rank", "tfidf", "--name", "tfidf"],
        "report --plots plots",
    ]
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMCLI_DEBUG", "1")
        for step in steps:
            words = step.split() if isinstance(step, str) else map(str, step)
            assert execute([*words, "--project", "tmproject"]) == 0
    return folder


@pytest.fixture(scope="session")
def page(whole):
    return html.parse(whole / "report.html").getroot()


@pytest.fixture
def report(tmcli):
    """Makes a report in which no part fails, and parses it."""

    def make(*flags, failures=0):
        facts = tmcli("report", "--json", *flags).json
        assert len(facts["failures"]) == failures, facts["failures"]
        return html.fromstring(Path(facts["report"]).read_bytes())

    return make
