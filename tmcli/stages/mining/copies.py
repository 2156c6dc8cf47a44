"""Finds a corpus's copies and shared passages, and writes it out without the copies."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from tmcli.arrays import Bools, Longs
from tmcli.errors import InputError
from tmcli.evaluation.scored import answers
from tmcli.frozen import frozen
from tmcli.mining.copies import settings
from tmcli.mining.copies.groups import Group, groups_of, redundant
from tmcli.mining.copies.links import Finder
from tmcli.parallel import Workers
from tmcli.project.refs import Ref
from tmcli.readers.options import ReadOptions
from tmcli.stages.mining.copies_source import source_of
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.term_counts import Selection, opening

_ROWS_AT_ONCE = 20_000


@frozen
class CopyOptions:
    threshold: float = settings.THRESHOLD
    shingle: int = settings.SHINGLE_WORDS
    where: tuple[str, ...] = ()
    against: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not settings.LOWEST_THRESHOLD <= self.threshold <= 1:
            raise InputError(
                f"--threshold takes a share from {settings.LOWEST_THRESHOLD} to 1, such as 0.8, not {self.threshold:g};"
                " --passages finds documents that share less"
            )


@frozen
class CopyGroup:
    # With another corpus, its documents come last, and are in `other_ids` too.
    ids: list[str]
    other_ids: list[str]
    documents: int
    # "exact", "near", or "chained" where not every two of them are copies.
    kind: str
    similarity: float
    # The distinct labels or targets of the corpus's own documents.
    labels: list[Any]
    text: str


@frozen
class SharedPassage:
    ids: list[str]
    other_ids: list[str]
    documents: int
    words: int
    text: str


class CopySearch:
    """Documents are numbered through the selected ones, and from `border` on through those of the other corpus."""

    def __init__(self, selection: Selection, other: Corpus | None, options: CopyOptions, workers: Workers) -> None:
        self.corpus, self.rows, self.other, self.border = selection.corpus, selection.rows, other, len(selection.rows)
        others = [] if other is None else [(other, np.arange(len(other)))]
        self.source = source_of([(self.corpus, self.rows), *others], workers)
        self.copies = Finder(self.source, options.threshold, options.shingle).complete()

    @classmethod
    def open(
        cls, pipeline: Pipeline, given: Iterable[Ref], options: CopyOptions, reading: ReadOptions, stack: ExitStack
    ) -> "CopySearch":
        """Files that it is held against last as long as the stack."""
        from tmcli.stages.outside import outside_corpus

        corpus = Corpus(pipeline.inputs(["corpus"], given)["corpus"].artifact)
        selection, paths = Selection.of(corpus, options.where), options.against
        other = stack.enter_context(outside_corpus(pipeline, paths, reading, corpus)) if paths else None
        return cls(selection, other, options, pipeline.workers)

    @cached_property
    def groups(self) -> list[Group]:
        if self.other is None:
            return groups_of(self.copies)
        return groups_of(self.copies, np.arange(len(self.source)) >= self.border)

    @cached_property
    def is_redundant(self) -> Bools:
        """For each selected document, whether it copies one that stays or, given another corpus, one of that."""
        if self.other is None:
            return redundant(self.copies, self.corpus.truth.known[self.rows])
        return self.copies.nearest(np.arange(len(self.source)) >= self.border)[0][: self.border] >= 0

    def described(self, groups: Sequence[Group]) -> Iterator[CopyGroup]:
        truth = self.corpus.truth
        for start in range(0, len(groups), _ROWS_AT_ONCE):
            batch = groups[start : start + _ROWS_AT_ONCE]
            holders = [group.documents for group in batch]
            owned = [self.rows[documents[documents < self.border]] for documents in holders]
            labelled = (rows := np.concatenate(owned))[truth.known[rows]]
            said = dict(zip(labelled.tolist(), answers(truth, labelled), strict=True))
            for group, own, text, ids in zip(batch, owned, self._first_texts(holders), self._ids(holders), strict=True):
                labels = list({str(said[row]): said[row] for row in own.tolist() if row in said}.values())
                kind = "chained" if group.is_chained else "near" if group.texts > 1 else "exact"
                yield CopyGroup(ids, ids[len(own) :], len(ids), kind, group.similarity, labels, opening(text))

    def passages(self, words: int, top: int | None) -> Iterator[SharedPassage]:
        """Of each set of copies in one corpus, only one takes part: otherwise the copies would be all that is found."""
        from tmcli.mining.copies.passages import passages_of
        from tmcli.mining.copies.shingles import stretch_of

        is_other = np.arange(len(self.source)) >= self.border
        is_searched = ~np.where(is_other, redundant(self.copies, is_other), redundant(self.copies, ~is_other))
        border = None if self.other is None else self.border
        found = islice(passages_of(self.source, np.flatnonzero(is_searched), words, border), top)
        while batch := list(islice(found, _ROWS_AT_ONCE)):
            holders = [passage.documents for passage in batch]
            for passage, text, ids in zip(batch, self._first_texts(holders), self._ids(holders), strict=True):
                other_ids = ids[int((passage.documents < self.border).sum()) :]
                stretch = " ".join(stretch_of(text, passage.start, passage.words).split())
                yield SharedPassage(ids, other_ids, len(ids), passage.words, stretch)

    def write_without_copies(self, pipeline: Pipeline, path: Path, verbatim: bool) -> int:
        """As `tmcli export corpus` would. Returns the number of documents."""
        from tmcli.stages import export
        from tmcli.stages.exports.request import ExportOptions, Request

        if not len(kept := self.rows[~self.is_redundant]):
            raise InputError(f"every document has a copy in what --against names, so none is left to write to {path}")

        class Kept(Request):
            documents = kept

        artifact = self.corpus.artifact
        request = Kept(pipeline.project, artifact, {"corpus": artifact}, ExportOptions(), pipeline.workers)
        export.write(request, path, export.format_for("corpus", path, None), verbatim)
        return len(kept)

    def _first_texts(self, groups: list[Longs]) -> list[str]:
        return self.source.texts(np.array([documents[0] for documents in groups]))

    def _ids(self, groups: list[Longs]) -> list[list[str]]:
        documents = np.concatenate(groups)
        ids, is_own = np.empty(len(documents), object), documents < self.border
        ids[is_own] = self.corpus.values_at("id", self.rows[documents[is_own]])
        if self.other is not None:
            ids[~is_own] = self.other.values_at("id", documents[~is_own] - self.border)
        flat = iter(ids.tolist())
        return [list(islice(flat, len(group))) for group in groups]
