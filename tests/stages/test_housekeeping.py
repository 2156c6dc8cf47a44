"""status, show, promote, clean and demo."""

import shlex
import sys

import pytest


def states(tmcli):
    return {(a["kind"], a["name"]): a["state"] for a in tmcli("status", "--json").json["artifacts"]}


def removed(tmcli, *words):
    return {f"{v['kind']} {v['name']}@{v['version']}" for v in tmcli("clean", *words, "--json").json["removed"]}


def test_looking_at_no_project_makes_none(tmcli, snapshot):
    assert "tmcli ingest" in tmcli("status").out
    assert removed(tmcli) == set()
    for words in (["show", "model"], ["export", "corpus"], ["promote"]):
        assert "tmcli ingest" in tmcli(*words, status=2).err
    assert snapshot() == {}


def test_following_the_advice_brings_all_up_to_date(tmcli, trained):
    with (trained / "data.csv").open("a") as file:
        file.write("new-1,2026-10-01,chat,Where has my parcel got to?,delivery\n")
    assert "data.csv changed" in tmcli("status").out
    for advice in ("tmcli ingest data.csv", "tmcli evaluate"):
        assert tmcli("status", "--json").json["next"] == [advice]
        tmcli(*shlex.split(advice)[1:])
    assert set(states(tmcli).values()) == {"current"}


def test_the_tree_nests_each_artifact_under_its_input(tmcli, trained):
    lines = tmcli("status").out.splitlines()[1:-1]
    depths = {line.strip("│├└─ ").split()[0]: line.index("─") // 3 for line in lines}
    assert depths == {"corpus": 0, "split": 1, "tokens": 1, "features": 2, "model": 3, "evaluation": 4}


@pytest.mark.parametrize("line", ["status", "show evaluation", "clean", "split", "ingest data.csv"])
def test_quick_commands_import_no_array_library(shell, trained, line):
    imported = shell(sys.executable, "-X", "importtime", "-m", "tmcli", *line.split()).err
    assert not {"numpy", "polars", "scipy"} & {row.rpartition("|")[2].strip() for row in imported.splitlines()}


def test_the_newest_evaluation_is_shown_though_it_missed_its_gate(tmcli, trained):
    tmcli("split", "--test-size", 0.5)
    tmcli("evaluate", "--min", "accuracy=0.999", status=1)
    assert states(tmcli)["evaluation", "default"] == "gate missed"
    tmcli("clean")
    shown = tmcli("show", "evaluation", "--json").json
    assert shown["summary"]["documents"] == 210
    assert [version["current"] for version in shown["versions"]] == [True, False]


def test_verify_reaches_old_versions(tmcli, trained, flip_a_byte):
    tmcli("evaluate", "--force")
    flip_a_byte(trained / "tmproject/evaluation/default/1/manifest.json")
    tmcli("status")
    assert "tmcli clean evaluation default@1" in tmcli("status", "--verify", status=3).err
    tmcli("clean", "evaluation", "default@1")
    tmcli("status", "--verify")


def test_a_promoted_model_stays_as_it_was(tmcli, trained):
    scores = tmcli("evaluate", "--json").json["metrics"]
    assert tmcli("promote", "--json").json["promoted_from"] == "default@1"
    assert not tmcli("promote", "--json").json["built"]
    tmcli("split", "--test-size", 0.5)
    tmcli("evaluate")
    assert removed(tmcli, "model") == {"model default@1", "evaluation default@1"}
    assert removed(tmcli) == set()
    assert tmcli("evaluate", "--model", "production", "--json").json["metrics"] == scores
    assert states(tmcli)["model", "production"] == "promoted"
    assert "promote" in tmcli("train", "--name", "production", status=2).err
    assert "--name" in tmcli("promote", "production", "default", status=2).err


def test_a_promotion_can_be_rolled_back(tmcli, trained):
    tmcli("promote", "default", "live")
    tmcli("train", "--learner", "svm")
    tmcli("promote", "--model", "default@2", "--name", "live")
    tmcli("clean", "model")
    summary = tmcli("promote", "live@1", "--name", "live", "--json").json
    assert (summary["artifact"], summary["learner"]) == ("live@3", "nb")


def test_clean_spares_corpora_models_and_what_they_rest_on(tmcli, trained, table, texts, snapshot):
    tmcli("run", table([(texts(), label) for label in "xy" * 10]))
    before = snapshot()
    assert removed(tmcli, "--dry-run") == {"evaluation default@1"}
    assert snapshot() == before
    assert removed(tmcli) == {"evaluation default@1"}
    assert removed(tmcli, "corpus") == set()
    assert removed(tmcli, "models") == {"model default@1"}
    assert removed(tmcli) == {"features default@1", "tokens default@1", "split default@1"}
    assert removed(tmcli, "corpus") == {"corpus default@1"}
    tmcli("status", "--verify")
    assert not tmcli("evaluate", "--json").json["built"]


def test_a_current_version_goes_only_with_all_and_its_number_is_retired(tmcli, trained):
    assert "--all" in tmcli("clean", "model", "default@1", status=2).err
    tmcli("clean", "--all", status=2)
    tmcli("clean", "model", "typo", status=2)
    assert removed(tmcli, "features", "--all") == set()
    assert removed(tmcli, "model", "default", "--all") == {"model default@1", "evaluation default@1"}
    assert tmcli("train", "--learner", "nb", "--json").json["artifact"] == "default@2"


def test_strays_in_the_project_are_ignored(tmcli, trained):
    (trained / "tmproject/model/default copy/1").mkdir(parents=True)
    (trained / "tmproject/model/.DS_Store").touch()
    (trained / "tmproject/model/notes.txt").touch()
    assert len(states(tmcli)) == 6
    assert removed(tmcli, "model") == set()


def test_demo_runs_every_stage_and_keeps_out_of_other_work(tmcli, trained):
    assert "--project" in tmcli("demo", status=2).err
    for _ in range(2):
        assert "msg-" in tmcli("demo", "--project", "demo").out
    assert len(tmcli("status", "-p", "demo", "--json").json["artifacts"]) == 8
