import csv
import gzip
import io
import json
import random
import subprocess
import sys
from datetime import datetime

import openpyxl
import polars as pl
import pytest
from odf import opendocument, table, teletype, text

from tmcli.errors import InputError

WORDS = [
    "plain",
    "café",
    "null",
    "NA",
    "007",
    '"',
    "'",
    ",",
    ";",
    "|",
    "\t",
    "\n",
    "\\",
    "%",
    "{",
    "👍",
    "烤鸭",
    "\u2028",
]


def random_rows(seed):
    rng = random.Random(seed)
    return [
        {
            "id": f"{n:03}",
            "text": " ".join(["a", *rng.choices(WORDS, k=rng.randrange(12)), "z"]),
            "label": rng.choice(["NA", "0", "né", "two words"]),
        }
        for n in range(rng.randrange(1, 60))
    ]


def cells(rows):
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def as_delimited(rows, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(cells(rows))
    return out.getvalue()


def saved(save):
    out = io.BytesIO()
    save(out)
    return out.getvalue()


def as_xlsx(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def as_ods(rows):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="data")
    for values in cells(rows):
        sheet.addElement(row := table.TableRow())
        for value in values:
            row.addElement(cell := table.TableCell(valuetype="string", stringvalue=value))
            cell.addElement(paragraph := text.P())
            teletype.addTextToElement(paragraph, value)
    book.spreadsheet.addElement(sheet)
    return saved(book.write)


def as_arff(rows):
    escapes = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\t": "\\t"})
    head = "% random\n@relation r\n" + "".join(f"@attribute {name} string\n" for name in rows[0]) + "@data\n"
    return head + "".join(",".join(f"'{value.translate(escapes)}'" for value in row.values()) + "\n" for row in rows)


def as_jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


WRITERS = {
    "a.csv": lambda rows: as_delimited(rows, ","),
    "semicolons.csv": lambda rows: as_delimited(rows, ";").encode("utf-16"),
    "a.tsv": lambda rows: as_delimited(rows, "\t"),
    "a.jsonl": as_jsonl,
    "a.jsonl.gz": lambda rows: gzip.compress(as_jsonl(rows).encode()),
    "a.json": lambda rows: json.dumps(rows, indent=1),
    "a.parquet": lambda rows: saved(pl.DataFrame(rows).write_parquet),
    "a.xlsx": lambda rows: as_xlsx(data=cells(rows)),
    "a.ods": as_ods,
    "a.arff": as_arff,
}


@pytest.mark.parametrize("name", WRITERS)
def test_random_corpora_read_back(read, write, small_blocks, name):
    for seed in range(12):
        rows = random_rows(seed)
        found = read(write(name, WRITERS[name](rows)))
        assert found.text == [row["text"] for row in rows], seed
        assert found.id == [row["id"] for row in rows]
        assert found.labels == [(row["label"],) for row in rows]
        assert found.line == sorted(set(found.line))


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.ods", "a.jsonl.gz", "a.json"])
def test_a_file_cut_short_is_an_input_error(read, write, name):
    with pytest.raises(InputError, match=name):
        read(write(name, WRITERS[name](random_rows(0))[:-40]))


def test_nested_fields_have_dotted_names(read, write):
    path = write("a.jsonl", as_jsonl([{"doc": {"body": "hi there"}, "meta": {"kind": "x", "n": [1]}}, {"doc": None}]))
    found = read(path, label=("meta.kind",))
    assert (found.text, found.labels, found.columns["meta.n"]) == (["hi there", ""], [("x",), ()], [[1], None])


def test_a_key_that_first_appears_late(read, write, small_blocks):
    found = read(write("a.jsonl", as_jsonl([{"text": "some words"}] * 100 + [{"text": "b", "labels": ["x", 2]}])))
    assert (found.labels[0], found.labels[-1], found.choices.multi_label) == ((), ("x", "2"), True)


def test_what_python_writes_beyond_strict_json(read, write):
    found = read(write("a.jsonl", '{"text": "cut \\ud83d", "label": NaN}\n\n{"text": 7, "label": 1.0}\n'))
    assert (found.text, found.labels, found.line) == (["cut \ufffd", "7"], [(), ("1",)], [1, 3])


@pytest.mark.parametrize("bad", ['{"text": ', "[1]", *(f'{{"a": {"[" * n}{"]" * n}}}' for n in (100, 5000))], ids=len)
def test_a_malformed_json_line(read, write, bad):
    path = write("a.jsonl", f'{{"text": "a"}}\n{bad}\n{{"text": "b"}}\n')
    with pytest.raises(InputError, match=r"a\.jsonl, line 2"):
        read(path)
    assert read(path, skip_bad=True).text == ["a", "b"]


@pytest.mark.parametrize(
    "value",
    [
        ["a", "b"],
        {"description": "two rows", "data": [{"text": "a"}, {"text": "b"}]},
        {"train": [{"text": "a"}], "test": [{"text": "b"}]},
        {"text": ["a", "b"]},
        {"text": {"0": "a", "1": "b"}},
        {"columns": ["text"], "data": [["a"], ["b"]]},
        {"k1": {"text": "a"}, "k2": {"text": "b"}},
    ],
)
def test_shapes_of_a_json_file(read, write, value):
    assert read(write("a.json", json.dumps(value))).text == ["a", "b"]


def test_a_workbook_with_a_cover_sheet_a_title_and_typed_cells(read, write):
    rows = [[], ["Export"], ["ID", "Text", "Label", "Date"], [7, "some words", 1, datetime(2024, 1, 2)]]
    path = write("a.xlsx", as_xlsx(cover=[["text"], ["about"]], data=rows))
    found = read(path)
    assert (found.id, found.labels, found.date, found.line) == (["7"], [("1",)], [datetime(2024, 1, 2)], [4])
    assert "--sheet" in found.notes
    assert read(path, sheet="Cover").text == ["about"]


def test_fasttext_labels_after_the_text(read, write):
    found = read(write("a.txt", "one __label__x\r\ntwo\t__label__y\r\n"))
    assert (found.text, found.labels) == (["one", "two"], [("x",), ("y",)])


def test_fasttext_lines(read, write):
    found = read(write("a.txt", "__label__a __label__b one two\nthree __label__c\nno x__label__y\n"))
    assert (found.text, found.labels) == (["one two", "three", "no x__label__y"], [("a", "b"), ("c",), ()])
    assert found.choices.multi_label
    assert not read(write("b.train", "__label__a one\n")).choices.multi_label


def test_arff_sparse_missing_and_undeclared_values(read, write):
    head = "@RELATION r\n@ATTRIBUTE text string\n@attribute @@class@@ {no, 'oh yes'}\n@DATA\n"
    found = read(write("a.arff", head + "{0 'a, b'}\n{0 c, 1 'oh yes'}\nd, ? % why\ne,no,{2}\nf,x\n"), skip_bad=True)
    assert (found.text, found.labels) == (["a, b", "c", "d", "e"], [("no",), ("oh yes",), (), ("no",)])
    assert [bad.line for bad in found.rejected] == [9]


def test_a_txt_file_is_lines_unless_it_is_a_table(read, write):
    assert read(write("a.txt", "well, yes\n\nno, never\n")).text == ["well, yes", "no, never"]
    assert read(write("b.txt", "ham\tsee you soon\nspam\twin cash now\nham\tok then\n")).labels[1] == ("spam",)


def test_a_line_over_the_limit_is_refused(read, write, small_blocks, monkeypatch):
    monkeypatch.setattr("tmcli.readers.limits.DOCUMENT_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        read(write("a.txt", "x" * 2000))


def test_plain_tables_import_no_heavy_library(write):
    paths = [str(write(name, WRITERS[name](random_rows(0)))) for name in ("a.csv", "a.jsonl.gz")]
    script = (
        "import sys; from tmcli.readers.reading import Reading, ReadOptions;"
        "list(Reading(sys.argv[1:], ReadOptions()));"
        "print({'numpy', 'polars', 'chardet', 'python_calamine', 'dateutil', 'multiprocessing'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, *paths], text=True).strip() == "set()"
