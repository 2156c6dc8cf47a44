import pytest

from tmcli.project.draft import Draft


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
    for path in draft / "shards/00001.npy", *draft.glob(".scratch/*/2"):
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
