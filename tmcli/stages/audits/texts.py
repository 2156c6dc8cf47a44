"""Empty documents, foreign ones, and shortcuts to the label."""

from collections import Counter

import numpy as np

from tmcli.arrays import Bools, Longs, offsets_of
from tmcli.auditing import foreign, shortcuts
from tmcli.evaluation.scored import answers
from tmcli.phrasing import counted, listed
from tmcli.stages.audits.findings import Audit, ForeignDocument
from tmcli.stages.audits.subject import Subject
from tmcli.stages.term_counts import opening
from tmcli.text.languages import LANGUAGE_NAMES
from tmcli.text.stop_words import built_in_stop_words
from tmcli.truth import Task, Truth

_COMMONEST_WORDS = 100
_TARGET_RANGES = 4
# By kind of shortcut: what to call it, and what to do.
_SHORTCUTS = {
    "header": (
        "Header fields",
        "A model will learn senders and threads, and fail on new ones. Drop mail and news headers with `tmcli"
        " preprocess --strip headers`, and any other such line from the source; then compare the scores.",
    ),
    "signature": (
        "Closing lines",
        "Drop signatures with `tmcli preprocess --strip signatures --strip quotes`, and any other footer from the"
        " source, or keep each author in one part with `tmcli split --group COL`.",
    ),
    "opening": ("Opening lines", "Unless new documents will open in the same way, drop the line from the source."),
    "column": (
        "Columns",
        "Use one as a feature only if it is known before the label is. If it names an author or a source, keep each in"
        " one part with `tmcli split --group COL`.",
    ),
    "word": (
        "Single words",
        "If they came with the labelling, or the documents were collected by them, drop them with `tmcli preprocess"
        " --stop-words FILE`.",
    ),
}


def check_empty(subject: Subject, audit: Audit) -> None:
    rows = np.flatnonzero(subject.tokens.all_lengths == 0)
    audit.empty_documents, audit.empty_ids = len(rows), subject.corpus.values_at("id", rows[: subject.top])
    if len(rows):
        stripped = ", and `preprocess --strip`," if subject.tokens.analyzer.strip else ""
        advice = f"A model can only guess at them. Check the --text column of `ingest`{stripped} or drop them."
        audit.find("empty_ids", f"Empty: {counted(len(rows), 'document')}.", advice)


def check_language(subject: Subject, audit: Audit) -> None:
    corpus, tokens = subject.corpus, subject.tokens
    audit.language = language = tokens.analyzer.language
    if language is None:
        audit.not_checked["foreign"] = "no one language is clear; name it with `tmcli preprocess --language`"
        return
    is_common = _is_common_form(subject, language)

    def common_tokens(shard: int) -> Longs:
        own = tokens.tokens(shard)
        return np.diff(offsets_of(is_common[own.forms][own.sequences.ids])[own.sequences.offsets])

    counts, lengths = np.concatenate(subject.pipeline.workers.each(common_tokens, corpus.shards)), tokens.all_lengths
    strange = foreign.worth_examining(counts / np.maximum(lengths, 1), lengths)
    rows = np.sort(strange[: foreign.MOST_EXAMINED])
    texts = subject.texts(corpus, rows)
    codes = {place: code for place, code in enumerate(foreign.other_languages(texts, language)) if code}
    if not codes:
        return
    if len(strange) > len(rows):
        audit.not_checked["foreign"] = f"only the {len(rows):,} least usual documents were read; there may be more"
    shown = [*codes][: subject.top]
    ids = corpus.values_at("id", rows[shown])
    audit.foreign_documents = len(codes)
    audit.foreign = [ForeignDocument(id_, codes[n], opening(texts[n])) for id_, n in zip(ids, shown, strict=True)]
    commonest = ", ".join(f"{LANGUAGE_NAMES[code]} {count:,}" for code, count in Counter(codes.values()).most_common(5))
    audit.find(
        "foreign",
        f"Not in {LANGUAGE_NAMES[language]}: {counted(len(codes), 'document')} ({commonest}).",
        "A model learns little about them here. Translate or drop them, or make a corpus for each language.",
    )


def _is_common_form(subject: Subject, language: str) -> Bools:
    """The language's function words or, where it has no list, the corpus's commonest words."""
    lexicon = subject.tokens.lexicon
    if listed_words := built_in_stop_words(language):
        is_common = np.fromiter(map(listed_words.__contains__, lexicon.words), bool, len(lexicon.words))
    else:
        first = subject.tokens.tokens(0)
        counts = np.bincount(lexicon.word_of_form[first.forms][first.sequences.ids], minlength=len(lexicon.words))
        is_common = np.zeros(len(counts), bool)
        is_common[np.argsort(-counts * ~lexicon.is_punctuation, kind="stable")[:_COMMONEST_WORDS]] = True
    return is_common[lexicon.word_of_form]


def check_shortcuts(subject: Subject, audit: Audit) -> None:
    corpus, choices = subject.corpus, subject.corpus.choices
    if choices.tagged:
        audit.not_checked["shortcuts"] = "the labels are on tokens, and shortcuts are sought for those of documents"
        return
    # Whatever two copies share would look like a shortcut.
    known = np.flatnonzero(corpus.truth.known)
    rows = subject.sample(np.sort(known[np.unique(subject.search.copies.originals[known], return_index=True)[1]]))
    if not len(rows) or len((truth := _one_class_each(corpus.truth, rows)).classes) < 2:
        audit.not_checked["shortcuts"] = "the corpus has " + ("only one class" if len(rows) else "no labels")
        return
    roles = {*choices.text, *choices.label, choices.target, choices.id, choices.part}
    columns = {name: corpus.values_at(name, rows) for name in corpus.facts["columns"] if name not in roles}
    texts = subject.texts(corpus, rows)
    some = subject.thinned(texts)
    table, words = subject.tabulated([texts[place] for place in some.tolist()])
    stopped = set(subject.tokens.analyzer.stop_words or ())
    used = [place for place, word in enumerate(words) if word not in stopped]
    if stopped:
        table, words = table.keep_columns(np.array(used, np.int64)), [words[place] for place in used]
    found = [*shortcuts.in_lines(texts, truth), *shortcuts.in_columns(columns, truth)]
    found += shortcuts.in_words(table, words, truth.take(some))
    audit.shortcuts = sorted(found, key=lambda shortcut: -shortcut.accuracy)
    for kind, (title, advice) in _SHORTCUTS.items():
        if own := [shortcut for shortcut in audit.shortcuts if shortcut.kind == kind]:
            names = f": {listed([shortcut.name for shortcut in own])}" if kind in ("header", "column", "word") else ""
            summary = (
                f"{title} give the label away{names}. {'The best alone is' if own[1:] else 'That alone is'} right for"
                f" {own[0].accuracy:.0%} of documents, and the commonest class for {own[0].baseline:.0%}."
            )
            audit.find("shortcuts", summary, advice)


def _one_class_each(truth: Truth, rows: Longs) -> Truth:
    """A set of labels, or a range of targets, counts as a class."""
    if truth.task is not Task.MULTI_LABEL:
        return truth.take(rows).strata(_TARGET_RANGES).without_unseen_classes()
    names, ids = np.unique([" + ".join(labels) for labels in answers(truth, rows)], return_inverse=True)
    return Truth.of_classes(names.tolist(), ids)
