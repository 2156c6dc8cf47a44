"""From a plan, or from no plan at all, to a fitted and calibrated model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.learners import choosing
from tmcli.learners.decision import Decision
from tmcli.learners.fitting import BLOCK_WEIGHT_PREFIX, Fitted, Plan
from tmcli.learners.registry import AUTO, BLOCK_WEIGHT, LEARNERS, SHARED, check_task
from tmcli.learners.trials import ENOUGH_TO_CALIBRATE, ENOUGH_TO_CHOOSE, Material, Trial, Trials
from tmcli.parallel import SERIAL, Workers
from tmcli.parameters import Parameter, parse_settings
from tmcli.phrasing import counted
from tmcli.truth import Task, Truth


@frozen
class Trained:
    plan: Plan
    fitted: Fitted
    decision: Decision
    classes: list[str]
    # Every plan that was tried, the best first, and the number of documents that they were scored on.
    trials: list[Trial]
    held_out: int
    on_validation: bool


def parameters_of(learner: str, specs: Sequence[str]) -> dict[str, Parameter]:
    return {**LEARNERS[learner].parameters, **SHARED, **{BLOCK_WEIGHT_PREFIX + spec: BLOCK_WEIGHT for spec in specs}}


def plan_for(learner: str, assignments: Sequence[str], material: Material) -> Plan:
    """What the user asked for. `auto` starts from the linear learner for the task."""
    task = material.truth.task
    name = ("ridge" if task is Task.REGRESSION else "svm") if learner == AUTO else learner
    check_task(name, task)
    return Plan(name, parse_settings(assignments, parameters_of(name, material.layout.specs), name))


def train(material: Material, plan: Plan, workers: Workers, *, choose: bool = False) -> Trained:
    """With `choose`, what the plan leaves open is settled on held-out documents."""
    truth = material.truth.take(material.train).without_unseen_classes()
    _check(truth)
    needs_trials = choose or (truth.task is not Task.REGRESSION and plan.completed()["calibration"] != "none")
    if needs_trials and material.in_memory is None:
        return _train_large(material, plan, workers, choose, truth)
    tried: list[Trial] = []
    trials = None

    def fit(with_workers: Workers) -> Fitted:
        return material.final_fit(material.train, plan, with_workers)

    def try_plan(with_workers: Workers) -> None:
        nonlocal trials, tried
        # One temperature needs few documents. An SVM gets as many as `auto` would give it, so its flags repeat that.
        is_frugal = truth.task.is_single_label and plan.learner != "svm"
        trials = Trials(material, with_workers, enough=ENOUGH_TO_CALIBRATE if is_frugal else ENOUGH_TO_CHOOSE)
        tried = choosing.search(trials, plan, material) if choose else trials.run([plan])

    if not needs_trials:
        fitted = fit(workers)
    elif choose or len(truth.classes) > 2:
        try_plan(workers)
        plan = tried[0].plan
        fitted = fit(workers)
    else:
        steps: list[Any] = [fit, try_plan]  # One output keeps only one core busy.
        fitted, _ = workers.each(lambda step: step(SERIAL), steps)
    decision = tried[0].decision if tried else Decision.plain(truth.task, max(len(truth.classes), 1))
    held_out, on_validation = (len(trials), trials.on_validation) if trials is not None else (0, False)
    return Trained(plan, fitted, decision, truth.classes, tried, held_out, on_validation)


def _train_large(material: Material, plan: Plan, workers: Workers, choose: bool, truth: Truth) -> Trained:
    """Trials see only a sample, so the final model is calibrated itself, on the few documents that they held out."""
    trials = Trials(material, workers)
    rest = np.setdiff1d(material.train, trials.rows)
    can_spare = len(trials) > 0 and material.truth.take(rest).without_unseen_classes().classes == truth.classes
    tried = choosing.search(trials, plan, material) if choose else [] if can_spare else trials.run([plan])
    plan = tried[0].plan if tried else plan
    trials.release()
    fitted = material.final_fit(rest if can_spare else material.train, plan, workers)
    if can_spare:
        tried[:1] = [trials.judge(plan, fitted)]
    return Trained(plan, fitted, tried[0].decision, truth.classes, tried, len(trials), trials.on_validation)


def _check(truth: Truth) -> None:
    if truth.task is Task.REGRESSION and len(truth) < 2:
        raise InputError(f"the train part has {counted(len(truth), 'document')} with a target, and needs at least two")
    if truth.task is not Task.REGRESSION and len(truth.classes) < 2:
        only = f"only one class, {truth.classes[0]!r}" if truth.classes else "no labelled document"
        raise InputError(
            f"the train part has {only}, and a classifier needs at least two classes; `tmcli show split` lists them,"
            " and --learner one-class needs only one"
        )
