"""Finds or builds the index that some settings need, and sets a searcher up on it."""

from collections.abc import Mapping, Sequence

import numpy as np

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.parallel import Workers
from tmcli.project.artifact import Artifact
from tmcli.project.refs import DEFAULT, Ref
from tmcli.retrieval.searcher import Searcher
from tmcli.retrieval.settings import Settings
from tmcli.retrieval.sweeps import Space
from tmcli.stages.options import IndexOptions
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.stored.index import open_concepts, open_index


def with_index(pipeline: Pipeline, settings: Settings, given: list[Ref]) -> list[Ref]:
    """The inputs to name. Concepts go in an index of their own, so that no other search waits for them."""
    if settings.rank != "lsi" or any(ref.kind == "index" for ref in given):
        return given
    label = pipeline.inputs(["tokens"], given)["tokens"].label.replace("@", ".")
    name = "lsi" if label == DEFAULT else f"{label}.lsi"
    if (outcome := pipeline.run("index", name, IndexOptions(settings.dimensions), given)).built:
        feedback.note(f"built {outcome.artifact.ref}, with concepts")
    return [*given, Ref("index", name)]


def inputs_for(pipeline: Pipeline, settings: Settings, given: list[Ref]) -> dict[str, Artifact]:
    lineage = pipeline.inputs(["index"], with_index(pipeline, settings, given))
    return {kind: link.artifact for kind, link in lineage.items()}


def searcher_on(inputs: Mapping[str, Artifact], settings: Settings, where: Sequence[str], workers: Workers) -> Searcher:
    index, allowed = open_index(inputs["index"]), None
    space: Space | None = None
    if settings.rank == "lsi":
        if not inputs["index"].summary["dimensions"]:
            raise InputError(f"{inputs['index'].ref} has no concepts; leave out --index, and they will be built")
        space = open_concepts(inputs["index"], index)
    if where:
        from tmcli.stages.filtering import rows_where
        from tmcli.stages.stored.corpus import Corpus

        allowed = np.zeros(len(index), bool)
        allowed[rows_where(Corpus(inputs["corpus"]), where)] = True
        if not allowed.any():
            feedback.note(f"no document meets --where {' and '.join(where)}")
    return Searcher(index, settings, space, allowed, workers)
