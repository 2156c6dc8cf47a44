import itertools
import random
from pathlib import Path

import pytest

from tmcli import load_model
from tmcli.errors import InputError
from tmcli.learners.rule_syntax import parse_rules, written_rule

RULES = """# Support desk
refund* AND NOT "thank you" -> billing
(parcel OR courier) AND late => Delivery  # either will do
ref* AND zeppelin -> product
OTHERWISE -> account
"""


def labels(tmcli, *texts):
    Path("new.txt").write_text("\n".join(texts))
    return [
        row.get("label", row.get("labels")) for row in tmcli("predict", "new.txt", "--format", "lines", "--json").rows
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_first_rule_that_holds_decides_even_on_words_that_train_lacks(tmcli, sample, encoding):
    Path("rules.txt").write_text(RULES, encoding, newline="\r\n")
    assert tmcli("run", sample, "--rules", "rules.txt", "--json").json["documents"] == 84
    texts = "Refunded late parcel", "Refund, thank you! Courier late", "refund zeppelin thank you", "parcel"
    assert labels(tmcli, *texts) == ["billing", "delivery", "product", "account"]


def test_an_edit_of_the_file_makes_the_model_stale(tmcli, sample):
    tmcli("ingest", sample)
    Path("rules.txt").write_text("zeppelin -> billing\nOTHERWISE -> account")
    assert "rule on line 1" in tmcli("train", "--rules", "rules.txt").err
    before = tmcli("evaluate", "--json").json["metrics"]["accuracy"]
    Path("rules.txt").write_text("parcel OR delivery OR courier -> delivery\nOTHERWISE -> account")
    assert tmcli("evaluate", "--json").json["metrics"]["accuracy"] > before
    assert tmcli("train", "--learner", "nb", "--json").json["features"] > 100


def test_with_several_labels_each_rule_gives_its_own(tmcli):
    Path("data.jsonl").write_text('{"text": "x", "labels": ["a", "b"]}\n{"text": "y", "labels": ["b"]}\n')
    Path("rules.txt").write_text("red -> a\nblue -> b")
    tmcli("ingest", "data.jsonl")
    tmcli("train", "--rules", "rules.txt")
    assert [sorted(found) for found in labels(tmcli, "red blue", "blue", "green")] == [["a", "b"], ["b"], []]


def test_learned_rules_can_be_saved_and_given_back(tmcli, sample):
    tmcli("ingest", sample)
    tmcli("featurize", "--type", "words:1")
    tmcli("train", "--learner", "rules")
    learned = tmcli("evaluate", "--json").json["metrics"]["accuracy"]
    model = load_model("tmproject/model/default/1/model.pkl")
    lines = model.fitted.shape.describe(model.vocabulary.blocks["words:1"].names(), model.classes)
    Path("rules.txt").write_text("\n".join(lines))
    tmcli("train", "--rules", "rules.txt")
    assert tmcli("evaluate", "--json").json["metrics"]["accuracy"] == learned > 0.5


def test_learned_rules_are_of_words_unless_other_types_are_asked_for(tmcli, sample):
    tmcli("ingest", sample)
    tmcli("featurize", "--type", "words:1", "--type", "chars:3-4")
    for flags, types in ([], ["words:1"]), (["--set", "weight.chars:3-4=1"], ["words:1", "chars:3-4"]):
        tmcli("train", "--learner", "rules", *flags)
        tmcli("export", "model", "-o", "model.pkl")
        assert list(load_model("model.pkl").vocabulary.blocks) == types


def test_an_unknown_label_is_refused_with_its_line(tmcli, sample):
    Path("rules.txt").write_text("\nrefund -> biling")
    error = tmcli("run", sample, "--rules", "rules.txt", status=2).err
    assert "rules.txt, line 2" in error
    assert "'billing'" in error


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("refund billing", "no ->"),
        ("late refund -> a", "double quotes"),
        ('"late -> a', "quote is not closed"),
        ("(late -> a", r"or \)"),
        ("late AND -> a", "expected a word"),
        ("late ->", "no label"),
        ("OTHERWISE -> a\nlate -> b", "line 2"),
        ("# nothing", "no rule"),
        ("(" * 1000 + "a -> b", "nested"),
        (" AND ".join(f"(a{n} OR b{n})" for n in range(40)) + " -> c", "split the rule"),
    ],
)
def test_a_malformed_rule_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_rules(text, "rules.txt")


def test_conditions_mean_what_python_says():
    generator = random.Random(0)

    def condition(depth):
        if not depth:
            return generator.choice(["", "NOT "]) + generator.choice("abcd")
        joined = condition(depth - 1) + generator.choice([" AND ", " OR "]) + condition(generator.randrange(depth))
        return generator.choice(["{}", "({})", "NOT ({})"]).format(joined)

    for text in (condition(3) for _ in range(100)):
        (rule,) = parse_rules(f"{text} -> x", "rules.txt")
        for values in itertools.product([False, True], repeat=4):
            present = dict(zip("abcd", values, strict=True))
            holds = any(all(present[term] == wanted for term, wanted in clause) for clause in rule.clauses)
            assert holds == eval(text.lower(), {}, present), text


def test_odd_terms_and_labels_survive_writing():
    clause = (("AND", True), ('say "hi"', False), ("->", True), ("#", True))
    (rule,) = parse_rules(written_rule(clause, "c # sharp") + "  # note", "rules.txt")
    assert (rule.clauses, rule.label) == ([clause], "c # sharp")
