"""The values of each feature type, on texts small enough to work out."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from tmcli.features.blocks import Shard, Wording
from tmcli.features.types.style import Style, measurer
from tmcli.text.analyzer import Analyzer


@pytest.fixture
def found(ingest, featurize):
    """Each text's non-zero features, when all are training texts."""

    def run(texts, spec, before=lambda: None):
        ingest([(text, "ab"[row % 2]) for row, text in enumerate(texts)], [("other", "a"), ("another", "b")])
        before()
        names, values = featurize("--type", spec)
        return [{name: value for name, value in zip(names, row, strict=True) if value} for row in values[: len(texts)]]

    return run


def test_shapes(found):
    first, second = found(["I met McDonald in the USA", "Élan 2024 किताब !"], "shapes:1")
    assert first == {"A": 1, "a": 3, "AaAa": 1, "AA": 1}
    assert second == {"Aa": 1, "0": 1, "x": 1, "!": 1}


def test_function_words_survive_stop_lists_and_stemming(tmcli, found):
    def preprocess():
        tmcli("preprocess", "--language", "en", "--stem", "--stop-words", "en")

    texts = ["The owl was not in the barn", "owl owl doesn’t"]
    assert found(texts, "function-words", preprocess) == [{"the": 2, "was": 1, "not": 1, "in": 1}, {"doesn't": 1}]
    assert found(texts, "function-words:2") == [{"the": 2, "owl": 1}, {"owl": 2}]


def test_style_measures():
    tokens, lexicon = Analyzer().tokenize(["The OWL, the elephant?! Go 42 👍", "", "..."])
    values = measurer(Wording(Analyzer(), lexicon), Style.measures)(Shard(tokens, list, list))
    assert dict(zip(Style.measures, values[0], strict=True)) == pytest.approx({
        "words": np.log(7), "characters": np.log(26), "sentences": np.log(3), "word length": 21 / 6,
        "sentence length": np.log(4), "distinct words": 5 / 6, "words used once": 4 / 6, "long words": 0.1,
        "capitalized words": 0.3, "words in capitals": 0.1, "numbers": 0.1, "punctuation": 0.3, "commas": 0.1,
        "questions": 0.1, "exclamations": 0.1, "emoji": 0.1,
    })  # fmt: skip
    assert np.isnan(values[1]).all() and np.isfinite(values[2]).all()


def test_lengths_are_standardized_on_train(ingest, featurize, messages):
    ingest(messages[:70], messages[70:])
    names, values = featurize("--type", "length")
    logarithms = np.log1p([len(text.split()) for text, _ in messages])
    expected = (logarithms - logarithms[:70].mean()) / logarithms[:70].std() / np.sqrt(3)
    np.testing.assert_allclose(values[:, names.index("words")], expected, atol=1e-6)
    assert not values[:, names.index("sentences")].any()


def test_hashing_counts_each_word_and_pair_once(ingest, featurize, messages):
    ingest(messages[:10], messages[:10])
    hashed, plain = featurize("--type", "hashing:100000")[1], featurize("--type", "words:1-2")[1]
    assert [sorted(row[row > 0]) for row in hashed] == [sorted(row[row > 0]) for row in plain]


def test_lsa_spans_the_leading_singular_vectors(ingest, featurize, messages):
    ingest(messages[:70], messages[70:])
    _, values = featurize("--type", "lsa:3")
    texts = [text for text, _ in messages]
    weights = TfidfVectorizer(sublinear_tf=True).fit(texts[:70]).transform(texts).toarray()
    expected = normalize(weights @ np.linalg.svd(weights[:70])[2][:3].T)
    np.testing.assert_allclose(values @ values.T, expected @ expected.T, atol=1e-3)


REVIEWS = ["Good, GOOD café and not bad", "awful awfully long wait"]
CATEGORIES = [{"praise": 4, "blame": 1}, {"blame": 2}]


@pytest.mark.parametrize(
    "content",
    [
        "good\tpraise\nCafé\tpraise\nnot bad\tpraise\nbad\tblame\nawful*\tblame".encode(),
        "\ufeffWord,Category\r\ngood,Praise\r\ncafe\u0301,praise \r\n"
        "\"not  bad\",praise\r\nbad,blame\r\nawful*,blame\r\n,\r\n".encode(),
        "sep=;\ngood;praise;\ngood;praise;\n"
        "café;praise;\nnot bad;praise;\nbad;blame;\nawful*;blame;\n".encode("cp1252"),
        "# Opinions\n\ngood\tpraise\t1\ngood\tblame\t0\n"
        "café\tpraise\t1\nnot bad\tpraise\t1\nbad\tblame\t1\naw*\tblame\t1".encode("utf-16"),
        "term,praise,blame\rgood,1,0\rcafé,1,\rnot bad,1,0\rbad,0,1\rawful*,,1\r".encode(),
    ],
)  # fmt: skip
def test_a_lexicon_of_categories(found, content):
    Path("opinions.csv").write_bytes(content)
    assert found(REVIEWS, "lexicon:opinions.csv") == CATEGORIES


@pytest.mark.parametrize("content", [";;;\n; A list\ngood\nlong wait\n;)\n", "good, long wait, dull\n"])
def test_a_plain_list(found, content):
    Path("list.txt").write_text(content)
    assert found(REVIEWS, "lexicon:list.txt") == [{"good": 2, "(any)": 2}, {"long wait": 1, "(any)": 1}]


@pytest.mark.parametrize(
    "content",
    [
        "good\t1.5\t0.4\t[1, 2]\nbad\t-2\t0.1\t[2, 2]\nawful\t-3\t0\t[3]\n",
        "good 1.5\nbad -2\nawful -3",
        "good 1,5\nbad -2,0\nawful -3,0",
        "Wort;Score\ngood;1,5\nbad;−2\nawful;-3\nlong;n/a",
    ],
)
def test_a_lexicon_of_scores(found, content):
    Path("scores.txt").write_text(content, encoding="utf-8")
    praise, blame, worse = np.log1p([3, 2, 3]) / np.sqrt((np.log1p([3, 2, 3]) ** 2).sum() / 2)
    first, second = found(REVIEWS, "lexicon:scores.txt")
    assert first == pytest.approx({"score +": praise, "score −": blame}) and second == pytest.approx({"score −": worse})


def test_a_lexicon_is_stemmed_like_the_texts_and_ignores_the_stop_list(tmcli, found):
    Path("list.txt").write_text("waiting\tdelay\nand not\tturn\n")
    flags = ("preprocess", "--language", "en", "--stem", "--stop-words", "en")
    assert found(REVIEWS, "lexicon:list.txt", lambda: tmcli(*flags)) == [{"turn": 1}, {"delay": 1}]


def test_editing_a_lexicon_rebuilds_the_features(tmcli, found):
    for term in ("good", "wait"):
        Path("list.txt").write_text(term)
        assert any(term in features for features in found(REVIEWS, "lexicon:list.txt"))


def test_patterns(found):
    Path("patterns.txt").write_bytes("\ufeff# Codes\r\nref\tR-\\d+\r\nref\t#\\d+ \r\n\r\n(?i)café\r\n".encode())
    texts = ["R-12, r-3 and #45", "CAFE\u0301 café"]
    assert found(texts, "patterns:patterns.txt") == [{"ref": 2}, {"(?i)café": 2}]


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("patterns", "a+\n(b\n", "file.txt, line 2"),
        ("patterns", "# nothing\n", "lists nothing"),
        ("lexicon", "a\t1\nb\t2\nc\t3\nd\tfour\n", "line 4: 'four' is no number"),
        ("lexicon", "a\nvery happ*\n", "line 2: a * can end only a single word"),
    ],
)
def test_a_faulty_file(tmcli, ingest, messages, kind, content, message):
    ingest(messages[:20], messages[20:25])
    Path("file.txt").write_text(content)
    assert message in tmcli("featurize", "--type", f"{kind}:file.txt", status=2).err


@pytest.fixture
def shop(ingest):
    train = [
        ("a b", "x", "Web", "1,5"),
        ("b c", "y", "web ", "3,5"),
        ("c d", "x", "mail", "n/a"),
        ("d", "y", "", "1.000"),
    ]
    ingest(train, [("e", "x", "fax", "2.5"), ("f", "y", "MAIL", "1e9")], ("text", "label", "channel", "price"))


def test_a_nominal_column(featurize, shop):
    names, values = featurize("--type", "column:channel")
    assert names == ["channel=mail", "channel=web"]
    assert values.tolist() == [[0, 1], [0, 1], [1, 0], [0, 0], [0, 0], [1, 0]]


def test_a_numeric_column(featurize, shop):
    names, values = featurize("--type", "column:price")
    train = np.array([1.5, 3.5, 1000])
    assert names == ["price", "price is missing"]
    np.testing.assert_allclose(values[[0, 1, 3, 4], 0], (np.append(train, 2.5) - train.mean()) / train.std(), 1e-6)
    assert values[2].tolist() == [0, 1] and values[5].tolist() == [5, 0]


@pytest.mark.parametrize("spec", ["column:label", "category:LABEL", "column:labels", "column:target"])
def test_the_label_is_no_feature(tmcli, shop, spec):
    assert "what the model is to predict" in tmcli("featurize", "--type", spec, status=2).err


@pytest.mark.parametrize("column", ["colour", "file", "part"])
def test_only_the_input_s_own_columns_are_features(tmcli, shop, column):
    assert "choose from: channel, price" in tmcli("featurize", "--type", f"column:{column}", status=2).err


def test_predict_reads_the_column_or_says_that_it_is_missing(tmcli, table, shop):
    tmcli("featurize", "--type", "column:channel")
    tmcli("train", "--learner", "svm")
    assert tmcli("predict", table([("new text", "mail")], ("text", "channel")), "--json").json["label"] == "x"
    assert "'channel'" in tmcli("predict", table([("new text",)], ("text",)), status=2).err
