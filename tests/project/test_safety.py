"""What a project holds, or a user names, cannot run code or reach outside the project."""

import io
import json
import os
import pickle
import shutil
import tarfile
import zipfile

import numpy as np
import pytest

from tmcli.project import safe_pickle
from tmcli.project.hashing import hash_bytes, hash_json


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def rewrite_manifest(path, change):
    record = json.loads(path.read_text())
    del record["checksum"]
    change(record)
    path.write_text(json.dumps({**record, "checksum": hash_json(record)}))


def test_plain_data_survives_a_pickle():
    file = io.BytesIO()
    safe_pickle.dump({"weights": np.arange(6, dtype=np.float32).reshape(2, 3).T, "names": ["é", None]}, file)
    loaded = safe_pickle.loads(file.getvalue())
    assert loaded["weights"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert loaded["names"] == pickle.loads(file.getvalue())["names"] == ["é", None]


@pytest.mark.parametrize("protocol", range(6))
def test_a_pickle_that_names_a_global_is_refused(tmp_path, protocol):
    with pytest.raises(ValueError, match="mkdir"):
        safe_pickle.loads(pickle.dumps({"a": MakesAFolder(tmp_path / "ran")}, protocol))
    assert not (tmp_path / "ran").exists()


def test_an_array_of_objects_is_refused():
    with pytest.raises(ValueError, match="not of numbers"):
        safe_pickle.loads(pickle.dumps({"__array__": "O", "shape": [1], "bytes": bytes(8)}))


def test_a_pickle_that_would_unfold_without_end_is_refused():
    nest = [0]
    for _ in range(60):
        nest = [nest, nest]
    with pytest.raises(ValueError, match="two places"):
        safe_pickle.loads(pickle.dumps(nest))


def test_a_model_with_a_global_is_refused_though_its_hash_fits(tmcli, sample, tmp_path):
    tmcli("run", sample, "--learner", "nb")
    folder, data = tmp_path / "tmproject/model/default/1", pickle.dumps(MakesAFolder(tmp_path / "ran"))
    (folder / "model.pkl").write_bytes(data)
    rewrite_manifest(
        folder / "manifest.json", lambda r: r["files"].update({"model.pkl": [len(data), hash_bytes(data)]})
    )
    assert "only plain data" in tmcli("evaluate", status=3).err
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["../up", "..", ".", "a/b", "a\\b", "", "a b", "a\n", "x" * 101, "烤" * 100, "a@b"])
def test_names_stay_inside_the_project(tmcli, table, snapshot, tmp_path, name):
    tmcli("ingest", data := table([("a b", "x"), ("c d", "y")]))
    before = snapshot()
    for words in (["ingest", data, "--name"], ["split", "--name"], ["split", "--corpus"], ["clean", "--all", "corpus"]):
        tmcli(*words, name, status=2)
    assert snapshot() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "tmproject"]


@pytest.mark.parametrize("name", ["../../../../data.csv", "/data.csv", "C:\\data.csv"])
def test_a_manifest_cannot_list_a_file_elsewhere(tmcli, table, tmp_path, name):
    tmcli("ingest", table([("a b", "x"), ("c d", "y")]))
    rewrite_manifest(
        tmp_path / "tmproject/corpus/default/1/manifest.json", lambda r: r["files"].update({name: [1, ""]})
    )
    assert "outside its folder" in tmcli("split", status=3).err


@pytest.mark.parametrize("change", [{"name": "../../.."}, {"version": "../../../elsewhere"}])
def test_a_manifest_cannot_name_an_input_elsewhere(tmcli, kept, change):
    rewrite_manifest(kept / "split/default/1/manifest.json", lambda r: r["origin"]["inputs"]["corpus"].update(change))
    assert "outside the project" in tmcli("export", "split", status=3).err


@pytest.mark.parametrize("name", [".draft", ".trash", ".next", "7"])
def test_a_link_in_the_project_is_not_written_or_cleaned_through(tmcli, table, tmp_path, name):
    tmcli("ingest", table([("a b", "x"), ("c d", "y")]))
    tmcli("preprocess")
    shutil.copytree(folder := tmp_path / "tmproject/tokens/default/1", outside := tmp_path / "outside")
    before = {path: path.is_file() and path.read_bytes() for path in outside.rglob("*")}
    folder.with_name(name).symlink_to(outside / "manifest.json" if name == ".next" else outside)
    tmcli("preprocess", "--force")
    tmcli("clean")
    assert {path: path.is_file() and path.read_bytes() for path in outside.rglob("*")} == before
    assert len(list(folder.parent.glob("[0-9]*"))) == 1


@pytest.mark.parametrize("packed", ["zip", "tar"])
def test_an_archive_neither_writes_nor_reads_outside_itself(tmcli, tmp_path, packed):
    (private := tmp_path / "private.txt").write_text("not for the corpus")
    names = ["a/1.txt", "b/../../up.txt", f"{tmp_path}/absolute.txt"]
    if packed == "zip":
        with zipfile.ZipFile("texts.zip", "w") as archive:
            for name in names:
                archive.writestr(name, "some words")
    else:
        with tarfile.open("texts.tar", "w") as archive:
            for name in names:
                (member := tarfile.TarInfo(name)).size = 10
                archive.addfile(member, io.BytesIO(b"some words"))
            member = tarfile.TarInfo("a/link.txt")
            member.type, member.linkname = tarfile.SYMTYPE, str(private)
            archive.addfile(member)
    tmcli("ingest", f"texts.{packed}")
    assert {row["text"] for row in tmcli("export", "corpus", "--json").rows} == {"some words"}
    assert {path.name for path in tmp_path.iterdir()} == {"private.txt", f"texts.{packed}", "tmproject"}
    assert not (tmp_path.parent / "up.txt").exists()


def test_a_newer_format_is_refused_by_name_and_left_alone(tmcli, table, snapshot, tmp_path):
    tmcli("ingest", table([("a b", "x"), ("c d", "y")]))
    rewrite_manifest(tmp_path / "tmproject/corpus/default/1/manifest.json", lambda record: record.update(format=99))
    before = snapshot()
    for line in ("split", "status", "show corpus", "search a", "ingest data.csv --force", "clean corpus default --all"):
        assert "format 99, and this tmcli reads up to format 1; upgrade" in tmcli(*line.split(), status=3).err
    assert snapshot() == before


def test_a_read_only_project_can_be_read(tmcli, shell, sample, snapshot):
    # Root may write anywhere, unless it gives up that right.
    plain = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if plain and not (shutil.which("setpriv") and shell.start(*plain, "true").wait() == 0):
        pytest.skip("root cannot be kept from writing here")
    tmcli("run", sample, "--learner", "nb")
    before = snapshot()
    shell("chmod", "-R", "a-w", "tmproject")
    try:
        for line in ("status --verify", "show model", "clean --dry-run", "export split"):
            shell(*plain, "tmcli", *line.split())
        shell(*plain, "tmcli", "predict", sample)
        assert shell(*plain, "tmcli", "search", "refund").out
        assert "accuracy" in shell(*plain, "tmcli", "evaluate").out
        assert "--project" in shell(*plain, "tmcli", "split", "--seed", "1", status=3).err
    finally:
        shell("chmod", "-R", "u+w", "tmproject")
    assert snapshot() == before
