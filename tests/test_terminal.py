"""What only a person at a terminal meets: the layout of tables, and completion."""

import sys

import pytest

from tmcli.cli.output import Output

PROSE = "the parcel came late and the box was torn open on one side"


@pytest.fixture
def shown(monkeypatch, capsys):
    def show(header, rows):
        monkeypatch.setenv("COLUMNS", "80")
        monkeypatch.setenv("TERM", "dumb")
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        Output().table(header, rows)
        return capsys.readouterr().out

    return show


def test_a_wide_table_breaks_no_word(shown):
    header = ["name", "accuracy", "95% from", "to", "macro_f1", "difference", "p", "verdict"]
    text = shown(header, [["production", 0.9, 0.8, 0.95, 0.9, -0.01, 0.5, "no clear difference"]])
    assert {"production", "accuracy", "macro_f1", "-0.0100", "difference"} <= set(text.split())
    assert max(map(len, text.splitlines())) <= 80


def test_text_that_has_no_room_goes_under_its_row(shown):
    rows = [[f"4c2f655a4499b57{n}", "subscription", "subscription", "delivery", 0.5, PROSE] for n in range(2)]
    lines = [line.strip() for line in shown(["id", "true", "baseline", "predicted", "p", "text"], rows).splitlines()]
    for row in rows:
        (at,) = (at for at, line in enumerate(lines) if line.startswith(row[0]))
        assert lines[at + 1] == PROSE


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("train --learner nb", "nbsvm nb"),
        ("show mo", "model"),
        ("evaluate --model r", "router"),
        ("compare r", "router"),
    ],
)
def test_values_are_completed(tmcli, shell, table, typed, offered):
    tmcli("ingest", table([(f"{word} {n}", word) for word in ("late", "torn") for n in range(5)]))
    tmcli("train", "--learner", "svm", "--name", "router")
    variables = [f"COMP_WORDS=tmcli {typed}", f"COMP_CWORD={len(typed.split())}", "_TMCLI_COMPLETE=complete_bash"]
    assert shell("env", *variables, "tmcli").out.split() == offered.split()


def test_nan_is_no_number(tmcli):
    refused = tmcli("search", "late", "--k1", "nan", status=2)
    assert "--k1 needs a number" in refused.err


def test_a_shared_flag_before_the_command(tmcli):
    assert "goes after the command" in tmcli("-p", "elsewhere", "status", status=2).err
