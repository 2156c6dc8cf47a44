"""Fits the vocabulary to the train part, and counts its features in every document."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from tmcli.arrays import Array
from tmcli.errors import InputError, unknown
from tmcli.features.blocks import Shard, TrainingText
from tmcli.features.defaults import Profile
from tmcli.features.fitting import NoFeatureError, RecipeFitter
from tmcli.features.registry import TYPES, parse_type
from tmcli.features.vocabulary import Vocabulary
from tmcli.features.weighting import Weighting
from tmcli.parts import TRAIN
from tmcli.phrasing import counted
from tmcli.piles import Piles
from tmcli.project.array_files import write_arrays
from tmcli.project.manifest import Json
from tmcli.stages.job import Job
from tmcli.stages.options import FeaturizeOptions
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.features import VOCABULARY, matrix_file, write_matrix
from tmcli.stages.stored.pickled import write_pickled
from tmcli.stages.stored.split import Split
from tmcli.stages.stored.tokens import StoredTokens


def build(job: Job, options: FeaturizeOptions) -> Json:
    corpus, tokens = Corpus(job.inputs["corpus"]), StoredTokens(job.inputs["tokens"])
    if corpus.truth.task.is_tagging:
        from tmcli.stages.tagging import featurize

        return featurize.build(job, options)
    rows = Split(job.inputs["split"]).rows(TRAIN)
    if not len(rows):
        raise InputError(f"{job.inputs['split'].ref} has no training documents; `tmcli show split` lists its parts")
    profile = Profile(len(rows), int(tokens.all_lengths[rows].sum()), corpus.truth.task)
    min_df = options.min_df or profile.min_df
    flags = {name: getattr(options, name) for name in ("weighting", "scaling", "max_df", "max_features", "select")}
    fixed = {"min_df": min_df, **{name: value for name, value in flags.items() if value is not None}}
    weighting = Weighting(**fixed)

    load_shard = _shard_loader(job, options, corpus, tokens)

    def training_shard(shard: int, local: Array) -> Shard:
        return load_shard(shard).take(local)

    loaders = [partial(training_shard, *place) for place in corpus.locate(rows)]
    training = TrainingText(tokens.wording, loaders, min_df, job.workers, options.seed, job.files, job.out.scratch)
    if any(TYPES[parse_type(spec)[0]].reads_tagger for spec in options.type):
        from tmcli.stages.tagging.material import with_taggers

        training = with_taggers(training)
    vocabulary = Vocabulary.fit(profile.types(options.type), training)
    if not vocabulary.width:
        raise _nothing_left(training, vocabulary, len(rows))
    blocks = vocabulary.blocks
    extractors = job.workers.each(lambda block: block.extractor(tokens.wording), blocks.values())

    def write_shard(number: int) -> Array:
        shard = load_shard(number)
        entries = np.zeros(len(shard.tokens), np.int32)
        for index, (block, extract) in enumerate(zip(blocks.values(), extractors, strict=True)):
            matrix = extract(shard)
            write_matrix(job.out, matrix_file(number, index), matrix, block.holds_counts)
            entries += np.diff(matrix.indptr)
        return entries

    def write_part(number: int) -> Array:
        """The vocabulary is written as one more part, ahead of the shards, so that no core waits for it."""
        if number >= 0:
            return write_shard(number)
        job.out.write_json("vocabulary.json", {spec: block.names() for spec, block in blocks.items()})
        write_pickled(job.out, VOCABULARY, vocabulary.state())
        return np.empty(0, np.int32)

    entries = np.concatenate([*job.each_shard(write_part, [-1, *corpus.shards], "Counting features")])
    write_arrays(job.out, "entries.npz", {"entries": entries})
    described = [{"type": spec, "width": b.width, "holds_counts": b.holds_counts} for spec, b in blocks.items()]
    job.out.write_json("features.json", {"blocks": described, "phrases": vocabulary.layout.phrases, "weighting": fixed})

    kept = np.ones(vocabulary.width, bool)
    if options.max_df is not None or options.max_features is not None:
        pieces = (
            ([extract(shard) for extract in extractors], np.arange(len(shard.tokens)))
            for shard in (load() for load in loaders)
        )
        counts = Piles.deal(pieces, int(entries[rows].sum()), job.out.scratch())
        try:
            kept = RecipeFitter(counts, vocabulary.layout, corpus.truth.take(rows)).fit(weighting).scales != 0
        except NoFeatureError:
            raise _nothing_left(training, vocabulary, len(rows), options.max_df) from None
    sizes = [int(block.sum()) for block in np.split(kept, vocabulary.starts[1:-1])]
    warnings = [f"--type {spec} has no features" for spec, size in zip(blocks, sizes, strict=True) if not size]
    return {
        "documents": len(corpus),
        "fitted_on": len(rows),
        "features": sum(sizes),
        "blocks": dict(zip(blocks, sizes, strict=True)),
        "min_df": min_df,
        "featureless": int((entries == 0).sum()),
        "warnings": warnings,
    }


def _shard_loader(job: Job, options: FeaturizeOptions, corpus: Corpus, tokens: StoredTokens) -> Callable[[int], Shard]:
    """With the project's embeddings, where a type asks for them."""
    stored = {}
    for name, argument in map(parse_type, options.type):
        if name in ("column", "category") and argument:
            _check_metadata(corpus, argument)
        if name == "embeddings" and job.pipeline:
            from tmcli.stages.embed import embeddings_for

            found = embeddings_for(job.pipeline, corpus.artifact, argument, tokens.analyzer.strip)
            stored[found.facts["encoder"]["fingerprint"]] = found

    def load(number: int) -> Shard:
        vectors = {encoder: partial(embeddings.vectors, number) for encoder, embeddings in stored.items()}
        return replace(tokens.shard(corpus, number), vectors=vectors)

    return load


def _check_metadata(corpus: Corpus, name: str) -> None:
    choices, columns = corpus.choices, corpus.facts["columns"]
    answers = [*choices.label, *filter(None, [choices.target])]
    alike = [column for column in columns if column.casefold() == name.casefold()]
    if set(alike) & set(answers) or (not alike and name.casefold() in ("label", "labels", "target")):
        raise InputError(f"the column {name!r} is what the model is to predict, so it cannot be a feature")
    if not alike:
        usable = [column for column in columns if column not in answers]
        raise unknown("metadata column", name, usable) if usable else InputError("the corpus has no metadata column")


def _nothing_left(
    training: TrainingText, vocabulary: Vocabulary, documents: int, max_df: float | None = None
) -> InputError:
    """Whatever the vocabulary holds was too common."""
    unpruned = Vocabulary.fit([*vocabulary.blocks], replace(training, min_df=1)) if training.min_df > 1 else vocabulary
    rare, common = unpruned.width - vocabulary.width, vocabulary.width
    stopped = int(training.wording.analyzer.is_stop_word(training.wording.lexicon).sum())
    took = [f"the stop list took {counted(stopped, 'term')}", f"--min-df {training.min_df} took {rare:,}"]
    took += [f"--max-df {max_df:g} took {common:,}"] if max_df else []
    remedies = [remedy for remedy, count in (("lower --min-df", rare), ("raise --max-df", common)) if count]
    remedy = " or ".join(remedies) or "change --type, or --stop-words in `tmcli preprocess`"
    return InputError(f"no feature is left in {counted(documents, 'training document')}: {', '.join(took)}; {remedy}")
