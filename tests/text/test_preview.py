import pytest


@pytest.fixture
def preview(tmcli):
    return lambda text, *flags: tmcli("preprocess", "--preview", text, *flags, "--json").json


def test_each_step_is_shown_and_nothing_is_built(preview, snapshot):
    steps = preview("We’ve tried C++!\n> old\n> words", "--language", "en", "--stop-words", "en", "--strip", "quotes")
    assert steps == {
        "language": "en",
        "stripped": "We’ve tried C++!",
        "tokens": ["We’ve", "tried", "C++", "!"],
        "folded": ["we've", "tried", "c++", "!"],
        "stopped": ["we've"],
        "terms": ["tried", "c++"],
        "search_terms": ["tri", "c++"],
    }
    assert not snapshot()


def test_the_language_is_that_of_the_corpus(tmcli, preview, sample):
    assert "--language" in tmcli("preprocess", "--preview", "the cats").err
    tmcli("ingest", sample)
    assert preview("the cats")["search_terms"] == ["cat"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stop_file_passes_through_the_analyzer(preview, tmp_path, encoding):
    (tmp_path / "stop.txt").write_bytes("Won't\r\n# work\r\n".encode(encoding))
    assert preview("It won’t work", "--stop-words", "stop.txt")["terms"] == ["it", "work"]


def test_control_characters_do_not_reach_the_terminal(tmcli):
    assert "\x1b" not in tmcli("preprocess", "--preview", "a\x1b[2J", "--token-pattern", r"\S+").out


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--stem"], "--language"),
        (["--stem", "--lemmas"], "give one"),
        (["--stem", "--language", "ja"], "--no-stem"),
        (["--strip", "quote"], "quotes"),
        (["--stop-words", "missing.txt"], "missing.txt"),
    ],
)
def test_bad_flags(tmcli, flags, advice):
    assert advice in tmcli("preprocess", "--preview", "cats", *flags, status=2).err


def test_a_stop_list_that_takes_every_term(tmcli, table):
    tmcli("ingest", table([("the", "a"), ("of it", "b")]))
    assert "took all 3; change --stop-words" in tmcli("preprocess", "--stop-words", "en", status=2).err
