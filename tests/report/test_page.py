"""The page of a project that has everything says what the commands say."""

import csv
import re
from xml.etree import ElementTree

import pytest

from tmcli.cli.commands.mine import SUBCOMMANDS
from tmcli.stages.reporting.request import SECTIONS


def figure(page, name):
    (found,) = page.xpath("//figure[@data-name=$name]", name=name)
    return found


def rows(table):
    return [[cell.text_content() for cell in row] for row in table.xpath(".//tbody/tr")]


@pytest.fixture
def ask(tmcli, whole):
    return lambda *words: tmcli(*words, "--project", whole / "tmproject", "--json")


def test_it_has_every_section_and_needs_nothing_else(page, whole):
    assert page.xpath("//section/@id") == ["summary", *SECTIONS]
    assert not page.xpath("//script | //img | //iframe | //*[@src]")
    assert not re.search(r"url\(|@import", page.findtext(".//style"))
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert set(page.xpath("//@href")) <= {"data:,", "#/", *(f"#{id_}" for id_ in ids)}
    assert not page.find_class("bad") or all("badge" in own.classes for own in page.find_class("bad"))
    assert not re.search(r"\b(nan|None)\b", " ".join(page.xpath("//@d | //@cx | //@x | //td/text() | //b/text()")))


def test_each_cell_of_the_confusion_matrix_opens_its_own_documents(page, ask, sample):
    summary, expected = ask("show", "evaluation").json["summary"], {}
    with sample.open(encoding="utf-8", newline="") as file:
        truth = {row["id"]: row["label"] for row in csv.DictReader(file)}
    test = {row["id"] for row in ask("export", "split").rows if row["part"] == "test"}
    for row in ask("predict", sample).rows:
        if row["id"] in test:
            cell = tuple(list(summary["classes"]).index(label) for label in (truth[row["id"]], row["label"]))
            expected.setdefault("#e0-{}-{}".format(*cell), set()).add(row["id"])
    links = figure(page, "default confusion").xpath(".//a")
    assert {link.get("href"): int(link.findtext("text")) for link in links} == {k: len(v) for k, v in expected.items()}
    for href, ids in expected.items():
        assert {cite.text.split(" · ")[0] for cite in page.get_element_by_id(href[1:]).iter("cite")} == ids


def test_the_leaderboards_are_those_of_compare(page, ask):
    for section, names in ("models", ["default", "nb"]), ("search", ["default", "tfidf", "--runs"]):
        (table,) = page.get_element_by_id(section).xpath(".//table[thead/tr/th='Verdict']")
        wanted = [[f"{r['name']}@1", f"{r['score']:.3f}", r["verdict"]] for r in ask("compare", *names).json["models"]]
        assert [[*row[:2], row[-1]] for row in rows(table)] == wanted


def test_the_strongest_terms_are_those_of_explain(page, ask):
    for own in ask("explain").json["classes"]:
        shown = figure(page, f"default terms {own['label']}").xpath(".//rect/title/text()")
        assert shown == [term["term"] for term in own["terms"]]


def test_the_findings_are_those_of_audit(page, ask):
    findings = ask("audit").json["findings"]
    assert findings
    assert [own.text_content() for own in page.get_element_by_id("audit").find_class("notice")] == [
        finding["summary"] for finding in findings
    ]


def test_every_miner_has_a_place(page, ask):
    mining = page.get_element_by_id("mining")
    assert sorted(mining.xpath("h3/code/text()")) == sorted(f"tmcli mine {name}" for name in SUBCOMMANDS)
    for name, key in ("keywords", "term"), ("phrases", "phrase"), ("outliers", "id"):
        table = mining.xpath("h3[code=$command]/following::table", command=f"tmcli mine {name}")[0]
        assert [row[0] for row in rows(table)] == [row[key] for row in ask("mine", name, "--top", 10).rows]
    assert "every Monday" in mining.text_content()


def test_clusters_and_topics_are_drawn(page):
    hints = figure(page, "clusters default map").xpath(".//circle/title/text()")
    assert len(hints) > 400 and any(h.startswith("msg-002") and "I sent the duvet back" in h for h in hints)
    assert len(figure(page, "clusters default dendrogram").xpath(".//circle")) == 2 * 6 - 1
    assert len(figure(page, "clusters grid grid").xpath(".//rect")) == 2 * 3
    for name in "topics default map", "topics default topic 4", "topics default by month", "default learning curve":
        assert figure(page, name).xpath(".//text")


def test_each_plot_is_saved_as_it_is_shown(page, whole):
    assert len(list((whole / "plots").iterdir())) == len(page.xpath("//figure"))
    saved = ElementTree.parse(whole / "plots" / "default-confusion.svg")
    shown = figure(page, "default confusion").xpath(".//text/text()")
    assert [own.text for own in saved.iterfind(".//{*}text")] == ["Confusion matrix", *shown]
    for path in (whole / "plots").iterdir():
        assert "var(" not in ElementTree.parse(path).findtext("{*}style")


def test_plots_are_saved_as_png_in_either_theme(ask, tmp_path):
    pytest.importorskip("resvg_py")
    flags, images = ["--only", "lineage", "--plot-format", "png"], set()
    for theme in "light", "dark":
        (path,) = ask("report", *flags, "--plots", theme, "--plot-theme", theme).json["plots"]
        images.add((tmp_path / path).read_bytes())
    assert len(images) == 2 and all(image.startswith(b"\x89PNG") for image in images)


def test_the_page_for_imdb_is_small(tmcli, corpora, report, tmp_path):
    (train,), (test,) = ((corpora / "imdb").glob(f"{part}.*") for part in ("train", "test"))
    tmcli("run", train, "--test", test, "--type", "words:1", "--learner", "nb")
    assert "a random" in report().get_element_by_id("mining").text_content()
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
