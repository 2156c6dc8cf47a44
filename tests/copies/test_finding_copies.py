import random
import re
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph

from tmcli.mining.copies import links, passages
from tmcli.mining.copies.groups import groups_of, redundant
from tmcli.mining.copies.links import Finder
from tmcli.mining.copies.shingles import shingles_of, stretch_of
from tmcli.mining.copies.source import Source
from tmcli.mining.graphs import components
from tmcli.parallel import Workers
from tmcli.text.scanner import fingerprints
from tmcli.text.spans import PackedTexts


def source_of(texts, shard_size=37, jobs=1):
    pieces = [PackedTexts.of(texts[start : start + shard_size]) for start in range(0, len(texts), shard_size)]
    shards = [(lambda piece=piece: piece, np.arange(len(piece))) for piece in pieces]
    is_empty = np.array([not text.strip() for text in texts])
    return Source(shards, fingerprints(PackedTexts.of(texts)), is_empty, Workers(jobs))


def shingles(text, size):
    words = re.findall(r"[^\W_]+", text.lower())
    return {tuple(words[start : start + size]) for start in range(max(len(words) - size + 1, 1))}


def similarities(texts, size=3):
    sets = [shingles(text, size) for text in texts]
    return np.array([[len(one & other) / len(one | other) for other in sets] for one in sets])


def revisions(seed, count=150):
    """Texts of which most are an edited form of an earlier one."""
    generator, texts = random.Random(seed), []
    vocabulary = [f"{generator.choice('wжλ')}{number}" for number in range(400)]
    while len(texts) < count:
        words = generator.choices(vocabulary, k=generator.choice([1, 2, 3, 8, 40, 90]))
        if texts and generator.random() < 0.7:
            words = re.findall(r"\w+", generator.choice(texts))
            for _ in range(generator.randrange(4)):
                words[generator.randrange(len(words))] = generator.choice(vocabulary)
        texts.append("".join(generator.choice(["", " ", "«"]) + word + generator.choice(" ,\n—") for word in words))
    return texts


@pytest.mark.parametrize(("seed", "threshold", "size"), [(0, 0.8, 3), (1, 0.5, 3), (2, 0.3, 2), (3, 0.9, 1), (4, 1, 5)])
def test_groups_agree_with_brute_force(seed, threshold, size):
    texts = revisions(seed)
    table = similarities(texts, size)
    groups = groups_of(Finder(source_of(texts), threshold, size).complete())
    for group in groups:
        assert group.similarity == pytest.approx(table[np.ix_(group.documents, group.documents)].min())
        assert group.similarity >= threshold
    has_copy = np.flatnonzero((table >= threshold).sum(axis=1) > 1)
    assert len(has_copy) > 20
    assert {document for group in groups for document in group.documents} == set(has_copy)


def test_only_copies_of_documents_that_stay_are_dropped():
    texts, is_preferred = revisions(5), np.arange(150) % 3 > 0
    is_copy = similarities(texts) >= 0.7
    dropped = redundant(Finder(source_of(texts), 0.7).complete(), is_preferred)
    assert is_copy[dropped][:, ~dropped].any(axis=1).all()
    assert is_copy[~dropped][:, ~dropped].sum() == (~dropped).sum()
    assert is_copy[dropped & is_preferred][:, ~dropped & is_preferred].any(axis=1).all()


def test_the_nearest_copy_and_groups_across_two_sides_agree_with_brute_force():
    texts, among = revisions(6), np.arange(150) % 4 == 0
    table, copies = similarities(texts), Finder(source_of(texts)).complete()
    closest, alike = copies.nearest(among)
    best = table[:, among].max(axis=1)
    assert alike == pytest.approx(np.where(best >= 0.8, best, 0))
    assert table[closest >= 0, closest[closest >= 0]] == pytest.approx(alike[closest >= 0])
    grouped = {document for group in groups_of(copies, among) for document in group.documents}
    assert grouped >= set(np.flatnonzero(best >= 0.8)) - set(np.flatnonzero(among))


def test_shards_jobs_and_batches_change_nothing(monkeypatch):
    texts = revisions(7)
    whole = Finder(source_of(texts, 1000)).complete()
    monkeypatch.setattr(links, "_SHINGLES_AT_ONCE", 300)
    pieced = Finder(source_of(texts, 11, jobs=2)).complete()
    assert all(np.array_equal(vars(whole)[name], vars(pieced)[name]) for name in vars(whole))


def test_a_crowd_of_filled_in_forms_is_one_group_with_few_links():
    form = " ".join(f"w{number}" for number in range(60))
    copies = Finder(source_of([f"{form} ticket{number}" for number in range(3000)], 1000)).complete()
    (group,) = groups_of(copies)
    assert (len(group.documents), group.is_chained) == (3000, True)
    assert len(copies.first) < 10 * 3000
    assert redundant(copies, np.ones(3000, bool)).sum() == 2999


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("Win cash, NOW", "win  cash now!", True),
        ("résumé ﬁle Straße", "re\u0301sume\u0301 file STRASSE", True),
        ("我喜欢北京烤鸭", "我 喜欢，北京烤鸭。", True),
        ("がぎ", "か\u3099き\u3099", True),
        ("ok👍", "ok 👍", True),
        ("ok👍", "ok👎", False),
        ("a nice man", "an ice man", False),
        ("किताब अच्छी", "कातिब अच्छी", False),
        (":)", ":)", True),
        (":)", ":(", False),
        ("", " ", False),
    ],
)
def test_what_counts_as_the_same_words(one, other, is_same):
    assert (Finder(source_of([one, other])).complete().originals[1] == 0) == is_same


def test_words_are_found_again_in_their_text():
    text = "« Voilà », dit-elle: 北京 is far."
    assert len(shingles_of(PackedTexts.of([text]), np.arange(1), 1)[0].hashes) == 7
    assert [stretch_of(text, 0, 2), stretch_of(text, 2, 2), stretch_of(text, 4, 3)] == [
        "Voilà », dit",
        "elle: 北",
        "京 is far",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_components_agree_with_scipy(seed):
    first, second = np.random.default_rng(seed).integers(300, size=(2, 60 * seed))
    labels = csgraph.connected_components(coo_array((np.ones(len(first)), (first, second)), shape=(300, 300)))[1]
    assert components(300, first, second).tolist() == np.unique(labels, return_index=True)[1][labels].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_a_passage_is_in_just_the_documents_named(seed, monkeypatch):
    monkeypatch.setattr(passages, "_WINDOWS_AT_ONCE", 1500)
    texts = revisions(seed)
    spaced = [" ".join(["", *re.findall(r"\w+", text), ""]) for text in texts]
    found = list(passages.passages_of(source_of(texts), np.arange(len(texts)), 10))
    assert len(found) > 5
    for passage in found:
        words = spaced[passage.documents[0]].split()[passage.start : passage.start + passage.words]
        assert len(words) == passage.words >= 10
        assert [n for n, text in enumerate(spaced) if f" {' '.join(words)} " in text] == passage.documents.tolist()
    assert all(
        (a.words * (len(a.documents) - 1) >= b.words * (len(b.documents) - 1)) for a, b in combinations(found, 2)
    )
