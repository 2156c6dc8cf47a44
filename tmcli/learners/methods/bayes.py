"""Naive Bayes, which is linear in the counts or in their presence."""

import math

import numpy as np

from tmcli.arrays import Array, Doubles, Floats
from tmcli.clustering.matrices import dense
from tmcli.errors import InputError
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import MOST_DENSE_WEIGHTS, Linear
from tmcli.learners.shapes.presence import Presence, presence
from tmcli.learners.shapes.shape import CERTAIN
from tmcli.learners.tables import Table, for_each_output
from tmcli.parameters import Settings
from tmcli.truth import Task


def naive_bayes(examples: Examples, settings: Settings) -> Linear:
    task, variant, outputs = examples.truth.task, settings["variant"], len(examples.outputs)
    # Every class has a weight for every feature, and none is negligible.
    most = MOST_DENSE_WEIGHTS // outputs if task is Task.MULTI_CLASS else examples.vectors.width
    table = Table.of(examples, min(settings["features"] or most, most))
    if table.vectors.data.min(initial=0) < 0:
        raise InputError(
            "naive Bayes needs values of 0 or more, and these features have negative ones, as lsa, embeddings, measures"
            " and numeric columns can; featurize without them, or use --learner logistic"
        )
    vectors, alpha = presence(table.vectors) if variant == "bernoulli" else table.vectors, settings["alpha"]

    def model(sums: Floats, size: float, others: Floats) -> tuple[Doubles, float]:
        """A class's weights and bias, from its documents' summed vectors and number, and the others' vectors."""
        if variant == "complement":
            return -_log_shares(np.maximum(others, 0), alpha), 0.0
        if variant == "multinomial":
            return _log_shares(sums, alpha), math.log(size)
        counts = sums.astype(np.float64)
        absent = np.log(np.maximum(size - counts, 0) + alpha)
        return np.log(counts + alpha) - absent, math.log(size) + float((absent - math.log(size + 2 * alpha)).sum())

    kind = Presence if variant == "bernoulli" else Linear
    if task is not Task.MULTI_CLASS:
        plain_total = vectors.column_sums()

        def against_the_rest(members: Array, row_weights: Floats) -> tuple[Doubles, float]:
            # The members weigh alike, and so do the others.
            sums = vectors.take(np.flatnonzero(members)).column_sums()
            inside = sums * row_weights[members.argmax()]
            outside = np.maximum(plain_total - sums, 0) * row_weights[members.argmin()]
            size, others = row_weights[members].sum(dtype=float), row_weights[~members].sum(dtype=float)
            if task is Task.MULTI_LABEL and variant != "bernoulli":
                return _label_ratios(inside, outside, alpha), math.log(size / others) * (variant == "multinomial")
            (weights, bias), (rival_weights, rival_bias) = model(inside, size, outside), model(outside, others, inside)
            return weights - rival_weights, bias - rival_bias

        always = np.zeros(len(table.columns)), CERTAIN
        fitted = for_each_output(examples, against_the_rest, always, settings["class_weight"])
        return table.linear(fitted, outputs, kind)
    row_weights = examples.row_weights(settings["class_weight"])
    weighed = vectors.with_data(vectors.data * np.repeat(row_weights, np.diff(vectors.indptr)))
    by_class = dense(weighed.sum_rows(*examples.truth.members()))
    total, sizes = by_class.sum(axis=0), np.bincount(examples.truth.ids, row_weights)
    biases = np.empty(outputs)
    for label, sums in enumerate(by_class):
        sums[:], biases[label] = model(sums, sizes[label], total - sums)
    # What all classes share changes no probability, and would hide which features matter.
    by_class -= by_class.mean(axis=0)
    return table.linear([(by_class.T, biases - biases.mean())], outputs, kind)


def _label_ratios(inside: Floats, outside: Floats, alpha: float) -> Doubles:
    """Log-ratios, where a label's smoothing is spread over the terms as the other documents' weights are.

    Spread evenly, it would be nearly all that a rare label has, and every rare term would speak for that label.
    """
    others = _log_shares(outside, alpha)
    return _log_shares(inside, alpha * len(others) * np.exp(others)) - others


def _log_shares(sums: Floats, alpha: float | Doubles) -> Doubles:
    smoothed = sums.astype(np.float64) + alpha
    return np.log(smoothed / smoothed.sum())  # type: ignore[no-any-return]
