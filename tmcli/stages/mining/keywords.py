"""`tmcli mine keywords`: of the corpus, of each document, and of each group against the rest."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tmcli import feedback
from tmcli.arrays import owners
from tmcli.errors import InputError
from tmcli.mining.association import Tables
from tmcli.mining.keywords import weighted
from tmcli.mining.lookup import EXAMPLES, first_holders, sets_of
from tmcli.mining.ranking import best_entries, best_first
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.sparse import side_by_side
from tmcli.stages.mining.facets import facet, of_terms
from tmcli.stages.mining.material import Material, frequencies_of, keyword_scores
from tmcli.stages.mining.settings import TOP
from tmcli.stages.topic_shares import MOST_GROUPS

EACH = 10
# G² at p = 0.05.
_NOTABLE = 3.84
_ROWS_AT_ONCE = 20_000


def keywords(material: Material, top: int = TOP) -> list[Json]:
    terms = material.terms
    scores = keyword_scores(terms)
    columns = best_first(scores, top)[: np.count_nonzero(scores)]
    holders = of_terms(terms, columns).holders
    words, documents = [terms.words[column] for column in columns.tolist()], np.diff(holders.indptr).tolist()
    counts = np.bincount(owners(holders.indptr), holders.data, len(columns)).astype(np.int64).tolist()
    rows = [
        {"term": word, "score": score, "documents": held, "count": count}
        for word, score, held, count in zip(words, scores[columns].tolist(), documents, counts, strict=True)
    ]
    # The examples are the documents that use the word most.
    entries, offsets = best_entries(holders.indptr, holders.data, EXAMPLES)
    return material.add_examples(rows, [holders.indices[entries[a:b]] for a, b in pairwise(offsets)], words)


def document_keywords(material: Material, top: int = EACH) -> Iterator[Json]:
    """A row for each selected document, in order."""
    terms = material.words_in(1)
    counts, frequencies, words = terms.counts.whole(), frequencies_of(terms), np.array(terms.words, object)
    for start in range(0, len(counts), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(counts)))
        weights = weighted(counts.take(rows), frequencies, len(counts))
        entries, offsets = best_entries(weights.indptr, weights.data * terms.is_readable[weights.indices], top)
        names, scores = words[weights.indices[entries]].tolist(), weights.data[entries].astype(float).round(4).tolist()
        ids = material.corpus.values_at("id", material.rows[rows])
        for id_, (first, end) in zip(ids, pairwise(offsets.tolist()), strict=True):
            yield {"id": id_, "terms": names[first:end], "scores": scores[first:end]}


def keyness(material: Material, by: str, top: int = EACH) -> list[Json]:
    """For each group, the terms that it uses more than the other grouped documents do."""
    groups, terms = facet(material, by), material.terms
    sizes = np.diff(groups.holders.indptr)
    if not 2 <= (filled := np.count_nonzero(sizes)) <= MOST_GROUPS:
        raise InputError(f"--by {by} gives {counted(filled, 'group')}; it takes from 2 to {MOST_GROUPS:,} to compare")
    counts, grouped = terms.counts.whole(), np.flatnonzero(np.diff(groups.counts.indptr))
    if ungrouped := len(counts) - len(grouped):
        feedback.note(f"left out {counted(ungrouped, 'document')} with no {groups.name}")
    members = groups.holders.indices, groups.holders.indptr
    uses, holding = counts.sum_rows(*members), counts.sum_rows(*members, presence=True)
    group_of, overall = owners(uses.indptr), counts.take(grouped).column_sums().astype(np.float64)
    lengths = np.bincount(group_of, uses.data, len(uses))
    tables = Tables.of(uses.data, lengths[group_of], overall[uses.indices], max(overall.sum(), 1))
    # One document that keeps repeating a word does not speak for its group.
    is_shared = holding.data >= np.where(sizes > 3, np.maximum(sizes / 100, 2), 1)[group_of]
    is_key = is_shared & terms.is_readable[uses.indices] & (tables.log_likelihood >= _NOTABLE)
    entries = best_entries(uses.indptr, tables.log_likelihood * is_key, top)[0]
    if not len(entries):
        feedback.note(f"no term sets one {groups.name} apart from the rest")
    tables, columns = tables.take(entries), uses.indices[entries]
    elsewhere = (tables.second - tables.both).clip(0.5) / (tables.total - tables.first).clip(1)
    ratios, words = np.log2(tables.both / tables.first / elsewhere), [terms.words[c] for c in columns.tolist()]
    rows = [
        {
            "group": groups.values[group_of[entry]],
            "term": words[place],
            "count": int(tables.both[place]),
            "documents": int(holding.data[entry]),
            "log_ratio": float(ratios[place]),
            "log_likelihood": float(tables.log_likelihood[place]),
        }
        for place, entry in enumerate(entries.tolist())
    ]
    pairs = sets_of(np.column_stack([columns, counts.width + group_of[entries]]))
    return material.add_examples(rows, first_holders(side_by_side([counts, groups.counts]).transposed(), pairs), words)
