"""Does what train's options ask: one plan, a search, self-training, one-class learning, or a user's rules."""

from dataclasses import field, replace

import numpy as np

from tmcli.features.registry import parse_type
from tmcli.frozen import frozen
from tmcli.learners import grids
from tmcli.learners.fitting import BLOCK_WEIGHT_PREFIX, Plan
from tmcli.learners.registry import AUTO, LEARNERS, ONE_CLASS
from tmcli.learners.training import Trained, parameters_of, plan_for, train
from tmcli.learners.trials import Material, Trial
from tmcli.parallel import Workers
from tmcli.parameters import assignments_of
from tmcli.phrasing import counted
from tmcli.stages.options import TrainOptions


@frozen
class Learned:
    trained: Trained
    # Of a search, the best first, each with the share of the training documents that it was fitted on.
    leaderboard: list[tuple[Trial, float]] = field(default_factory=list)
    # The held-out score without self-training.
    score_before: float | None = None
    warnings: list[str] = field(default_factory=list)
    # The number that it learned from, where that is not the train part's.
    documents: int | None = None


def learn(material: Material, options: TrainOptions, workers: Workers) -> Learned:
    if options.rules:
        from tmcli.learners.given_rules import train_given

        return Learned(train_given(material, options.rules))
    plan = plan_for(options.learner, [a for a in options.set if not grids.lists_values(a)], material)
    if plan.learner == ONE_CLASS:
        from tmcli.learners.outliers import train_one_class

        trained, documents = train_one_class(material, _with_type_weights(plan, material), workers)
        return Learned(trained, documents=documents)
    if options.self_train:
        from tmcli.learners import self_training

        self_training.check(material)
    if options.tune:
        learned = _tuned(material, plan, options, workers)
    else:
        learned = Learned(_trained(material, plan, options, workers))
    if not options.self_train:
        return learned
    trained = self_training.self_train(material, learned.trained.plan, workers)
    before, after = (model.trials[0].score if model.trials else np.nan for model in (learned.trained, trained))
    harm = [f"--self-train lowered the held-out score from {before:.4f} to {after:.4f}"] if after < before else []
    return Learned(trained, learned.leaderboard, before if np.isfinite(before) else None, learned.warnings + harm)


def _with_type_weights(plan: Plan, material: Material, weight: float | None = None) -> Plan:
    """Spells out the learner's own weights, or this one in their place, for the types that the plan leaves open."""
    kinds = {BLOCK_WEIGHT_PREFIX + spec: parse_type(spec)[0] for spec in material.layout.specs}
    if not any(kind == "words" and plan.settings.get(key, 1) for key, kind in kinds.items()):
        return plan
    own = LEARNERS[plan.learner].type_weights
    return plan.changed({k: weight or own[kind] for k, kind in kinds.items() if kind in own and k not in plan.settings})


def _trained(material: Material, plan: Plan, options: TrainOptions, workers: Workers) -> Trained:
    if options.learner != AUTO:
        return train(material, _with_type_weights(plan, material), workers)
    trained = train(material, plan, workers, choose=True)
    # Its flags name a learner, which must not put its own weight where the search left a type at 1.
    return replace(trained, plan=_with_type_weights(trained.plan, material, 1.0))


def _tuned(material: Material, plan: Plan, options: TrainOptions, workers: Workers) -> Learned:
    from tmcli.learners.tuning import Search, tune

    grid = grids.given_grid(options.set, parameters_of(plan.learner, material.layout.specs), plan.learner)
    start = _with_type_weights(plan, material)
    # A type that the learner leaves out stays out.
    fixed = plan.settings | {key: value for key, value in start.settings.items() if value == 0}
    search = Search(options.search or (grids.GRID if grid else grids.HALVING), options.budget, grid, fixed)
    if options.learner == AUTO:
        start = _trained(material, plan, options, workers).plan
    board = tune(material, start, search, workers)
    ranked = board.ranked()
    warnings = [f"--budget left no time for {counted(board.skipped, 'trial')}"] if board.skipped else []
    if failed := [trial for trial, _ in ranked if not np.isfinite(trial.merit)]:
        example = " --set ".join(["", *assignments_of(failed[0].plan.settings)])
        warnings.append(f"{counted(len(failed), 'trial')} could not be fitted; to see why, train with{example}")
    scored = [(trial, share) for trial, share in ranked if np.isfinite(trial.merit)]
    # Where every trial failed, fitting the first gives the reason.
    trained = train(material, (scored or ranked)[0][0].plan, workers)
    return Learned(replace(trained, held_out=board.held_out, on_validation=board.on_validation), scored, None, warnings)
