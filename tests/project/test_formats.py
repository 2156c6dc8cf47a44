"""Projects that were written earlier, or under other libraries, open and give the answers that they gave then."""

import json
import os
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tmcli.learners.registry import LEARNERS
from tmcli.project.manifest import FORMAT
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.catalog import STAGES
from tmcli.stages.stored.embeddings import Embeddings

FOLDER = Path(__file__).parent / "formats"
# formats/oldest.py names one more.
ARCHIVES = [*(FOLDER / f"{number}.zip" for number in range(1, FORMAT + 1)), *filter(None, [os.getenv("TMCLI_KEPT")])]


@pytest.fixture(params=ARCHIVES, ids=lambda path: Path(path).stem)
def old(request, tmcli, tmp_path, monkeypatch):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    monkeypatch.setenv("TMCLI_PROJECT", "project")
    return tmp_path / "project"


def agrees(now, then):
    """Later versions may add keys, and other processors round differently."""
    if isinstance(then, dict):
        return all(agrees(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(agrees, now, then))
    return now == (pytest.approx(then, rel=1e-3, abs=1e-3) if isinstance(then, float) else then)


def test_it_gives_the_same_answers(tmcli, old):
    for line, rows in json.loads(Path("answers.json").read_bytes()).items():
        assert rows, line
        assert agrees(tmcli(*shlex.split(line), "--json").rows, rows), line


def test_it_is_whole_and_can_be_built_on(tmcli, old):
    for kind in {artifact["kind"] for artifact in tmcli("status", "--verify", "--json").json["artifacts"]}:
        tmcli("show", kind)
    with Project(old) as project:
        assert np.linalg.norm(Embeddings(project.open(Ref("embeddings"))).whole(), axis=1) == pytest.approx(1, abs=1e-2)
    before = tmcli("show", "evaluation", "--json").json["summary"]["metrics"]
    assert agrees(tmcli("evaluate", "--model", "production", "--json").json["metrics"], before)
    tmcli("ingest", "new.jsonl", "--append")
    assert tmcli("evaluate", "--json").json["built"]
    tmcli("search", "--queries", "queries.txt", "--qrels", "qrels.txt")
    tmcli("clean")
    tmcli("status", "--verify")


def test_the_newest_has_every_kind_and_learner_and_no_path_of_a_machine(kept):
    assert {path.name for path in kept.iterdir()} >= set(STAGES)
    assert {path.name for path in (kept / "model").iterdir()} >= set(LEARNERS)
    assert not [path for path in kept.rglob("*.json") if b'"/' in path.read_bytes().replace(b'"/"', b"")]
