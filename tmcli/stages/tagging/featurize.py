"""Fits the features of tokens to the train part."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

from tmcli.errors import InputError, unknown
from tmcli.features.listings import lexicon_entries
from tmcli.features.registry import AUTO, parse_type
from tmcli.parallel import Workers
from tmcli.project.manifest import Json
from tmcli.readers.documents import TAGS, TOKENS
from tmcli.stages.job import Job
from tmcli.stages.options import FeaturizeOptions
from tmcli.stages.scoring import labelled_rows
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.pickled import write_pickled
from tmcli.stages.stored.split import Split
from tmcli.stages.tagging.material import Annotated
from tmcli.tagging.attributes import Gazetteer
from tmcli.tagging.passages import Marks, Passages, is_words
from tmcli.tagging.templates import TokenFeatures
from tmcli.tagging.tokenizing import Habits
from tmcli.tagging.training import most_features

TOKEN_FEATURES = "token_features.pkl"
_TYPES = (AUTO, "words", "column:NAME", "lexicon:FILE")
# With fewer tokens, a feature that occurs once is worth keeping.
_MANY_TOKENS = 30_000


def build(job: Job, options: FeaturizeOptions) -> Json:
    corpus = Corpus(job.inputs["corpus"])
    rows = labelled_rows(corpus, Split(job.inputs["split"]), "train")[0]
    features, passages, marks = fitted(
        corpus, Annotated.of(corpus, rows, columns_for(corpus, options)), options, job.files, job.workers
    )
    write_pickled(job.out, TOKEN_FEATURES, features.state())
    blocks = dict.fromkeys(features.types, 0)
    for template, keys in zip(features.templates, features.keys, strict=True):
        blocks[next((name for name, _ in template if name in blocks), "words")] += len(keys)
    unaligned = len(marks.inexact)
    return {
        "documents": len(corpus),
        "fitted_on": len(rows),
        "tokens": len(passages.forms),
        "features": features.count - 1,
        "blocks": blocks,
        "min_df": _min_count(passages, options),
        "featureless": 0,
        "warnings": [f"spans that start or end inside a word are learned as whole words: {unaligned:,}"]
        * (unaligned > 0),
    }


def columns_for(corpus: Corpus, options: FeaturizeOptions) -> list[str]:
    """The given columns that the options ask for. What a tagger cannot use is refused."""
    for flag in ("max_df", "select", "weighting", "scaling"):
        if getattr(options, flag) is not None:
            raise InputError(f"--{flag.replace('_', '-')} is for documents; a tagger takes --min-df and --max-features")
    specs, choices, columns = [*map(parse_type, options.type)], corpus.choices, list[str]()
    for spec, (name, argument) in zip(options.type, specs, strict=True):
        if spec not in (AUTO, "words") and not (name in ("column", "lexicon") and argument):
            raise unknown("feature type for a tagger called", spec, _TYPES)
        if name == "column" and argument:
            columns.append(column := corpus.column_named(f"column{argument}" if argument.isdecimal() else argument))
            if column in (TAGS, *choices.label):
                raise InputError(f"the column {column!r} is what the tagger is to predict, so it cannot be a feature")
    is_auto = AUTO in options.type or all(name == "lexicon" for name, _ in specs)
    return list(dict.fromkeys([*(choices.given if is_auto else ()), *columns]))


def fitted(
    corpus: Corpus, training: Annotated, options: FeaturizeOptions, files: Mapping[str, str], workers: Workers
) -> tuple[TokenFeatures, Passages, Marks]:
    columns, has_spans = columns_for(corpus, options), corpus.choices.spans
    most = most_features(len(corpus.truth.classes), has_spans)
    given = Counter(chain.from_iterable(filter(is_words, training.cells.get(TOKENS, ()))))
    habits = Habits.of(given) if given else Habits()
    passages, marks = training.marked(habits, columns, has_spans)
    if (habits := habits.minding(passages.forms, marks.spans or [])).abbreviations and not given:
        passages, marks = training.marked(habits, columns, has_spans)
    for name in set(columns) - set(passages.columns):
        raise InputError(
            f"the column {name!r} has no value for some tokens; `tmcli featurize --type words` leaves it out"
        )
    if not passages.forms:
        raise InputError("the train part has no tokens; check the --text column of ingest")
    gazetteers = {
        f"lexicon:{path}": Gazetteer.of((own.term, own.category or "listed") for own in lexicon_entries(path, files))
        for name, path in map(parse_type, options.type)
        if name == "lexicon"
    }
    min_count, most = _min_count(passages, options), min(most, options.max_features or most)
    return (
        TokenFeatures.fit(passages.around(marks.spans or []), marks, habits, gazetteers, min_count, most, workers),
        passages,
        marks,
    )


def _min_count(passages: Passages, options: FeaturizeOptions) -> int:
    return options.min_df or (2 if len(passages.forms) > _MANY_TOKENS else 1)
