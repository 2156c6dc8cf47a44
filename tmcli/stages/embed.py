"""Encodes each document of a corpus, once for each encoder. Features, search and clustering share the vectors."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import xxhash

from tmcli import feedback
from tmcli.arrays import Array, Floats, offsets_of
from tmcli.embeddings.encoder import Encoder
from tmcli.embeddings.names import DEFAULT_ENCODER
from tmcli.errors import unknown
from tmcli.parallel import SERIAL
from tmcli.phrasing import counted
from tmcli.project.array_files import read_array, write_array
from tmcli.project.artifact import Artifact, DamagedArtifactError
from tmcli.project.hashing import hash_json
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.stages.catalog import STAGES
from tmcli.stages.job import Job, Outcome, whole_version
from tmcli.stages.options import EmbedOptions
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.stored.corpus import Corpus, text_file
from tmcli.stages.stored.embeddings import FACTS, Embeddings, key_file, vector_file
from tmcli.text.analyzer import Analyzer

KIND = "embeddings"
# Texts are encoded about this many characters at a time, which fills the batches and lets progress be shown.
_STEP = 200_000


def embeddings_for(
    pipeline: Pipeline, corpus: Artifact, encoder: str | None = None, strip: Sequence[str] = ()
) -> Embeddings:
    """The corpus's vectors, built on first use. `encoder` is a hub name or a folder; `strip` is the analyzer's."""
    opened, project = Encoder(encoder), pipeline.project
    options = EmbedOptions(opened.name, tuple(strip))
    for name in project.names(KIND):
        found = whole_version(project, Ref(KIND, name))
        if found and found.origin.inputs["corpus"].hash == corpus.hash and _is_alike(found, opened, options):
            return Embeddings(found, opened)
    feedback.note(f"encoding {counted(corpus.summary['documents'], 'document')} with {opened.name}")
    is_current = project.head_version("corpus", corpus.name) == corpus.version
    source = Ref("corpus", corpus.name) if is_current else corpus.ref
    return Embeddings(embed(pipeline, source, None, options).artifact, opened)


def embed(pipeline: Pipeline, corpus: Ref, name: str | None, options: EmbedOptions, force: bool = False) -> Outcome:
    """Runs the stage, also where only the encoder's files have changed."""
    encoder = Encoder(options.encoder)
    options = EmbedOptions(encoder.name, options.strip)
    name = name or _name_for(corpus, options)
    previous = whole_version(pipeline.project, Ref(KIND, name))
    has_changed = previous is not None and not _is_alike(previous, encoder, options)
    return pipeline.run(KIND, name, options, [corpus], force=force or has_changed)


def _name_for(corpus: Ref, options: EmbedOptions) -> str:
    words = [corpus.short.replace("@", ".")[:60]]
    if options != EmbedOptions(DEFAULT_ENCODER):
        words += [re.sub(r"[^\w.-]", "", PurePath(options.encoder).name, flags=re.ASCII)[:30]]
        words += [hash_json([options.encoder, options.strip])[:6]]
    return "-".join(words)


def _is_alike(artifact: Artifact, encoder: Encoder, options: EmbedOptions) -> bool:
    """Whether it would give the same text the same vector."""
    facts = artifact.read_json(FACTS)
    made_by = (artifact.origin.revision, facts["encoder"]["fingerprint"], tuple(facts["strip"]))
    return made_by == (STAGES[KIND].revision, encoder.files.fingerprint, options.strip)


def build(job: Job, options: EmbedOptions) -> Json:
    if options.strip:
        from tmcli.text.cleanup import STRIPPABLE

        for part in set(options.strip) - set(STRIPPABLE):
            raise unknown("part to strip called", part, STRIPPABLE)
    corpus, encoder = Corpus(job.inputs["corpus"]), Encoder(options.encoder)
    sources = [corpus.artifact.file_hash(text_file(shard)) for shard in corpus.shards]
    earlier = _Earlier()
    with suppress(DamagedArtifactError):
        if job.previous and _is_alike(job.previous, encoder, options):
            earlier = _Earlier(Embeddings(job.previous))

    def write_shard(shard: int) -> tuple[Floats, int]:
        """Its vectors, and how many texts had to be encoded."""
        if earlier.stored and (old := earlier.shards.get(sources[shard])) is not None:
            with suppress(DamagedArtifactError):
                for file in (vector_file, key_file):
                    job.out.reuse(earlier.stored.artifact, file(old), file(shard))
                return earlier.stored.vectors(old), 0
        whole, width = encoder.while_loading(lambda: (corpus.texts(shard), encoder.width), job.workers)
        texts = Analyzer(strip=options.strip).stripped(whole)
        keys = np.array([xxhash.xxh3_64_intdigest(text.encode()) for text in texts], np.uint64)
        distinct, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        vectors = np.zeros((len(distinct), width), np.float32)
        missing = earlier.fill(distinct, vectors)
        ends = np.cumsum([len(texts[row]) for row in firsts[missing].tolist()])
        steps = np.split(missing, np.flatnonzero(np.diff(ends // _STEP)) + 1)
        for step in SERIAL.map(np.asarray, steps, f"Encoding shard {shard + 1} of {len(corpus.shards)}"):
            vectors[step] = encoder.encode([texts[row] for row in firsts[step].tolist()], job.workers)
        write_array(job.out, vector_file(shard), vectors := vectors[places])
        write_array(job.out, key_file(shard), keys)
        return vectors, len(missing)

    def tallied(shard: int) -> tuple[int, int, int]:
        vectors, count = write_shard(shard)
        return count, int((~vectors.any(axis=1)).sum()), vectors.shape[1]

    # One shard at a time on each machine, whose cores then share its batches.
    counts, empties, widths = zip(
        *replace(job, workers=replace(job.workers, jobs=1)).each_shard(tallied, corpus.shards, None), strict=True
    )
    encoded, empty, width = sum(counts), sum(empties), widths[0]
    job.out.write_json(FACTS, {"encoder": encoder.identity, "strip": options.strip, "width": width, "sources": sources})
    warnings = []
    if empty > corpus.artifact.summary["empty"]:
        warnings.append(f"the encoder knows no word in {counted(empty, 'document')}")
    summary = {"documents": len(corpus), "encoder": encoder.name, "dimensions": width, "encoded": encoded}
    return {**summary, "empty": empty, "warnings": warnings}


class _Earlier:
    """The previous version's vectors, by shard and by text."""

    def __init__(self, stored: Embeddings | None = None) -> None:
        self.stored = stored
        self.shards = {source: shard for shard, source in enumerate(stored.facts["sources"])} if stored else {}
        keys = [read_array(stored.artifact, key_file(shard)) for shard in stored.shards] if stored else []
        self._starts = offsets_of([*map(len, keys)])
        self._keys, self._rows = np.unique(np.concatenate([np.empty(0, np.uint64), *keys]), return_index=True)

    def fill(self, keys: Array, vectors: Floats) -> Array:
        """Copies the vectors that it has for these texts, and returns the places of the others."""
        is_missing = np.ones(len(keys), bool)
        if self.stored and len(self._keys):
            at = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
            known = np.flatnonzero(self._keys[at] == keys)
            rows = self._rows[at[known]]
            shards = np.searchsorted(self._starts, rows, "right") - 1
            for shard in np.unique(shards).tolist():
                with suppress(DamagedArtifactError):
                    here = shards == shard
                    vectors[known[here]] = self.stored.vectors(shard)[rows[here] - self._starts[shard]]
                    is_missing[known[here]] = False
        return np.flatnonzero(is_missing)
