import random
from itertools import pairwise, product

import pytest

WORDS = ["ant", "bee", "cat", "dog", "eel", "owl", "the", "of", "unknown", "cat*", "o*", "zz*"]


def random_phrase(generator, among=WORDS):
    """Its text, and a function that gives its occurrences in a list of words."""
    parts = generator.choices(among, k=generator.choice([1, 1, 2, 3]))

    def fits(part, word):
        return word.startswith(part[:-1]) if part.endswith("*") else word == part

    def places(words):
        starts = range(len(words) - len(parts) + 1)
        return [(at, at + len(parts) - 1) for at in starts if all(map(fits, parts, words[at:]))]

    return parts[0] if len(parts) == 1 else f'"{" ".join(parts)}"', places


def random_query(generator, depth):
    """Its text, and a function that tells whether a list of words satisfies it."""
    kind = generator.choice(["phrase", "near", "chain", *["and", "OR", "Not", " "] * depth])
    if kind == "phrase":
        return random_phrase(generator)
    if kind == "near":
        (a, left), (b, right), (c, other) = (random_phrase(generator) for _ in range(3))
        reach = generator.randint(1, 4)
        return f"{a} NEAR/{reach} ({b} or {c})", lambda words: any(
            0 < x[0] - y[1] <= reach or 0 < y[0] - x[1] <= reach
            for x in left(words)
            for y in right(words) + other(words)
        )
    if kind == "chain":
        texts, sides = zip(*(random_phrase(generator, WORDS[:3]) for _ in range(generator.randint(3, 4))), strict=True)
        reach = generator.randint(1, 3)
        return f" NEAR/{reach} ".join(texts), lambda words: any(
            all(0 < x[0] - y[1] <= reach or 0 < y[0] - x[1] <= reach for x, y in pairwise(chosen))
            for chosen in product(*(side(words) for side in sides))
        )
    (a, first), (b, second) = (random_query(generator, depth - 1) for _ in range(2))
    if kind == "Not":
        return f"Not {a}", lambda words: not first(words)
    return f"({a} {kind} {b})", lambda words: (any if kind == "OR" else all)([first(words), second(words)])


@pytest.mark.parametrize("rank", ["bm25", "likelihood", "tfidf", "lsi"])
def test_matches_equal_brute_force(animals, batch, rank):
    generator = random.Random(rank)
    texts, tests = zip(*(random_query(generator, 3) for _ in range(100 if rank == "bm25" else 30)), strict=True)
    whole = batch(texts, "--boolean", "--rank", rank, "--top", 500)
    for text, holds, hits in zip(texts, tests, whole, strict=True):
        assert {id for id, _ in hits} == {id for id, (title, body) in animals.items() if holds(title + body)}, text
        assert rank != "bm25" or all(score > 0 for _, score in hits)
    assert batch(texts, "--boolean", "--rank", rank, "--top", 3) == [hits[:3] for hits in whole]


@pytest.mark.parametrize("rank", ["tfidf", "lsi"])
def test_a_prefix_changes_no_other_query_of_its_batch(animals, batch, rank):
    queries, flags = ["ant OR ant OR ant OR owl", "dog OR dog OR ca*"], ("--boolean", "--rank", rank)
    together = batch(queries, *flags)
    for query, hits in zip(queries, together, strict=True):
        assert dict(hits) == pytest.approx(dict(batch([query], *flags)[0]), abs=1e-4)


def test_a_word_within_a_chain_of_near_counts_once(ingest, batch):
    ingest("ant bee bee cat", "ant bee cat cat", "dog")
    chained, joined = batch(["ant NEAR bee NEAR cat", "ant bee cat"], "--boolean")
    assert chained == joined and len(joined) == 2


def test_a_chain_runs_through_one_occurrence_of_each_word(ingest, found):
    ingest("red fox jumps", "red fox one two three four fox jumps")
    assert found("--boolean", "red NEAR/1 fox NEAR/1 jumps") == found("--boolean", '"red fox jumps"~1') == ["d0"]


def test_a_lone_not(ingest, found):
    ingest("car", "bus")
    assert found("--boolean", "NOT car") == ["d1"]


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("tea OR milk AND sugar", "d0 d1 d2"),
        ("milk not sugar", "d3"),
        ("“milk and sugar”", "d2"),
        ('"milk sugar"', ""),
        ('"milk sugar"~1', "d2"),
        ('"milk and sugars"', "d2"),
        ("e-mail", "d1"),
        ("near", "d3"),
        ("tea NEAR mail", "d1"),
        ("SUGARE*", "d0 d2"),
        ("mail NEAR/1 e NEAR/1 by", "d1"),
        ('"milk sugar tea"~9', ""),
        ("milk NEAR/999999999 (mail OR tea)", "d3"),
        ("NOT (NOT tea OR su*)", "d1"),
    ],
)
def test_syntax(tmcli, ingest, found, query, ids):
    ingest("sugared tea", "tea by e-mail", "milk and sugar", "mail e is near the milk")
    tmcli("preprocess", "--language", "en")
    assert sorted(found("--boolean", query)) == ids.split()


@pytest.mark.parametrize(
    ("query", "position", "problem"),
    [
        ("cat AND", 8, "missing"),
        ("cat AND (dog OR owl", 9, "never closed"),
        ("cat) dog", 4, "closes nothing"),
        ('cat "big dog', 5, "never closed"),
        ("cat OR or dog", 8, "put it in quotes"),
        ("c*t", 2, "only end a word"),
        ("cat NEAR/x dog", 5, "distance"),
        ("cat NEAR (NOT dog)", 5, "NEAR joins"),
        ("cat !!!", 5, "no word"),
        ("cat -dog", 5, "NOT"),
        ("(" * 500, 51, "nested"),
    ],
)
def test_a_syntax_error_points_at_its_place(tmcli, ingest, query, position, problem):
    ingest("cat", "dog")
    message, shown, pointer = tmcli("search", "--boolean", query, "--quiet", status=2).err.splitlines()
    assert problem in message and f"position {position} " in message
    assert (shown + " ")[pointer.index("^")] == (query + " ")[position - 1]
    tmcli("search", query)
