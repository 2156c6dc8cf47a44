import os
import re
import shlex
from pathlib import Path

import pytest
from scipy import stats

DOCS = Path(__file__).parents[2] / "docs" / "evaluation.md"


def grow(sample, documents):
    lines = sample.read_text(encoding="utf-8").splitlines(keepends=True)
    Path("export.csv").write_text("".join(lines[: documents + 1]), encoding="utf-8")


@pytest.fixture
def rivals(tmcli, sample):
    tmcli("run", sample, "--learner", "svm", "--type", "words")
    tmcli("featurize", "--name", "poor", "--type", "words", "--min-df", "25")
    tmcli("train", "--features", "poor", "--learner", "svm", "--name", "poor")
    return tmcli


def test_the_leaderboard_agrees_with_evaluate_and_names_what_differs(rivals):
    found = rivals("compare", "poor", "default", "--top", "100", "--json").json
    best, baseline = found["models"]
    for row in best, baseline:
        assert row["score"] == rivals("evaluate", "--model", row["name"], "--json").json["metrics"]["accuracy"]
    assert (best["name"], best["verdict"], best["differences"]["featurize --min-df"]) == (
        "default",
        "better",
        [25, None],
    )
    assert (best["fixed"] - best["broken"]) / 84 == pytest.approx(best["difference"])
    expected = stats.binomtest(best["fixed"], best["fixed"] + best["broken"]).pvalue
    assert found["p_value"] == pytest.approx(expected, abs=0.002)
    fixed = [flip for flip in best["flipped"] if flip["change"] == "fixed"]
    assert len(fixed) == best["fixed"] and all(f["true"] == f["predicted"] != f["baseline"] for f in fixed)
    rivals("compare", "-o", "flips.jsonl")
    assert len(Path("flips.jsonl").read_text().splitlines()) == len(best["flipped"])
    assert rivals("compare", "default", "default", "--fail-if-worse", "--json").json["p_value"] == 1


@pytest.mark.parametrize("metric", ["macro_f1", "log_loss"])
def test_a_significantly_worse_model_fails(rivals, metric):
    flags = ["--fail-if-worse", "--metric", metric, "--junit", "j.xml"]
    rivals("compare", "poor", "default", *flags, "--tolerance", "0")
    assert "significant" in rivals("compare", "default", "poor", *flags, status=1).err
    assert 'failures="1"' in Path("j.xml").read_text()
    rivals("compare", "default", "poor")


def test_a_drop_too_small_to_be_significant_fails_past_the_tolerance(rivals, table):
    flips = rivals("compare", "default", "poor", "--json").json["models"][1]["flipped"]
    few = table([(flip["text"], flip["true"]) for flip in flips if flip["change"] == "broken"][:2])
    gate = ["compare", "default", "poor", "--on", few, "--fail-if-worse"]
    assert rivals(*gate, "--json").json["p_value"] == 0.5
    assert "tolerance" in rivals(*gate, "--tolerance", "5%", status=1).err
    assert "write 0.05" in rivals(*gate, "--tolerance", "5", status=2).err
    assert "no metric" in rivals(*gate, "--metric", "acuracy", status=2).err


def test_versions_and_exported_files_meet_on_documents_new_to_both(tmcli, sample):
    grow(sample, 300)
    tmcli("run", "export.csv", "--learner", "svm")
    trained_on = {row["id"] for row in tmcli("export", "split", "--json").rows if row["part"] == "train"}
    tmcli("export", "model", "-o", "old.pkl")
    tmcli("ingest", sample)
    tmcli("split", "--seed", "7")
    test = {row["id"] for row in tmcli("export", "split", "--json").rows if row["part"] == "test"}
    results = [tmcli("compare", old, "default", "--json").json for old in ("default@1", "old.pkl")]
    for found in results:
        assert (found["documents"], found["left_out"]) == (len(test - trained_on), len(test & trained_on))
    assert [row["score"] for row in results[0]["models"]] == [row["score"] for row in results[1]["models"]]
    assert tmcli("compare", "default", "default@1", "--json").json["corpus"] == "default@2"
    tmcli("export", "model", "-o", "new.pkl")
    outside = tmcli("compare", "old.pkl", "new.pkl", "--on", sample, "-p", "none", "--json").json
    assert outside["documents"] == len(test - trained_on) and not Path("none").exists()


def test_a_missing_baseline_passes_only_before_its_first_promotion(rivals):
    gate = ["default", "--fail-if-worse", "--allow-missing"]
    assert "--allow-missing" in rivals("compare", "production", *gate[:2], status=2).err
    assert rivals("compare", "production", *gate, "--json").json["missing_baseline"] == "production"
    rivals("compare", "staging", *gate)
    for mistyped in ("prodution", "Production", "pooor", "production@1", "old.pkl"):
        rivals("compare", mistyped, *gate, status=2)
    rivals("compare", "production", "defualt", *gate[1:], status=2)
    rivals("promote", "--name", "live")
    rivals("compare", "staging", *gate, status=2)


def test_the_weekly_job_in_the_docs(tmcli, sample, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    script = re.search(r"```sh\n# weekly.sh\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)[1]
    lines = [shlex.split(os.path.expandvars(line), comments=True) for line in script.replace("\\\n", "").splitlines()]
    *steps, gate, promotion = (words[1:] for words in lines if words[:1] == ["tmcli"])
    assert ["set", "-e"] in lines and (gate[0], promotion[0]) == ("compare", "promote")
    for week, documents in enumerate((300, 420), 1):
        grow(sample, documents)
        for words in (*steps, gate, promotion):
            tmcli(*words)
        assert Path("tmproject/model/production/HEAD").read_text() == f"{week}\n"
    tmcli("featurize", "--type", "words", "--min-df", "16")
    for words in steps:
        tmcli(*words)
    tmcli(*gate, status=1)
    assert "FAILED" in Path("summary.md").read_text()


def test_search_runs_are_compared_query_by_query(tmcli, table):
    texts = [(f"a{n}", f"topic{n} topic{n} filler") for n in range(8)] + [
        (f"b{n}", f"topic{n} x y z") for n in range(8)
    ]
    tmcli("ingest", table(texts, ("id", "text")))
    Path("queries.tsv").write_text("".join(f"q{n}\ttopic{n}\n" for n in range(8)))
    Path("qrels.txt").write_text("".join(f"q{n} 0 b{n} 1\n" for n in range(8)))
    batch = ["search", "--queries", "queries.tsv", "--qrels", "qrels.txt"]
    tmcli(*batch, "--name", "deep")
    tmcli(*batch, "--name", "shallow", "--top", "1")
    found = tmcli("compare", "deep", "shallow", "--metric", "map", "--fail-if-worse", "--json", status=1).json
    assert (found["queries"], found["p_value"], found["models"][1]["difference"]) == (8, 2 / 2**8, -0.5)
    assert found["models"][1]["differences"] == {"search --top": [None, 1]}
    tmcli(*batch, "--name", "strict", "--relevance-level", "2")
    assert "different judgements" in tmcli("compare", "deep", "strict", status=2).err
