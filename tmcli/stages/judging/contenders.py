"""The models that `compare` was given: of the project and up to date, or exported."""

from dataclasses import field
from pathlib import Path
from typing import Any

from tmcli.frozen import frozen
from tmcli.model import Model
from tmcli.project.artifact import Artifact
from tmcli.project.hashing import hash_file
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.stages.catalog import STAGES
from tmcli.stages.judging.naming import names_file
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.stored.model import MODEL, StoredModel, read_model_file


@frozen
class Contender:
    name: str
    model: Model
    hash: str
    # These two are empty for an exported model.
    stored: StoredModel | None = None
    inputs: dict[str, Artifact] = field(default_factory=dict)

    @classmethod
    def open(cls, pipeline: Pipeline, choice: str) -> "Contender":
        if names_file(pipeline.project, choice):
            return cls(choice, read_model_file(Path(choice)), hash_file(Path(choice)))
        inputs = {
            kind: link.artifact for kind, link in pipeline.inputs(["model"], [Ref.parse("model", choice)]).items()
        }
        stored = StoredModel(inputs["model"])
        return cls(choice, stored.model, stored.artifact.file_hash(MODEL), stored, inputs)

    def differences(self, baseline: "Contender") -> Json:
        """What each model turned out to be and, where both are of the project, the flags that made them."""
        pair = baseline, self
        recorded = [options_of(own.inputs) for own in pair] if baseline.inputs and self.inputs else [{}, {}]
        # The model itself tells these, as chosen and not only as asked for.
        told = ("train --learner", "train --set", "featurize --type")
        first, second = (
            {**own._traits(), **{name: value for name, value in flags.items() if name not in told}}
            for own, flags in zip(pair, recorded, strict=True)
        )
        return differing(first, second)

    def _traits(self) -> Json:
        model = self.model
        settings = {f"setting {name}": value for name, value in model.plan.settings.items()}
        return {
            "learner": model.plan.learner,
            "types": [*model.vocabulary.blocks],
            **settings,
            "learned from": len(model.seen),
        }


def options_of(artifacts: dict[str, Artifact]) -> Json:
    flags = {
        f"{STAGES[kind].command} --{name.replace('_', '-')}": value
        for kind, artifact in artifacts.items()
        for name, value in artifact.origin.options.items()
        if name != "paths"
    }
    return {"corpus": artifacts["corpus"].ref.short, **flags}


def differing(first: Json, second: Json) -> dict[str, list[Any]]:
    return {name: pair for name in {**first, **second} if (pair := [first.get(name), second.get(name)])[0] != pair[1]}
