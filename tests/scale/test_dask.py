"""A real scheduler and two worker processes, on the loopback address."""

import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from tmcli import piles
from tmcli.errors import ClusterError
from tmcli.features import frequent
from tmcli.parallel import Workers
from tmcli.scheduler import Cluster

distributed = pytest.importorskip("distributed")
LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def started(folder, workers):
    """The address, and the processes: the scheduler's first."""
    processes = []
    told = folder / "scheduler.json"

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOCAL, "--scheduler-file", told]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(workers):
            start("worker", "--nthreads", "1")
        deadline = time.monotonic() + 120
        while not (told.exists() and told.read_text().endswith("}")) and time.monotonic() < deadline:
            time.sleep(0.1)
        address = json.loads(told.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, 120)
        yield address, processes
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with started(tmp_path_factory.mktemp("cluster"), 2) as (address, _):
        yield address


def tasks_done(address):
    with distributed.Client(address, set_as_default=False) as client:
        return list(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("pile_entries", [10**9, 11_000])
def test_every_artifact_equals_the_local_one(tmcli, sharded, files_of, scheduler, monkeypatch, pile_entries):
    monkeypatch.setattr(piles, "PILE_ENTRIES", pile_entries)
    monkeypatch.setattr(frequent, "KEYS_IN_MEMORY", pile_entries)
    sharded("local", "remote")
    stages = {
        "tokens": "preprocess",
        "features": "featurize --type words:1-2",
        "model": "train",
        "evaluation": "evaluate",
        "index": "index",
        "clusters": "cluster --method kmeans -k 4",
    }
    for kind, line in stages.items():
        before = sum(tasks_done(scheduler))
        tmcli(*line.split(), "--project", "local")
        tmcli(*line.split(), "--project", "remote", "--scheduler", scheduler)
        assert sum(tasks_done(scheduler)) > before, kind
        assert files_of("local", kind) == files_of("remote", kind), kind
    assert min(tasks_done(scheduler)) > 0


@pytest.mark.parametrize(
    "line", ["train --learner nb --tune --set alpha=0.1,1", "evaluate --cv", "featurize --type lsa:5 --type style"]
)
def test_trials_folds_and_other_types(tmcli, sharded, scheduler, line):
    sharded("local", "remote")
    for project in ("local", "remote") if "--cv" in line else ():
        tmcli("split", "--folds", 2, "--project", project)
        tmcli("train", "--learner", "svm", "--project", project)
    local = tmcli(*line.split(), "--json", "--project", "local").json
    assert tmcli(*line.split(), "--json", "--project", "remote", "--scheduler", scheduler).json == local


def test_damage_met_by_a_worker_is_named(tmcli, sharded, scheduler, tmp_path):
    sharded("tmproject")
    path = tmp_path / "tmproject/corpus/default/1/texts/00005.parquet"
    path.write_bytes(path.read_bytes()[::-1])
    assert "00005.parquet has been altered" in tmcli("preprocess", "--scheduler", scheduler, status=3).err


def test_a_worker_that_dies_costs_no_result(scheduler, tmp_path):
    def square(number):
        import os

        if number == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number**2

    cluster = Cluster(scheduler)
    try:
        assert list(Workers(1, cluster, lambda: tmp_path).spread(square, range(20))) == [n**2 for n in range(20)]
    finally:
        cluster.close()
    assert (tmp_path / "died").exists()


def test_an_absent_scheduler_is_named(tmcli, sharded, monkeypatch):
    import socket

    monkeypatch.setattr("tmcli.scheduler._CONNECTING_SECONDS", 1)
    sharded("tmproject")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert "no Dask scheduler answers" in tmcli("preprocess", "--scheduler", address, status=3).err


@pytest.mark.parametrize("address", ["127.0.0.1", "foo://127.0.0.1:8786", "tcp://127.0.0.1:99999"])
def test_a_malformed_address_never_reaches_a_client(tmcli, sharded, monkeypatch, address):
    monkeypatch.setattr(distributed, "Client", None)
    sharded("tmproject")
    assert "takes an address" in tmcli("preprocess", "--scheduler", address, status=2).err


def test_losing_the_last_worker_and_then_the_scheduler(tmp_path, monkeypatch):
    for name in ("_WAITING_SECONDS", "_LOOKING_SECONDS"):
        monkeypatch.setattr(f"tmcli.scheduler.{name}", 0.2)
    with started(tmp_path, 1) as (address, (head, worker)), closing(Cluster(address)) as cluster:
        workers = Workers(1, cluster, lambda: tmp_path)
        assert list(workers.spread(abs, [-1])) == [1]
        for process, message in ((worker, "no worker joined"), (head, "lost the scheduler")):
            process.kill()
            process.wait()
            with pytest.raises(ClusterError, match=message):
                list(workers.spread(abs, range(20)))
