"""Seeded simulations of the intervals and the paired test. `docs/evaluation.md` has the figures of longer ones."""

import os
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from tmcli.evaluation.metrics import groups_for, interval, score, statistic_for
from tmcli.evaluation.names import BY_TASK
from tmcli.evaluation.paired import holm, p_value
from tmcli.evaluation.statistic import Groups, Statistic
from tmcli.truth import Truth

ROUNDS = int(os.environ.get("TMCLI_ROUNDS", 600))
# Three standard errors of a rate of 5% in so many rounds.
NOISE = 3 * (0.05 * 0.95 / ROUNDS) ** 0.5
SETTINGS = [("multi-class", 300, 2), ("multi-class", 600, 8), ("multi-label", 400, 6), ("regression", 200, 0)]


@pytest.mark.parametrize(("task", "size", "classes"), SETTINGS)
def test_intervals_cover_the_truth(simulator, task, size, classes):
    made, covered = simulator(0), Counter()
    population = made.truth(task, min(500 * ROUNDS, 2_000_000), classes)
    truths, training = score(made.scored(population), population)["metrics"], population.take(np.arange(500))
    for _ in range(ROUNDS):
        found = score(made.scored(made.truth(task, size, classes)), training)["intervals"]
        covered.update({name: (low <= truths[name] <= high) / ROUNDS for name, (low, high) in found.items()})
    print(task, classes, {name: round(100 * rate, 1) for name, rate in covered.items()})
    assert 0.93 <= np.mean([*covered.values()]) <= 0.97
    assert all(abs(rate - 0.95) <= NOISE + 0.005 for rate in covered.values()), covered


@pytest.mark.parametrize(("sizes", "skill"), [([150, 150, 1], 4.5), ([200, 2], 1), ([2] * 20, 2.5)])
def test_intervals_allow_for_a_class_of_one_or_two_documents(simulator, sizes, skill):
    made, covered, rounds = simulator(0), Counter(), ROUNDS // 6
    names = [f"c{number}" for number in range(len(sizes))]
    truth, population = (Truth.of_classes(names, np.repeat(range(len(sizes)), np.array(sizes) * n)) for n in (1, 500))
    whole = score(made.scored(population, skill), population)
    for _ in range(rounds):
        found = score(made.scored(truth, skill), truth)
        for name in ("macro_f1", "macro_precision", "macro_recall", "weighted_f1", "roc_auc", "pr_auc"):
            low, high = found["intervals"][name]
            covered[name] += low <= whole["metrics"][name] <= high
        for name in ("recall", "f1"):
            low, high = found["classes"][names[-1]][f"{name}_interval"]
            covered[name] += low <= whole["classes"][names[-1]][name] <= high
    assert min(covered.values()) / rounds >= 0.95 - NOISE * 6**0.5, covered


def test_one_text_says_little_of_its_class_however_often_it_is_copied(simulator):
    once = simulator(0).scored(Truth.of_classes(["a", "b"], np.array([0] * 300 + [1])), skill=20)
    for scored in once, once.take(np.array([*range(300), *[300] * 30])):
        found = score(scored, scored.truth)
        assert found["classes"]["b"]["recall_interval"] == pytest.approx([0.05, 1], abs=0.01)
        assert found["intervals"]["macro_recall"] == pytest.approx([0.525, 1], abs=0.03)


@pytest.mark.parametrize(("task", "size", "classes"), SETTINGS)
def test_equal_models_are_seldom_called_different(simulator, task, size, classes):
    made, metrics, findings = simulator(1), list(BY_TASK[task]), []
    for number in range(ROUNDS // 2):
        truth = made.truth(task, size // 2, classes)
        shared, groups = (
            made.random.normal(size=(len(truth), max(classes, 1))),
            Groups(np.arange(len(truth)), len(truth)),
        )
        pair = (made.scored(truth, shared=shared) for _ in range(2))
        p = p_value(*(statistic_for(metrics[number % len(metrics)], own, groups) for own in pair), seed=number)
        findings.append(p < 0.05)
    print(task, classes, round(100 * np.mean(findings), 1))
    assert np.mean(findings) <= 0.05 + NOISE


@pytest.mark.parametrize("metric", [*list(BY_TASK["multi-class"])[:-1], "recall:c1", "pr_auc:c2"])
def test_a_real_difference_is_found(simulator, metric):
    made = simulator(2)
    truth = made.truth("multi-class", 1000, 3)
    pair = [made.scored(truth, skill) for skill in (0.3, 2)]
    assert p_value(*(statistic_for(metric, own, Groups(np.arange(1000) % 50, 50)) for own in pair)) < 0.01


@pytest.mark.parametrize(("broken", "fixed"), [(0, 0), (0, 6), (2, 11), (30, 45), (700, 760)])
def test_for_accuracy_it_is_mcnemars_exact_test(broken, fixed):
    first, second = (np.repeat(outcomes, [broken, fixed, 50, 9]) for outcomes in ([1, 0, 1, 0], [0, 1, 1, 0]))
    expected = stats.binomtest(fixed, broken + fixed).pvalue if fixed else 1
    slack = 1e-12 if broken + fixed <= 14 else 0.025
    assert p_value(Statistic.mean(first), Statistic.mean(second)) == pytest.approx(expected, abs=slack)


@pytest.mark.parametrize(("right", "size"), [(0, 20), (20, 20), (150, 200), (995, 1000)])
def test_the_interval_of_accuracy_is_wilsons(right, size):
    expected = stats.binomtest(right, size).proportion_ci(method="wilson")
    assert interval("accuracy", Statistic.mean(np.arange(size) < right)) == pytest.approx(expected, abs=3e-4)


def test_copies_of_a_text_do_not_narrow_an_interval(simulator):
    made = simulator(3)
    once = made.scored(made.truth("multi-class", 150, 3))
    copied = once.take(np.tile(np.arange(150), 10))
    distinct = replace(copied, fingerprints=np.arange(1500, dtype=np.uint64))
    widths = [
        np.ptp(interval("macro_f1", statistic_for("macro_f1", own, groups_for(own))))
        for own in (once, copied, distinct)
    ]
    assert widths[0] == pytest.approx(widths[1]) and widths[2] < widths[0] / 2.5


def test_several_tests_are_corrected_by_holms_rule():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])
