"""Windows' rules for files, applied on Linux, where the open files of a process can be listed."""

import os
from pathlib import Path

import pytest

from tmcli.project import locks
from tmcli.stages import sources

DESCRIPTORS = Path("/proc/self/fd")


@pytest.mark.skipif(not DESCRIPTORS.exists(), reason="needs /proc")
def test_no_open_or_mapped_file_is_renamed_or_removed(tmcli, sample, monkeypatch):
    refused = []

    def watched(change):
        def call(*paths, dir_fd=None):
            held = [Path(os.path.realpath(link)) for link in DESCRIPTORS.iterdir()]
            folder = DESCRIPTORS / str(dir_fd) if dir_fd else Path()
            refused.extend(file for path in paths for file in held if file.is_relative_to((folder / path).resolve()))
            return change(*paths, **({"dir_fd": dir_fd} if dir_fd else {}))

        return call

    monkeypatch.setattr(locks, "OPEN_FILES_STAY", True)
    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, watched(getattr(os, name)))
    tmcli("run", sample, "--learner", "nb")
    tmcli("featurize", "--type", "words:1")
    damaged = Path("tmproject/split/default/1/split.npz")
    damaged.write_bytes(damaged.read_bytes()[::-1])
    tmcli("evaluate", "--cv")
    tmcli("predict", sample, "-o", "routed.xlsx")
    tmcli("export", "features", "-o", "features.npz")
    tmcli("mine", "phrases")
    tmcli("search", "refund")
    tmcli("clean", "model")
    assert not Path("tmproject/model/default/1").exists()
    assert refused == []


def test_a_source_on_another_drive_is_recorded_whole(monkeypatch, tmp_path):
    def refuse(path, start=None):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as windows:
        windows.setattr(os.path, "relpath", refuse)
        recorded = sources.portable("data.csv", Path("project"))
        assert sources.short_names(["data.csv"])("data.csv") == "data.csv"
    assert Path(sources.located(recorded, Path("project"))) == tmp_path / "data.csv"
