"""A trained model, with all that it needs to go from text to a prediction without its project."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tmcli.arrays import Array
from tmcli.features.recipe import Recipe
from tmcli.features.vocabulary import Vocabulary
from tmcli.frozen import frozen
from tmcli.learners.decision import Decision
from tmcli.learners.fitting import Fitted, Plan
from tmcli.learners.shapes.shape import restore_shape, shape_state
from tmcli.predictions import Predictions
from tmcli.readers.documents import Choices
from tmcli.sparse import Csr
from tmcli.states import well_typed
from tmcli.truth import Task

FORMAT = 1


@frozen
class Model:
    classes: list[str]
    vocabulary: Vocabulary
    fitted: Fitted
    decision: Decision
    plan: Plan
    # The fields of the `Choices` by which its corpus was read.
    reading: dict[str, Any]
    # The fingerprints of every document that it was fitted or tuned on, in order.
    seen: Array

    @property
    def task(self) -> Task:
        return self.decision.task

    def predict(self, texts: Sequence[str], columns: Mapping[str, Sequence[Any]] | None = None) -> list[dict[str, Any]]:
        """For each text: `label` and `probability`, or `labels` and `probabilities`, or `value`; and `no_evidence`.

        `columns` holds the metadata, for a model that has any among its features.
        """
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts; for one text, pass [text]")
        found = self.from_counts(self.counts(list(texts), columns)).columns()
        return [dict(zip(found, row, strict=True)) for row in zip(*found.values(), strict=True)]

    def counts(self, texts: Sequence[str], columns: Mapping[str, Sequence[Any]] | None = None) -> Csr:
        """The raw feature values of some texts."""
        return self.vocabulary.count(texts, columns)

    def from_counts(self, counts: Csr) -> Predictions:
        scores, has_evidence = self.fitted.scores(counts), self.vocabulary.has_evidence(counts)
        if self.task is Task.REGRESSION:
            return Predictions(self.task, [], scores, np.zeros((len(scores), 0), bool), has_evidence)
        probabilities = self.decision.probabilities(scores)
        return Predictions(self.task, self.classes, probabilities, self.decision.chosen(probabilities), has_evidence)

    def state(self) -> dict[str, Any]:
        return {
            "tmcli_model": FORMAT,
            "classes": self.classes,
            "vocabulary": self.vocabulary.state(),
            "recipe": self.fitted.recipe.state(),
            "shape": shape_state(self.fitted.shape),
            "decision": self.decision.state(),
            "learner": self.plan.learner,
            "settings": self.plan.settings,
            "reading": self.reading,
            "seen": self.seen,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Model":
        if state["tmcli_model"] > FORMAT:
            raise ValueError(
                f"it has format {state['tmcli_model']}, and this tmcli reads up to {FORMAT}; upgrade tmcli"
            )
        vocabulary, recipe = Vocabulary.from_state(state["vocabulary"]), Recipe.from_state(state["recipe"])
        shape, decision = restore_shape(state["shape"]), Decision.from_state(state["decision"])
        classes = [str(name) for name in state["classes"]]
        if not np.array_equal(vocabulary.starts, recipe.starts) or shape.width != vocabulary.width:
            raise ValueError("its weights do not fit its vocabulary")
        outputs = max(len(classes), 1)
        if len(decision.slopes) != outputs or shape.outputs not in (
            outputs,
            1 if decision.task is Task.BINARY else outputs,
        ):
            raise ValueError("its weights do not fit its classes")
        fitted, plan = Fitted(recipe, None, shape, decision.task), Plan(state["learner"], dict(state["settings"]))
        if bool(classes) == (decision.task is Task.REGRESSION) or (shape.outputs < outputs and outputs != 2):
            raise ValueError("its classes do not fit its task")
        Choices.from_state(state["reading"])
        return well_typed(cls(classes, vocabulary, fitted, decision, plan, state["reading"], state["seen"]))
