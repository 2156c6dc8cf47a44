import random
from collections import Counter

import pytest

from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.stored.split import Split


@pytest.fixture
def split(tmcli, exported):
    """Splits the corpus, and returns its rows with their parts."""

    def run(*flags):
        tmcli("split", *flags)
        parts = exported("split")
        return [{**row, **parts[id_]} for id_, row in exported("corpus").items()]

    return run


def parts_by(rows, key):
    parts = {}
    for row in rows:
        parts.setdefault(row[key], set()).add(row["part"])
    return parts


def test_a_class_of_one_goes_to_train(tmcli, table, texts):
    tmcli("ingest", table([(texts(), label) for label in "aaaaabbbbbc"]))
    result = tmcli("split", "--json")
    assert result.json["labels"] == {**{name: {"train": 4, "test": 1} for name in "ab"}, "c": {"train": 1, "test": 0}}
    assert "'c'" in result.err


@pytest.mark.parametrize("seed", range(3))
def test_classes_keep_their_shares_in_parts_and_folds(tmcli, table, texts, split, tmp_path, seed):
    sizes = {f"c{number}": random.Random(seed * 9 + number).randint(10, 90) for number in range(7)}
    tmcli("ingest", table([(texts(), label) for label in Counter(sizes).elements()]))
    rows = split("--test-size", 0.3, "--validation-size", 0.1, "--folds", 4, "--seed", seed)
    counts = Counter((row["label"], row["part"]) for row in rows)
    for label, size in sizes.items():
        assert abs(counts[label, "test"] - 0.3 * size) <= 1
        assert abs(counts[label, "validation"] - 0.1 * size) <= 1.2
    with Project(tmp_path / "tmproject") as project:
        folds = Split(project.open(Ref("split"))).folds.tolist()
    assert [fold >= 0 for fold in folds] == [row["part"] == "train" for row in rows]
    in_folds = Counter((row["label"], fold) for row, fold in zip(rows, folds, strict=True))
    assert all(abs(in_folds[label, fold] - counts[label, "train"] / 4) < 2 for label in sizes for fold in range(4))


def test_label_sets_are_balanced_label_by_label(tmcli, table, texts):
    generator, shares = random.Random(1), {"a": 0.5, "b": 0.3, "c": 0.1, "d": 0.04}
    sets = ["|".join(name for name, share in shares.items() if generator.random() < share) or "a" for _ in range(400)]
    tmcli("ingest", table([(texts(), labels) for labels in [*sets, "a|rare"]], ("text", "labels")))
    summary = tmcli("split", "--json").json
    assert summary["missing_labels"] == {"test": ["rare"]}
    assert all(abs(sizes["test"] - 0.2 * sum(sizes.values())) <= 1.5 for sizes in summary["labels"].values())


def test_copies_land_in_one_part(tmcli, table, texts, split):
    pairs = [(f"Win cash now {text}", f"win cash now! {text}") for text in (texts() for _ in range(30))]
    tmcli("ingest", table([(text, "xy"[(n + m) % 2]) for n, pair in enumerate(pairs) for m, text in enumerate(pair)]))
    parts = [row["part"] for row in split()]
    assert parts[::2] == parts[1::2]
    assert parts.count("test") == 12


def test_a_supplied_split_is_kept_and_its_overlap_reported(tmcli, table, texts):
    train = table([("Win cash now", "x"), *((texts(), label) for label in "xy" * 5)])
    tmcli("ingest", train, "--test", table([("win cash now!", "x"), (texts(), "y")], name="held.csv"))
    result = tmcli("split", "--json")
    assert (result.json["parts"], result.json["overlap"]) == ({"train": 11, "test": 2}, 1)
    assert "--resplit" in result.err
    assert "--resplit" in tmcli("split", "--test-size", 0.5, status=2).err
    assert tmcli("split", "--resplit", "--json").json["overlap"] == 0


def test_groups_stay_together(tmcli, table, texts, split):
    tmcli("ingest", table([(texts(), "xy"[n % 2], f"u{n % 15}") for n in range(90)], ("text", "label", "user")))
    parts = parts_by(split("--group", "User"), "user")
    assert Counter(map(tuple, parts.values())) == {("train",): 12, ("test",): 3}


def test_a_thread_of_mail_stays_together(tmcli, tmp_path, texts, split):
    mails = (
        f"From a@example.org Mon Jan  5 10:00:00 2026\nFrom: user{n % 10}@example.org\nSubject: {texts()}\n"
        f"Message-ID: <{n}@example.org>\n" + (f"In-Reply-To: <{n - 10}@example.org>\n" if n >= 10 else "")
        + f"\n{texts()}\n\n"
        for n in range(40)
    )  # fmt: skip
    (tmp_path / "a.mbox").write_text("".join(mails))
    tmcli("ingest", "a.mbox")
    parts = [row["part"] for row in split()]
    assert parts == parts[:10] * 4
    assert parts.count("test") == 8


def test_by_date_holds_out_the_latest(tmcli, table, texts, split):
    rows = [(texts(), "xy"[n % 2], f"2026-01-{n * 7 % 20 + 1:02}") for n in range(20)]
    tmcli("ingest", table([*rows, (texts(), "x", "")], ("text", "label", "date")))
    parts = parts_by(split("--by-date"), "date")
    assert parts.pop(None) == {"unused"}
    assert [parts[date] for date in sorted(parts)] == [{"train"}] * 16 + [{"test"}] * 4


def test_a_growing_corpus_moves_few_documents(tmcli, table, texts, split):
    rows = [(texts(), "xy"[n % 2]) for n in range(330)]
    tmcli("ingest", table(rows[:300]))
    before = split()
    assert split("--seed", 1) != before
    tmcli("ingest", table(rows[::-1]))
    assert sum(old != new for old, new in zip(before, split()[::-1], strict=False)) <= 8


def test_test_texts_never_reach_vocabulary_or_weights(tmcli, table, texts, tmp_path):
    train, models = table([(texts(), label) for label in "xy" * 20]), []
    for word in ("zebra", "yak abcd"):
        tmcli("run", train, "--test", table([(f"{word} {word}", "x"), (word, "y")], name="held.csv"))
        assert not {"zebra", "yak"} & {row["feature"] for row in tmcli("export", "features", "--json").rows}
        tmcli("export", "model", "-o", "model.pkl")
        models.append((tmp_path / "model.pkl").read_bytes())
    assert tmcli("show", "model", "--json").json["version"] == 2
    assert models[0] == models[1]


@pytest.mark.parametrize(
    "flags",
    [
        "--test-size 20",
        "--test-size nan",
        "--test-size .6 --validation-size .4",
        "--by-date",
        "--group no",
        "--folds 9",
    ],
)
def test_impossible_splits_are_refused(tmcli, table, texts, snapshot, flags):
    tmcli("ingest", table([(texts(), label) for label in "xy" * 3]))
    before = snapshot()
    tmcli("split", *flags.split(), status=2)
    assert snapshot() == before


@pytest.fixture
def prose(texts):
    return lambda: " ".join(texts() for _ in range(8))


def test_near_copies_land_in_one_part_whatever_the_order_of_rows(tmcli, table, prose, split):
    families = [(text, f"Fwd: {text}", f"{text} thank you") for text in (prose() for _ in range(40))]
    rows = [(text, "xy"[n % 2]) for n, family in enumerate(families) for text in family]
    tmcli("ingest", table(rows))
    parts = [row["part"] for row in split("--validation-size", 0.1)]
    assert parts[::3] == parts[1::3] == parts[2::3]
    assert Counter(parts) == {"train": 84, "validation": 12, "test": 24}
    tmcli("ingest", table(rows[::-1]))
    assert [row["part"] for row in split("--validation-size", 0.1)] == parts[::-1]
    assert tmcli("split", "--json").json["near_copies"] == 120


def test_new_near_copies_move_few_documents(tmcli, table, prose, split):
    rows = [(prose(), "xy"[n % 2]) for n in range(300)]
    tmcli("ingest", table(rows))
    before = split()
    tmcli("ingest", table([*rows, *((f"Fwd: {text}", label) for text, label in rows[:30])]))
    assert sum(old != new for old, new in zip(before, split(), strict=False)) <= 12


def test_a_class_that_is_one_filled_in_form_is_still_split(tmcli, table, prose):
    form = prose()
    tmcli("ingest", table([*((f"{form} order{n}", "x") for n in range(20)), *((prose(), "y") for _ in range(40))]))
    result = tmcli("split", "--json")
    assert result.json["labels"]["x"] == {"train": 16, "test": 4}
    assert "20 documents are near copies" in result.err
