"""Assigns each document to a part; copies and near copies, and documents of one thread or group, land together."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import Array, Bools, Longs
from tmcli.errors import InputError
from tmcli.evaluation import sampling
from tmcli.evaluation.groups import leakage_groups, shuffled_ranks
from tmcli.parallel import Workers
from tmcli.parts import PARTS, TEST, TRAIN, UNASSIGNED, UNLABELLED, UNUSED, VALIDATION
from tmcli.phrasing import counted, listed
from tmcli.project.manifest import Json
from tmcli.stages.job import Job
from tmcli.stages.options import SplitOptions
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.split import write_split
from tmcli.truth import Task, Truth

DEFAULT_TEST_SIZE = 0.2
DEFAULT_FOLDS = 5
_TARGET_RANGES = 10
_FORM_SHARE, _FORM_TEXTS = 0.75, 10
_TELLING_TOKENS = 12


def build(job: Job, options: SplitOptions) -> Json:
    corpus = Corpus(job.inputs["corpus"])
    truth = corpus.truth
    supplied = np.full(len(corpus), UNASSIGNED, np.int8) if options.resplit else corpus.arrays["parts"]
    test_size, validation_size = _sizes(options, supplied)
    ties, fingerprints, near_copies = _ties(corpus, options.group), corpus.arrays["fingerprints"], None
    warnings: list[str] = []
    if test_size or validation_size:  # Otherwise nothing is drawn, and the texts need not be read.
        fingerprints, near_copies = _joined_by_near_copies(corpus, job.workers, warnings)
    texts = fingerprints
    groups, fingerprints = leakage_groups(_without_commonplaces(corpus, texts, ties), ties)

    parts = np.where(supplied == UNASSIGNED, TRAIN, supplied).astype(np.int8)
    if truth.task is not Task.UNLABELLED:
        parts[(parts == TRAIN) & ~truth.known] = UNLABELLED
    if options.by_date:
        moments = _first_dates(corpus, groups)
        if (undated := (parts == TRAIN) & np.isnat(moments)).any():
            parts[undated] = UNUSED
            warnings.append(f"left unused for want of a date: {counted(undated.sum(), 'document')}")
        draw = sampling.latest(moments)
    else:
        # Ranges of a target come from the documents being split, never from a supplied test part.
        known = truth.known & (parts == TRAIN)
        # A range of one document could give none away.
        strata = replace(truth, known=known).strata(int(np.clip(known.sum() // 2, 1, _TARGET_RANGES)))
        draw = sampling.stratified(strata, shuffled_ranks(fingerprints, options.seed)[groups])

    for part, share in (TEST, test_size), (VALIDATION, validation_size / (1 - test_size)):
        if share:
            parts[draw(parts == TRAIN, share)] = part
            if not (parts == part).any():
                warnings.append(f"the {PARTS[part]} part is empty: there are too few distinct documents or groups")
    # Self-training would otherwise learn from a copy of a held-out text.
    parts[(parts == UNLABELLED) & _shares_group(groups, (parts == TEST) | (parts == VALIDATION))] = UNUSED
    if not test_size and not options.by_date and (supplied == TEST).any():
        # A supplied test part need not be a random draw. Runs of neighbours make folds that stay as honest.
        draw = sampling.stratified(strata, np.unique(groups, return_index=True)[1][groups])
    folds = sampling.folds(draw, parts == TRAIN, options.folds or DEFAULT_FOLDS)
    if options.folds and len(np.unique(folds[folds >= 0])) < options.folds:
        raise InputError(f"the train part has too few distinct documents for {options.folds} folds; lower --folds")
    write_split(job.out, parts, folds)

    overlap = _overlap((parts == TEST) & (supplied == TEST), parts == TRAIN, texts, ties)
    if overlap:
        warnings.append(
            f"the supplied test part has {counted(overlap, 'document')} with a copy, thread or group in train, which"
            " flatters scores; "
            + ("`tmcli audit` lists the copies" if corpus.choices.tagged else "--resplit makes a split without overlap")
        )
    sizes = np.bincount(parts, minlength=len(PARTS)).tolist()
    return {
        "documents": len(corpus),
        "parts": {name: size for name, size in zip(PARTS, sizes, strict=True) if size or name in ("train", "test")},
        "folds": options.folds or DEFAULT_FOLDS,
        "supplied": bool((supplied != UNASSIGNED).any()),
        "overlap": overlap,
        "near_copies": near_copies,
        **_class_report(truth, parts, warnings),
        "warnings": warnings,
    }


def _sizes(options: SplitOptions, supplied: Array) -> tuple[float, float]:
    for part, size in (TEST, options.test_size), (VALIDATION, options.validation_size):
        if size is not None and not 0 <= size < 1:
            raise InputError(f"--{PARTS[part]}-size takes a share from 0 to below 1, such as 0.2, not {size:g}")
        if size is not None and (supplied == part).any():
            raise InputError(
                f"the corpus came with its own {PARTS[part]} part; drop --{PARTS[part]}-size, or add --resplit to"
                " split all its documents afresh"
            )
    default = 0 if (supplied == TEST).any() else DEFAULT_TEST_SIZE
    test_size = default if options.test_size is None else options.test_size
    if test_size + (options.validation_size or 0) >= 1:
        raise InputError("--test-size and --validation-size together leave nothing to train on")
    if options.by_date and not test_size and not options.validation_size and options.test_size is None:
        raise InputError("the corpus came with its own test part; add --resplit to split all its documents by date")
    return test_size, options.validation_size or 0


def _joined_by_near_copies(corpus: Corpus, workers: Workers, warnings: list[str]) -> tuple[Array, int]:
    """Fingerprints that near copies share, and the number of documents that have a near copy."""
    from tmcli.mining.copies.groups import shared_fingerprints
    from tmcli.mining.copies.links import Finder
    from tmcli.mining.copies.signatures import QUICK
    from tmcli.stages.mining.copies_source import source_of

    copies = Finder(source_of([(corpus, np.arange(len(corpus)))], workers)).linked(QUICK)
    is_form = _follows_a_form(copies.families, copies.originals, corpus.truth)
    if is_form.any():
        warnings.append(
            f"{counted(is_form.sum(), 'document')} are near copies that make up most of a class or of the corpus, so"
            " they are split apart, which may flatter scores; `tmcli mine duplicates` shows them"
        )
    families = np.where(is_form, copies.originals, copies.families)
    near_copies = int(_shares_group(families, families != copies.originals).sum())
    return shared_fingerprints(corpus.arrays["fingerprints"], families), near_copies


def _follows_a_form(families: Longs, originals: Longs, truth: Truth) -> Bools:
    """Whether a document's family is so large that, kept whole, it would leave too little of a class to split."""
    is_original = originals == np.arange(len(originals))
    sizes = np.bincount(families[is_original], minlength=len(families))
    is_form = sizes > _FORM_SHARE * is_original.sum()
    if truth.task.is_single_label and sizes.max() >= _FORM_TEXTS:
        rows, width = np.flatnonzero(is_original & truth.known), len(truth.classes)
        labels = truth.take(rows).ids
        cells, counts = np.unique(families[rows] * width + labels, return_counts=True)
        is_most = (counts >= _FORM_TEXTS) & (counts > _FORM_SHARE * np.bincount(labels)[cells % width])
        is_form[cells[is_most] // width] = True
    return (is_form & (sizes >= _FORM_TEXTS))[families]  # type: ignore[no-any-return]


def _ties(corpus: Corpus, group: str | None) -> list[tuple[Array, Array]]:
    ties = [(corpus.arrays["thread_documents"], corpus.arrays["thread_keys"])]
    if group:
        cells = (cell for shard in corpus.shards for cell in corpus.column(shard, group))
        numbers: dict[str, int] = {"": -1}
        names = ("" if cell is None else str(cell).strip().casefold() for cell in cells)
        keys = np.fromiter((numbers.setdefault(name, len(numbers)) for name in names), np.int64)
        if len(numbers) < 3:
            raise InputError(f"--group {group}: the column has fewer than two values, so it cannot divide the corpus")
        ties.append((np.flatnonzero(keys >= 0), keys[keys >= 0]))
    return [tie for tie in ties if len(tie[0])]


def _without_commonplaces(corpus: Corpus, fingerprints: Array, ties: list[tuple[Array, Array]]) -> Array:
    """Where rows are the sentences of documents, a short one such as `Thanks.` does not make two documents one."""
    if not corpus.choices.tagged or not ties:
        return fingerprints
    from tmcli.text.scanner import scan
    from tmcli.text.spans import PackedTexts

    _, numbers, counts = np.unique(fingerprints, return_inverse=True, return_counts=True)
    rows = np.unique(np.concatenate([documents for documents, _ in ties]))
    rows = rows[counts[numbers[rows]] > 1]
    rows = rows[np.diff(scan(PackedTexts.of(corpus.values_at("text", rows))).offsets) < _TELLING_TOKENS]
    # Each stands for its own document instead, by a sum that only a copy of the whole document shares.
    documents = leakage_groups(np.arange(len(fingerprints)), ties)[0]
    totals = np.zeros(documents.max() + 1, np.uint64)
    np.add.at(totals, documents, fingerprints)
    changed = fingerprints.copy()
    changed[rows] = totals[documents[rows]]
    return changed


def _overlap(is_test: Bools, is_train: Bools, texts: Array, ties: list[tuple[Array, Array]]) -> int:
    """How many test documents themselves have a copy, or a member of their thread or group, in train."""
    is_shared = np.isin(texts, texts[is_train]) if is_test.any() else is_test
    for documents, keys in ties if is_test.any() else ():
        is_shared[documents[np.isin(keys, keys[is_train[documents]])]] = True
    return int((is_test & is_shared).sum())


def _first_dates(corpus: Corpus, groups: Longs) -> Array:
    """For each document, when its group first appeared."""
    dates = corpus.arrays["dates"]
    if np.isnat(dates).all():
        raise InputError("--by-date needs dates, and the corpus has none; ingest it with --date COLUMN")
    firsts = np.full(groups.max() + 1, np.datetime64("NaT"), dates.dtype)
    np.fmin.at(firsts, groups, dates)
    return firsts[groups]


def _shares_group(groups: Longs, others: Bools) -> Bools:
    return np.bincount(groups, others)[groups] > 0


def _class_report(truth: Truth, parts: Array, warnings: list[str]) -> Json:
    present = [part for part in (TRAIN, VALIDATION, TEST) if (parts == part).any()]
    sizes = {PARTS[part]: truth.take(np.flatnonzero(parts == part)).class_sizes().tolist() for part in present}
    missing = {
        part: absent
        for part, counts in sizes.items()
        if (absent := [name for name, count in zip(truth.classes, counts, strict=True) if not count])
    }
    for part, names in missing.items():
        effect = "no model can learn" if part == "train" else "it cannot score"
        warnings.append(
            f"the {part} part has no document of {listed(names)}, so {effect} {'them' if names[1:] else 'it'}"
        )
    by_class = {name: {part: sizes[part][index] for part in sizes} for index, name in enumerate(truth.classes)}
    return {"labels": by_class, "missing_labels": missing}
