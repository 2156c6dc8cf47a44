"""Trees and rule lists as text: whole, or only the part that one document meets."""

from collections.abc import Mapping

import numpy as np

from tmcli.explaining.naming import feature_names
from tmcli.learners.shapes.rules import Rules
from tmcli.learners.shapes.trees import LEAF, Trees
from tmcli.model import Model
from tmcli.phrasing import counted, listed
from tmcli.sparse import Csr

_ABSENT_TERMS_SHOWN = 5


def written_model(model: Model, word_of_stem: Mapping[str, str]) -> list[str]:
    """Nothing for a model that cannot be read so."""
    names = _names(model, word_of_stem)
    return (names and model.fitted.shape.describe(names, model.classes)) or []


def steps_taken(model: Model, vector: Csr, word_of_stem: Mapping[str, str]) -> list[str]:
    """The rules that decide a document, or its way through each tree."""
    shape, names = model.fitted.shape, _names(model, word_of_stem)
    if isinstance(shape, Rules):
        exclusive = shape.link == "log"
        held = shape.conditions.first_matches(vector) if exclusive else shape.conditions.matches(vector)[1]
        lines = shape.describe(names, model.classes)
        return [lines[rule] for rule in held.tolist()]
    if not (names and isinstance(shape, Trees)):
        return []
    values, lines = vector.column_sums(), []
    for number, node in enumerate(shape.roots.tolist()):
        passed, failed = [], []
        while (feature := shape.features[node]) != LEAF:
            if values[feature] > shape.thresholds[node]:
                passed.append(f'"{names[feature]}" > {shape.thresholds[node]:.3g}')
                node = int(shape.upper[node])
            else:
                failed.append(names[feature])
                node += 1
        if failed:
            passed.append(f"fails {counted(len(failed), 'test')}: {listed(failed, _ABSENT_TERMS_SHOWN)}")
        lines.append(f"tree {number + 1}: " * (len(shape.roots) > 1) + ("; ".join(passed) or "no test"))
    return lines


def _names(model: Model, word_of_stem: Mapping[str, str]) -> list[str]:
    """For each column; only those that the model tests are spelled out."""
    shape = model.fitted.shape
    if isinstance(shape, Rules):
        tested = shape.conditions.table.indices
    elif isinstance(shape, Trees) and len(shape.roots) <= shape.outputs:
        tested = shape.features[shape.features != LEAF]
    else:
        return []
    names = np.full(shape.width, "", object)
    for column, name in feature_names(model.vocabulary, tested, word_of_stem).items():
        names[column] = name
    return names.tolist()  # type: ignore[no-any-return]
