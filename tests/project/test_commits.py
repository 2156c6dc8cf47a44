"""A commit is all or nothing, whenever it fails and however many processes try at once."""

import errno
import itertools
import os
import signal
import sys

import pytest

from tmcli.project.cleaning import clean
from tmcli.project.manifest import Origin
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.job import commit

REF = Ref("corpus")
STEPS = ("mkdir", "fsync", "rename", "replace", "unlink", "rmdir")


def add(root, content):
    def build(draft):
        draft.write("a", content)
        draft.write("shards/b", content)
        return {}

    with Project(root) as project, project.writing(REF.kind, REF.name) as writer:
        writer.publish(commit(writer, Origin(1, {}), build, None).artifact)


def remove_old(root):
    with Project(root) as project:
        clean(project, ["corpus"], lambda ref: ref.version != project.head_version(ref.kind, ref.name), False)


def current(root):
    with Project(root) as project:
        for version in project.versions(REF.kind, REF.name):
            assert project.open(Ref(REF.kind, REF.name, version)).damage(thorough=True) is None
        artifact = project.find(REF)
        return artifact and bytes(artifact.read("a"))


def at_step(patch, step, mishap):
    """Makes the mishap happen just before that call to the file system; returns a list that tells whether it did."""
    counter, happened = itertools.count(), []

    def watched(original):
        def call(*arguments, **keywords):
            if next(counter) == step:
                happened.append(step)
                mishap()
            return original(*arguments, **keywords)

        return call

    for name in STEPS:
        patch.setattr(os, name, watched(getattr(os, name)))
    return happened


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def interrupt():
    raise KeyboardInterrupt


def attempt(work, step, mishap):
    """Whether the work got as far as the step."""
    if mishap == "kill":
        if (child := os.fork()) == 0:
            try:
                at_step(pytest.MonkeyPatch(), step, lambda: os.kill(os.getpid(), signal.SIGKILL))
                work()
            finally:
                os._exit(0)
        return os.WIFSIGNALED(os.waitpid(child, 0)[1])
    with pytest.MonkeyPatch.context() as patch:
        happened = at_step(patch, step, mishap)
        try:
            work()
        except (OSError, KeyboardInterrupt):
            assert happened
    return bool(happened)


@pytest.mark.parametrize("mishap", [fill_disk, interrupt, "kill"])
@pytest.mark.parametrize("old", [None, b"old"])
def test_a_mishap_at_any_step_leaves_the_old_or_the_new(tmp_path, mishap, old):
    seen = set()
    for step in itertools.count():
        root = tmp_path / str(step)
        if old:
            add(root, old)
        if not attempt(lambda root=root: add(root, b"new"), step, mishap):
            break
        seen.add(current(root))
        add(root, b"next")
        assert current(root) == b"next"
        assert not list(root.glob("corpus/default/.*"))
    assert seen == {old, b"new"}
    assert step > 10


@pytest.mark.parametrize("mishap", [fill_disk, "kill"])
def test_a_mishap_in_cleaning_loses_nothing(tmp_path, mishap):
    for step in itertools.count():
        add(root := tmp_path / str(step), b"old")
        add(root, b"new")
        if not attempt(lambda root=root: remove_old(root), step, mishap):
            break
        assert current(root) == b"new"
        remove_old(root)
        assert sorted(path.name for path in root.glob("corpus/default/*")) == [".last", "2", "HEAD"]
    assert step > 5


def test_a_version_that_is_being_read_is_not_removed(tmp_path):
    add(tmp_path, b"old")
    with Project(tmp_path) as reader:
        artifact = reader.open(REF)
        add(tmp_path, b"new")
        remove_old(tmp_path)
        assert bytes(artifact.read("a")) == b"old"
    remove_old(tmp_path)
    assert Project(tmp_path).versions("corpus", "default") == [2]


def test_eight_processes_and_a_cleaner(tmcli, shell, sample):
    tmcli("run", sample, "--learner", "nb")
    loop = (
        "import sys; from tmcli.cli.main import execute\n"
        "sys.exit(max(execute(line.split()) for line in sys.argv[1:] * 3))"
    )
    lines = [["clean", "clean model", "status --verify"] * 3]
    lines += [[f"split --seed {seed}", "evaluate"] for seed in (1, 2)]
    lines += [["preprocess --force"], ["featurize --force"], ["train --learner nb --force", "promote"]]
    lines += [["evaluate --force"], ["export features -o a.svm", "show model"], ["train --learner nb --name b"]]
    for process in [shell.start(sys.executable, "-c", loop, *line) for line in lines]:
        _, err = process.communicate(timeout=200)
        assert process.returncode == 0, err
    tmcli("status", "--verify")
    assert tmcli("evaluate", "--json").json["metrics"]["accuracy"] > 0.6


def test_a_write_that_the_system_refuses_is_no_bug(tmcli, shell, table, sample, snapshot):
    tmcli("ingest", table([("a", "x"), ("b", "y")]))
    before = snapshot()
    assert "too large" in shell("sh", "-c", 'ulimit -f 20 && exec tmcli ingest "$0"', sample, status=3).err
    assert snapshot() == before
