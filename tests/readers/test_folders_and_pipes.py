import gzip
import io
import os
import shutil
import sys
import tarfile
import zipfile
from collections import Counter

import pytest

from tmcli.errors import InputError
from tmcli.readers.files import files_by_location
from tmcli.readers.options import ReadOptions
from tmcli.readers.reading import Reading


@pytest.fixture
def folder(write, tmp_path):
    def folder(*names):
        for name in names:
            write(f"data/{name}", f"about {name}")
        return tmp_path / "data"

    return folder


@pytest.fixture
def stdin(monkeypatch):
    return lambda stream: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))


@pytest.mark.parametrize("packed", [None, "zip", "tar", "gztar", "bztar", "xztar"])
def test_a_folder_per_class(read, folder, tmp_path, packed):
    path = folder(
        "set/README", "set/train/a/1.txt", "set/train/b/c/2.md", "set/test/a/3", "set/test/a/4.png", ".DS_Store"
    )
    found = read(shutil.make_archive(tmp_path / "packed", packed, path) if packed else path)
    assert found.id == ["test/a/3", "train/a/1.txt", "train/b/c/2.md"]
    assert found.labels == [("a",), ("a",), ("b/c",)]
    assert found.part == ["test", "train", "train"]
    assert found.text[0] == "about set/test/a/3"
    assert "4.png" in found.notes and "README" in found.notes
    assert found.batches == 1
    assert found.progress[0] == found.progress[1] > 0


def test_globs_and_several_folders_give_the_same(read, folder):
    path = folder("a/1.txt", "b/1.txt")
    for found in (read(path / "*" / "*.txt"), read(path / "a", path / "b", path / "a")):
        assert (found.id, found.labels) == (["a/1.txt", "b/1.txt"], [("a",), ("b",)])


def test_a_class_called_dev_or_new_is_a_class(read, folder):
    found = read(folder("dev/1.txt", "new/1.txt"))
    assert (found.labels, found.part) == ([("dev",), ("new",)], None)


def test_maildir_folders_are_no_classes(read, folder):
    assert read(folder("ham/cur/1", "ham/new/2", "spam/new/1700000000.M1.host")).labels == [
        ("ham",),
        ("ham",),
        ("spam",),
    ]


def test_a_test_folder_with_one_class_keeps_it(read, folder):
    path = folder("train/a/1.txt", "train/b/1.txt", "test/a/1.txt")
    assert read(path / "test", like=read(path / "train").choices).labels == [("a",)]


def test_tables_and_documents_mix(read, write, folder):
    write("data/b/t.csv", "text,mood\none,1\n")
    found = read(folder("a/1.txt", "c/1.txt"))
    assert (found.labels, found.columns["mood"]) == ([("a",), ("b",), ("c",)], [None, "1", None])


def test_what_comes_with_a_download_is_no_document(read, write, tmp_path):
    write("set/train.csv", "text,label\none,x\n")
    write("set/test.csv", "text,label\ntwo,y\n")
    write("set/sample_submission.csv", "id,label\n1,x\n")
    write("set/dataset_infos.json", '{"default": {"description": "words"}}')
    found = read(tmp_path / "set")
    assert (found.text, found.part) == (["two", "one"], ["test", "train"])
    write("saved/page.html", "<p>words</p>")
    write("saved/page_files/css2", "@font-face {}")
    assert read(tmp_path / "saved").text == ["words"]


@pytest.mark.parametrize(("name", "content"), [("a.rtf", "{\\rtf1 words}"), ("a.xml", '<?xml version="1.0"?>\n<a/>')])
def test_markup_is_not_taken_for_lines_of_text(read, write, name, content):
    with pytest.raises(InputError, match="--format text"):
        read(write(name, content))
    assert read(write(name, content), format="text").text == [content]


def test_files_named_for_parts(read, write):
    write("d/train-00000-of-00001.csv", "text\na\n")
    assert read(write("d/test.csv", "text\nb\n").parent).part == ["test", "train"]


def test_a_beir_folder_reads_only_its_corpus(read, write):
    write("d/queries.jsonl", '{"_id": "q", "text": "query"}\n')
    found = read(write("d/corpus.jsonl", '{"_id": "1", "title": "Owls", "text": "They hoot."}\n').parent)
    assert (found.id, found.text) == (["1"], ["Owls\nThey hoot."])


def test_listing_leaves_out_junk_and_projects(folder):
    path = folder("b.txt", "a.txt", "Thumbs.db", ".git/x", "work/tmproject.json", "work/corpus/x.txt")
    for given in (path, path / "**" / "*.txt"):
        assert [*files_by_location([str(given), "-"])] == [str(path / "a.txt"), str(path / "b.txt")]
    for missing in ("c.txt", "*.csv"):
        with pytest.raises(InputError, match="there"):
            files_by_location([str(path / missing)])


def test_a_flag_for_a_column_that_no_document_has(read, folder):
    with pytest.raises(InputError, match="no column 'kind'"):
        read(folder("a/1.txt"), label=("kind",))


def test_workers_give_the_same_documents_in_the_same_order(read, write, folder, monkeypatch):
    monkeypatch.setattr("tmcli.readers.parsing.WORKER_START_SECONDS", 0)
    monkeypatch.setattr("tmcli.readers.parsing._TASK_PIECES", 2)
    write("data/b/bad.md", "é".encode() + b"\n\xff")
    path = folder(*(f"{label}/{n}.md" for label in "ab" for n in range(20)))
    found = read(path, jobs=2, skip_bad=True)
    assert found == read(path, skip_bad=True)
    assert (len(found.text), found.rejected[0].line) == (40, 2)


def test_archive_bombs_are_refused(read, write, tmp_path, monkeypatch):
    monkeypatch.setattr("tmcli.readers.limits.UNPACK_FREE_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", b"a" * 1_000_000)
    for path in (tmp_path / "a.zip", write("a.txt.gz", gzip.compress(b"a" * 1_000_000))):
        with pytest.raises(InputError, match="unpacks to over"):
            read(path)


@pytest.mark.parametrize(
    "content", [b"a, b\n", b'{"text": "a, b"}\n', b'text,label\n"a, b",x\n', gzip.compress(b"a, b\n", mtime=0)]
)
def test_standard_input(read, stdin, content):
    stdin(io.BytesIO(content))
    found = read("-")
    assert (found.text, found.progress[1]) == (["a, b"], None)


@pytest.mark.parametrize(("head", "line"), [("", "%s\n"), ("", '{"text": "%s"}\n'), ("text,label\n", "%s,x\n")])
def test_a_pipe_is_answered_line_by_line(stdin, head, line):
    out, into = os.pipe()
    with open(out, "rb") as stream, open(into, "wb", buffering=0) as pipe:
        stdin(stream)
        batches = iter(Reading(["-"], ReadOptions()))
        pipe.write(head.encode())
        for word in ("one", "two"):
            pipe.write((line % word).encode())
            assert next(batches).text == [word]
        batches.close()


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("spam.csv", {"ham": 4825, "spam": 747}),
        ("e-ticaret_urun_yorumlari.csv", {"0": 6978, "1": 6799, "2": 1393}),
        ("AJGT.xlsx", {"Positive": 900, "Negative": 900}),
    ],
)
def test_files_as_published(read, corpora, name, counts):
    found = read(corpora / "as_published" / name)
    assert Counter(label for (label,) in found.labels) == counts
    assert not any("\ufffd" in text for text in found.text)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:2051] + b"XXXX" + data[2055:],
        lambda data: data[:2048] + bytes(512) + data[2560:],
        lambda data: data[:2048],
        lambda data: data[:2100],
        lambda data: data + data,
    ],
)
def test_a_tar_file_whose_list_breaks_off_is_refused(read, write, damage):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for number in range(5):
            member = tarfile.TarInfo(f"{number}.txt")
            member.size = 4
            archive.addfile(member, io.BytesIO(b"text"))
    assert len(read(write("whole.tar", packed.getvalue())).text) == 5
    with pytest.raises(InputError, match="damaged, cut short"):
        read(write("damaged.tar", damage(packed.getvalue())))
