"""Pipelines driven by the real make, on the project's own demo.mk."""

import os
import shutil
import signal
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")

DEMO = Path(__file__).parents[2] / "demo.mk"
EVALUATION = "tmproject/evaluation/default/HEAD"
# Trains as tmcli does, but stops in the middle of the work, with its lock held, while the file `stall` exists.
STALLING = """
import os, time
from tmcli.cli.main import main
from tmcli.project.draft import Draft
if os.path.exists("stall"):
    Draft.seal = lambda *_: (open("stalled", "w").close(), time.sleep(300))
main()
"""
TWO_MODELS = """
all: tmproject/model/a/HEAD tmproject/model/b/HEAD
tmproject/model/a/HEAD: tmproject/corpus/default/HEAD
\ttmcli train --learner nb --name a
tmproject/model/b/HEAD: tmproject/corpus/default/HEAD
\tpython stalling.py train --learner svm --name b
"""


@pytest.fixture
def make(shell):
    return lambda *words, status=0: shell("make", "-f", DEMO, "DATA=data.csv", *words, status=status)


def test_a_touched_file_rebuilds_nothing(make, sample, snapshot, tmp_path):
    shutil.copy(sample, tmp_path / "data.csv")
    assert "msg-" in make("-j4", "all", "search").out
    before = snapshot()
    (tmp_path / "data.csv").touch()
    make("-q", status=1)
    assert make("-j4").err.count("is up to date") == 7
    make("-q")
    assert snapshot() == before


def test_a_missed_gate_fails_again(make, tmcli, trained):
    tmcli("train")
    for head in ("corpus", "split", "tokens", "features", "model"):
        (trained / "tmproject" / head / "default/HEAD").touch()
    for _ in range(2):
        assert "accuracy" in make(EVALUATION, "GATE=--min accuracy=0.999", status=2).err
    make(EVALUATION)
    make("-q", EVALUATION)


def test_one_of_two_models_is_killed_and_run_again(tmcli, shell, sample, tmp_path):
    tmcli("ingest", sample)
    for name, content in {"Makefile": TWO_MODELS, "stalling.py": STALLING, "stall": ""}.items():
        (tmp_path / name).write_text(content)
    tmcli("featurize")
    process = shell.start("make", "-j2")
    while not ((tmp_path / "stalled").exists() and (tmp_path / "tmproject/model/a/HEAD").exists()):
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    tmcli("status", "--verify")
    (tmp_path / "stall").unlink()
    shell("make", "-j2")
    shell("make", "-q")
    assert sorted(path.name for path in (tmp_path / "tmproject/model/b").iterdir()) == ["1", "HEAD"]
    tmcli("status", "--verify")
