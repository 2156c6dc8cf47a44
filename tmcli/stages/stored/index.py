"""An index: a file for each shard of the corpus, and one for what spans them. docs/search.md lists the arrays."""

from functools import lru_cache

import orjson

from tmcli.project.artifact import Artifact
from tmcli.project.manifest import Json
from tmcli.retrieval.index import Index
from tmcli.retrieval.segment import Segment
from tmcli.stages.stored.checked import CheckedArrays
from tmcli.text.analyzer import Analyzer

FACTS, COMMON = "index.json", "common.npy"
# Each mapped file holds a descriptor, of which some systems allow only 256.
_MOST_OPEN_SEGMENTS = 128


def segment_file(shard: int) -> str:
    return f"segments/{shard:05}.npy"


def read_facts(artifact: Artifact) -> Json:
    facts: Json = orjson.loads(memoryview(artifact.read(FACTS)))
    return facts


def open_index(artifact: Artifact) -> Index:
    artifact.check_sizes()
    facts = read_facts(artifact)

    @lru_cache(_MOST_OPEN_SEGMENTS)
    def segment(number: int) -> Segment:
        return Segment(CheckedArrays(artifact.ref, artifact.folder / segment_file(number), facts["segments"][number]))

    common = CheckedArrays(artifact.ref, artifact.folder / COMMON, facts["common"])
    return Index(Analyzer.from_state(facts["analyzer"]), common, segment)
