import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tmcli.embeddings.encoder import FOLDER_VARIABLE, Encoder
from tmcli.parallel import Workers

ROWS = [
    ("my parcel never arrived", "delivery"), ("where is my package", "delivery"), ("the courier is late", "delivery"),
    ("I was charged twice", "billing"), ("the invoice is wrong", "billing"), ("my card was declined", "billing"),
]  # fmt: skip
TESTS = [("shipment delayed again", "delivery"), ("unexpected payment fee", "billing")]


@pytest.fixture
def folder(encoder, tmp_path):
    """A folder with the encoder's files."""
    (tmp_path / "encoder").mkdir()
    shutil.copy(encoder.files.folder / "tokenizer.json", tmp_path / "encoder")
    (tmp_path / "encoder/model.onnx").symlink_to(encoder.files.network)
    return tmp_path / "encoder"


def stored(name="default"):
    folder = Path("tmproject/embeddings", name)
    return np.vstack([*map(np.load, sorted((folder / (folder / "HEAD").read_text().strip()).glob("shards/*.npy")))])


def test_vectors_equal_those_of_a_padded_batch_pooled_by_its_mask(encoder):
    import onnxruntime
    from tokenizers import Tokenizer

    texts = [text for text, _ in ROWS]
    encodings = Tokenizer.from_file(encoder.files.folder / "tokenizer.json").compile().encode_batch(texts)
    ids, mask = np.array([e.ids for e in encodings]), np.array([e.attention_mask for e in encodings])
    given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
    sums = (onnxruntime.InferenceSession(encoder.files.network).run(None, given)[0] * mask[..., None]).sum(axis=1)
    np.testing.assert_allclose(encoder.encode(texts), sums / np.linalg.norm(sums, axis=1, keepdims=True), atol=1e-5)


def test_a_vector_depends_on_its_text_alone(encoder, support):
    texts = [row["text"] for row in support[:20]] + [text for text, _ in ROWS]
    np.testing.assert_array_equal(encoder.encode(texts, Workers(2)), [encoder.encode([text])[0] for text in texts])


def test_a_long_text_is_the_mean_of_its_windows(encoder):
    first, second = "the cat sat down " * 50, "stock prices fell today " * 50
    whole, *halves = encoder.encode([first + second, first, second])
    np.testing.assert_allclose(whole, sum(halves) / np.linalg.norm(sum(halves)), atol=1e-6)


def test_a_text_with_nothing_known_has_no_vector(encoder):
    assert np.linalg.norm(encoder.encode(["", " \n", "👍🏽", "[SEP]"]), axis=1) == pytest.approx([0, 0, 0, 1])


def test_a_folder_s_pooling_is_followed(encoder, folder):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    assert 0.1 < Encoder(str(folder)).encode(["an owl"])[0] @ encoder.encode(["an owl"])[0] < 0.99


def test_a_corpus_is_encoded_once_and_an_append_adds_only_its_own(tmcli, table, ingest, featurize, encoder):
    ingest(ROWS, TESTS)
    _, values = featurize("--type", "embeddings")
    np.testing.assert_array_equal(values, stored())
    np.testing.assert_array_equal(values, encoder.encode([text for text, _ in ROWS + TESTS]))
    tmcli("preprocess", "--stem", "--language", "en")
    assert "encoding" not in tmcli("featurize", "--type", "embeddings", "--type", "words", "--name", "both").err
    assert not tmcli("embed", "--json").json["built"]

    tmcli("ingest", table([("a new refund", "billing")]), "--append")
    assert tmcli("embed", "--json").json["encoded"] == 1
    np.testing.assert_array_equal(stored(), np.vstack([values, encoder.encode(["a new refund"])]))


def test_stripped_parts_are_not_encoded(tmcli, ingest, featurize, encoder):
    ingest([(f"{text}\n> a quoted {label} line", label) for text, label in ROWS], TESTS)
    tmcli("embed")
    tmcli("preprocess", "--strip", "quotes")
    np.testing.assert_array_equal(featurize("--type", "embeddings")[1][0], encoder.encode([ROWS[0][0]])[0])


def test_a_cached_encoder_is_not_downloaded(monkeypatch, encoder):
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: pytest.fail("it downloaded"))
    assert Encoder().identity == Encoder.identified_by(encoder.identity).identity


def test_the_cache_is_read_as_the_hub_reads_it(encoder):
    from huggingface_hub import try_to_load_from_cache

    assert encoder.files.network == Path(try_to_load_from_cache(encoder.name, "onnx/model.onnx"))


def test_a_failed_download_names_its_cause(tmcli, ingest, monkeypatch, encoder):
    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    ingest(ROWS, TESTS)
    assert "could not be downloaded (no route)" in tmcli("embed", "--encoder", "absent/encoder", status=2).err


def test_a_missing_extra_names_its_install_command(tmcli, ingest, monkeypatch):
    monkeypatch.setattr("tmcli.embeddings.files.find_spec", lambda _: None)
    ingest(ROWS, TESTS)
    assert "pip install '.[embeddings]'" in tmcli("featurize", "--type", "embeddings", status=2).err


def test_a_model_notices_that_its_encoder_moved_or_changed(tmcli, ingest, folder, monkeypatch):
    ingest(ROWS, TESTS)
    tmcli("featurize", "--type", "embeddings:encoder")
    tmcli("train", "--learner", "svm")
    assert [row["label"] for row in tmcli("predict", "test.csv", "--json").rows] == ["delivery", "billing"]

    moved = folder.rename(folder.with_name("moved"))
    assert FOLDER_VARIABLE in tmcli("predict", "test.csv", status=2).err
    with monkeypatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(moved))
        tmcli("predict", "test.csv")

    (moved.rename(folder) / "sentence_bert_config.json").write_text('{"max_seq_length": 4}')
    assert "differ from those" in tmcli("predict", "test.csv", status=2).err
    assert "encoding" in tmcli("featurize", "--type", "embeddings:encoder", "--force").err


@pytest.mark.parametrize(
    ("file", "message"), [("model.onnx", "not a whole ONNX"), ("tokenizer.json", "not a tokenizer")]
)
def test_a_broken_or_missing_file_is_named(tmcli, ingest, folder, file, message):
    ingest(ROWS, TESTS)
    (folder / file).unlink()
    assert file in tmcli("embed", "--encoder", folder, status=2).err
    (folder / file).write_text("version https://git-lfs.github.com/spec/v1")
    assert message in tmcli("embed", "--encoder", folder, status=2).err
