from datetime import datetime

import pytest

from tmcli.errors import InputError
from tmcli.readers.dates import DateParser


def parse_dates(values, date_format=None):
    dates = DateParser(date_format).parse(values, faults := {})
    if faults:
        raise InputError(faults[min(faults)])
    return dates


def column(name, values, delimiter=";"):
    return f"text{delimiter}{name}\n" + "".join(f"some words {n}{delimiter}{v}\n" for n, v in enumerate(values))


@pytest.mark.parametrize(
    ("values", "numbers"),
    [
        (["4", "3,5", "n/a"], [4, 3.5, None]),
        (["1.234", "2,5", "1 000,25"], [1234, 2.5, 1000.25]),
        (["1,234", "2.5", "−1e3"], [1234, 2.5, -1000]),
        (["1.234", "2.000"], [1.234, 2]),
    ],
)
def test_targets(read, write, values, numbers):
    found = read(write("a.csv", column("target", values)))
    assert (found.target, found.labels) == (numbers, None)


def test_a_word_among_targets_is_named(read, write):
    path = write("a.csv", column("target", ["4", "3,5", "four"]))
    with pytest.raises(InputError, match=r"a\.csv, line 4: 'four'"):
        read(path)
    found = read(path, skip_bad=True)
    assert (found.target, len(found.text), found.rejected[0].line) == ([4, 3.5], 2, 4)


def test_an_ambiguous_number_needs_the_flag(read, write):
    path = write("a.csv", column("score", ["1,234", "7"]))
    with pytest.raises(InputError, match="--decimal"):
        read(path)
    assert read(path, decimal=",").target == [1.234, 7]


@pytest.mark.parametrize("name", ["label", "target", "rating"])
def test_a_few_whole_numbers_are_classes(read, write, name):
    assert read(write("a.csv", column(name, [0, 1, 2]))).labels == [("0",), ("1",), ("2",)]


@pytest.mark.parametrize(
    "content",
    [
        column("labels", ["a|b", "b", ""]),
        column("tags", ["a, b", "b", ""]),
        column("label", ["['a', 'b']", "['b']", "[]"]),
        "text,a,b,lang\none two,1,1,en\nthree four,0,1,en\nfive six,0,0,en\n",
    ],
)
def test_multi_label(read, write, content):
    found = read(write("a.csv", content))
    assert found.labels == [("a", "b"), ("b",), ()]
    assert found.choices.multi_label


def test_a_comma_in_a_class_name_is_no_separator(read, write):
    path = write("a.csv", column("label", ["Food, drink", "Travel", "Food, drink"]))
    assert read(path).labels[0] == ("Food, drink",)
    assert read(path, label_separator=",").labels[0] == ("Food", "drink")


def test_unclear_columns_are_listed_with_samples(read, write):
    path = write("a.csv", "id,premise,claim\n1,the cat sat down,a cat is sitting\n")
    with pytest.raises(InputError, match=r"(?s)--text.*premise: 'the cat sat down'"):
        read(path)
    with pytest.raises(InputError, match="no column 'body' for --text"):
        read(path, text=("body",))
    assert read(path, text=("premise", "claim")).text == ["the cat sat down\na cat is sitting"]


def test_a_lesser_name_yields_to_the_content(read, write):
    found = read(
        write("a.csv", "email,complaint\na@b.example,it broke after a day\nc@d.example,it never came at all\n")
    )
    assert found.choices.text == ("complaint",)


def test_a_split_column_gives_parts(read, write):
    assert read(write("a.csv", column("split", ["Train", "dev", "test"]))).part == ["train", "validation", "test"]
    assert read(write("b.csv", column("set", ["train", "bus"]))).part is None


def test_earlier_columns_are_preferred(read, write):
    first = read(write("a.csv", "text,note,kind\na,b c,x\n"), text=("note",), label=("kind",))
    assert read(write("b.csv", "Note,text\nd,e\n"), like=first.choices).text == ["d"]
    assert read(write("c.txt", "one line\n"), like=first.choices).text == ["one line"]


def test_a_sheet_of_labels_needs_no_text(read, write):
    found = read(write("a.csv", "id,label\n7,x\n"), need_text=False)
    assert (found.id, found.labels, found.text) == (["7"], [("x",)], [""])


def test_none_switches_a_guess_off(read, write):
    found = read(write("a.csv", "id,text,label,date\n1,a,x,1/2/2024\n"), id="none", label=("none",), date="none")
    assert (found.id, found.labels, found.date) == (None, None, None)


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-15", "2024/3/15", "20240315", "15.03.2024", "15/3/24", "3/15/2024 12:00 AM", "2024年3月15日"),
        *("March 15, 2024", "15-Mar-24", "Fri, 15 Mar 2024 02:00:00 +0200", "Thu Mar 14 17:00:00 PDT 2024"),
        *("2024/03/15 1:00:00 AM GMT+1", "14 Mar 2024 19:00 UTC-05:00"),
        "Fri Mar 15 2024 05:30:00 GMT+0530 (India Standard Time)",
        *("2024-03-14T23:00:00-01:00", "1710460800", "1710460800000", "45366"),
    ],
)
def test_spellings_of_a_date(text):
    assert parse_dates([text, ""]) == [datetime(2024, 3, 15), None]


def test_day_and_month_follow_the_column_or_the_flag(read, write):
    assert parse_dates(["01/02/2024", "13/02/2024"])[0] == datetime(2024, 2, 1)
    path = write("a.csv", column("date", ["01/02/2024"]))
    with pytest.raises(InputError, match=r"line 2.*--date-format dmy"):
        read(path, skip_bad=True)
    assert read(path, date_format="mdy").date == [datetime(2024, 1, 2)]
    assert read(path, date_format="%d/%m/%Y").date == [datetime(2024, 2, 1)]
    assert read(path, like=read(write("b.txt", "x\n")).choices).date == [None]


@pytest.mark.parametrize("text", ["soon", "March 5", "31/02/2024"])
def test_what_is_no_date(text):
    with pytest.raises(InputError, match="is not a date"):
        parse_dates([text])
