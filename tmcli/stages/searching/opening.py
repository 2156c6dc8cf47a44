"""Finds or builds the index that some settings need, and sets a searcher up on it."""

from collections.abc import Mapping, Sequence

import numpy as np

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.parallel import Workers
from tmcli.project.artifact import Artifact
from tmcli.project.refs import DEFAULT, Ref
from tmcli.retrieval.searcher import Searcher
from tmcli.retrieval.settings import BY_MEANING, Settings
from tmcli.retrieval.sweeps import Space
from tmcli.stages.options import IndexOptions
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.stored.index import open_concepts, open_index


def completed(pipeline: Pipeline, settings: Settings, given: list[Ref], encoder: str | None) -> list[Ref]:
    """The given inputs, and those that the rank needs besides, which are built if they are missing."""
    kinds = {ref.kind for ref in given}
    if settings.rank not in BY_MEANING and (encoder or "embeddings" in kinds):
        raise InputError("--encoder and --embeddings are for --rank dense or hybrid")
    if encoder and "embeddings" in kinds:
        raise InputError("--encoder and --embeddings exclude each other; give one")
    if settings.rank == "lsi" and "index" not in kinds:
        return [*given, _with_concepts(pipeline, settings, given)]
    if settings.rank in BY_MEANING and "embeddings" not in kinds:
        return [*given, _embeddings(pipeline, given, encoder)]
    return given


def _with_concepts(pipeline: Pipeline, settings: Settings, given: list[Ref]) -> Ref:
    """Concepts go in an index of their own, so that no other search waits for them."""
    label = pipeline.inputs(["tokens"], given)["tokens"].label.replace("@", ".")
    name = "lsi" if label == DEFAULT else f"{label}.lsi"
    if (outcome := pipeline.run("index", name, IndexOptions(settings.dimensions), given)).built:
        feedback.note(f"built {outcome.artifact.ref}, with concepts")
    return Ref("index", name)


def _embeddings(pipeline: Pipeline, given: list[Ref], encoder: str | None) -> Ref:
    from tmcli.stages.embed import embeddings_for

    lineage = pipeline.inputs(["tokens"], given)
    corpus, strip = lineage["corpus"], lineage["tokens"].artifact.origin.options["strip"]
    found = embeddings_for(pipeline, corpus.artifact, encoder, strip).artifact
    return found.ref if corpus.pinned else Ref(found.kind, found.name)


def inputs_for(pipeline: Pipeline, given: list[Ref]) -> dict[str, Artifact]:
    return {kind: link.artifact for kind, link in pipeline.inputs(["index"], given).items()}


def searcher_on(inputs: Mapping[str, Artifact], settings: Settings, where: Sequence[str], workers: Workers) -> Searcher:
    index, allowed = open_index(inputs["index"]), None
    space: Space | None = None
    if settings.rank == "lsi":
        if not inputs["index"].summary["dimensions"]:
            raise InputError(f"{inputs['index'].ref} has no concepts; leave out --index, and they will be built")
        space = open_concepts(inputs["index"], index)
    if settings.rank in BY_MEANING:
        from tmcli.stages.searching.meaning import Meanings
        from tmcli.stages.stored.embeddings import Embeddings

        space = Meanings(Embeddings(inputs["embeddings"]), workers)
    if where:
        from tmcli.stages.filtering import rows_where
        from tmcli.stages.stored.corpus import Corpus

        allowed = np.zeros(len(index), bool)
        allowed[rows_where(Corpus(inputs["corpus"]), where)] = True
        if not allowed.any():
            feedback.note(f"no document meets --where {' and '.join(where)}")
    return Searcher(index, settings, space, allowed, workers)
