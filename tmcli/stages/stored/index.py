"""An index: a file for each shard of the corpus, and one for what spans them. docs/search.md lists the arrays."""

from functools import lru_cache
from pathlib import Path

import orjson

from tmcli.project.artifact import Artifact
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.retrieval.index import Index
from tmcli.retrieval.segment import Segment
from tmcli.retrieval.sweeps import Space
from tmcli.stages.stored.checked import CheckedArrays
from tmcli.text.analyzer import Analyzer

FACTS, COMMON, CONCEPTS = "index.json", "common.npy", "concepts.npy"
# Each mapped file holds a descriptor, of which some systems allow only 256.
_MOST_OPEN_SEGMENTS = 128


def segment_file(shard: int) -> str:
    return f"segments/{shard:05}.npy"


def read_facts(artifact: Artifact) -> Json:
    facts: Json = orjson.loads(memoryview(artifact.read(FACTS)))
    return facts


def open_index(artifact: Artifact) -> Index:
    artifact.check_sizes()
    return index_in(artifact.ref, artifact.folder, read_facts(artifact))


def index_in(ref: Ref, folder: Path, facts: Json) -> Index:
    @lru_cache(_MOST_OPEN_SEGMENTS)
    def segment(number: int) -> Segment:
        return Segment(CheckedArrays(ref, folder / segment_file(number), facts["segments"][number]))

    common = CheckedArrays(ref, folder / COMMON, facts["common"])
    return Index(Analyzer.from_state(facts["analyzer"]), common, segment)


def open_concepts(artifact: Artifact, index: Index) -> Space:
    from tmcli.retrieval.concepts import Concepts

    store = CheckedArrays(artifact.ref, artifact.folder / CONCEPTS, read_facts(artifact)["concepts"])
    return Concepts(index, store, artifact.summary["dimensions"])
