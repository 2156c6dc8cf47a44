"""Projects of every task and in every state get a page."""

import os
import random

import pytest
from lxml import html

from tmcli.stages.reporting import audit, mining

WORDS = {"fruit": "apple pear plum fig", "metal": "iron zinc gold tin", "bird": "owl wren crow lark"}


def documents(count=60, seed=0):
    draw = random.Random(seed)
    for n in range(count):
        kind, other = list(WORDS)[n % 3], draw.choice(list(WORDS))
        words = [*draw.sample(WORDS[kind].split(), 3), draw.choice(WORDS[other].split()), f"item{seed}x{n}"]
        yield " ".join(words), kind if n % 7 else other


def text(page, section):
    return page.get_element_by_id(section).text_content()


def artifacts(snapshot):
    return {path: content for path, content in snapshot().items() if ".scored" not in path.parts}


@pytest.fixture
def trained(tmcli, table):
    tmcli("run", table(documents()), "--type", "words:1", "--learner", "nb")


def test_an_unlabelled_corpus_needs_no_other_stage(tmcli, table, report, snapshot):
    tmcli("ingest", table([(own,) for own, _ in documents()], ["text"]))
    before, page = snapshot(), report()
    assert page.xpath("//section/@id") == ["summary", "corpus", "audit", "mining", "lineage"]
    assert "apple" in text(page, "mining") and "--date" in text(page, "mining")
    assert snapshot() == before


@pytest.mark.parametrize("rows", [[("one", "a")], [("", "a"), ("x y", "b"), ("x y", "b")]])
def test_a_tiny_corpus(tmcli, table, report, rows):
    tmcli("ingest", table(rows), "--text", "text", "--label", "label")
    assert f"{len(rows)} document" in text(report(), "summary")


def test_regression(tmcli, table, report):
    rows = [(own, len(label) + n / 100) for n, (own, label) in enumerate(documents())]
    summary = tmcli("run", table(rows, ["text", "target"]), "--target", "target", "--json").json
    page = report("--skip", "mining")
    assert f"is {summary['metrics']['rmse']:.3f}" in text(page, "summary")
    assert len(page.xpath("//figure[@data-name='default predictions']//circle")) == summary["documents"]
    assert "Lower the prediction" in text(page, "explanations")


def test_several_labels_a_document(tmcli, tmp_path, report):
    lines = [
        f'{{"text": "{own}", "labels": {[label, "odd"][: n % 3]}}}' for n, (own, label) in enumerate(documents(150))
    ]
    (tmp_path / "data.jsonl").write_text("\n".join(lines).replace("'", '"'))
    classes = tmcli("run", "data.jsonl", "--type", "words:1", "--json").json["classes"]
    page = report("--skip", "mining")
    missed = sum(round(own["support"] * (1 - (own["recall"] or 0))) for own in classes.values())
    assert missed and len(page.xpath("//aside[contains(header/h4, ': missed')]/blockquote")) == missed


def test_many_classes_keep_the_matrix_small(tmcli, table, report):
    rows = [(f"word{n % 40} word{n % 39} item{n}", f"class{(n + n % 7 // 6) % 40}") for n in range(600)]
    tmcli("run", table(rows), "--type", "words:1", "--learner", "nb")
    assert "24 of 40 classes" in text(report("--only", "models"), "models")


@pytest.mark.parametrize("name", ["trade_notes.jsonl", "parts_of_speech.conllu"])
def test_taggers(tmcli, sample, report, name):
    metrics = tmcli("run", sample.with_name(name), "--json").json["metrics"]
    tmcli("train", "--name", "brief", "--set", "epochs=1")
    page = report("--skip", "mining")
    assert f"{metrics['token_accuracy']:.3f}" in text(page, "summary") and "brief@1" in text(page, "models")
    assert page.xpath("//section[@id='explanations']//*[self::figure or self::table]")


@pytest.mark.parametrize("flags", [["--learner", "tree"], ["--learner", "knn"], ["--learner", "one-class"]])
def test_other_learners(tmcli, table, report, flags):
    tmcli("ingest", table(documents()))
    tmcli("featurize", "--type", "words:1")
    tmcli("train", *flags)
    page = report("--only", "models,explanations")
    assert "scored for this report" in text(page, "models")
    assert bool(page.xpath("//pre")) == ("tree" in flags)


def test_other_evaluations_are_shown_too(tmcli, table, trained, report):
    tmcli("evaluate", "--cv")
    tmcli("evaluate", table(documents(seed=1), name="new.csv"))
    titles = " ".join(report("--only", "models").xpath("//summary/text()"))
    assert "cross-validated documents" in titles and "60 outside documents" in titles


def test_the_test_part_is_spared_while_there_is_validation(tmcli, table, report, tmp_path):
    tmcli("ingest", table(documents()))
    tmcli("split", "--validation-size", 0.2)
    for name in "nb", "svm":
        tmcli("train", "--learner", name, "--name", name)
    said = text(report("--only", "models"), "models")
    assert "validation documents" in said and "test documents" not in said
    assert not (tmp_path / "tmproject" / ".scored").exists()


def test_a_look_at_test_is_counted(tmcli, table, report):
    tmcli("ingest", table(documents()))
    for name in "nb", "svm":
        tmcli("train", "--learner", name)
        report("--only", "models")
    tmcli("train", "--learner", "tree")
    assert tmcli("evaluate", "--json").json["models_scored"] == 3


def test_stale_artifacts_are_shown_and_left_alone(tmcli, table, trained, report, snapshot):
    tmcli("cluster", "-k", 3)
    tmcli("ingest", table(documents(90, seed=1)))
    before, page = artifacts(snapshot), report()
    assert "90 documents" in text(page, "summary") and "model default@1, which is stale" in text(page, "summary")
    assert "Stale, and not rebuilt: clusters default@1" in text(page, "clusters")
    assert "item0x" in text(page, "models") and "item1x" not in text(page, "models")
    assert "item1x" in text(page, "mining") and "item0x" not in text(page, "mining")
    assert artifacts(snapshot) == before


def test_a_read_only_project(tmcli, table, report, snapshot, monkeypatch):
    tmcli("ingest", table(documents()))
    before = snapshot()
    # Root ignores permissions.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK or "tmproject" not in str(path))
    assert "These fit least" in (said := text(report(), "audit")) or "Likely wrong" in said
    assert snapshot() == before


def test_a_damaged_file_costs_only_its_part(trained, report, tmp_path):
    path = tmp_path / "tmproject/evaluation/default/1/scored.npz"
    path.write_bytes(path.read_bytes()[::-1])
    page = report(failures=2)
    assert "has been altered" in text(page, "summary")
    assert "The strongest terms" in text(page, "explanations") and "apple" in text(page, "mining")


def test_a_bug_costs_only_its_part(tmcli, trained, monkeypatch, tmp_path):
    monkeypatch.delenv("TMCLI_DEBUG")
    monkeypatch.setattr(mining.phrases, "phrases", lambda *_: 1 / 0)
    assert "Could not show the phrases: a bug in tmcli (ZeroDivisionError" in tmcli("report").err
    page = html.parse(tmp_path / "report.html").getroot()
    assert "ZeroDivisionError" in text(page, "summary")
    assert page.xpath("//h3[code='tmcli mine outliers']/following::table")


def test_a_large_corpus_is_sampled_unless_told(trained, report, monkeypatch):
    monkeypatch.setattr(mining, "MOST_SAMPLED", 30)
    monkeypatch.setattr(audit, "MOST_DOCUMENTS", 30)
    quick, full = (report("--only", "audit,mining", *flags).text_content() for flags in ([], ["--full"]))
    for told in "a random 30 of the 60 documents", "Not checked for wrong labels":
        assert told in quick and told not in full


def test_words_and_pairs_that_the_user_gives(tmcli, table, report):
    pairs = [("Acme", "Boston"), ("Brill", "Leeds"), ("Corex", "Turin"), ("Dunn", "Espoo")]
    tmcli("ingest", table([(f"We hear that {a} is based in {b} now.",) for a, b in pairs], ["text"]))
    page = report("--only", "mining", "--word", "based in", "--pair", "Acme,Boston", "--pair", "Brill,Leeds")
    assert page.xpath("//table[@class='concordance']//mark/text()") == ["based in"] * 4
    assert page.xpath("//h3[code='tmcli mine relations']/following::tr[td='Corex' and td='Turin']")


def test_a_users_text_is_never_markup(tmcli, table, report, tmp_path):
    odd = "\"'></style></title></svg><script>x</script><img src=x>&amp;`\x00\x1b\uffff\u202e"
    rows = [(f"{odd}{n}", f"{odd} {own}", f"{odd}../{label}") for n, (own, label) in enumerate(documents())]
    tmcli("run", table(rows, ["id", "text", "label"]), "--learner", "tree")
    tmcli("cluster", "--method", "agglomerative", "-k", 3)
    page = report("--title", odd, "--plots", "plots")
    assert not page.xpath("//script | //img") and page.findtext(".//h1").startswith(odd[:-4])
    assert not set("\x00\x1b\uffff\u202e") & set((tmp_path / "report.html").read_text(encoding="utf-8"))
    saved = list((tmp_path / "plots").iterdir())
    assert len(saved) == len(page.xpath("//figure"))
    assert not any(html.etree.parse(path).findall(".//{*}script") for path in saved)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--only", "model"], "no section 'model'"),
        (["--only", "audit", "--skip", "audit"], "leave no section"),
        (["--plot-format", "png"], "add --plots"),
        (["--plots", "data.csv"], "is a file"),
        (["-o", "data.csv"], "names an HTML file"),
        (["-o", "nowhere/page.html"], "no folder"),
        (["--model", "other"], "has no model other"),
        (["--pair", "Acme"], "not two names"),
        (["--project", "empty"], "tmcli ingest"),
    ],
)
def test_bad_usage_leaves_the_old_page(tmcli, table, tmp_path, flags, message):
    tmcli("ingest", table(documents(6)))
    (tmp_path / "report.html").write_text("old")
    assert message in tmcli("report", *flags, status=2).err
    assert (tmp_path / "report.html").read_text() == "old"


def test_a_mailbox_with_a_stray_date_and_labels_from_clusters(tmcli, table, report):
    days = ["1980-01-01", *(f"2024-03-{n % 28 + 1:02}" for n in range(59))]
    tmcli("ingest", table([(own, day) for (own, _), day in zip(documents(), days, strict=True)], ["text", "date"]))
    tmcli("cluster", "-k", 3, "--method", "kmeans")
    tmcli("label", "--clusters", "default")
    tmcli("train", "--learner", "nb")
    page = report("--only", "corpus,models")
    assert "agreement with the clustering" in text(page, "summary")
    assert "far from the rest: 1" in text(page, "corpus") and "2024-03-02: 3 documents" in text(page, "corpus")
