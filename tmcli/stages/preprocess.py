"""Tokenizes each shard of the corpus, once, and records the analyzer that makes terms of the tokens."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tmcli.arrays import Array, narrowed
from tmcli.errors import InputError, unknown
from tmcli.phrasing import counted
from tmcli.project.array_files import write_array, write_arrays
from tmcli.project.artifact import DamagedArtifactError
from tmcli.project.manifest import Json
from tmcli.sparse import occurrences
from tmcli.stages.job import Job
from tmcli.stages.options import PreprocessOptions
from tmcli.stages.stored.corpus import Corpus, text_file
from tmcli.stages.stored.tokens import StoredTokens, token_file
from tmcli.text.analyzer import Analyzer
from tmcli.text.interning import LineInterner
from tmcli.text.languages import detect_language, language_code
from tmcli.text.spans import PackedTexts


class _Tokenized(NamedTuple):
    lengths: Array
    # The shard's distinct forms as lines, and how often each occurs.
    forms: bytes
    counts: Array


def analyzer_for(options: PreprocessOptions, sample: str, files: Mapping[str, str]) -> Analyzer:
    """`sample` is text to detect the language from, and `files` holds the stop list if it is a file."""
    if options.strip:
        from tmcli.text.cleanup import STRIPPABLE

        for part in set(options.strip) - set(STRIPPABLE):
            raise unknown("part to strip called", part, STRIPPABLE)
    if options.stem and options.lemmas:
        raise InputError("--stem and --lemmas exclude each other; give one")
    language = language_code(options.language) if options.language else detect_language(sample)
    stop_words = _stop_words(options.stop_words, files, options.token_pattern)
    return Analyzer(language, options.stem, stop_words, options.lemmas, options.strip, options.token_pattern)


def _stop_words(choice: str | None, files: Mapping[str, str], pattern: str | None) -> tuple[str, ...] | None:
    if choice is None:
        return None
    if choice in files:
        lines = [line for line in files[choice].splitlines() if not line.lstrip().startswith("#")]
        lexicon = Analyzer(pattern=pattern).tokenize(lines)[1]
        return tuple(sorted(lexicon.forms))
    if choice.lower() == "none":
        return ()
    from tmcli.text.stop_words import STOP_LIST_LANGUAGES, built_in_stop_words

    with suppress(InputError):
        if words := built_in_stop_words(language_code(choice)):
            return tuple(sorted(words))
    raise unknown("stop list or file", choice, ("none", *STOP_LIST_LANGUAGES))


def build(job: Job, options: PreprocessOptions) -> Json:
    corpus = Corpus(job.inputs["corpus"])
    analyzer = analyzer_for(options, corpus.facts["sample"], job.files)
    sources = [corpus.artifact.file_hash(text_file(shard)) for shard in corpus.shards]
    previous, reusable = _reusable(job, analyzer)

    def tokenize(shard: int) -> _Tokenized:
        if previous and (old := reusable.get(sources[shard])) is not None:
            with suppress(DamagedArtifactError):
                job.out.reuse(previous.artifact, token_file(old), token_file(shard))
                known, forms = previous.lexicon.forms, previous.forms(old).tolist()
                lines = "".join([known[form] + "\n" for form in forms]).encode()
                return _Tokenized(
                    previous.lengths(old), lines, occurrences(previous.tokens(old).sequences.ids, len(forms))
                )
        texts = PackedTexts.of(analyzer.stripped(corpus.texts(shard))) if analyzer.strip else corpus.packed_texts(shard)
        sequences, lines = analyzer.number(texts)
        write_array(job.out, token_file(shard), narrowed(sequences.ids))
        return _Tokenized(np.diff(sequences.offsets), lines, occurrences(sequences.ids, lines.count(b"\n")))

    interner, lengths, counts = LineInterner(), [], []
    for tokenized in map(_Tokenized._make, job.each_shard(tokenize, corpus.shards, "Tokenizing")):
        interner.add(tokenized.forms)
        lengths.append(tokenized.lengths)
        counts.append(tokenized.counts)
    form_ids, forms = interner.finish()
    lexicon = analyzer.lexicon(forms)
    terms = analyzer.terms(lexicon)

    job.out.write_json("tokens.json", {"analyzer": analyzer.state(), "sources": sources})
    job.out.write_json("forms.json", forms)
    job.out.write_json("words.json", lexicon.words)
    all_lengths = np.concatenate(lengths).astype(np.int32)
    arrays = {
        "lengths": all_lengths,
        "forms": form_ids,
        "shard_documents": np.diff(corpus.starts),
        "shard_forms": [len(shard_counts) for shard_counts in counts],
        "word_of_form": lexicon.word_of_form,
        "is_punctuation": lexicon.is_punctuation,
    }
    write_arrays(job.out, "tokens.npz", arrays)

    word_counts = np.bincount(lexicon.word_of_form[form_ids], np.concatenate(counts), len(lexicon.words))
    kept, words = terms.of_word >= 0, int(word_counts[~lexicon.is_punctuation].sum())
    if not kept.any():
        distinct = int((~lexicon.is_punctuation).sum())
        if distinct:
            raise InputError(f"no term is left: the stop list took all {distinct:,}; change --stop-words")
        flags = "--token-pattern or --strip" if analyzer.pattern or analyzer.strip else "the --text column of ingest"
        raise InputError(f"no document holds a word; check {flags}")
    warnings = []
    if (empty := int((all_lengths == 0).sum())) > corpus.artifact.summary["empty"]:
        warnings.append(f"no token is left in {counted(empty, 'document')}")
    return {
        "documents": len(corpus),
        "tokens": int(word_counts[kept].sum()),
        "vocabulary": int(np.count_nonzero(np.bincount(terms.of_word[kept]))),
        "stopped": words - int(word_counts[kept].sum()),
        "empty": empty,
        "language": analyzer.language,
        "warnings": warnings,
    }


def _reusable(job: Job, analyzer: Analyzer) -> tuple[StoredTokens | None, dict[str, int]]:
    """The previous version and its shards by the hash of their texts, if it cut text into the same tokens."""
    with suppress(DamagedArtifactError):
        previous = job.previous and StoredTokens(job.previous)
        if previous and all(
            getattr(previous.analyzer, k) == getattr(analyzer, k) for k in ("strip", "pattern", "version")
        ):
            return previous, {source: shard for shard, source in enumerate(previous.facts["sources"])}
    return None, {}
