"""What learners say of a text that holds nothing they know."""

import json

import numpy as np
import pytest


@pytest.mark.parametrize("learner", ["svm", "logistic", "sgd", "mlp"])
def test_an_unknown_text_does_not_get_every_label(tmcli, tmp_path, learner):
    generator = np.random.default_rng(0)
    with (tmp_path / "data.jsonl").open("w") as file:
        for _ in range(200):
            labels = generator.choice(6, generator.integers(1, 3), replace=False)
            words = [*generator.zipf(1.5, 12) % 50, *(100 * (label + 1) + generator.integers(4) for label in labels)]
            print(
                json.dumps({"text": " ".join(f"w{w}" for w in words), "labels": [f"l{n}" for n in labels]}), file=file
            )
    tmcli("ingest", "data.jsonl")
    tmcli("train", "--learner", learner)
    (tmp_path / "new.txt").write_text("zzz\n")
    assert len(tmcli("predict", "new.txt", "--format", "lines", "--json").json["labels"]) <= 2


def test_rules_that_leave_no_document_over_claim_nothing_of_others(tmcli, table, tmp_path):
    tmcli("ingest", table([(f"same text {n // 2}", "ab"[n % 2]) for n in range(40)]))
    tmcli("train", "--learner", "rules", "--set", "calibration=none")
    (tmp_path / "new.txt").write_text("zzz\n")
    assert tmcli("predict", "new.txt", "--format", "lines", "--json").json["probability"] < 0.6
