"""Scores predictions against the truth. A score that is undefined is None."""

from typing import Any

import numpy as np

from tmcli.arrays import Array
from tmcli.predictions import Predictions
from tmcli.truth import Task, Truth

_CALIBRATION_BINS = 15


def score(predictions: Predictions, truth: Truth, training: Truth) -> dict[str, Any]:
    if truth.task is Task.REGRESSION:
        values = predictions.outputs[:, 0].astype(np.float64)
        errors = values - truth.targets
        pearson = float(np.corrcoef(values, truth.targets)[0, 1]) if values.std() and truth.targets.std() else None
        baseline = {"rmse": float(np.sqrt(np.mean((training.targets.mean() - truth.targets) ** 2)))}
        return {"metrics": {"pearson": pearson, "rmse": float(np.sqrt(np.mean(errors**2)))}, "baseline": baseline}
    actual = truth.indicator()
    given = np.zeros_like(actual)
    numbers = {name: number for number, name in enumerate(truth.classes)}
    given[:, [numbers[name] for name in predictions.classes]] = predictions.chosen
    majority = np.zeros_like(actual)
    majority[:, training.class_sizes().argmax()] = True
    hits, predicted, support = (given & actual).sum(axis=0), given.sum(axis=0), actual.sum(axis=0)
    classes = {
        name: {
            "precision": _share(hit, said),
            "recall": _share(hit, size),
            "f1": _share(2 * hit, said + size),
            "support": size,
        }
        for name, hit, said, size in zip(
            truth.classes, hits.tolist(), predicted.tolist(), support.tolist(), strict=True
        )
    }
    result: dict[str, Any] = {
        "metrics": _overall(given, actual),
        "baseline": _overall(majority, actual),
        "classes": classes,
    }
    if truth.task.is_single_label:
        count, said = len(truth.classes), given.argmax(axis=1)
        result["confusion"] = np.bincount(truth.ids * count + said, minlength=count**2).reshape(count, count).tolist()
        confidence = predictions.outputs.max(axis=1)
        bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.int64)
        result["metrics"]["calibration_error"] = float(
            np.abs(np.bincount(bins, confidence - (said == truth.ids))).sum() / len(said)
        )
    return result


def _overall(given: Array, actual: Array) -> dict[str, float | None]:
    hits, both = (given & actual).sum(axis=0), given.sum(axis=0) + actual.sum(axis=0)
    return {
        "accuracy": float((given == actual).all(axis=1).mean()),
        "micro_f1": _share(2 * hits.sum(), both.sum()),
        "macro_f1": _share((2 * hits[both > 0] / both[both > 0]).sum(), np.count_nonzero(both)),
    }


def _share(part: Any, whole: Any) -> float | None:
    return float(part / whole) if whole else None
