import random
from collections import Counter

import numpy as np
import pytest

from tmcli.tagging import schemes
from tmcli.tagging.passages import Marks, Passages
from tmcli.tagging.scores import Confusions, Judgement
from tmcli.tagging.tokenizing import Habits


def marked(sentences):
    cells = {"tokens": [[f"w{n}" for n in range(len(own))] for own in sentences], "tags": sentences}
    passages = Passages.of([" ".join(own) for own in cells["tokens"]], cells, Habits())
    return passages, Marks.of(passages, cells, True)


def chunks(tags):
    """By the definition: a stretch of one type that nothing cuts, and that cannot be made longer."""

    def continues(at):
        return (
            0 < at < len(tags) and tags[at - 1][0] in "BI" and tags[at][0] in "IE" and tags[at][1:] == tags[at - 1][1:]
        )

    return {
        (start, end, tags[start][2:])
        for start in range(len(tags))
        for end in range(start + 1, len(tags) + 1)
        if tags[start] != "O"
        and not continues(start)
        and not continues(end)
        and all(map(continues, range(start + 1, end)))
    }


def noisy(seed):
    generator = random.Random(seed)
    tags = ["O", "O", *(f"{prefix}-{kind}" for prefix in ("BI", "BIES")[seed % 2] for kind in ("a", "b-c"))]
    true = [generator.choices(tags, k=generator.randint(1, 9)) for _ in range(60)]
    said = [[generator.choice(tags) if generator.random() < 0.3 else tag for tag in own] for own in true]
    (passages, gold), guess = marked(true), marked(said)[1]
    return (
        true,
        said,
        Judgement.of(passages, gold, Marks(guess.tags, guess.spans, gold.scheme), np.arange(60)).summary(),
    )


@pytest.mark.parametrize("seed", range(6))
def test_scores_follow_the_definition_even_of_malformed_tags(seed):
    true, said, summary = noisy(seed)
    gold, guess = ({(n, *own) for n, tags in enumerate(side) for own in chunks(tags)} for side in (true, said))
    assert summary["metrics"]["span_f1"] == pytest.approx(2 * len(gold & guess) / (len(gold) + len(guess)))
    counts = [Counter(own[-1] for own in side) for side in (gold & guess, gold, guess)]
    for kind, scores in summary["classes"].items():
        right, support, given = (own[kind] for own in counts)
        assert (scores["precision"], scores["recall"]) == pytest.approx((right / given, right / support))
    low, high = summary["intervals"]["span_f1"]
    assert low < summary["metrics"]["span_f1"] < high


@pytest.mark.parametrize("seed", range(4))
def test_scores_equal_conlleval(seed):
    conlleval = pytest.importorskip("conlleval")
    true, said, summary = noisy(seed)
    pairs = (zip(*own, strict=True) for own in zip(true, said, strict=True))
    theirs = conlleval.evaluate([line for own in pairs for line in [*(f"w {a} {b}" for a, b in own), ""]])
    overall, ours = theirs["overall"]["chunks"]["evals"], summary["metrics"]
    assert [ours[f"span_{n}"] for n in ("precision", "recall", "f1")] == pytest.approx(
        [overall[n] for n in ("prec", "rec", "f1")]
    )
    assert ours["token_accuracy"] == pytest.approx(theirs["overall"]["tags"]["evals"]["prec"])
    for kind, scores in summary["classes"].items():
        assert scores["f1"] == pytest.approx(theirs["slots"]["chunks"][kind]["evals"]["f1"])


@pytest.mark.parametrize("scheme", ["iob1", "iob2", "bioes", "bilou", "bmes"])
def test_spans_survive_every_scheme(scheme):
    spans, sentences = [(0, 1, "a"), (1, 4, "a"), (4, 5, "b"), (6, 8, "b"), (8, 9, "b")], [0, 8, 10]
    tags = schemes.tags_of(spans, 10, scheme, sentences)
    assert schemes.spans_of(tags, sentences) == spans and schemes.scheme_of(tags, spans) == scheme


def test_errors_are_told_apart():
    passages, true = marked([["B-a", "I-a", "O", "B-a", "O", "B-b", "O", "O", "B-a", "I-a", "B-b"]])
    said = marked([["B-a", "O", "O", "B-b", "O", "O", "B-a", "O", "O", "B-b", "B-b"]])[1]
    (confusions := Confusions()).add(passages, true, said)
    found = {
        own["error"]: (own["true"], own["predicted"], own["example"]) for own in confusions.summary()["confusions"]
    }
    assert found == {
        "boundary": ("a", "a", "w0 w1 → w0"),
        "type": ("a", "b", "w3"),
        "missed": ("b", None, "w5"),
        "spurious": (None, "a", "w6"),
        "boundary and type": ("a", "b", "w8 w9 → w9"),
    }


def test_a_span_inside_a_word_is_never_counted_as_found():
    cells = {"spans": [[[0, 3, "a"], [7, 11, "a"]]]}
    passages = Passages.of(["Berlin Rome"], cells, Habits())
    said = Marks(["B-a", "B-a"], [(0, 1, "a"), (1, 2, "a")])
    assert Judgement.of(passages, Marks.of(passages, cells, True), said, np.arange(1)).values()["span_f1"] == 0.5
