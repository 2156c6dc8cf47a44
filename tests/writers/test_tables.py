import csv
import gzip
import io
import json
import os
import random
import subprocess
import sys
import threading
from datetime import datetime
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from tmcli.errors import InputError
from tmcli.writers import batches as batching
from tmcli.writers import workbook
from tmcli.writers.tables import FORMATS, write_table

TRICKY = [
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    " +cmd",
    "[/bold]",
    "<script>",
    "<r>a & b</r>",
    'a,"b"\nc',
    "007",
    "é 烤 👍",
    "{=A1}",
]
MOMENT = datetime(2026, 3, 4, 5, 6, 7)


def csv_rows(data, delimiter=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def test_csv_escapes_formulas_but_not_numbers(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3", "\t+cmd", "-1", "+1.5e3", -3, -0.5, "a=b"]
    write_table(tmp_path / "a.csv", [{"=name": cells}])
    written = [cell for (cell,) in csv_rows((tmp_path / "a.csv").read_bytes())]
    assert written == ["'=name", "'=1+1", "'@SUM(A1)", "'-2+3", "'\t+cmd", "-1", "+1.5e3", "-3", "-0.5", "a=b"]


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.TSV", "\t")])
def test_verbatim_text_is_exact(tmp_path, name, delimiter):
    cells = [*TRICKY, "a\rb", "tab\there", "\x1b[31m", ""]
    write_table(tmp_path / name, [{"text": cells}], verbatim=True)
    data = (tmp_path / name).read_bytes()
    assert data.startswith(b"text\n")
    assert csv_rows(data, delimiter)[1:] == [[cell] for cell in cells]


def test_only_csv_beyond_ascii_gets_a_byte_order_mark(tmp_path):
    write_table(tmp_path / "a.csv", [{"text": ["a"]}])
    write_table(tmp_path / "b.csv", [{"text": ["a"]}, {"text": ["é"]}])
    assert (tmp_path / "a.csv").read_bytes() == b"text\na\n"
    assert (tmp_path / "b.csv").read_bytes() == "\ufefftext\na\né\n".encode()


def test_workbook_cells_are_strings(tmp_path):
    others = [12345678901234567890, -1.5, True, MOMENT, ["a"], float("nan"), None, 3, 4, 5, 6]
    write_table(tmp_path / "a.xlsx", [{"text": TRICKY, "other": others}])
    texts, read = openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_cols(min_row=2)
    assert [(cell.value, cell.data_type) for cell in texts] == [(text, "s") for text in TRICKY]
    assert [cell.value for cell in read[:7]] == ["12345678901234567890", -1.5, True, MOMENT, '["a"]', None, None]


def test_workbook_limits_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="row 2 has 32,768 characters in 'text'"):
        write_table(tmp_path / "a.xlsx", [{"text": ["a" * 32_767, "👍" * 16_384]}])
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    with pytest.raises(InputError, match="3 rows"):
        write_table(tmp_path / "a.xlsx", ({"n": [1]} for _ in iter(int, 1)))
    assert not list(tmp_path.iterdir())


def test_later_batches_may_bring_columns_and_types(tmp_path):
    batches = [
        {"n": [1], "mixed": [1], "tags": [[]], "when": [None]},
        {"n": [], "mixed": [], "tags": [], "when": []},
        {"n": [2.5], "mixed": ["x"], "tags": [["a"]], "when": [MOMENT], "spans": [[{"start": 1, "type": "=A"}]]},
    ]
    assert [write_table(tmp_path / f"a.{name}", batches) for name in FORMATS] == [2] * len(FORMATS)
    assert pl.read_parquet(tmp_path / "a.parquet").rows() == [
        (1.0, "1", [], None, None),
        (2.5, "x", ["a"], MOMENT, [{"start": 1, "type": "=A"}]),
    ]
    assert csv_rows((tmp_path / "a.csv").read_bytes())[:2] == [[*batches[2]], ["1", "1", "[]", "", ""]]
    lines = [json.loads(line) for line in (tmp_path / "a.jsonl").read_bytes().splitlines()]
    assert lines == json.loads((tmp_path / "a.json").read_bytes())
    assert lines[1]["when"] == "2026-03-04T05:06:07"


def test_json_and_parquet_are_exact(tmp_path):
    batch = {"text": [*TRICKY, "\x1b\x00"], "big": [2**70] * (len(TRICKY) + 1)}
    write_table(tmp_path / "a.json.gz", [batch])
    write_table(tmp_path / "a.parquet", [batch])
    rows = json.loads(gzip.decompress((tmp_path / "a.json.gz").read_bytes()))
    assert {name: [row[name] for row in rows] for name in batch} == batch
    assert pl.read_parquet(tmp_path / "a.parquet").rows() == [(text, str(2**70)) for text in batch["text"]]


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_leaves_the_old_file(tmp_path, format):
    def failing():
        yield {"a": [1]}
        raise KeyboardInterrupt

    path = tmp_path / f"a.{format}"
    assert write_table(path, []) == 0
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        write_table(path, failing())
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["a.doc", "a", "a.xlsx.gz", "nowhere/a.csv", "folder.csv"])
def test_a_bad_path_is_refused_before_any_work(tmp_path, name):
    (tmp_path / "folder.csv").mkdir()
    batches = iter([{"a": [1]}])
    with pytest.raises(InputError, match=name):
        write_table(tmp_path / name, batches)
    assert list(batches)


def test_links_and_permissions_are_kept(tmp_path):
    (tmp_path / "real.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("real.csv")
    write_table(tmp_path / "link.csv", [{"a": [1]}])
    assert (tmp_path / "real.csv").read_text() == "a\n1\n"
    assert (tmp_path / "real.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("format", FORMATS)
def test_a_named_pipe_is_written_to(tmp_path, format):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    write_table(pipe, [{"a": [1]}, {"a": [2]}], format)
    reader.join()
    assert pipe.is_fifo()
    read = {"xlsx": lambda file: list(openpyxl.load_workbook(file).active.values)[1:], "json": pl.read_json}
    read |= {"parquet": pl.read_parquet, "jsonl": pl.read_ndjson}
    assert len(read.get(format, pl.read_csv)(io.BytesIO(received[0]))) == 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("format", FORMATS)
def test_a_full_disk_is_a_system_fault(format):
    with pytest.raises(OSError, match="No space"):
        write_table(Path("/dev/full"), [{"a": [1]}], format)


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t")])
def test_any_text_is_read_back_by_the_csv_module(tmp_path, width, name, delimiter):
    generator = random.Random(width)
    batch = {f"c{n}": ["".join(generator.choices('aé,\t"\n\r ', k=k % 4)) for k in range(500)] for n in range(width)}
    write_table(tmp_path / name, [batch], verbatim=True)
    with (tmp_path / name).open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, delimiter=delimiter, strict=True))
    assert rows == [list(batch), *map(list, zip(*batch.values(), strict=True))]


@pytest.mark.parametrize("held", [2, 8])
@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("others", [["a", None], [None, 3, -4], [0.5, 1e-7, 1e20], [2**70, "=x", [1]]])
def test_series_are_written_as_lists_are(tmp_path, monkeypatch, format, others, held):
    monkeypatch.setattr(batching, "_HELD_BATCHES", held)
    generator = random.Random(0)
    pieces = [*TRICKY, *'-1,\t"\r \u2028\x1b\\', "null"]
    texts = [None, *("".join(generator.choices(pieces, k=k % 3)) for k in range(200))]
    kinds = {
        "^.*$": (texts, pl.String),
        "": ([None], pl.String),
        "number": ([None, -1, 2**62], pl.Int64),
        "tags": ([None, [], TRICKY, [""]], pl.List(pl.String)),
        "when": ([None, MOMENT, MOMENT.replace(microsecond=250)], pl.Datetime("us")),
        "other": (others, pl.String if others[0] == "a" else None),
    }
    lists = [{name: generator.choices(cells, k=rows) for name, (cells, _) in kinds.items()} for rows in (1, 0, 99)]
    series = [
        {name: pl.Series(batch[name], dtype=dtype) if dtype else batch[name] for name, (_, dtype) in kinds.items()}
        for batch in lists
    ]
    read = {
        "parquet": lambda path: (pl.read_parquet_schema(path), pl.read_parquet(path).rows()),
        "xlsx": lambda path: list(openpyxl.load_workbook(path).active.values),
    }.get(format, Path.read_bytes)
    assert write_table(first := tmp_path / f"a.{format}", lists) == 100
    assert write_table(second := tmp_path / f"b.{format}", series) == 100
    assert read(first) == read(second)


def test_an_unfinished_file_is_removed_once_its_writer_is_dead(tmp_path):
    code = (
        "import pathlib, sys; from tmcli.writers.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    command = [sys.executable, "-c", code, tmp_path / "a.csv"]
    (theirs := tmp_path / ".a.csv.12345678.tmp").touch()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write_table(tmp_path / "b.csv", [{"a": [1]}])
        assert len(list(tmp_path.iterdir())) == 4
        writer.kill()
    write_table(tmp_path / "b.csv", [{"a": [1]}])
    assert set(tmp_path.iterdir()) == {theirs, tmp_path / "b.csv"}
