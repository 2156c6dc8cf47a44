"""Builds the search index, a segment for each shard. Segments whose documents have not changed are kept."""

from contextlib import suppress

import numpy as np

from tmcli.arrays import Array, narrowed
from tmcli.project.artifact import DamagedArtifactError
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.readers.cells import as_texts
from tmcli.retrieval.segment import Segment, segment_arrays
from tmcli.retrieval.store import InMemory, packed_strings
from tmcli.retrieval.vocabulary import Vocabulary, vocabulary_arrays
from tmcli.stages.catalog import STAGES
from tmcli.stages.job import Job
from tmcli.stages.options import IndexOptions
from tmcli.stages.searching.titles import TitledTokens, is_added, title_column, title_lengths
from tmcli.stages.stored.checked import CheckedArrays, write_checked
from tmcli.stages.stored.corpus import Corpus, field_file, packed, text_file
from tmcli.stages.stored.index import COMMON, CONCEPTS, FACTS, index_in, read_facts, segment_file
from tmcli.stages.stored.tokens import StoredTokens
from tmcli.text.analyzer import Analyzer
from tmcli.text.spans import PackedTexts
from tmcli.text.tokens import Sequences


def build(job: Job, options: IndexOptions) -> Json:
    corpus, stored = Corpus(job.inputs["corpus"]), StoredTokens(job.inputs["tokens"])
    analyzer, column = stored.analyzer.for_topics(), title_column(corpus)
    adds_titles = is_added(corpus, column)
    anchors = _anchors(corpus) if options.anchors else []
    tokens = (
        TitledTokens(corpus, stored, column if adds_titles else None, anchors) if adds_titles or anchors else stored
    )
    common = vocabulary_arrays(analyzer, tokens.lexicon, np.concatenate([*map(tokens.forms, corpus.shards)]))
    vocabulary = Vocabulary(analyzer, InMemory(common))
    spelling = Sequences.of_optional(common["term_of_word"][tokens.lexicon.word_of_form])
    facts: Json = {"analyzer": analyzer.state(), "title": column, "adds_titles": adds_titles}
    facts["sources"] = stored.facts["sources"]
    # A segment with anchors depends on the pages of every other.
    facts["anchors"] = options.anchors
    reusable = {} if anchors else _reusable(job, facts, common["terms"])

    def write_segment(shard: int) -> tuple[Json, bool]:
        if job.previous and shard in reusable:
            with suppress(DamagedArtifactError):
                job.out.reuse(job.previous, segment_file(shard))
                return reusable[shard], True
        texts, shard_tokens = corpus.read(text_file(shard), ["text"])["text"], tokens.tokens(shard)
        titles = as_texts(corpus.column(shard, column)) if column else None
        heads = title_lengths(analyzer, texts.to_list(), titles, adds_titles) if titles else None
        if anchors:
            added = np.diff(analyzer.spans(PackedTexts.of(anchors[shard])).offsets)
            heads = added if heads is None else heads + added
        arrays = segment_arrays(shard_tokens, spelling, heads, vocabulary)
        arrays |= packed_strings("texts", packed(texts))
        if titles:
            arrays |= packed_strings("titles", PackedTexts.of(titles))
        return write_checked(job.out, segment_file(shard), arrays), False

    sums = np.zeros((2, len(vocabulary)), np.int64)
    segments, kept, lengths = [], 0, np.zeros(2, np.int64)
    for shard, (contents, was_kept) in enumerate(job.each_shard(write_segment, corpus.shards, "Indexing")):
        segment = Segment(CheckedArrays(Ref("index"), job.out.folder / segment_file(shard), contents))
        terms, frequencies = segment.term_frequencies()
        sums[:, terms] += frequencies
        lengths += [int(segment.lengths.sum()), int(segment.title_lengths.sum())]
        segments.append(contents)
        kept += was_kept
    common |= {"frequencies": narrowed(sums[0]), "occurrences": narrowed(sums[1]), "total_lengths": lengths}
    common |= {"starts": corpus.starts, **_id_arrays(corpus)}
    facts |= {"common": write_checked(job.out, COMMON, common), "segments": segments}
    dimensions = _write_concepts(job, facts, options.dimensions) if options.dimensions else None
    job.out.write_json(FACTS, facts)
    return {
        "documents": len(corpus),
        "terms": len(vocabulary),
        "postings": int(sums[0].sum()),
        "segments": len(segments),
        "kept_segments": kept,
        "title": column,
        "dimensions": dimensions,
    }


def _anchors(corpus: Corpus) -> list[list[str]]:
    from tmcli.stages.mining.pages import anchor_texts

    texts = anchor_texts(corpus)
    return [texts[corpus.starts[shard] : corpus.starts[shard + 1]] for shard in corpus.shards]


def _write_concepts(job: Job, facts: Json, dimensions: int) -> int:
    """Returns the number of dimensions, which a small corpus may have fewer of."""
    from tmcli.retrieval.concepts import concept_arrays

    arrays = concept_arrays(index_in(Ref("index"), job.out.folder, facts), dimensions, job.workers)
    facts["concepts"] = write_checked(job.out, CONCEPTS, arrays)
    return len(arrays["terms"]) // len(arrays["keys"])


def _id_arrays(corpus: Corpus) -> dict[str, Array]:
    import polars as pl

    ids = pl.concat([corpus.read(field_file(shard), ["id"])["id"] for shard in corpus.shards])
    order = ids.arg_sort().to_numpy().astype(np.int32)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return {**packed_strings("ids", packed(ids)), "id_order": order, "id_ranks": ranks}


def _reusable(job: Job, facts: Json, terms: Array) -> dict[int, Json]:
    """The previous version's segments that hold the same texts, if its terms still have the same numbers."""
    with suppress(DamagedArtifactError):
        if job.previous and job.previous.origin.revision == STAGES["index"].revision:
            job.previous.check_sizes()
            old = read_facts(job.previous)
            old_terms = CheckedArrays(job.previous.ref, job.previous.folder / COMMON, old["common"]).whole("terms")
            is_alike = Analyzer.from_state(old["analyzer"]).state() == facts["analyzer"]
            is_alike &= all(old.get(key) == facts[key] for key in ("title", "adds_titles")) and not old.get("anchors")
            if is_alike and np.array_equal(old_terms, terms[: len(old_terms)]):
                pairs = enumerate(zip(old["sources"], facts["sources"], strict=False))
                return {shard: old["segments"][shard] for shard, (before, now) in pairs if before == now}
    return {}
