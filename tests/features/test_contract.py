"""What every feature type must do."""

import io
from pathlib import Path

import numpy as np
import pytest

from tmcli import load_model
from tmcli.features.registry import TYPES, parse_type
from tmcli.features.vocabulary import Vocabulary
from tmcli.project import safe_pickle

SPECS = [
    "words:1-2", "chars:2-4", "lead:5", "tail:5", "shapes", "function-words", "function-words:20", "length", "style",
    "lexicon:terms.txt", "lexicon:scores.txt", "patterns:patterns.txt", "column:channel", "column:stars",
    "category:stars", "lsa:8", "phrases", "hashing:500", "embeddings", "rules:rules.txt",
]  # fmt: skip
HEADER, TRAINING = ("text", "label", "channel", "stars"), 40


def test_every_type_is_tried():
    # The first stands for other types; the others need a tagger, and are tested with it.
    assert {parse_type(spec)[0] for spec in SPECS} == TYPES.keys() - {"auto", "pos", "entities"}


def restored(vocabulary):
    safe_pickle.dump(vocabulary.state(), file := io.BytesIO())
    return Vocabulary.from_state(safe_pickle.loads(file.getvalue()))


def stored_vocabulary():
    folder = Path("tmproject/features/default")
    content = (folder / (folder / "HEAD").read_text().strip() / "blocks.pkl").read_bytes()
    return Vocabulary.from_state(safe_pickle.loads(content))


@pytest.mark.parametrize("spec", SPECS)
def test_contract(spec, tmcli, ingest, featurize, support, request):
    if spec == "embeddings":
        request.getfixturevalue("encoder")
    Path("terms.txt").write_text("refund*\norder\nmy account\nthe\n")
    Path("scores.txt").write_text("refund\t-2\nthanks\t3\nthe\t0.5\n")
    Path("rules.txt").write_text('refund* OR "my account" -> billing\norder AND NOT the -> delivery\n')
    Path("patterns.txt").write_text("number\t\\d+\n[A-Z]\\w+\n")
    rows = [(row["text"], row["label"], row["channel"], n % 6 or "") for n, row in enumerate(support[:50])]
    rows += [("", rows[0][1], "", ""), ("👍🏽 烤鸭 ?", rows[0][1], "pigeon", "99")]
    texts, _, channels, stars = map(list, zip(*rows, strict=True))
    columns = {"Channel": channels, "stars": stars}

    ingest(rows[:TRAINING], rows[TRAINING:], HEADER)
    names, values = featurize("--type", spec)
    vocabulary = stored_vocabulary()
    (block,) = vocabulary.blocks.values()
    assert block.names() == names and len(set(names)) == block.width == values.shape[1] > 0
    assert np.isfinite(values).all() and values[:TRAINING].any()
    assert not block.holds_counts or (values == np.abs(values).round()).all()

    def counted(by, chosen=slice(None)):
        return by.count(texts[chosen], {name: cells[chosen] for name, cells in columns.items()}).to_scipy().toarray()

    # The same values from raw text, whatever other documents come with it.
    np.testing.assert_allclose(counted(vocabulary), values, atol=1e-6)
    for chosen in (slice(3, 4), slice(50, 51), slice(51, 52), slice(0, 0)):
        np.testing.assert_allclose(counted(vocabulary, chosen), values[chosen], atol=1e-6)

    kept = np.arange(block.width)
    for _ in range(2):
        vocabulary, kept = restored(vocabulary.keeping(np.arange(0, len(kept), 2))), kept[::2]
        assert next(iter(vocabulary.blocks.values())).names() == [names[column] for column in kept]
        np.testing.assert_allclose(counted(vocabulary), values[:, kept], atol=1e-6)

    tmcli("train", "--learner", "svm")
    tmcli("export", "model", "-o", "model.pkl")
    model = load_model("model.pkl")
    used = [*map(names.index, next(iter(model.vocabulary.blocks.values())).names())]
    np.testing.assert_allclose(model.counts(texts, columns).to_scipy().toarray(), values[:, used], atol=1e-6)
    assert model.predict([""], {"channel": [""], "stars": [""]})[0]["no_evidence"] == (spec != "column:stars")

    # Nothing is learned from test documents, or from labels.
    ingest([(text, "ab"[n % 2], *rest) for n, (text, _, *rest) in enumerate(rows[:TRAINING])], rows[-3:], HEADER)
    other_names, other_values = featurize("--type", spec, "--jobs", 1)
    assert other_names == names
    np.testing.assert_array_equal(other_values[:TRAINING], values[:TRAINING])


@pytest.mark.parametrize(
    "spec",
    [
        "words:0",
        "chars:5-2",
        "shapes:x",
        "lead:0",
        "function-words:0",
        "style:2",
        "lsa:x",
        "lsa:9999",
        "hashing:0",
        "lexicon",
        "patterns:",
        "column",
        "category:",
        "lexicon:absent.txt",
        "embeddings:nonsense",
    ],
)
def test_a_bad_argument_is_refused(tmcli, ingest, messages, spec):
    ingest(messages[:20], messages[20:25])
    message = tmcli("featurize", "--type", spec, status=2).err
    assert any(part and part in message for part in spec.split(":"))


def test_shapes_and_style_are_no_evidence_beside_words(tmcli, ingest, messages):
    ingest(messages[:70], messages[70:])
    tmcli("featurize", "--type", "shapes", "--type", "hashing", "--type", "style", "--type", "lsa:5")
    tmcli("train", "--learner", "svm")
    tmcli("export", "model", "-o", "model.pkl")
    predictions = load_model("model.pkl").predict(["zebra quagga", messages[0][0], ""])
    assert [prediction["no_evidence"] for prediction in predictions] == [True, False, True]
