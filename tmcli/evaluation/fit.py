"""What the end of a learning curve says of a model."""

from collections.abc import Mapping
from typing import Any

from tmcli.evaluation.names import scale_of

_ADVICE = {
    "overfitting": "it does far better on what it was fitted to, as text models often do: more labelled documents,"
    " stronger regularisation or a higher --min-df may close the gap",
    "underfitting": "it does poorly even on what it was fitted to: try richer --type features, weaker regularisation"
    " or another --learner",
    "balanced": "it does about as well on held-out documents as on what it was fitted to",
}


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
