import os
import random

import pytest

from tmcli.stages.stored import checked


def test_appended_documents_extend_the_index(tmcli, table, small_shards):
    rows = [(f"d{n}", f"cat word{n % 7} word{n}") for n in range(150)]
    tmcli("ingest", table(rows[:140], ("id", "text")))
    tmcli("index")
    tmcli("ingest", table(rows[140:], ("id", "text"), "more.csv"), "--append")
    extended = tmcli("search", "word3 word145").out
    assert extended.startswith("d145\t")
    assert tmcli("index", "--json").json["kept_segments"] == 2
    assert tmcli("index", "--force", "--json").json["kept_segments"] == 0
    assert tmcli("search", "word3 word145").out == extended


def test_appended_titles_extend_the_index(tmcli, table, small_shards, found):
    rows = [(f"d{n}", f"heading{n}", f"cat word{n}") for n in range(150)]
    tmcli("ingest", table(rows[:140], ("id", "title", "text")))
    tmcli("index")
    tmcli("ingest", table(rows[140:], ("id", "title", "text"), "more.csv"), "--append")
    assert tmcli("index", "--json").json["kept_segments"] == 2
    assert found("heading3 heading100 heading145") == ["d3", "d145", "d100"]


def test_a_changed_early_document_renumbers_the_terms_of_later_segments(ingest, found, small_shards):
    texts = [f"word{n}" for n in range(100)]
    ingest(*texts)
    assert found("word90") == ["d90"]
    ingest("two novelties", *texts[1:])
    assert found("word90") == ["d90"]


def test_the_index_does_not_depend_on_jobs(tmcli, animals, tmp_path):
    for jobs in (1, 3):
        tmcli("index", "--jobs", jobs, "--force")
    first, second = ((tmp_path / f"tmproject/index/default/{n}/index.json").read_bytes() for n in (1, 2))
    assert first == second


def test_damage_is_noticed_or_changes_nothing(tmcli, animals, tmp_path, monkeypatch):
    monkeypatch.setattr(checked, "BLOCK_BYTES", 128)
    search = ["search", "--boolean", '"cat dog" OR owl', "--feedback", "--explain", "--json"]
    right, generator, noticed = tmcli(*search).out, random.Random(0), set()
    for path in sorted((tmp_path / "tmproject/index/default/1").rglob("*.npy")) * 10:
        whole = path.read_bytes()
        at = generator.randrange(len(whole))
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        result = tmcli(*search)
        assert result.out == right
        noticed.add("is damaged" in result.err)
        path.write_bytes(whole)
    assert noticed == {True, False}


def test_a_truncated_index_is_built_again(tmcli, ingest, found, tmp_path):
    ingest("cat", "dog")
    tmcli("index")
    os.truncate(tmp_path / "tmproject/index/default/1/segments/00000.npy", 100)
    assert "is damaged" in tmcli("search", "cat").err
    tmcli("status", "--verify")
    assert found("cat") == ["d0"]


@pytest.mark.parametrize("is_indexed", [True, False])
def test_a_read_only_project_is_searched_and_left_alone(tmcli, ingest, tmp_path, monkeypatch, is_indexed):
    ingest("cat", "dog")
    if is_indexed:
        tmcli("index")

    def state():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "tmproject").rglob("*")}

    before = state()
    monkeypatch.setattr(
        os, "access", lambda path, mode: mode != os.W_OK or "tmproject" not in str(path)
    )  # Root ignores permissions.
    result = tmcli("search", "cat")
    assert result.out.startswith("d0") and ("is not kept" in result.err) != is_indexed
    assert state() == before
