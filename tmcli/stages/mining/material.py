"""What every kind of mining starts from: the selected documents, their terms, and examples of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from tmcli.arrays import Array, Doubles, Longs, offsets_of
from tmcli.features.blocks import Shard, TrainingText
from tmcli.frozen import frozen
from tmcli.mining.keywords import prominence, weighted
from tmcli.mining.lookup import EXAMPLES
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.stages.job import Job
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.tokens import StoredTokens
from tmcli.stages.term_counts import Selection, TermCounts, count_terms, opening
from tmcli.text.folding import fold_all
from tmcli.text.tokens import Sequences

# In a longer list, rows name their examples and quote none.
_MOST_QUOTED = 1000
_QUOTE, _LEAD = 110, 35


@frozen
class Material:
    pipeline: Pipeline
    given: Sequence[Ref]
    selection: Selection
    scratch: Path
    # The model, or the exported file, that finds entities.
    tagger: str | None = None

    @classmethod
    @contextmanager
    def opened(cls, pipeline: Pipeline, given: Sequence[Ref] = (), where: Sequence[str] = ()) -> Iterator["Material"]:
        """Mining stores nothing, but builds the tokens if it needs them."""
        corpus = Corpus(pipeline.inputs(["corpus"], given)["corpus"].artifact)
        with TemporaryDirectory(prefix="tmcli-") as scratch:
            yield cls(pipeline, given, Selection.of(corpus, tuple(where)), Path(scratch))

    @property
    def corpus(self) -> Corpus:
        return self.selection.corpus

    @property
    def rows(self) -> Longs:
        return self.selection.rows

    @cached_property
    def _job(self) -> Job:
        inputs = {kind: link.artifact for kind, link in self.pipeline.inputs(["tokens"], self.given).items()}
        return Job(inputs, Draft(self.scratch), self.pipeline.workers)

    @cached_property
    def tokens(self) -> StoredTokens:
        return StoredTokens(self._job.inputs["tokens"])

    @cached_property
    def terms(self) -> TermCounts:
        """With a row for each selected document, empty ones too."""
        return self.words_in(None)

    def words_in(self, min_df: int | None) -> TermCounts:
        """Terms, and the words of a script without spaces, which no form or vocabulary maps to."""
        from tmcli.stages.mining.compounds import with_compounds

        return with_compounds(self._job, self.terms_in(min_df), min_df or 2)

    @cached_property
    def mentions(self) -> list[tuple[int, str, str]]:
        """Of entities; found once, however many of their types are asked for."""
        from tmcli.stages.mining.entities import mentions_of

        return mentions_of(self)

    def terms_in(self, min_df: int | None) -> TermCounts:
        terms = count_terms(self._job, self.selection, min_df, rows=self.rows)
        # A term is then spelled alike in every selection.
        return replace(terms, words=fold_all(terms.words, self.tokens.analyzer.language))

    def forms(self, places: Longs | None = None) -> Iterator[tuple[Sequences, Longs]]:
        """Shard by shard: all documents, or those at some ascending places, as forms of the lexicon; and the places."""
        places = np.arange(len(self.rows)) if places is None else places
        for shard, local in self.corpus.locate(self.rows[places]):
            piece = self.tokens.tokens(shard).take(local)
            yield Sequences(piece.forms[piece.sequences.ids], piece.sequences.offsets), places[: len(local)]
            places = places[len(local) :]

    def add_examples(self, rows: list[Json], places: Array | Sequence[Array], words: Sequence[str] = ()) -> list[Json]:
        """Give each row the ids of its places in the selection (-1 is none), and a quotation around its word."""
        if not isinstance(places, np.ndarray):
            groups, places = places, np.full((len(places), EXAMPLES), -1)
            for own, group in zip(places, groups, strict=True):
                own[: len(group)] = group
        return list(self.with_examples(rows, places, words))

    def with_examples(self, rows: Iterable[Json], places: Array, words: Sequence[str] = ()) -> Iterator[Json]:
        """As `add_examples`, for more rows than are worth holding. The corpus is read before the first is asked for."""
        is_there = places >= 0
        wanted, ids = np.flatnonzero(np.bincount(places[is_there])), np.empty(len(self.rows), object)
        ids[wanted] = self.corpus.values_at("id", self.rows[wanted])
        examples = runs_of(ids[places[is_there]], offsets_of(is_there.sum(axis=1)))
        is_quoted = len(places) <= _MOST_QUOTED
        texts = self.corpus.values_at("text", self.rows[places[:, 0].clip(0)]) if is_quoted else []

        def completed(number: int, row: Json, own: list[str]) -> Json:
            row["examples"] = own
            if is_quoted:
                row["example"] = quotation(texts[number], words[number] if words else "") if own else None
            return row

        return map(completed, count(), rows, examples)


def runs_of(values: Array, offsets: Longs) -> Iterator[list[Any]]:
    bounds = offsets.tolist()
    return map(values.tolist().__getitem__, map(slice, bounds, bounds[1:]))


def quotation(text: str, word: str = "") -> str:
    """A line of the text: around the word if it is there, or else the opening."""
    pattern = r"\s+".join(map(re.escape, word.split()))
    found = re.search(rf"\b{pattern}\b", text, re.I) or re.search(
        pattern[:-1] if word.isalpha() else pattern, text, re.I
    )
    start = text.find(" ", found.start() - _LEAD, found.start()) + 1 or found.start() if found else 0
    start *= bool(found and found.start() > _LEAD)
    line = "…" * (start > 0) + opening(text[start : start + 100 * _QUOTE])
    return line if len(line) <= _QUOTE else f"{line[: _QUOTE - 1]}…"


def frequencies_of(terms: TermCounts) -> Longs:
    """The number of documents that hold each term."""
    return np.sum([matrix.row_counts() for matrix, _ in terms.counts], axis=0, dtype=np.int64)  # type: ignore[no-any-return]


def keyword_scores(terms: TermCounts, *, common_too: bool = False) -> Doubles:
    """Each term's prominence; 0 for numbers, filler and, unless `common_too`, what is in most documents."""
    frequencies = frequencies_of(terms)
    scores = sum(prominence(weighted(matrix, frequencies, terms.counts.height)) for matrix, _ in terms.counts)
    is_kept = terms.is_subject if terms.is_subject.any() and not common_too else terms.is_readable
    return np.where(is_kept | ~is_kept.any(), scores, 0)


def text_of(corpus: Corpus, tokens: StoredTokens, rows: Longs, min_df: int, job: Job | Pipeline) -> TrainingText:
    """Some documents, for a feature type to be fitted to."""

    def load(shard: int, local: Longs) -> Shard:
        return tokens.shard(corpus, shard).take(local)

    return TrainingText(tokens.wording, [partial(load, *place) for place in corpus.locate(rows)], min_df, job.workers)
