"""The scores of a model that reads nothing: it gives train's commonest label and class shares, or its mean."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import owners
from tmcli.evaluation import decisions, probabilities
from tmcli.evaluation.calibration import calibration_error
from tmcli.evaluation.regression import of_numbers
from tmcli.evaluation.scored import Scored, surprise
from tmcli.evaluation.statistic import Groups, plain
from tmcli.truth import Task, Truth


def baseline(scored: Scored, training: Truth, positive: int | None) -> dict[str, float | None]:
    """`training` has the classes of `scored`."""
    truth, size, groups = scored.truth, len(scored), Groups.single(len(scored))
    if truth.task is Task.REGRESSION:
        said = replace(truth, targets=np.full(size, training.targets.mean()))
        return {name: plain(found.value) for name, found in of_numbers(replace(scored, said=said), groups).items()}
    shares = training.class_sizes() / len(training)
    commonest, losses = np.full(size, shares.argmax(), np.int32), surprise(shares)
    if truth.task.is_single_label:
        losses = losses[truth.ids]
    else:
        absent = surprise(1 - shares)
        losses = absent.sum() + np.bincount(owners(truth.offsets), (losses - absent)[truth.ids], size)
    said = replace(truth, offsets=np.arange(size + 1), ids=commonest)
    blind = replace(scored, said=said, likeliest=commonest, confidence=np.full(size, shares.max()), losses=losses)
    statistics = {
        **decisions.overall(blind, groups, decisions.class_counts(blind, groups)),
        **decisions.of_levels(blind, groups),
        "log_loss": probabilities.log_loss(blind, groups),
        "calibration_error": calibration_error(blind, groups),
    }
    scores = {name: plain(statistic.value) for name, statistic in statistics.items()}

    members = truth.class_sizes()
    if positive is not None:
        members, shares = members[[positive]], shares[[positive]]
    if len(ranked := members[(members > 0) & (members < size)]):
        # Its ranking takes whole classes, the commonest in train first.
        taken = np.clip(members.sum() / size - np.arange(len(members)), 0, 1)
        point = taken @ members[np.argsort(-shares, kind="stable")] / members.sum()
        scores |= {"roc_auc": 0.5, "pr_auc": plain(ranked.mean() / size), "break_even": plain(point)}
    return scores
