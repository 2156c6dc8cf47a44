"""A truncated or altered file never gives a wrong result, and is built again where its inputs remain."""

import io
import json
import shlex
import shutil
import sys

import pytest

from tmcli.cli.main import execute
from tmcli.project.manifest import MANIFEST
from tmcli.stages import preprocess
from tmcli.stages.catalog import STAGES

SCORED = "search --queries queries.txt --qrels qrels.txt"
# For each artifact: commands that mend it, and commands that may not build it.
USERS = {
    "corpus/default": ([], ["preprocess --name b", "export corpus"]),
    "split/default": (["featurize --name b", "export split"], []),
    "tokens/default": (["mine keywords", "export tokens"], []),
    "embeddings/default": (["search refund --rank dense"], []),
    "features/default": (["train --learner nb --name b", "export features"], []),
    "model/default": (["evaluate --name b"], ["predict new.jsonl"]),
    "model/tags": (["evaluate --model tags --name b"], ["predict new_notes.jsonl --model tags"]),
    "evaluation/default": (["evaluate --top 3"], []),
    "clusters/default": (["mine keywords --by cluster", "predict new.jsonl --clusters default"], []),
    "topics/default": (["export topics"], []),
    "index/default": (["search refund"], []),
    "run/default": (["export run", f"{SCORED} --run hits.trec"], []),
}


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def alter(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.fixture
def answer(tmcli, capsys):
    """A command's exit status, its rows without what tells of the building, and its notes."""

    def run(line):
        status = execute([*shlex.split(line), "--json"])
        out, err = capsys.readouterr()
        return status, [{**json.loads(row), "artifact": None, "built": None} for row in out.split("\n") if row], err

    return run


def test_every_kind_is_tried():
    assert {artifact.partition("/")[0] for artifact in USERS} == set(STAGES)


@pytest.mark.parametrize("artifact", USERS)
def test_damage_is_mended_or_refused(tmcli, kept, answer, artifact):
    if artifact.startswith("embeddings"):
        pytest.importorskip("onnxruntime", reason="needs the extra tmcli[embeddings]")
    builders, readers = USERS[artifact]
    # Made here, since another processor may round differently from the one that made the kept project.
    kind, name = artifact.split("/")
    tmcli(*shlex.split(tmcli("show", kind, name, "--json").json["command"])[1:], "--force")
    head = (kept / artifact / "HEAD").read_text()
    whole = {path: path.read_bytes() for path in (kept / artifact / head.strip()).rglob("*.*") if path.name != MANIFEST}
    for line in (*readers, *builders):
        right, noticed = answer(line)[1], []
        for harm, paths in [*((alter, [path]) for path in whole), (cut, whole)]:
            for made in kept.glob("*/b"):
                shutil.rmtree(made)
            for path in paths:
                harm(path)
            status, rows, notes = answer(line)
            assert (status, rows) == (0, right) or (line in readers and status == 3 and "--force" in notes)
            noticed.append(("--force" if line in readers else "building it again") in notes)
            for path, content in whole.items():
                path.write_bytes(content)
            (kept / artifact / "HEAD").write_text(head)
        # A command need not read every file.
        assert noticed[-1] and any(noticed[:-1])


def test_verify_names_any_altered_file(tmcli, kept):
    for folder in kept.glob("*/*"):
        if folder.name != "default":
            shutil.rmtree(folder)
    versions = [sorted(path for path in folder.rglob("*") if path.is_file()) for folder in kept.glob("*/default/1")]
    for turn in range(max(map(len, versions))):
        chosen = [files[turn] for files in versions if turn < len(files) and files[turn].name != MANIFEST]
        for path in chosen:
            alter(path)
        error = tmcli("status", "--verify", status=3 if chosen else 0).err
        for path in chosen:
            assert str(path.relative_to(kept)) in error
            alter(path)


def test_a_chain_of_damage_is_mended_in_place(tmcli, kept, answer):
    for line in ("preprocess --force", "featurize --force", "train --force", "evaluate"):
        tmcli(*line.split())
    before = answer("evaluate")[1][0]["metrics"]
    for file in ("tokens/default/2/shards/00000.npy", "features/default/2/blocks.pkl", "model/default/2/model.pkl"):
        alter(kept / file)
    _, (found,), notes = answer("evaluate --model default@2 --force")
    assert found["metrics"] == before
    assert all(f"{kind} default@2 is damaged" in notes for kind in ("tokens", "features", "model"))
    assert (kept / "model/default/HEAD").read_text() == "2\n"
    tmcli("status", "--verify")


def test_what_comes_out_differently_is_a_new_version_unless_it_was_pinned(tmcli, kept, monkeypatch):
    build = preprocess.build

    def spaced(job, options):
        summary = build(job, options)
        job.out.write("words.json", (job.out.folder / "words.json").read_bytes() + b" ")
        return summary

    monkeypatch.setattr(preprocess, "build", spaced)
    cut(kept / "tokens/default/1/words.json")
    assert "--force" in tmcli("featurize", "--tokens", "default@1", "--name", "b", status=3).err
    assert "now tokens default@2" in tmcli("featurize", "--name", "b").err


def test_a_pipe_is_not_read_twice(tmcli, kept, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(b"refund\n"))))
    tmcli("index", "--force")
    cut(kept / "index/default/2/common.npy")
    assert "once more" in tmcli("search", "--queries", "-", status=3).err
    assert "damaged" not in tmcli("search", "refund").err


def test_a_head_that_is_cut_short_names_no_older_version(tmcli, kept):
    shutil.copytree(kept / "model/nb/1", kept / "model/default/12")
    (kept / "model/default/HEAD").write_text("12\n")
    cut(kept / "model/default/HEAD")
    assert "HEAD" in tmcli("predict", "new.jsonl", status=3).err


def test_a_damaged_promoted_model_is_not_trained_over(tmcli, kept):
    cut(kept / "model/production/1/model.pkl")
    assert "promoted" in tmcli("train", "--name", "production", status=2).err


def test_an_altered_exported_model_is_refused(tmcli, kept, tmp_path):
    tmcli("train", "--force")
    tmcli("export", "model", "-o", path := tmp_path / "exported.pkl")
    tmcli("predict", "new.jsonl", "--model", path)
    alter(path)
    assert "altered" in tmcli("predict", "new.jsonl", "--model", path, status=2).err
