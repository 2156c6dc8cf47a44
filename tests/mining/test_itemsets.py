"""Sets and rules, against counting every subset."""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from tmcli.mining.association import Tables
from tmcli.mining.itemsets import KINDS, mine_itemsets
from tmcli.parallel import Workers
from tmcli.sparse import Csr


def random_transactions(seed, height=40, width=9):
    generator = np.random.default_rng(seed)
    table = generator.random((generator.integers(1, height), width)) < generator.random(width)
    table[:, 1] |= table[:, 0]
    table[:, 2] |= seed % 4 == 0
    return table


def brute_force(transactions, support, size, kind="frequent"):
    subsets = (part for items in transactions for n in range(1, len(items) + 1) for part in combinations(items, n))
    frequent = {items: count for items, count in Counter(map(frozenset, subsets)).items() if count >= support}

    def is_wanted(items):
        larger = [count for other, count in frequent.items() if other > items]
        return {"frequent": True, "closed": frequent[items] not in larger, "maximal": not larger}[kind]

    return {items: count for items, count in frequent.items() if len(items) <= (size or 99) and is_wanted(items)}


def as_dict(found):
    sets = np.split(found.sets.ids, found.sets.offsets[1:-1]) if len(found.counts) else []
    result = {frozenset(items.tolist()): count for items, count in zip(sets, found.counts.tolist(), strict=True)}
    assert len(result) == len(found.counts)
    return result


def rows_of(table):
    return [np.flatnonzero(row).tolist() for row in table]


@pytest.mark.parametrize("kind", KINDS)
def test_sets_equal_a_brute_force_count(kind):
    for seed in range(80):
        table, support, size = random_transactions(seed), 1 + seed % 5, [None, 1, 2, 3, 4, None, 6][seed % 7]
        found = mine_itemsets(Csr.from_dense(table), support, size, kind, 10_000, Workers(1 + seed % 2))
        assert as_dict(found) == brute_force(rows_of(table), support, size, kind), seed


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_search_is_complete_within_the_bounds_that_it_reports(kind):
    cut = 0
    for seed in range(30):
        table = random_transactions(seed)
        found = mine_itemsets(Csr.from_dense(table), 1, 9, kind, 20)
        assert as_dict(found) == brute_force(rows_of(table), found.support, found.max_size, kind)
        assert len(found.counts) <= 20
        cut += found.support > 1
    assert cut > 10


@pytest.mark.parametrize("kind", KINDS)
def test_sets_equal_those_of_pyfim(kind):
    fim = pytest.importorskip("fim")
    table = np.random.default_rng(0).random((600, 80)) < 0.7 / np.arange(1, 81) ** 0.6
    theirs = fim.eclat(rows_of(table), target=kind[0].replace("f", "s"), supp=-6, report="a")
    found = mine_itemsets(Csr.from_dense(table), 6, None, kind, 1_000_000)
    assert len(theirs) > 1000 and as_dict(found) == {frozenset(items): count for items, count in theirs}


def test_tables_agree_with_scipy():
    generator = np.random.default_rng(0)
    for total in (7, 60, 5000):
        first, second = generator.integers(1, total, (2, 200))
        both = generator.integers(np.maximum(first + second - total, 0), np.minimum(first, second) + 1)
        tables = Tables.of(both, first, second, total)
        expected = stats.hypergeom.logsf(both - 1, total, first, second)
        np.testing.assert_allclose(tables.log_p, expected, rtol=1e-6, atol=1e-7)
        for k, a, b, ours in zip(both[:30], first, second, tables.log_likelihood, strict=False):
            theirs = stats.chi2_contingency([[k, a - k], [b - k, total - a - b + k]], False, "log-likelihood")[0]
            assert abs(ours) == pytest.approx(theirs, abs=1e-6)


@pytest.fixture
def baskets(tmcli, table):
    generator, words = random.Random(1), ["apple", "bread", "cheese", "x", "42", "fig", "grape"]
    documents = [sorted({*generator.sample(words, generator.randint(1, 5))}) for _ in range(100)]
    labels = ["lunch" if {"bread", "cheese"} <= {*items} else "other" for items in documents]
    rows = [(f"d{n}", " ".join(items).upper(), labels[n]) for n, items in enumerate(documents)]
    tmcli("ingest", table(rows, ("id", "text", "label")))
    tmcli("preprocess", "--no-stem", "--stop-words", "none")
    return documents


def test_the_command_lists_every_set_with_true_examples(tmcli, baskets):
    for support in ("7", "0.07", "7%"):
        rows = tmcli("mine", "itemsets", "--min-support", support, "--max-size", 3, "--top", 0, "--json").rows
        assert {frozenset(row["terms"]): row["count"] for row in rows} == brute_force(baskets, 7, 3)
    assert [row["count"] for row in rows] == sorted((row["count"] for row in rows), reverse=True)
    for row in rows:
        assert row["examples"] == [f"d{n}" for n, items in enumerate(baskets) if {*row["terms"]} <= {*items}][:3]


def test_rules_are_those_that_beat_every_simpler_one(tmcli, baskets):
    counts = {frozenset(): 100, **brute_force(baskets, 4, 4)}

    def confidence(conditions, then):
        return counts[frozenset([*conditions, then])] / counts[frozenset(conditions)]

    candidates = [(items - {then}, then) for items in counts for then in items if len(items) > 1]
    every = {rule for rule in candidates if confidence(*rule) >= 0.6}
    better = {
        (items, then)
        for items, then in every
        if all(confidence(items, then) > confidence(p, then) for n in range(len(items)) for p in combinations(items, n))
    }
    assert 0 < len(better) < len(every)
    arguments = "mine", "rules", "--conclude", "term", "--min-support", 4, "--min-confidence", 0.6, "--top", 0, "--json"
    for flags, expected in ((), better), (["--keep-redundant"], every):
        rows = tmcli(*arguments, *flags).rows
        assert {(frozenset(row["if"]), row["then"]) for row in rows} == expected
        for row in rows:
            assert row["confidence"] == pytest.approx(confidence(row["if"], row["then"]))
            assert row["lift"] == pytest.approx(row["confidence"] / confidence([], row["then"]))


def test_a_rule_concludes_a_label(tmcli, baskets):
    rows = tmcli("mine", "rules", "--conclude", "label", "--json").rows
    assert (rows[0]["if"], rows[0]["then"], rows[0]["confidence"]) == (["bread", "cheese"], "lunch", 1)
    assert {row["concludes"] for row in rows} == {"label"}


def test_sentences_as_transactions(tmcli, table):
    tmcli("ingest", table([["Dr. Owl hunts mice. Cats sleep!"], ["Cats sleep? Dr. Owl hunts."]], ["text"]))
    tmcli("preprocess", "--no-stem", "--stop-words", "none")
    rows = tmcli("mine", "itemsets", "--unit", "sentence", "--min-support", 2, "--kind", "maximal", "--json").rows
    assert [(row["terms"], row["support"]) for row in rows] == [(["cats", "sleep"], 0.5), (["dr", "hunts", "owl"], 0.5)]


def test_two_equal_documents_end_quickly_and_say_that_they_were_cut(tmcli, table):
    text = " ".join(f"word{n}" for n in range(60))
    tmcli("ingest", table([[text], [text]], ["text"]))
    for command in ("itemsets", "rules"):
        result = tmcli("mine", command, "--min-support", 2, "--json")
        assert len(result.rows) <= 20 and "was cut" in result.err
    result = tmcli("mine", "itemsets", "--min-support", 2, "--max-size", 60, "--max-sets", 50_000)
    assert "was cut to 3 terms a set" in result.err
    assert len(tmcli("mine", "itemsets", "--min-support", 2, "--kind", "closed", "--json").json["terms"]) == 60


@pytest.mark.parametrize("support", ["0", "-1", "2.5", "nan", "inf", "150%", "many"])
def test_a_bad_support_is_refused(tmcli, support):
    assert "--min-support takes" in tmcli("mine", "itemsets", "--min-support", support, status=2).err
