import pytest

from tmcli import piles
from tmcli.learners import descent
from tmcli.project import checkpoint_files
from tmcli.project.draft import Draft
from tmcli.readers import parsing


@pytest.fixture
def interrupted(tmcli, monkeypatch):
    """Runs a stage that is stopped, as by Ctrl-C, at its fifth shard; lists the files written from then on."""
    create, written = Draft.create, []

    def run(*arguments):
        def stopping(draft, name):
            if "00004" in name and not written:
                written.append(name)
                raise KeyboardInterrupt
            written.extend([name] if written else [])
            return create(draft, name)

        monkeypatch.setattr(Draft, "create", stopping)
        tmcli(*arguments, "--jobs", 1, status=130)
        return written

    return run


@pytest.mark.parametrize(("command", "kind"), [("preprocess", "tokens"), ("featurize", "features"), ("index", "index")])
def test_finished_shards_are_not_done_again(tmcli, sharded, files_of, interrupted, command, kind):
    sharded("tmproject", "whole")
    tmcli(command, "--project", "whole")
    if command != "preprocess":
        tmcli("preprocess")
    written = interrupted(command)
    assert "resuming" in tmcli(command).err
    assert not [name for name in written if "00003" in name]
    assert files_of("tmproject", kind) == files_of("whole", kind)


def test_a_damaged_shard_is_done_again(tmcli, sharded, files_of, interrupted, tmp_path):
    sharded("tmproject", "whole")
    tmcli("preprocess", "--project", "whole")
    interrupted("preprocess")
    draft = tmp_path / "tmproject/tokens/default/.draft"
    for path in draft / "shards/00001.npy", min(draft.glob(".scratch/*/*")):
        path.write_bytes(path.read_bytes()[:-1] + b"\xff")
    tmcli("preprocess")
    assert files_of("tmproject", "tokens") == files_of("whole", "tokens")


def test_other_options_start_afresh(tmcli, sharded, files_of, interrupted):
    sharded("tmproject", "whole")
    flags = ("--token-pattern", r"\d+")
    tmcli("preprocess", *flags, "--project", "whole")
    interrupted("preprocess")
    assert "resuming" not in tmcli("preprocess", *flags).err
    assert files_of("tmproject", "tokens") == files_of("whole", "tokens")


def test_ingest_keeps_its_finished_shards(tmcli, sharded, files_of, interrupted, tmp_path):
    sharded("whole")
    (path,) = tmp_path.glob("*.csv")
    written = interrupted("ingest", path)
    assert "resuming" in tmcli("ingest", path).err
    # Threads write them, in any order.
    again = sorted(name for name in written[1:] if name.startswith("texts/"))
    assert again == [f"texts/{n:05}.parquet" for n in range(4, 8)]
    assert files_of("tmproject", "corpus") == files_of("whole", "corpus")


def test_a_changed_file_is_ingested_afresh(tmcli, sharded, interrupted, tmp_path):
    sharded()
    (path,) = tmp_path.glob("*.csv")
    interrupted("ingest", path)
    path.write_text(path.read_text().replace("w1 ", "other "))
    assert "resuming" not in tmcli("ingest", path).err
    assert "w1 " not in tmcli("export", "corpus").out


def test_a_pipe_leaves_nothing_to_resume(tmcli, sharded, interrupted, tmp_path, monkeypatch):
    sharded()
    (path,) = tmp_path.glob("*.csv")
    monkeypatch.setattr("tmcli.stages.sources.hash_source", lambda _: None)
    interrupted("ingest", path)
    assert not list(tmp_path.glob("tmproject/corpus/*/.draft"))


@pytest.fixture
def stopped_at(tmcli, monkeypatch):
    """Runs a command that saves all it can and is stopped at a call of a function; lists the calls after that."""
    monkeypatch.setattr(checkpoint_files, "WORTHWHILE_SECONDS", 0)
    monkeypatch.setattr(descent, "SECONDS_BETWEEN_CHECKPOINTS", 0)

    def run(owner, name, last_call, *arguments):
        function, calls = getattr(owner, name), []

        def counted(*given):
            calls.append(given)
            if len(calls) == last_call:
                raise KeyboardInterrupt
            return function(*given)

        monkeypatch.setattr(owner, name, counted)
        tmcli(*arguments, "--jobs", 1, status=130)
        assert "resuming" in tmcli(*arguments, "--jobs", 1).err
        resumed = len(calls) - last_call
        tmcli(*arguments, "--jobs", 1, "--project", "whole")
        return resumed, len(calls) - last_call - resumed

    return run


def test_parsed_mail_is_not_parsed_again(stopped_at, files_of, tmp_path):
    head = "From a Mon Jan  4 10:00:00 2021\nFrom: a@example.org\nDate: Mon, 4 Jan 2021 10:00:00 +0100\n"
    mails = (f"{head}Message-ID: <{n}@example.org>\nSubject: Order {n}\n\nIt is {n} days late.\n\n" for n in range(300))
    (tmp_path / "inbox.mbox").write_text("".join(mails))
    resumed, whole = stopped_at(parsing, "_parse", 290, "ingest", "inbox.mbox")
    assert resumed < 50 and whole == 300
    assert files_of("tmproject", "corpus") == files_of("whole", "corpus")


@pytest.mark.parametrize(
    ("pile_entries", "flags", "last_call"),
    [
        (10**7, ["--learner", "auto"], 9),
        (10**7, ["--learner", "svm", "--set", "calibration=none"], 2),
        (40_000, ["--learner", "svm", "--set", "calibration=none"], 60),
    ],
    ids=["trials", "classes", "passes over the disk"],
)
def test_training_keeps_what_it_finished(sharded, stopped_at, files_of, monkeypatch, pile_entries, flags, last_call):
    sharded("tmproject", "whole")
    monkeypatch.setattr(piles, "PILE_ENTRIES", pile_entries)
    resumed, whole = stopped_at(descent.Problem, "visit", last_call, "train", *flags)
    assert resumed <= whole - last_call // 2
    assert files_of("tmproject", "model") == files_of("whole", "model")


def test_unfinished_work_is_listed_and_goes_only_when_asked(tmcli, sharded, interrupted):
    sharded("tmproject")
    tmcli("preprocess")
    interrupted("featurize")
    (listed,) = tmcli("status", "--json").json["unfinished"]
    assert (listed["kind"], listed["name"]) == ("features", "default") and listed["bytes"] > 1000
    assert tmcli("clean", "--dry-run", "--json").json["unfinished"] == [listed]
    assert tmcli("clean", "tokens", "--json").json["unfinished"] == []
    assert "unfinished: features default" in tmcli("status").out
    assert "removed unfinished work on features default" in tmcli("clean").out
    assert tmcli("status", "--json").json["unfinished"] == []
