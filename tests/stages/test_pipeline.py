"""Skipping, rebuilding, pins and damage."""

import re
import shlex
import shutil

import pytest


def add_a_row(folder):
    with (folder / "data.csv").open("a") as file:
        file.write("new-1,2026-10-01,chat,Where has my parcel got to?,delivery\n")


def test_finished_work_is_skipped_wherever_the_project_is(tmcli, trained, snapshot):
    before = snapshot()
    for line in ("ingest data.csv", "split", "preprocess", "featurize", "train --learner nb", "evaluate"):
        assert "up to date" in tmcli(*line.split()).err
    assert snapshot() == before
    assert tmcli("split", "--force", "--json").json["artifact"] == "default@2"
    assert not tmcli("evaluate", "--json").json["built"]


def test_a_gate_judges_a_model_of_the_new_data(tmcli, trained, table, texts):
    tmcli("evaluate", "--min", "accuracy=0.7")
    tmcli("ingest", table([(texts(), label) for label in "wxyz" * 20]))
    result = tmcli("evaluate", "--min", "accuracy=0.7", "--json", status=1)
    assert result.json["documents"] == 16
    assert tmcli("show", "model", "--json").json["command"] == "tmcli train --learner nb"


def test_nothing_is_ingested_again_unasked(tmcli, trained):
    add_a_row(trained)
    assert not tmcli("evaluate", "--json").json["built"]


def test_an_edited_stop_list_makes_tokens_stale_and_a_lost_one_does_not(tmcli, trained):
    (stop := trained / "stop.txt").write_text("\ufeffparcel\n")
    tmcli("preprocess", "--stop-words", "stop.txt")
    assert "parcel" not in tmcli("export", "tokens").out.replace(",", " ").split()
    tmcli("evaluate")
    stop.write_text("refund\n")
    assert "stop.txt has changed" in tmcli("show", "model", "--json").json["stale"]
    assert "rebuilding tokens" in tmcli("evaluate").err
    stop.unlink()
    assert not tmcli("evaluate", "--json").json["built"]


def test_a_pinned_input_is_never_rebuilt(tmcli, trained):
    tmcli("train", "--features", "default@1", "--learner", "nb", "--name", "old")
    tmcli("split", "--test-size", 0.5)
    assert tmcli("evaluate", "--json").json["documents"] == 210
    assert tmcli("evaluate", "--model", "old", "--json").json["documents"] == 84
    assert tmcli("evaluate", "--model", "default@1", "--json").json["documents"] == 84


def test_inputs_follow_a_lineage_and_cannot_mix(tmcli, trained, table, texts, snapshot):
    tmcli("ingest", table([(texts(), label) for label in "xy" * 10], name="b.csv"), "--name", "b")
    assert tmcli("featurize", "--corpus", "b", "--name", "b", "--json").json["documents"] == 20
    before = snapshot()
    assert "do not fit" in tmcli("featurize", "--split", "b", "--tokens", "default", status=2).err
    assert "b, default" in tmcli("train", "--features", "typo", status=2).err
    assert snapshot() == before


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("corpus/default/1/texts/00000.parquet", "preprocess --name b"),
        ("corpus/default/1/manifest.json", "split"),
        ("corpus/default/1/fields/00000.parquet", "export split"),
        ("features/default/HEAD", "train --name b"),
        ("model/default/1/model.pkl", "predict data.csv"),
        ("model/default/1/model.pkl", "promote"),
        ("model/default/1/model.pkl", "export model -o a.pkl"),
    ],
)
@pytest.mark.parametrize("harm", ["altered", "cut"])
def test_damage_is_named_and_changes_nothing(tmcli, trained, snapshot, flip_a_byte, file, command, harm):
    path = trained / "tmproject" / file
    if harm == "cut":
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    else:
        path.write_bytes(b"one") if path.name == "HEAD" else flip_a_byte(path)
    before = snapshot()
    for words in (command.split(), ["status", "--verify"]):
        error = tmcli(*words, status=3).err
        assert file in error
        assert "--force" in error
    assert snapshot() == before


@pytest.mark.parametrize("file", ["corpus/default/1/documents.npz", "split/default/1/manifest.json"])
def test_the_suggested_command_mends_damage(tmcli, trained, flip_a_byte, file):
    flip_a_byte(trained / "tmproject" / file)
    (repair,) = re.findall("`tmcli (.*)`", tmcli("export", "features", status=3).err)
    tmcli(*shlex.split(repair))
    tmcli("export", "features")
    tmcli("evaluate", "--force")


def test_an_input_that_was_deleted_is_built_again(tmcli, trained):
    shutil.rmtree(trained / "tmproject/tokens")
    assert "tokens default is gone" in tmcli("status").out
    assert tmcli("evaluate", "--force", "--json").json["documents"] == 84


def test_the_recorded_command_repeats_each_artifact(tmcli, trained):
    lines = {
        "corpus": "ingest data.csv --text text --text channel --date none --name a",
        "split": "split --corpus a --validation-size 0.1 --seed 3 --name a",
        "tokens": "preprocess --corpus a --no-stem --name a",
        "features": "featurize --split a --tokens a --type words:1 --min-df 2 --name a",
        "model": "train --features a --learner nb --set alpha=0.5 --name a",
        "evaluation": "evaluate --model a --on validation --name a",
        "clusters": "cluster --tokens a -k 3 --name a",
        "index": "index --tokens a",
    }
    for kind, line in lines.items():
        tmcli(*line.split())
        assert tmcli("show", kind, "a").out.startswith(f"{kind}\ta@1\n")
        command = tmcli("show", kind, "a", "--json").json["command"]
        assert "a@1 is up to date" in tmcli(*shlex.split(command)[1:]).err
