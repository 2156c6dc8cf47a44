"""Real processes that are stopped, and that race."""

import signal
import sys

import pytest

# Runs a command that stops at its first stored file of features, until a signal ends it.
STALLING = """
import time
from tmcli.cli.main import main
from tmcli.project.draft import Draft

include = Draft.include

def stall(draft, files):
    include(draft, files)
    if "features" in draft.folder.parts:
        Draft.include = include
        print("stalled", flush=True)
        time.sleep(60)

Draft.include = stall
main()
"""
# Runs each command as soon as its input is closed, and prints each artifact that it starts to build.
RACING = """
import sys
from tmcli.cli.main import execute
from tmcli.project.store import Writer

draft = Writer.draft

def told(writer, key):
    print("BUILD", writer._ref)
    return draft(writer, key)

Writer.draft = told
print("ready", flush=True)
sys.stdin.read()
sys.exit(max(execute(line.split()) for line in sys.argv[1:]))
"""


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)], ids=["ctrl-c", "kill"])
def test_a_stopped_stage_leaves_the_old_version_and_the_next_run_succeeds(tmcli, shell, sample, tmp_path, sent, status):
    for project in ("tmproject", "whole"):
        tmcli("run", sample, "--type", "words:1", "--learner", "nb", "--project", project)
    before = tmcli("export", "features").out
    process = shell.start(sys.executable, "-c", STALLING, "featurize", "--jobs", 1)
    assert process.stdout.readline() == "stalled\n"
    process.send_signal(sent)
    assert "Traceback" not in process.communicate(timeout=100)[1]
    assert process.returncode == status
    tmcli("status", "--verify")
    assert tmcli("export", "features").out == before
    for project in ("tmproject", "whole"):
        tmcli("featurize", "--project", project)
    assert tmcli("export", "features").out == tmcli("export", "features", "--project", "whole").out != before
    assert not list(tmp_path.glob("tmproject/*/*/.*"))


def test_eight_processes_do_no_work_twice(tmcli, shell, sample):
    tmcli("ingest", sample)
    lines = [["evaluate", "search refund"], ["search refund", "evaluate"], ["train --learner nb --name b", "evaluate"]]
    lines = [*lines, *lines, ["featurize", "train"], ["preprocess", "split"], ["clean", "clean model"] * 10]
    processes = [shell.start(sys.executable, "-c", RACING, *own) for own in lines]
    for process in processes:
        assert process.stdout.readline() == "ready\n"
    for process in processes:
        process.stdin.close()
        process.stdin = None
    built = []
    for process in processes:
        out, err = process.communicate(timeout=200)
        assert process.returncode == 0, err
        built += [line.removeprefix("BUILD ") for line in out.splitlines() if line.startswith("BUILD ")]
    kinds = ("split", "tokens", "features", "model", "evaluation", "index")
    assert sorted(built) == sorted(["model b", *(f"{kind} default" for kind in kinds)])
    assert len(tmcli("status", "--verify", "--json").json["artifacts"]) == len(built) + 1
