"""The dated documents of a selection, and the series of what they hold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array, Bools, Doubles, Longs, owners
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.mining import calendar
from tmcli.mining.lookup import EXAMPLES
from tmcli.mining.series import Series
from tmcli.phrasing import counted, listed
from tmcli.sparse import Csr, side_by_side
from tmcli.stages.mining import facets
from tmcli.stages.mining.facets import Facet
from tmcli.stages.mining.material import Material

MOST_PERIODS = 4000
_MOST_VALUES = 500


@frozen
class Timeline:
    """Its subjects are the values of some facets, one after another."""

    material: Material
    dates: Array
    facets: list[Facet]

    @classmethod
    def of(cls, material: Material, of: Sequence[str], words: Sequence[str]) -> "Timeline":
        dates = facets.dates_of(material, "`mine trends`")
        if undated := int(np.isnat(dates).sum()):
            feedback.note(f"left out {counted(undated, 'document')} with no date")
        if (is_stray := calendar.strays(dates)).any():
            example = dates[is_stray][0].astype("datetime64[D]")
            feedback.note(f"left out {counted(int(is_stray.sum()), 'document')} dated far from the rest, as {example}")
            dates = np.where(is_stray, np.datetime64("NaT"), dates)
        if not of and not words:
            of = [
                "terms",
                *["label"] * bool(material.corpus.truth.classes),
                *["cluster"] * facets.has_clusters(material),
            ]
        found = [facets.facet(material, name, common_too=True) for name in dict.fromkeys(of)]
        found = [one if one.name == "term" else one.commonest(_MOST_VALUES) for one in found]
        return cls(material, dates, [*([_named_terms(material, words)] if words else []), *found])

    @cached_property
    def subjects(self) -> list[tuple[str, str]]:
        return [(one.name, value) for one in self.facets for value in one.values]

    @cached_property
    def is_textual(self) -> Bools:
        return np.array([one.is_textual for one in self.facets for _ in one.values], bool)

    @cached_property
    def holders(self) -> Csr:
        return side_by_side([one.counts for one in self.facets]).transposed()

    def periods(self, period: str) -> tuple[Longs, Longs]:
        """The periods that have documents, and each document's place among them: one past the last if undated."""
        is_dated = ~np.isnat(self.dates)
        times, of_dated = np.unique(calendar.numbered(self.dates[is_dated], period), return_inverse=True)
        places = np.full(len(self.dates), len(times))
        places[is_dated] = of_dated
        return times, places

    def series(self, period: str) -> Series:
        (times, places), holders = self.periods(period), self.holders
        rows, width, uses = owners(holders.indptr), len(times) + 1, holders.data.astype(np.float64)
        counts = np.bincount(rows * width + places[holders.indices], uses, len(holders) * width)

        def exposure(one: Facet) -> Doubles:
            material = self.material
            sizes = material.tokens.all_lengths[material.rows] if one.is_textual else np.diff(one.counts.indptr) > 0
            return np.tile(np.bincount(places, sizes, width)[:-1].astype(np.float64), (len(one.values), 1))

        clumping = np.bincount(rows, uses**2, len(holders)).clip(1) / np.bincount(rows, uses, len(holders)).clip(1)
        table = counts.reshape(-1, width)[:, :-1].astype(np.float64)
        sizes = [len(one.values) for one in self.facets]
        exposures = np.concatenate([*map(exposure, self.facets)])
        # A label that many documents have varies less than a rare one: it is binomial.
        clumping *= (1 - table.sum(axis=1) / exposures.sum(axis=1).clip(1)).clip(0.5)
        return Series(period, times, table, exposures, clumping, np.repeat(sizes, sizes))

    def documents(self, subject: int, period: str = "", times: Array | None = None) -> Longs:
        """Those that hold a subject, within some periods if any are given; the ones that use it most first."""
        row = self.holders.take(np.array([subject]))
        places = row.indices[np.argsort(-row.data, kind="stable")].astype(np.int64)
        places = places[~np.isnat(self.dates[places])]
        return places if times is None else places[np.isin(calendar.numbered(self.dates[places], period), times)]

    def examples(self, subjects: Sequence[int], documents: Longs) -> Longs:
        """Of some documents, those that hold most of the subjects."""
        held = np.bincount(self.holders.take(np.array(subjects)).indices, minlength=len(self.dates))
        return documents[np.argsort(-held[documents], kind="stable")[:EXAMPLES]]


def _named_terms(material: Material, words: Sequence[str]) -> Facet:
    terms = material.terms_in(1)
    analyzer = replace(terms.vocabulary.analyzer, strip=())
    counts = replace(terms.vocabulary, analyzer=analyzer).count(words)
    if several := [word for word in words if len(analyzer.tokenize([word])[0].sequences.ids) > 1]:
        raise InputError(f"trends follow single words, unlike {listed(several)}; give each word by itself")
    if missing := [word for word, size in zip(words, np.diff(counts.indptr), strict=True) if not size]:
        feedback.note(f"left out {listed(missing)}: a stop word, or in no document")
    columns = np.array([*dict.fromkeys(counts.indices.tolist())], np.int64)
    return facets.of_terms(terms, columns)
