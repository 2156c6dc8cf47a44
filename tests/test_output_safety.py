"""A user's text stays text wherever a command shows or writes it. To cover a command, add a line to a table."""

import csv
import json
import shlex
import shutil
from contextlib import chdir
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import polars as pl
import pytest

from tmcli.cli.app import COMMANDS
from tmcli.cli.main import execute
from tmcli.cli.output import Output

# A formula, rich's markup, a terminal's escape sequence, and HTML. Texts, labels and metadata all start with it.
ODD = "=1[/bold]\x1b[2J<script>"
AS_SHOWN = ODD.replace("\x1b", "\\x1b")
LONG_ID = "1234567890123456789"

SHOWS = [
    "run data.csv --text text --label label --learner svm",
    "ingest data.csv --text text --label label",
    "label corrections.csv",
    "split --test-size 0.3",
    "preprocess --preview {odd} --token-pattern .+",
    "evaluate --errors --by note",
    "evaluate data.csv --errors",
    "compare default tree",
    "explain",
    "explain --model tree",
    "explain {odd}",
    "explain --id {id}",
    "predict data.csv --top 2",
    "predict data.csv --uncertain 5",
    "cluster -k 2",
    "topics -k 2 --by note",
    "search apple",
    "show corpus",
    "show evaluation",
    "export corpus",
    "audit",
    "mine concordance apple",
    "mine duplicates",
    "mine itemsets",
    "mine keywords",
    "mine outliers",
    "mine phrases",
    "mine rules",
    "mine trends --corpus spans",
    "mine trends --corpus spans --of entities",
    "mine links --between note,entities --corpus spans",
    "mine links --between entities --corpus spans",
    "mine relations --corpus spans --pair Ann{odd},Rome{odd}",
    "predict spans.jsonl --model tagger",
    "evaluate spans.jsonl --model tagger --errors",
    "explain --model tagger",
    "explain --model tagger --id 3",
    "audit --corpus spans",
]
# With -o FILE, in each table format.
WRITES_TABLES = [
    "evaluate --errors",
    "compare default tree",
    "predict data.csv",
    "predict data.csv --uncertain 5",
    "search apple",
    "export corpus",
    "export split",
    "export clusters",
    "mine duplicates",
]
# With the name of a file at the end, whose suffix says how it is checked.
WRITES_PAGES = [
    "evaluate --errors --by note --markdown page.md",
    "evaluate --min recall:{odd}fruit=0 --junit page.xml",
    "compare default tree --markdown page.md",
    "report -o page.html",
]
# Commands that show only counts, settings and the names of artifacts.
SHOWS_NONE = {"embed", "featurize", "train", "index", "status", "promote", "clean", "demo"}


def words(line):
    return [word.format(odd=ODD, id=f"{LONG_ID}0") for word in shlex.split(line)]


def annotated(n):
    person, city = (name + ODD for name in (("Ann", "Rome"), ("Bob", "Oslo"))[n % 2])
    text = f"{ODD} {person} saw {city} on day {n % 30}"
    named = [(person, "person"), (city, "city")]
    spans = [[text.index(name), text.index(name) + len(name), ODD + kind] for name, kind in named]
    return {"id": n, "text": text, "spans": spans, "note": f"{ODD}{n % 2}", "date": f"2024-01-{n % 20 + 1:02}"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, kinds = tmp_path_factory.mktemp("odd"), [("fruit", "apple pear plum"), ("metal", "iron zinc gold")]
    rows = [("id", "text", "label", "note")]
    for n in range(80):
        # Some labels are wrong, so that there are mistakes to list, and one is too rare to split.
        label, text = kinds[(n + (n % 7 == 0)) % 2][0], f"{ODD} {kinds[n % 2][1]} item{n % 9} ({n})"
        rows.append(
            (f"{LONG_ID}{n}" if n % 2 == 0 else f"{ODD}{n}", text, ODD + (label if n else "rare"), f"{ODD}note")
        )
    rows.append(("copy", *rows[3][1:]))
    for name, content in ("data.csv", rows), ("corrections.csv", [("id", "label"), (f"{LONG_ID}0", f"{ODD}new")]):
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(content)
    steps = ["ingest data.csv --text text --label label", "train --learner svm", "train --learner tree --name tree"]
    (folder / "spans.jsonl").write_text("\n".join(json.dumps(annotated(n)) for n in range(40)), encoding="utf-8")
    tagging = ["ingest spans.jsonl --name spans --date date", "train --corpus spans --name tagger"]
    with chdir(folder):
        for line in (*steps, "evaluate", "cluster -k 2", *tagging):
            assert execute([*words(line), "--project", "tmproject"]) == 0
    return folder


@pytest.fixture
def run(built, tmcli, tmp_path):
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    return lambda line, *more: tmcli(*words(line), *more)


def strings(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return [value] if isinstance(value, str) else [s for v in value for s in strings(v)] if type(value) is list else []


def test_every_command_is_covered():
    assert {line.split()[0] for line in (*SHOWS, *WRITES_TABLES, *WRITES_PAGES)} | SHOWS_NONE == set(COMMANDS)


@pytest.mark.parametrize("way", ["terminal", "pipe", "json"])
@pytest.mark.parametrize("line", SHOWS)
def test_it_is_shown_as_text(run, monkeypatch, line, way):
    if way == "terminal":
        monkeypatch.setattr(Output, "is_terminal", True)
        monkeypatch.setenv("COLUMNS", "1000")
    result = run(line, *["--json"] * (way == "json"))
    assert "\x1b[2J" not in result.out + result.err
    if way == "json":
        assert any(ODD in text or ascii(ODD)[1:-1] in text for text in strings(result.rows))
    else:
        assert AS_SHOWN in result.out + result.err


@pytest.mark.parametrize("line", WRITES_TABLES)
def test_it_is_written_as_text(run, line):
    def delimited(name, *flags):
        run(line, "-o", name, *flags)
        with open(name, encoding="utf-8-sig", newline="") as file:
            return [cell for row in csv.reader(file, delimiter="\t" if name.endswith("tsv") else ",") for cell in row]

    run(line, "-o", "out.jsonl")
    exact = {text for text in strings([*map(json.loads, Path("out.jsonl").read_bytes().splitlines())]) if ODD in text}
    assert any(text.startswith(ODD) for text in exact)
    run(line, "-o", "out.parquet")
    assert exact <= set(strings(pl.read_parquet("out.parquet").to_dicts()))
    assert exact <= set(delimited("out.csv", "--verbatim"))
    for cells in map(delimited, ("out.csv", "out.tsv")):
        assert any(cell.startswith("'" + ODD) for cell in cells) and not any(cell.startswith("=") for cell in cells)

    run(line, "-o", "out.xlsx")
    with ZipFile("out.xlsx") as book:
        sheet = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    assert not sheet.findall(".//{*}f")
    assert any(cell.text.startswith("=1[/bold]") for cell in sheet.findall(".//{*}t"))
    assert all(abs(float(number.text)) < 1e15 for number in sheet.findall(".//{*}v"))


def test_tags_are_written_as_text(run):
    """Their lists are whole cells in a table, so they cannot be compared as those above are."""
    run("predict spans.jsonl --model tagger -o out.csv")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert any(cell.startswith("'" + ODD) for cell in cells) and not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize("line", WRITES_PAGES)
def test_it_is_text_in_a_page(run, line):
    run(line)
    path = Path(line.split()[-1])
    page = path.read_text(encoding="utf-8")
    assert "\x1b" not in page and "[2J<script>" not in page
    if path.suffix == ".md":
        assert r"=1\[/bold\]\\x1b\[2J\<script\>" in page
    elif path.suffix == ".xml":
        assert AS_SHOWN in ElementTree.parse(path).find(".//testcase").get("name")
    else:
        assert "[/bold]" in page


@pytest.mark.parametrize("line", ["explain --label {odd}", "explain --id {odd}", "evaluate --by {odd}", "ingest {odd}"])
def test_it_is_text_in_an_error(run, tmcli, line):
    error = tmcli(*words(line), status=2).err
    assert "\x1b" not in error and AS_SHOWN in error
