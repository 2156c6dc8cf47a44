"""Assigns each document to a part; copies of a text, and documents of one thread or group, land together."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import Array, Bools, Longs
from tmcli.errors import InputError
from tmcli.evaluation import sampling
from tmcli.evaluation.groups import leakage_groups, shuffled_ranks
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


def build(job: Job, options: SplitOptions) -> Json:
    corpus = Corpus(job.inputs["corpus"])
    truth = corpus.truth
    supplied = np.full(len(corpus), UNASSIGNED, np.int8) if options.resplit else corpus.arrays["parts"]
    test_size, validation_size = _sizes(options, supplied)
    groups, fingerprints = leakage_groups(corpus.arrays["fingerprints"], _ties(corpus, options.group))

    parts = np.where(supplied == UNASSIGNED, TRAIN, supplied).astype(np.int8)
    if truth.task is not Task.UNLABELLED:
        parts[(parts == TRAIN) & ~truth.known] = UNLABELLED
    warnings = []
    if options.by_date:
        moments = _first_dates(corpus, groups)
        if (undated := (parts == TRAIN) & np.isnat(moments)).any():
            parts[undated] = UNUSED
            warnings.append(f"left unused for want of a date: {counted(undated.sum(), 'document')}")
        draw = sampling.latest(moments)
    else:
        # Ranges of a target come from the documents being split, never from a supplied test part.
        strata = replace(truth, known=truth.known & (parts == TRAIN)).strata()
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

    overlap = int(((parts == TEST) & _shares_group(groups, parts == TRAIN)).sum())
    if overlap:
        warnings.append(
            f"the supplied test part has {counted(overlap, 'document')} with a copy, thread or group in train, which"
            " flatters scores; --resplit makes a split without overlap"
        )
    sizes = np.bincount(parts, minlength=len(PARTS)).tolist()
    return {
        "documents": len(corpus),
        "parts": {name: size for name, size in zip(PARTS, sizes, strict=True) if size or name in ("train", "test")},
        "folds": options.folds or DEFAULT_FOLDS,
        "supplied": bool((supplied != UNASSIGNED).any()),
        "overlap": overlap,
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
