import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from tmcli.mining.graphs import hubs_and_authorities, pagerank
from tmcli.mining.hypertext import Hypertext


def test_ranks_equal_those_of_linear_algebra():
    table = np.random.default_rng(0).random((30, 30)) < 0.15
    table[:4] = False
    steps = np.where(table.any(axis=1, keepdims=True), table / table.sum(axis=1, keepdims=True).clip(1), 1 / 30)
    expected = np.linalg.solve(np.eye(30) - 0.85 * steps.T, np.full(30, 0.15 / 30))
    np.testing.assert_allclose(pagerank(*np.nonzero(table), 30), expected, atol=1e-9)
    left, _, right = np.linalg.svd(table)
    for ours, vector in zip(hubs_and_authorities(*np.nonzero(table), 30), (left[:, 0], right[0]), strict=True):
        np.testing.assert_allclose(ours, vector / vector.sum(), atol=1e-7)


@pytest.mark.parametrize(
    ("source", "address", "target"),
    [
        ("docs/a.html", "b%20c.html#part", "docs/b c.html"),
        ("docs/a.html", "../", "index.html"),
        ("docs/a.html", "/docs/b c.html?x=1", "docs/b c.html"),
        ("docs/a.html", "https://example.org/docs/b c.html", None),
        ("docs/a.html", "mailto:index.html", None),
        ("docs/a.html", "http://[oops", None),
        ("https://example.org/x/y", "../z/", "https://example.org/z"),
        ("https://example.org/x/y", "/p?id=2", "https://example.org/p?id=2"),
    ],
)
def test_addresses_are_resolved(source, address, target):
    pages = [source, "index.html", "docs/b c.html", *(f"https://example.org/{p}" for p in ("z", "p?id=1", "p?id=2"))]
    found = Hypertext.of(pages, pages, [[(address, "")]])
    assert [pages[page] for _, page, _ in found.links] == [target] * bool(target) and found.leaving == (not target)


@pytest.fixture
def site(tmcli):
    Path("site").mkdir()
    for n in range(14):
        links = f'<a href="p{(n + 1) % 14}.html">Next</a> <a href="tool.html#top">vacuum &amp; cleaner</a>'
        Path(f"site/p{n}.html").write_text(f"<title>Page {n}</title><p>Chapter {n}</p><nav>{links}</nav>")
    Path("site/tool.html").write_text("<title>Tool &lt;1&gt;</title><p>It removes dead rows.</p>")
    tmcli("ingest", "site")


def test_pages_anchors_and_graphml(tmcli, site):
    rows = tmcli("mine", "links", "--top", 0, "--json", "-o", "site.graphml").rows
    assert (rows[0]["id"], rows[0]["inlinks"], rows[0]["anchors"]) == ("tool.html", 14, ["vacuum & cleaner"])
    assert not any(row["anchors"] for row in rows[1:]) and sum(row["pagerank"] for row in rows) == pytest.approx(1)
    graph = ElementTree.parse("site.graphml").find("{*}graph")
    assert len(graph.findall("{*}node")) == 15 and len(graph.findall("{*}edge")) == 28
    assert "Tool <1>" in graph.itertext()


def test_search_can_index_anchor_texts(tmcli, site):
    assert not tmcli("search", "cleaner", "--json").rows
    tmcli("index", "--anchors")
    for query in ("cleaner", "dead rows"):
        assert [row["id"] for row in tmcli("search", query, "--json").rows] == ["tool.html"]
    tmcli("index")
    assert not tmcli("search", "cleaner", "--json").rows


def test_pairs_of_column_values_and_of_names(tmcli):
    stories = [(["brazil"], ["coffee"], "Ann Lee saw Oslo.")] * 8 + [(["usa"], ["corn"], "So Bob met Rome.")] * 3
    stories += [(["usa"], ["steel"], "The mill shut.")] * 30 + [([], ["coffee"], "The price fell.")]
    lines = (json.dumps({"places": places, "goods": goods, "text": text}) for places, goods, text in stories)
    Path("news.jsonl").write_text("\n".join(lines))
    tmcli("ingest", "news.jsonl", "--text", "text")
    result = tmcli("mine", "links", "--between", "places,goods", "--json", "-o", "pairs.graphml")
    brazil = next(row for row in result.rows if row["first"] == "brazil")
    assert (brazil["second"], brazil["count"], brazil["expected"]) == ("coffee", 8, pytest.approx(64 / 41))
    assert "left out 1 document" in result.err
    assert len(ElementTree.parse("pairs.graphml").findall(".//{*}edge")) == len(result.rows) == 2
    names = [{row["first"], row["second"]} for row in tmcli("mine", "links", "--between", "entities", "--json").rows]
    assert any("Oslo" in pair and pair & {"Ann Lee", "Lee"} for pair in names) and {"Bob", "Rome"} in names


def test_a_corpus_without_links_is_told_what_a_graph_needs(tmcli, sample):
    tmcli("ingest", sample)
    assert "HTML pages" in tmcli("mine", "links").err
    assert "HTML pages" in tmcli("mine", "links", "--pages", status=2).err
