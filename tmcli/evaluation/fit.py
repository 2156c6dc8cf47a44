"""A learning curve, and what its end says of a model."""

from collections.abc import Callable, Mapping
from typing import Any

from tmcli.errors import InputError
from tmcli.evaluation.metrics import interval
from tmcli.evaluation.names import scale_of
from tmcli.evaluation.paired import leaderboard
from tmcli.evaluation.statistic import Statistic, plain
from tmcli.frozen import frozen

_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0)
_ADVICE = {
    "overfitting": "it does far better on what it was fitted to, as text models often do: more labelled documents,"
    " stronger regularisation or a higher --min-df may close the gap",
    "underfitting": "it does poorly even on what it was fitted to: try richer --type features, weaker regularisation"
    " or another --learner",
    "balanced": "it does about as well on held-out documents as on what it was fitted to",
}


@frozen
class Fit:
    documents: int
    # Its score on what it was fitted to; and its own and the baseline's on the held-out documents.
    train: float | None
    held: Statistic
    baseline: float | None


def curve_of(metric: str, on_validation: bool, held: int, fit: Callable[[float], Fit]) -> dict[str, Any]:
    """`fit` learns from a share of train, and is scored on `held` documents: validation, or else a fold."""
    fits = []
    for share in _SHARES:
        try:
            fits.append(fit(share))
        except InputError as error:
            if share == 1:  # With less, there are too few documents to learn from, and the curve starts later.
                raise InputError(f"--curve: {error}") from None
    points = [
        {
            "documents": own.documents,
            "train": own.train,
            "validation": plain(own.held.value),
            "interval": interval(metric, own.held),
        }
        for own in fits
    ]
    last, last_step = fits[-1], leaderboard(metric, {str(n): own.held for n, own in enumerate(fits[-2:])})[-1]
    reading = reading_of(metric, last.train, plain(last.held.value), last.baseline, last_step)
    on = "validation" if on_validation else "a fold of train"
    return {"metric": metric, "on": on, "documents": held, "baseline": last.baseline, "points": points, **reading}


def reading_of(
    metric: str, train: float | None, held: float | None, trivial: float | None, last_step: Mapping[str, Any]
) -> dict[str, Any]:
    """`last_step` is the leaderboard's row for the last fit, against the one on half as many documents."""
    train_error, held_error, trivial_error = (
        1 - (score or 0) if scale_of(metric).higher_is_better else score or 0 for score in (train, held, trivial)
    )
    if held_error - train_error > max(trivial_error / 10, train_error / 2):
        fit = "overfitting"
    else:
        fit = "underfitting" if train_error > trivial_error / 4 else "balanced"
    helps = last_step["verdict"] == "better"
    reading = _ADVICE[fit]
    if (gain := last_step.get("difference")) is not None:
        outlook = "so more should help" if helps else "which is no clear gain"
        reading += f"; the last doubling of the documents changed {metric} by {gain:+.3g}, {outlook}"
    return {"fit": fit, "more_data_helps": helps, "reading": reading}
