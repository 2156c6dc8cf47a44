"""The three ways that `tmcli search` runs, and how each one's result is shown."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tmcli import feedback
from tmcli.cli.commands.search import render
from tmcli.cli.common import Common
from tmcli.cli.gating import CiFlags, GateFlags
from tmcli.cli.output import Marked, Output
from tmcli.cli.search_flags import BatchFlags, ScoringFlags, SingleFlags
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref
from tmcli.retrieval.measures import CUTOFFS, measure
from tmcli.retrieval.searcher import Searcher
from tmcli.retrieval.settings import Settings
from tmcli.retrieval.snippets import Snippet
from tmcli.stages.job import show_warnings
from tmcli.stages.options import SearchOptions
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.searching import single
from tmcli.stages.searching.opening import inputs_for, searcher_on
from tmcli.stages.stored.run import HITS, ScoresByQuery, read_scores, scores_table
from tmcli.writers.batches import rows_of

_TOP, _ALL = 10, sys.maxsize
_PER_QUERY = ["query", "ndcg@10", "map", "mrr", "p@10", "recall@100"]


@frozen
class Search:
    pipeline: Pipeline
    given: list[Ref]
    settings: Settings
    where: tuple[str, ...]
    top: int | None
    common: Common
    output: Path | None
    verbatim: bool

    def _searcher(self) -> Searcher:
        inputs = inputs_for(self.pipeline, self.given)
        return searcher_on(inputs, self.settings, self.where, self.pipeline.workers)

    def _show(self, batches: Iterable[dict[str, list[Any]]], columns: Sequence[str]) -> None:
        if self.output:
            from tmcli.writers.tables import write_table

            rows = write_table(self.output, batches, verbatim=self.verbatim)
            feedback.note(f"wrote {counted(rows, 'row')} to {self.output}")
        else:
            self.common.out.rows((row for batch in batches for row in rows_of(batch)), columns)

    def answer(self, text: str, flags: SingleFlags) -> None:
        searcher, is_count = self._searcher(), flags.count or flags.count_by
        question = single.Question(text, flags.like or (), flags.relevant or (), flags.irrelevant or ())
        answer = single.ask(searcher, question, self.top or (_ALL if is_count else _TOP))
        if flags.count_by:
            corpus = inputs_for(self.pipeline, self.given)["corpus"]
            counts = single.counts_by(corpus, single.documents_of(answer), flags.count_by)
            return self._show([counts], list(counts))
        if flags.count:
            return self._show([{"matches": [len(single.documents_of(answer))]}], ["matches"])
        hits, is_terminal = single.hits_of(searcher.index, answer), self.common.out.is_terminal and not self.output

        def cell(snippet: Snippet | None) -> Marked | str | None:
            if snippet is None:
                return None
            return Marked(snippet.text, snippet.matches) if is_terminal else snippet.text

        batch: dict[str, list[Any]] = {
            "id": [hit.id for hit in hits],
            "score": [hit.score for hit in hits],
            "title": [cell(hit.title) for hit in hits],
            "snippet": [cell(hit.snippet) for hit in hits],
        }
        if is_terminal and not any(batch["title"]):
            del batch["title"]
        if flags.explain:
            from tmcli.retrieval.explaining import explained

            batch["explanation"] = explained(searcher, answer)
        extra = {"matches": [hit.snippet.matches for hit in hits]} if self.common.json and not self.output else {}
        return self._show([batch | extra], list(batch))

    def run_batch(self, flags: BatchFlags) -> None:
        from tmcli.retrieval.query_files import read_queries
        from tmcli.stages.searching import batch

        if flags.run and self.output:
            raise InputError("--run and --output both name a file for the hits; give one")
        path = str(flags.queries)
        queries = read_queries(path, batch.text_in(path), flags.topic_field or ())
        found = batch.rounds(self._searcher(), queries, self.top or _TOP)
        if not flags.run:
            return self._show((piece.batch() for piece in found), ["query", "rank", "id", "score"])
        summary = batch.write_run(flags.run, found)
        if str(flags.run) not in ("-", "/dev/stdout"):
            (self.common.out.record if self.common.json else self.common.out.facts)(summary)
        return None

    def score(self, batch: BatchFlags, flags: ScoringFlags, gates: GateFlags, ci: CiFlags) -> None:
        from tmcli.writers.files import replacing_packed

        if self.output and batch.run and self.output == batch.run:
            raise InputError("--run and --output name the same file")
        options, out = self._scoring_options(batch, flags, gates), self.common.out
        ci.check(out, self.output or batch.run)
        gates.verdicts(measure([], {}, [*CUTOFFS, *options.cutoff]))  # A mistyped metric is refused at once.
        paths = [path for path in (batch.queries, batch.score, batch.qrels) if path]
        # A run is kept only where it can be made again.
        if all(map(os.path.isfile, paths)) and self.pipeline.project.names("corpus"):
            outcome = self.pipeline.run(
                "run", flags.name or DEFAULT, options, self.given, force=flags.force,
                accept=lambda summary: gates.passes(summary["metrics"]),
            )  # fmt: skip
            run = outcome.artifact
            if not outcome.built:
                feedback.note(f"{run.ref} is up to date")
            title, summary = str(run.ref), {"artifact": run.ref.short, "built": outcome.built, **outcome.summary}
            scores, lines = read_scores(run), [run.read(HITS)]
        else:
            title, (summary, scores, lines) = "run unsaved", self._score_in_passing(options, paths)
        if batch.run:
            with replacing_packed(batch.run) as file:
                file.writelines(lines)
        if flags.per_query or self.output:
            self._show([scores_table(scores)], _PER_QUERY)
        shown = self.output or batch.run
        if flags.per_query and not self.output:  # Its rows take the summary's place.
            out, shown = Output(), Path("-")
        ci.conclude(title, summary, gates.verdicts(summary["metrics"]), render, out, shown)

    def _scoring_options(self, batch: BatchFlags, flags: ScoringFlags, gates: GateFlags) -> SearchOptions:
        gated = [int(found[1]) for gate in gates.gates if (found := re.search(r"@([1-9]\d{0,8})$", gate.metric))]
        options = SearchOptions(
            **asdict(self.settings),
            queries=batch.queries,
            score=batch.score,
            qrels=str(batch.qrels),
            topic_field=tuple(batch.topic_field or ()),
            where=self.where,
            top=self.top,
            cutoff=tuple(sorted({*(flags.cutoff or ()), *gated} - set(CUTOFFS))),
        )
        return replace(options, relevance_level=flags.relevance_level or options.relevance_level)

    def _score_in_passing(self, options: SearchOptions, paths: list[str]) -> tuple[Json, ScoresByQuery, list[Any]]:
        from tmcli.stages.searching.batch import text_in
        from tmcli.stages.searching.scoring import score

        texts, lines = {path: text_in(path) for path in paths}, list[bytes]()
        scored = score(options, texts, self._searcher() if options.queries else None, lines.append)
        show_warnings(scored.summary)
        return scored.summary, scored.scores, lines
