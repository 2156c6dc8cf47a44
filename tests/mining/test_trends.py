import random
from datetime import date, timedelta

import numpy as np
import pytest

from tmcli.mining import calendar


def diary(tmcli, table, extra):
    """Two years of random words, with none at weekends, and with `extra(day)` added."""
    generator, words, rows = random.Random(0), [f"word{n}" for n in range(60)], []
    for day in (date(2023, 1, 1) + timedelta(n) for n in range(730)):
        rows += [(" ".join(generator.choices(words, k=8)), day) for _ in range(3 * (day.weekday() < 5))]
        rows += [(f"{text} {generator.choice(words)}", day) for text in extra(day)]
    tmcli("ingest", table(rows, ("text", "date")))


def test_the_sample_has_a_strike_and_a_weekly_event(tmcli, sample):
    tmcli("ingest", sample)
    rows = tmcli("mine", "trends", "--json").rows
    (weekly,) = (row for row in rows if row["kind"] == "recurring")
    assert "maintenance" in weekly["terms"] and (weekly["period"], weekly["next"]) == (7, "2026-10-05")
    burst = next(row for row in rows if row["kind"] == "burst")
    assert "strike" in burst["terms"] and "2026-05-08" <= burst["start"] < burst["end"] <= "2026-05-25"
    assert tmcli("mine", "trends", "--of", "label", "--kind", "burst", "--json").json["terms"] == ["label=delivery"]
    assert sum(row["count"] for row in rows if row["kind"] == "series") == 420


def test_noise_has_no_trends(tmcli, table):
    diary(tmcli, table, lambda _: [])
    for period in ("day", "week", "month"):
        assert {row["kind"] for row in tmcli("mine", "trends", "--period", period, "--json").rows} == {"series"}


def test_planted_rhythms_slopes_and_successions(tmcli, table):
    generator = random.Random(1)
    storms = {date(2023, 1, 1) + timedelta(n) for n in generator.sample(range(720), 25)}

    def extra(day):
        planted = {
            "payroll": day.day == 25,
            "audit": day.toordinal() % 10 == 0,
            "webinar": day.weekday() == 2 and day.year == 2023,
            "storm": day in storms,
            "outage": day - timedelta(2) in storms,
            "tablet": day.weekday() < 5 and generator.random() < (day - date(2023, 1, 1)).days / 730,
        }
        return [word for word, is_due in planted.items() if is_due]

    diary(tmcli, table, extra)
    rows = tmcli("mine", "trends", "--period", "day", "--json").rows
    found = {(row["kind"], *row["terms"]): row for row in rows}
    assert {key[1]: (row["when"], row["next"]) for key, row in found.items() if key[0] == "recurring"} == {
        "payroll": ("day 25 of every month", "2025-01-25"),
        "audit": ("every 10 days", str(date.fromordinal(date(2024, 12, 30).toordinal() // 10 * 10 + 10))),
        "webinar": ("every Wednesday", None),
    }
    assert [(row["terms"], row["then"], row["lag"]) for row in rows if row["kind"] == "follows"] == [
        (["storm"], ["outage"], 2)
    ]
    assert found["rising", "tablet"]["change"] > 2 and ("falling", "webinar") in found
    named = tmcli("mine", "trends", "Payroll", "--period", "year", "--kind", "series", "--json").json
    assert named["counts"] == {"2023": 12, "2024": 12}


@pytest.mark.parametrize(
    ("step", "count", "period"), [("h", 100, "hour"), ("D", 12, "day"), ("D", 900, "week"), ("Y", 20, "year")]
)
def test_the_period_suits_the_dates(step, count, period):
    dates = (np.datetime64("1960", step) + np.arange(count)).astype("datetime64[us]")
    assert calendar.fitting_period(dates) == period


def test_weeks_start_on_monday():
    numbers = calendar.numbered(np.array(["1969-12-28", "1969-12-29", "2026-05-17"], "datetime64[us]"), "week")
    assert [calendar.named(n, "week") for n in numbers.tolist()] == ["1969-12-22", "1969-12-29", "2026-05-11"]


def test_trends_say_that_they_need_dates(tmcli, table):
    tmcli("ingest", table([["no date here"]], ["text"]))
    assert "--date COLUMN" in tmcli("mine", "trends", status=2).err


def test_the_wars_in_the_state_of_the_union(tmcli, corpora):
    tmcli("ingest", corpora / "sotu" / "docs.jsonl.gz")
    rows = tmcli("mine", "trends", "--kind", "burst", "--json").rows
    wars = {"enemy": 1813, "mexico": 1847, "rebellion": 1863, "cuba": 1898, "victory": 1943, "iraq": 2004}
    for word, year in wars.items():
        assert any(word in row["terms"] and int(row["start"]) <= year <= int(row["end"]) for row in rows), word


def test_a_stray_date_hides_no_slope(tmcli, table):
    diary(tmcli, table, lambda day: ["upward"] * (day.toordinal() % 12 < (day - date(2023, 1, 1)).days // 60))
    before = tmcli("mine", "trends", "--kind", "rising", "--json").rows
    tmcli("ingest", table([("word1 word2", "1900-01-01")], ("text", "date"), "stray.csv"), "--append")
    after = tmcli("mine", "trends", "--kind", "rising", "--json")
    assert [row["terms"] for row in before] == [["upward"]]
    assert (after.json["score"], after.json["sparkline"]) == (
        pytest.approx(before[0]["score"], 0.01),
        before[0]["sparkline"],
    )
    assert "1 document dated far from the rest, as 1900-01-01" in after.err
