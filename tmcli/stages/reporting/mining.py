"""A place for each subcommand of `tmcli mine`, with its default settings."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from tmcli.clustering.points import sample_of
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.report.blocks import Section, aside, notice
from tmcli.report.markup import Content, el, flattened
from tmcli.report.views import mined as view
from tmcli.report.wording import capital, written
from tmcli.stages.mining import associations, concordance, keywords, outliers, pages, pairs, phrases, trends
from tmcli.stages.mining.copies import CopyOptions, CopySearch
from tmcli.stages.mining.material import Material
from tmcli.stages.mining.settings import SetOptions
from tmcli.stages.reporting.request import Request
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
        finders = _Miner(subject.request, section, whole, sample).finders()
        for name, (title, meaning) in view.MINERS.items():
            section.add(el("h3", title, el("code", f"tmcli mine {name}")), aside(meaning))
            with subject.attempt(section, f"the {name}"):
                section.add(_found(finders[name]))


def _found(find: Callable[[], Content]) -> Content:
    """With the miner's notes, except those about a flag of its own command."""
    with kept_notes() as notes:
        try:
            found = [*flattened(find())]
        except InputError as error:  # The corpus lacks what it needs.
            return notice(str(error), "")
    told = " ".join(f"{capital(note)}." for note in dict.fromkeys(notes) if "--" not in note)
    return found or notice("none found", ""), aside(told) if told else None


@frozen
class _Miner:
    request: Request
    section: Section
    whole: Material
    sample: Material

    def finders(self) -> dict[str, Callable[[], Content]]:
        return {name: getattr(self, f"_{name}") for name in view.MINERS}

    def _keywords(self) -> Iterator[Content]:
        if rows := keywords.keywords(self.sample, self.request.top):
            self.section.conclude(f"The leading keywords are {written([row['term'] for row in rows[:6]])}.")
        yield view.listing(rows, ("term", "documents", "count", "example"))
        truth = self.sample.corpus.truth
        if (
            not truth.task.is_tagging
            and 1 < np.count_nonzero(truth.take(self.sample.rows).class_sizes()) <= _MOST_KEYED_CLASSES
        ):
            yield view.keyness(keywords.keyness(self.sample, "label", self.request.top))

    def _phrases(self) -> Content:
        return view.listing(
            phrases.phrases(self.sample, self.request.top), ("phrase", "documents", "count", "npmi", "example")
        )

    def _concordance(self) -> Iterator[Content]:
        for word in self.request.words or [row["term"] for row in keywords.keywords(self.sample, 1)]:
            # A word that the user asks for may be rare.
            material = self.whole if self.request.words else self.sample
            yield el("h4", word, ", in all documents" * (material is not self.sample))
            yield view.concordance(concordance.concordance(material, word, self.request.top))

    def _itemsets(self) -> Content:
        rows = associations.itemsets(self.sample, SetOptions(), self.request.top)
        return view.listing(rows, ("terms", "count", "support", "lift", "example"))

    def _rules(self) -> Content:
        found = associations.rules(self.sample, SetOptions(), self.request.top)
        rows = [{**row, "then": ["label: " * (row["concludes"] == "label") + row["then"]]} for row in found]
        return view.listing(rows, ("if", "then", "count", "confidence", "lift", "p_value", "example"))

    def _trends(self) -> Content:
        rows = trends.trends(self.sample, min(self.request.top, _TRENDS_EACH))
        for row in [row for row in rows if row["kind"] == "burst"][:1]:
            when = " to ".join(dict.fromkeys([row["start"], row["end"]]))
            self.section.conclude(f"The greatest burst, {when}, is about “{written(row['terms'][:1])}”.")
        return view.trends(rows)

    def _links(self) -> Content:
        if (hypertext := pages.hypertext_of(self.whole.corpus, self.whole.rows)).links:
            rows = pages.pages(self.whole, hypertext, self.request.top)[0]
            return aside("Among all pages."), view.listing(
                rows, ("id", "title", "pagerank", "inlinks", "outlinks", "anchors")
            )
        rows = pairs.pairs(self.sample, top=self.request.top)[0]
        return view.listing(rows, ("first", "second", "count", "expected", "npmi", "example"))

    def _duplicates(self) -> Iterator[Content]:
        # A sample would part most copies from their originals.
        search = CopySearch(self.whole.selection, None, CopyOptions(), self.whole.pipeline.workers)
        spare = int(search.is_redundant.sum())
        groups = counted(len(search.groups), "group")
        yield aside(f"Among all documents: {groups} of copies; {counted(spare, 'document')} could be dropped.")
        rows = [{**vars(group), "ids": group.ids[:3]} for group in search.described(search.groups[: self.request.top])]
        yield view.listing(rows, ("documents", "kind", "similarity", "ids", "text"))

    def _outliers(self) -> Content:
        return view.listing(outliers.outliers(self.sample, self.request.top), ("id", "score", "terms", "example"))

    def _relations(self) -> Content:
        if not self.request.pairs:
            return aside("None were given, as in `tmcli report --pair 'Boeing,Seattle' --pair 'Fiat,Turin'`.")
        whole, seeds = self.whole, seed_pairs(self.request.pairs, None)
        found = mine_relations(whole.corpus, whole.rows, seeds, None, 3, self.request.top, whole.pipeline.workers)
        rows = view.listing(found.pairs, ("first", "second", "confidence", "count", "sentence"))
        return aside(f"Among all documents, from: {'; '.join(self.request.pairs)}."), rows
