"""The tutorial and the recipes run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_tutorial_runs_in_order(tmcli):
    for line in "".join(blocks("tutorial.md", "sh")).splitlines():
        program, *words = shlex.split(line)
        result = tmcli(*words)
        assert program == "tmcli" and (result.out or words[0] == "predict")
    inbox, routed = (tmcli("ingest", name, "--name", "sheet", "--json").json for name in ("inbox.xlsx", "routed.xlsx"))
    assert routed["labels"] == inbox["labels"]


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_the_make_recipes(tmcli, shell, sample):
    for block in blocks("recipes.md", "make"):
        Path(block.split()[1]).write_text(block)
    tmcli("ingest", sample, "-p", "source")
    for name in ("tickets.xlsx", "inbox.xlsx"):
        tmcli("export", "corpus", "-p", "source", "-o", name)
    shell("make")
    shell("make", "-q")
    shell("make", "-j2", "-f", "learners.mk")
    assert Path("routed.xlsx").exists() and "logistic" in Path("leaderboard.md").read_text()

    if shutil.which("jq"):
        (script,) = blocks("recipes.md", "sh")
        assert 0.7 < float(shell("bash", "-eo", "pipefail", "-c", script).out.split()[0]) <= 1

    Path("Makefile").write_text(Path("Makefile").read_text().replace("macro_f1=0.7", "macro_f1=0.999"))
    for _ in range(2):
        assert "gate missed" in shell("make", status=2).err
    assert "evaluate" not in shell("make", "-o", "tmproject/model/production/HEAD").out
