import pytest

from tmcli.errors import InputError
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.filtering import rows_where
from tmcli.stages.stored.corpus import Corpus

HEADER = ("id", "text", "section", "date", "stars", "subject", "closed")
ROWS = [
    ("007", "a late goal", "sport", "2019-12-31 23:00", "5", "Refund please", "2020-02-01"),
    ("7", "a new phone", "tech", "2020-01-01 09:30", "3", "Hello", ""),
    ("8", "a late train", "travel", "2020-12-31 12:00", "10", "no REFUND", "2021-03-04"),
    ("9", "no label", "", "", "n/a", "a|b", "2021-05-06"),
]


@pytest.fixture
def corpus(tmcli, table, tmp_path):
    tmcli("ingest", table(ROWS, HEADER), "--text", "text", "--label", "section", "--date", "date")
    with Project(tmp_path / "tmproject") as project:
        yield Corpus(project.open(Ref("corpus")))


def test_conditions(corpus):
    expected = {
        (): [0, 1, 2, 3],
        ("label=Sport",): [0],
        ("section = tech|travel",): [1, 2],
        ("label!=sport",): [1, 2, 3],
        ("label=",): [3],
        ("date>=2020-01-01",): [1, 2],
        ("date<=2020",): [0, 1, 2],
        ("date=2020-12",): [2],
        ("date>2020-01-01 10:00",): [2],
        ("stars>3",): [0, 2],
        ("stars=5.0",): [0],
        ("id=007",): [0],
        ("id=7",): [1],
        ("subject~refund", "stars<10"): [0],
        ("subject!~refund",): [1, 3],
        ("subject='a|b'",): [3],
        ("closed>2020",): [2, 3],
        ("closed=",): [1],
        ("text~late",): [0, 2],
    }
    assert {conditions: rows_where(corpus, conditions).tolist() for conditions in expected} == expected


def test_bad_conditions(corpus):
    for condition, message in {
        "stars": "is no condition",
        "colour=red": "no column",
        "label=chess": "no label",
        "subject>3": "numbers or dates",
        "stars>many": "numbers or dates",
        "date>soon": "no clear date",
        "date>2020-13": "no clear date",
    }.items():
        with pytest.raises(InputError, match=message):
            rows_where(corpus, [condition])


def test_corrected_labels_count_and_not_the_cells_they_were_read_from(tmcli, table, corpus):
    tmcli("label", table([("7", "sport")], ("id", "label"), name="corrections.csv"))
    for name in ("label", "section"):
        assert tmcli("cluster", "-k", 1, "--where", f"{name}=sport", "--json").json["documents"] == 2
        groups = tmcli("topics", "--by", name, "--json").json["groups"]
        assert [group["group"] for group in groups] == ["sport", "travel", None]
