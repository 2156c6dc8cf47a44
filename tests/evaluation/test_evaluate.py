import csv
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import f1_score

from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.stored.evaluation import Evaluation, learning_curve_of

HOSTILE = "=[/bold] \x1b[31m <script>alert(1)</script> | *x* \uffff"


def snapshot():
    return {path: path.stat().st_mtime_ns for path in Path("tmproject").rglob("*") if path.is_file()}


@pytest.fixture
def ready(tmcli, sample):
    shutil.copy(sample, "data.csv")
    tmcli("run", "data.csv", "--learner", "svm", "--type", "words")
    return tmcli


def test_scores_are_those_of_the_models_own_predictions(ready):
    ready("export", "corpus", "--part", "test", "-o", "test.jsonl")
    true = [row["label"] for row in ready("export", "corpus", "--part", "test", "--json").rows]
    given = [row["label"] for row in ready("predict", "test.jsonl", "--json").rows]
    found = ready("evaluate", "--errors", "--json").json
    assert found["metrics"]["macro_f1"] == pytest.approx(f1_score(true, given, average="macro"))
    assert len(found["errors"]) == sum(a != b for a, b in zip(true, given, strict=True))
    from_file = ready("evaluate", "test.jsonl", "--errors", "--json").json
    assert from_file["metrics"] == pytest.approx(found["metrics"], abs=1e-5)
    assert [row["id"] for row in from_file["errors"]] == [row["id"] for row in found["errors"]]
    with Project(Path("tmproject")) as project:
        scored = Evaluation(project.open(Ref("evaluation"))).scored
        assert [scored.classes[number] for number in scored.said.ids] == given


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--min accuracy=80", "write 0.8 or 80%"),
        ("--max rmse=-1", "never below 0"),
        ("--min acuracy=0.8", "choose from: accuracy"),
        ("--min pearson=0.5", "for a multi-class task"),
        ("--min recall:bills=0.5", "no class 'bills'"),
        ("--min accuracy>=0.5", "METRIC=NUMBER"),
        ("--min accuracy=0.9 --max accuracy=0.8", "no score can meet both"),
    ],
)
def test_a_gate_that_cannot_be_meant_leaves_the_project_as_it_was(tmcli, sample, flags, message):
    assert message in tmcli("run", sample, *flags.split(), status=2).err
    assert not Path("tmproject").exists()
    tmcli("ingest", sample)
    before = snapshot()
    assert message in tmcli("evaluate", *flags.split(), status=2).err
    assert snapshot() == before


def test_gates_are_reported_in_every_form_before_the_exit(ready):
    head = Path("tmproject/evaluation/default/HEAD").stat().st_mtime_ns
    gates = ["--min", "Recall:Billing=50%", "--max", "log-loss=0.001"]
    found = ready("evaluate", *gates, "--json", "--markdown", "s.md", "--junit", "j.xml", status=1).json
    assert [gate["passed"] for gate in found["gates"]] == [True, False] and found["passed"] is False
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert "above the maximum" in suite.find("testcase/failure").get("message")
    assert ready("evaluate", *gates, "--markdown", "-", status=1).out == Path("s.md").read_text()
    assert "FAILED" in Path("s.md").read_text().splitlines()[0]
    ready("evaluate", "--json", "--junit", "-", status=2)
    assert Path("tmproject/evaluation/default/HEAD").stat().st_mtime_ns == head


def test_only_the_current_model_on_test_settles_the_models_target(ready):
    ready("split", "--validation-size", "0.2")
    head = Path("tmproject/evaluation/default/HEAD").stat().st_mtime_ns
    names = {"--on validation": "validation", "--cv": "cv", "data.csv": "on-data", "--model default@1": "1"}
    for flags, suffix in names.items():
        assert ready("evaluate", *flags.split(), "--json").json["artifact"] == f"default.{suffix}@1"
    assert Path("tmproject/evaluation/default/HEAD").stat().st_mtime_ns == head


def test_the_count_of_scored_models_is_never_stale(ready):
    for number in range(1, 5):
        ready("train", "--learner", "svm", "--seed", number, "--name", f"m{number}")
    ready("evaluate", "--model", "m1")
    ready("evaluate", "--model", "m2", "--cv")
    ready("promote")
    assert ready("evaluate", "--model", "production", "--json").json["models_scored"] == 2
    ready("compare", "m2", "m3", "m4")
    result = ready("evaluate", "--json")
    assert (result.json["built"], result.json["models_scored"]) == (False, 5)
    assert "--on validation" in result.err
    ready("split", "--seed", "1")
    assert ready("evaluate", "--json").json["models_scored"] == 1


def test_cross_validation_refits_selection_and_ignores_test(tmcli, table):
    """Terms selected on all of train would make these random labels look learnable."""
    random = np.random.default_rng(0)
    rows = [(" ".join(f"w{n}" for n in random.integers(1500, size=60)), "ab"[row % 2]) for row in range(200)]
    results = []
    for text in ("w1 w2 w3", "other words"):
        tmcli("ingest", table(rows), "--test", table([(text, "a"), ("w4", "b")], name="test.csv"))
        tmcli("featurize", "--type", "words", "--select", "chi2", "--max-features", "100")
        tmcli("train", "--learner", "svm")
        results.append(tmcli("evaluate", "--cv", "--json").json)
    assert results[0]["metrics"] == results[1]["metrics"]
    assert results[0]["documents"] == sum(fold["documents"] for fold in results[0]["folds"]) == 200
    assert results[0]["metrics"]["accuracy"] < 0.62


def test_a_learning_curve_tells_overfitting_from_underfitting(ready):
    curve = ready("evaluate", "--curve", "--json").json["curve"]
    sizes, scores = ([point[key] for point in curve["points"]] for key in ("documents", "validation"))
    assert sizes == sorted(sizes) and sizes[-1] + curve["documents"] == 336 and scores[-1] > scores[0] + 0.1
    assert curve["fit"] == "overfitting"
    ready("evaluate")
    with Project(Path("tmproject")) as project:
        assert learning_curve_of(project, project.open(Ref("model"))) == curve
    ready("featurize", "--type", "words", "--min-df", "120")
    assert ready("evaluate", "--curve", "--json").json["curve"]["fit"] == "underfitting"


def test_slices_account_for_every_document(ready):
    found = ready("evaluate", "--by", "Channel", "--by", "date", "--by", "label", "--by", "line", "--json").json
    for slices in found["slices"].values():
        right = sum(own["documents"] * own["metrics"]["accuracy"] for own in slices)
        assert sum(own["documents"] for own in slices) == 84 and right / 84 == pytest.approx(
            found["metrics"]["accuracy"]
        )
    assert found["slices"]["date"][0]["value"] == "2026-01" and len(found["slices"]["line"]) == 5
    assert "choose from" in ready("evaluate", "--by", "chanel", status=2).err


def test_a_new_file_is_scored_whole_and_its_overlap_told(ready, table):
    seen = ready("export", "corpus", "--part", "train", "--json").rows[0]
    rows = [(seen["text"].upper(), seen["label"].title()), ("my parcel is late", "legal"), ("no label", "")]
    result = ready("evaluate", table(rows, name="new.csv").name, "--by", "label", "--json")
    found = result.json
    assert (found["documents"], found["unlabelled"], found["seen_in_training"]) == (2, 1, 1)
    assert (found["metrics"]["accuracy"], found["metrics_without_seen"]["accuracy"]) == (0.5, 0)
    assert found["unseen_labels"] == {"legal": 1} and "trained or tuned on 1" in result.err
    assert not ready("evaluate", "new.csv", "--by", "label", "--json").json["built"]
    assert ready("evaluate", table(rows[:1], name="new.csv").name, "--by", "label", "--json").json["documents"] == 1
    assert "--label" in ready("evaluate", table([("a text",)], ["text"], "bare.csv"), status=2).err

    ready("export", "model", "-o", "model.pkl")
    assert ready("evaluate", "new.csv", "--model", "model.pkl", "-p", "none", "--json").json["documents"] == 1
    assert not Path("none").exists()
    ready("train", "--learner", "nb")
    assert "tmcli evaluate new.csv" in ready("status").out


def test_a_test_label_that_train_lacks_is_scored(tmcli, table):
    train = table([(f"{word} {n}", word) for word in ("ham", "spam") for n in range(9)])
    found = tmcli("run", train, "--test", table([("ham x", "ham"), ("spam y", "eggs")], name="t.csv"), "--json").json
    assert (found["documents"], found["metrics"]["accuracy"], found["unseen_labels"]) == (2, 0.5, {"eggs": 1})
    assert "undefined" in tmcli("evaluate", "--min", "precision:eggs=0", status=1).err


@pytest.mark.parametrize("column", ["labels", "target"])
def test_several_labels_and_numbers(tmcli, table, column):
    words = [("red", "blue", "")[n % 3] + " " + ("big", "small")[n % 2] for n in range(90)]
    cells = [
        "|".join(f"{len(w) % 2}/{w}" for w in own.split()) if column == "labels" else len(own) / 4 for own in words
    ]
    path = table([(f"{own} item{n}", cells[n]) for n, own in enumerate(words)], ("text", column))
    gate = ["--min", "micro_f1@level1=0.9" if column == "labels" else "pearson=0.9"]
    tmcli("run", path, *(["--target", column] if column == "target" else []), *gate)
    for flags in (["--cv", "--errors"], [path, "--errors", "--by", column], ["--curve"]):
        tmcli("evaluate", *flags, *gate)
    tmcli("train", "--seed", "1", "--name", "other")
    assert tmcli("compare", "--json").json["metric"] == ("micro_f1" if column == "labels" else "rmse")


def test_users_text_stays_text(ready, table):
    path = table([(HOSTILE, HOSTILE, HOSTILE)], ("text", "label", "note"), "new.csv")
    flags = ["evaluate", path, "--errors", "--by", "note"]
    assert "\x1b" not in ready(*flags, "--markdown", "s.md", "--junit", "j.xml").out
    page = Path("s.md").read_text()
    assert r"=\[/bold\] \\x1b\[31m \<script\>alert(1)\</script\> \| \*x\*" in page and "<script>" not in page
    assert ready(*flags, "--json").json["errors"][0]["text"] == HOSTILE
    ready(*flags, "-o", "errors.csv")
    with open("errors.csv", encoding="utf-8-sig") as file:
        assert not next(csv.DictReader(file))["text"].startswith("=")
    ready("ingest", table([(f"{w} {n}", label) for w, label in (("a", HOSTILE), ("b", "b")) for n in range(9)]))
    ready("evaluate", "--min", f"recall:{HOSTILE}=0", "--junit", "j.xml")
    assert "<script>" in ElementTree.parse("j.xml").find(".//testcase").get("name")


def test_truth_from_clusters_is_named(ready):
    from tmcli.parallel import SERIAL
    from tmcli.stages.label import assign

    with Project(Path("tmproject")) as project:
        assign(project, Ref("corpus"), "default", {"msg-001": (["billing"], "clusters default@1")}, SERIAL, [])
    assert "1 label of the corpus came from clusters" in ready("evaluate").err


def test_a_one_class_model_should_call_every_other_label_an_outlier(ready):
    ready("train", "--learner", "one-class", "--set", "class=billing", "--set", "outliers=0.3", "--name", "odd")
    for flags, support in ([], 69), (["data.csv"], 347), (["--cv", "--curve"], 278):
        found = ready("evaluate", "--model", "odd", *flags, "--min", "recall:outlier=0.1", "--json").json
        assert found["classes"]["outlier"]["support"] == support and "unseen_labels" not in found
        assert found["baseline"]["accuracy"] == pytest.approx(support / found["documents"])
    assert "flags outliers" in ready("compare", "default", "odd", status=2).err


def test_a_number_after_cv_points_to_the_split(tmcli):
    assert "tmcli split --folds 3" in tmcli("evaluate", "--cv", 3, status=2).err
