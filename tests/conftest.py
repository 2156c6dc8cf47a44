import csv
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tmcli.cli.main import execute

SAMPLES = Path(__file__).parent.parent / "sample_corpora"


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora; tests that need it are skipped without it."""
    folder = os.environ.get("TMCLI_CORPORA")
    if not folder:
        pytest.skip("TMCLI_CORPORA does not name the folder of public corpora")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def sample():
    """The sample corpus of support messages."""
    return SAMPLES / "support_messages.csv"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def json(self):
        (only,) = self.rows
        return only


@pytest.fixture
def tmcli(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TMCLI_PROJECT", raising=False)
    monkeypatch.setenv("TMCLI_DEBUG", "1")

    def run(*arguments, status=0):
        capsys.readouterr()
        result = Result(execute([str(argument) for argument in arguments]), *capsys.readouterr())
        assert result.status == status, result.err
        return result

    return run


@pytest.fixture
def table(tmp_path):
    """Writes rows to a CSV file, and returns its path."""

    def write(rows, header=("text", "label"), name="data.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return tmp_path / name

    return write


@pytest.fixture
def snapshot(tmp_path):
    """Returns every folder and file of the project, with the files' content."""
    root = tmp_path / "tmproject"
    return lambda: {path: path.is_file() and path.read_bytes() for path in (*root.rglob("*"), root) if path.exists()}


@pytest.fixture
def shell(tmp_path):
    """Starts a program as a process of its own, in an empty folder, with `tmcli` on its path."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "TMCLI_PRO"))}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    started = []

    def start(*arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        words = list(map(str, arguments))
        started.append(subprocess.Popen(words, cwd=tmp_path, env=environment, start_new_session=True, **pipes))
        return started[-1]

    def run(*arguments, status=0):
        process = start(*arguments)
        out, err = process.communicate(timeout=300)
        assert process.returncode == status, out + err
        return Result(status, out, err)

    run.start = start
    yield run
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.__exit__(None, None, None)
