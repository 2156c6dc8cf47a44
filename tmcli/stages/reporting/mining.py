"""A place for each subcommand of `tmcli mine`, with its default settings."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tmcli.clustering.points import sample_of
from tmcli.errors import InputError
from tmcli.phrasing import counted
from tmcli.report.blocks import Section, aside, notice
from tmcli.report.markup import Content, el, flattened
from tmcli.report.views import mined as view
from tmcli.report.wording import capital, written
from tmcli.stages.mining import associations, concordance, keywords, outliers, pages, pairs, phrases, trends
from tmcli.stages.mining.copies import CopyOptions, CopySearch
from tmcli.stages.mining.material import Material
from tmcli.stages.mining.settings import SetOptions
from tmcli.stages.reporting.subject import Subject, kept_notes
from tmcli.stages.tagging.mining import mine_relations, seed_pairs
from tmcli.stages.term_counts import Selection

# A sample has about this many tokens, and a number of documents between these bounds.
SAMPLED_TOKENS, FEWEST_SAMPLED, MOST_SAMPLED = 1_000_000, 500, 10_000
_TRENDS_EACH, _MOST_KEYED_CLASSES = 6, 200


def fill(subject: Subject, section: Section) -> None:
    lengths = subject.tokens.all_lengths
    most = min(max(int(SAMPLED_TOKENS / max(lengths.mean(), 1)), FEWEST_SAMPLED), MOST_SAMPLED)
    with Material.opened(subject.pipeline, subject.given) as whole:
        sample = whole
        if len(lengths) > most and not subject.request.full:
            sample = replace(whole, selection=Selection(whole.corpus, sample_of(np.arange(len(lengths)), most, 0)))
            told = (
                f"counts are of a random {most:,} of the {len(lengths):,} documents, except where a list says otherwise"
            )
            section.add(notice(f"{told}; `tmcli report --full` mines them all", ""))
        miner = _Miner(subject, section, whole, sample, subject.request.top)
        for name, (title, find) in miner.places().items():
            section.add(el("h3", title, el("code", f"tmcli mine {name}")))
            with subject.attempt(section, f"the {name}"), kept_notes() as notes:
                try:
                    found = [*flattened(find())] or [aside("None found.")]
                except InputError as error:
                    found, notes = [], [str(error)]
                # What they say of flags is for the command itself.
                told = " ".join(
                    f"{capital(note)}."
                    for note in dict.fromkeys(notes)
                    if "--top" not in note and "building" not in note
                )
                section.add(found, aside(told) if told else None)


class _Miner:
    def __init__(self, subject: Subject, section: Section, whole: Material, sample: Material, top: int) -> None:
        self._request, self._section, self._whole, self._sample, self._top = (
            subject.request,
            section,
            whole,
            sample,
            top,
        )

    def places(self) -> dict[str, tuple[str, Callable[[], Content]]]:
        return {
            "keywords": ("Keywords", self._keywords),
            "phrases": ("Phrases", self._phrases),
            "concordance": ("Concordance", self._concordance),
            "itemsets": ("Terms that occur together", self._itemsets),
            "rules": ("Association rules", self._rules),
            "trends": ("Trends", self._trends),
            "links": ("Links", self._links),
            "duplicates": ("Duplicates", self._duplicates),
            "outliers": ("Outliers", self._outliers),
            "relations": ("Relations", self._relations),
        }

    def _keywords(self) -> Content:
        if rows := keywords.keywords(self._sample, self._top):
            self._section.conclude(f"The leading keywords are {written([row['term'] for row in rows[:6]])}.")
        yield view.listing(rows, ("term", "documents", "count", "example"))
        truth = self._sample.corpus.truth
        if (
            not truth.task.is_tagging
            and 1 < np.count_nonzero(truth.take(self._sample.rows).class_sizes()) <= _MOST_KEYED_CLASSES
        ):
            yield view.keyness(keywords.keyness(self._sample, "label", self._top))

    def _phrases(self) -> Content:
        return view.listing(
            phrases.phrases(self._sample, self._top), ("phrase", "documents", "count", "npmi", "example")
        )

    def _concordance(self) -> Content:
        for word in self._request.words or [row["term"] for row in keywords.keywords(self._sample, 1)]:
            # A word that the user asks for may be rare.
            material = self._whole if self._request.words else self._sample
            yield el("h4", word, ", in all documents" * (material is not self._sample))
            yield view.concordance(concordance.concordance(material, word, self._top))

    def _itemsets(self) -> Content:
        rows = associations.itemsets(self._sample, SetOptions(), self._top)
        return view.listing(rows, ("terms", "count", "support", "lift", "example"))

    def _rules(self) -> Content:
        found = associations.rules(self._sample, SetOptions(), self._top)
        rows = [{**row, "then": ["label: " * (row["concludes"] == "label") + row["then"]]} for row in found]
        return view.listing(rows, ("if", "then", "count", "confidence", "lift", "p_value", "example"))

    def _trends(self) -> Content:
        rows = trends.trends(self._sample, min(self._top, _TRENDS_EACH))
        for row in [row for row in rows if row["kind"] == "burst"][:1]:
            when = " to ".join(dict.fromkeys([row["start"], row["end"]]))
            self._section.conclude(f"The greatest burst, {when}, is of {written(row['terms'][:4])}.")
        return view.trends(rows)

    def _links(self) -> Content:
        if (hypertext := pages.hypertext_of(self._whole.corpus, self._whole.rows)).links:
            rows = pages.pages(self._whole, hypertext, self._top)[0]
            return aside("Among all pages."), view.listing(
                rows, ("id", "title", "pagerank", "inlinks", "outlinks", "anchors")
            )
        rows = pairs.pairs(self._sample, top=self._top)[0]
        return view.listing(rows, ("first", "second", "count", "expected", "npmi", "example"))

    def _duplicates(self) -> Content:
        # A sample would part most copies from their originals.
        search = CopySearch(self._whole.selection, None, CopyOptions(), self._whole.pipeline.workers)
        spare = int(search.is_redundant.sum())
        yield aside(f"Among all documents: {counted(len(search.groups), 'group')} of copies, and {spare:,} to spare.")
        rows = [{**vars(group), "ids": group.ids[:3]} for group in search.described(search.groups[: self._top])]
        yield view.listing(rows, ("documents", "kind", "similarity", "ids", "text"))

    def _outliers(self) -> Content:
        return view.listing(outliers.outliers(self._sample, self._top), ("id", "score", "terms", "example"))

    def _relations(self) -> Content:
        if not self._request.pairs:
            return aside(
                "These grow from a few known pairs: `tmcli report --pair 'Boeing,Seattle' --pair 'Fiat,Turin'`."
            )
        whole, seeds = self._whole, seed_pairs(self._request.pairs, None)
        found = mine_relations(whole.corpus, whole.rows, seeds, None, 3, self._top, whole.pipeline.workers)
        rows = view.listing(found.pairs, ("first", "second", "confidence", "count", "sentence"))
        return aside(f"Among all documents, from: {'; '.join(self._request.pairs)}."), rows
