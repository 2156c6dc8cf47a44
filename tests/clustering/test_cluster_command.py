import random
from collections import Counter

import pytest
from sklearn.metrics import normalized_mutual_info_score

from tmcli import piles
from tmcli.clustering import problem
from tmcli.clustering.methods import agglomerative, density
from tmcli.clustering.registry import METHODS, REDUCTIONS


def flags_for(method, k=3):
    return ["--method", method, *(["-k", k] if "k" in METHODS[method].flags else [])]


def exported(tmcli, name="default"):
    return [row["cluster"] for row in tmcli("export", "clusters", name, "--json").rows]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_the_subjects_and_places_documents_as_it_did(project, documents, table, method):
    summary = project("cluster", *flags_for(method), "--json").json
    clusters = exported(project)
    assert summary["clusters"] == 3 and summary["metrics"]["nmi"] > 0.75
    assert (summary["documents"], summary["empty"], clusters[-1]) == (91, 1, None)
    assert Counter(clusters) == {None: summary["unassigned"], **{c["cluster"]: c["size"] for c in summary["details"]}}
    labels = [label for _, label in documents()] + ["cooking"]
    assert summary["metrics"]["nmi"] == pytest.approx(normalized_mutual_info_score(labels, [c or 0 for c in clusters]))
    new = table([*documents(), ("zzz qqq", "")], name="new.csv")
    placed = project("predict", new, "--clusters", "default", "--json").rows
    assert [row["cluster"] for row in placed] == clusters and placed[-1]["no_evidence"]
    assert summary["details"][0]["name"] in project("show", "clusters").out


@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_every_reduction_keeps_the_subjects_apart(project, documents, table, reduction):
    summary = project("cluster", "-k", 3, "--reduce", reduction, "--json").json
    assert summary["metrics"]["purity"] > 0.97
    placed = project("predict", table(documents(), name="new.csv"), "--clusters", "default", "--json").rows
    assert [row["cluster"] for row in placed] == exported(project)[:-1]


@pytest.mark.parametrize("method", METHODS)
def test_twenty_copies_of_a_text_share_a_cluster(tmcli, table, documents, method):
    rows = [*documents(), *[("Win a free cruise to the kitchen stadium", "spam")] * 20]
    tmcli("ingest", table(rows))
    tmcli("cluster", *flags_for(method, 8))
    (cluster,) = set(exported(tmcli)[-20:])
    assert cluster is not None


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("texts", [["red fox"], ["red fox"] * 4, ["red fox", "blue whale"], ["a b", "b c", "c 1", "?"]])
def test_tiny_corpora_give_clusters_or_a_clear_error(tmcli, table, texts, method):
    from tmcli.cli.main import execute

    tmcli("ingest", table([(text,) for text in texts], ("text",)), "--text", "text")
    assert execute(["cluster", "--method", method]) in ((0, 2) if "scan" in method else (0,))


@pytest.mark.parametrize("method", ["auto", "kmeans", "mixture", "agglomerative", "divisive"])
@pytest.mark.parametrize("k", [1, 25])
def test_there_are_as_many_clusters_as_were_asked_for(project, method, k):
    summary = project("cluster", *flags_for(method, k), "--json").json
    assert len({cluster["name"] for cluster in summary["details"]}) == summary["clusters"] == k


@pytest.mark.parametrize("method", ["agglomerative", "dbscan", "hdbscan"])
def test_a_quadratic_method_works_in_two_stages_and_says_so(project, monkeypatch, method):
    for module in (agglomerative, density):
        monkeypatch.setattr(module, "PAIRWISE_SAMPLE", 45)
    result = project("cluster", *flags_for(method), "--json")
    assert "two stages" in result.err and result.json["first_stage"] == 45
    assert result.json["metrics"]["purity"] > 0.8


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_a_corpus_larger_than_the_sample_and_than_memory(project, monkeypatch, method):
    monkeypatch.setattr(piles, "PILE_ENTRIES", 300)
    monkeypatch.setattr(problem, "SAMPLE", 40)
    assert project("cluster", *flags_for(method), "--json").json["metrics"]["purity"] > 0.98


def test_k_is_chosen_from_a_curve_and_clusters_are_named_in_words(project):
    summary = project("cluster", "--json").json
    assert summary["clusters"] == max(summary["curve"], key=lambda point: point["modularity"])["k"] == 3
    assert {c["name"].split(", ")[0] for c in summary["details"]} == {"olive oil", "world cup", "trade route"}
    assert all(len(c["typical"]) == 3 and c["phrases"][0] in c["typical"][0]["text"] for c in summary["details"])
    assert "← chosen" in project("cluster").out


def test_texts_of_random_words_are_said_to_form_no_groups(project, table):
    assert "no clear groups" not in project("cluster").err
    generator, words = random.Random(0), [f"word{number}" for number in range(400)]
    project("ingest", table([(" ".join(generator.sample(words, 30)),) for _ in range(400)], ("text",)))
    assert "no clear groups" in project("cluster").err


def test_a_reduction_does_not_flatter_the_scores_of_the_same_clusters(project):
    plain, reduced = (
        project("cluster", "-k", 3, "--reduce", r, "--json").json["metrics"] for r in ("none", "spectral")
    )
    assert reduced == pytest.approx(plain, abs=1e-5)


def test_neither_labels_nor_jobs_change_the_clusters(tmcli, table, documents):
    rows = documents(60)
    shuffled = random.Random(0).sample([label for _, label in rows], len(rows))
    results = []
    for jobs, labels in ((1, [label for _, label in rows]), (2, shuffled)):
        tmcli("ingest", table([(text, label) for (text, _), label in zip(rows, labels, strict=True)]))
        tmcli("cluster", "-k", 7, "--jobs", jobs)
        results.append(tmcli("export", "clusters", "--json").rows)
    assert results[0] == results[1]


@pytest.mark.parametrize("method", ["agglomerative", "divisive"])
def test_a_tree_is_cut_again_without_refitting(project, method):
    project("cluster", *flags_for(method, 3))
    coarse = exported(project)
    result = project("cluster", *flags_for(method, 6))
    assert "without refitting" in result.err and result.out.count("─ ") == 10
    fine = exported(project)
    assert len(set(zip(fine, coarse, strict=True))) == len(set(fine))
    project("cluster", *flags_for(method, 6), "--name", "fresh")
    assert exported(project, "fresh") == fine
    assert "without refitting" not in project("cluster", *flags_for(method, 4), "--seed", 1).err


def test_a_mixture_gives_each_document_a_weight_in_each_cluster(project):
    project("cluster", *flags_for("mixture"))
    *rows, empty = project("export", "clusters", "--json").rows
    for row in rows:
        weights = [row[f"weight_{cluster}"] for cluster in (1, 2, 3)]
        assert sum(weights) == pytest.approx(1, abs=1e-4) and weights[row["cluster"] - 1] == max(weights)
    assert empty["weight_1"] is None


def test_each_cell_of_a_map_has_an_exemplar(project):
    details = project("cluster", "--method", "som", "--grid", "2x3", "--json").json["details"]
    assert sorted(c["cell"] for c in details) == [[row, column] for row in (1, 2) for column in (1, 2, 3)]
    assert all(c["typical"] for c in details)


def test_where_clusters_a_subset(project):
    summary = project("cluster", "-k", 2, "--where", "label!=cooking", "--json").json
    assert (summary["documents"], summary["filtered_out"], summary["metrics"]["nmi"]) == (60, 31, pytest.approx(1))
    assert len(exported(project)) == 60


def test_function_words_group_documents_by_author_and_the_features_stay_in_the_lineage(tmcli, table, documents):
    generator, habits = random.Random(0), {"ann": "upon the the of while of and", "bob": "on the and and whilst to of"}
    rows = [
        (f"{text} {' '.join(generator.choices(habits[author].split(), k=80))}", author)
        for (text, _), author in zip(documents(14), [*habits] * 21, strict=True)
    ]
    tmcli("ingest", table(rows))
    tmcli("featurize", "--type", "function-words")
    assert tmcli("cluster", "-k", 2, "--features", "default", "--json").json["metrics"]["purity"] == 1
    assert "--features default" in tmcli("show", "clusters").out
    tmcli("cluster", "-k", 2, "--name", "terms")
    tmcli("featurize", "--type", "words:1")
    states = {e["name"]: e["state"] for e in tmcli("status", "--json").json["artifacts"] if e["kind"] == "clusters"}
    assert states["default"] == "stale" != states["terms"]
    assert tmcli("cluster", "-k", 2, "--features", "default", "--json").json["built"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-k 0", "whole number"),
        ("-k many", "whole number"),
        ("-k 500", "90 distinct texts"),
        ("--method spectral", "choose from"),
        ("--method dbscan -k 3", "drop -k"),
        ("--linkage ward", "--method agglomerative"),
        ("--method som --grid wide", "4x6"),
        ("--method dbscan --eps nan", "needs a number"),
        ("--method dbscan --eps 2", "cosine distance"),
        ("--method dbscan --eps 1e-9 --reduce none", "found no cluster"),
        ("--dimensions 5", "needs --reduce"),
        ("--min-df 99", "lower --min-df"),
        ("--where label=chess", "choose from"),
        ("--where text~chess", "none of the 91"),
        ("--features missing", "missing"),
    ],
)
def test_bad_flags_are_refused(project, flags, message):
    assert message in project("cluster", *flags.split(), status=2).err


def test_bbc_news_sections_are_found(tmcli, corpora):
    tmcli("ingest", corpora / "bbc_news" / "all.jsonl.gz")
    assert tmcli("cluster", "-k", 5, "--json").json["metrics"]["nmi"] >= 0.89
    summary = tmcli("cluster", "--json").json
    names = " ".join(cluster["name"] for cluster in summary["details"])
    assert 4 <= summary["clusters"] <= 7
    assert all(word in names for word in ("market", "Labour", "technology", "film", "game"))


FIVE = ["card lost abroad", "card lost today", "card stolen today", "transfer fee high", "transfer fee refund"]


@pytest.mark.parametrize("method", ["agglomerative", "divisive"])
def test_a_tree_of_five_texts_gives_every_k_whatever_was_cut_before(tmcli, table, method):
    tmcli("ingest", table([(text, "") for text in FIVE]))
    assert tmcli("cluster", "--method", method, "-k", 5, "--reduce", "spectral", "--json").json["clusters"] < 5
    found = [tmcli("cluster", "--method", method, "-k", k, "--json").json for k in (2, 3, 4, 5, 2)]
    assert [summary["clusters"] for summary in found] == [2, 3, 4, 5, 2]
    assert found[0]["taxonomy"] == found[-1]["taxonomy"]


@pytest.mark.parametrize("flags", [[], ["--min-size", 2], ["--min-size", 3]])
def test_a_lower_min_size_is_advised_only_where_there_is_one(tmcli, table, flags):
    tmcli("ingest", table([(text, "") for text in FIVE[:2]]))
    message = tmcli("cluster", "--method", "hdbscan", *flags, status=2).err
    assert "use --method auto" in message and ("--min-size" in message) == (3 in flags)
