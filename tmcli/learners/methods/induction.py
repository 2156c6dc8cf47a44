"""Learns a list of rules from the terms that go with each class, by covering its documents one rule at a time."""

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Longs, offsets_of
from tmcli.frozen import frozen
from tmcli.learners.examples import Examples
from tmcli.learners.rule_lists import rule_list
from tmcli.learners.shapes.rules import Conditions, Conjunction, Rules
from tmcli.learners.tables import Table, telling_columns
from tmcli.parameters import Settings
from tmcli.sparse import Csr

# A rule starts with this many documents' worth of the class's base rate, so that a broad one beats a lucky one.
_DOUBT = 4.0
# What each further term must add to a rule's estimated precision.
_COST_OF_A_TERM = 0.04


@frozen
class _Found:
    precision: float
    conjunction: Conjunction
    # The documents that it holds for, among those that were left.
    rows: Longs


def rules(examples: Examples, settings: Settings) -> Rules:
    truth, vectors = examples.truth, Table.of(examples).vectors
    holders, telling = _without_zeros(vectors).transposed(), telling_columns(examples, settings["features"])

    def for_class(label: int) -> list[tuple[float, Conjunction, int]]:
        columns = telling(label)
        found = _Coverer(holders.take(columns), examples.signs(label) > 0, settings).cover()
        return [(rule.precision, [(int(columns[term]), w) for term, w in rule.conjunction], label) for rule in found]

    by_class = examples.workers.each(for_class, range(len(truth.classes)), "Finding rules")
    ranked = sorted((rule for found in by_class for rule in found), key=lambda rule: -rule[0])
    conditions = Conditions.of([conjunction for _, conjunction, _ in ranked], vectors.width)
    labels = np.array([label for *_, label in ranked], np.int32)
    if truth.task.is_single_label:
        # In the list, a rule sees only what earlier ones leave, and may no longer be worth having.
        first = conditions.first_matches(vectors)
        is_right = np.append(labels, -1)[first] == truth.ids
        right, reached = (np.bincount(first, counted, len(labels) + 1)[:-1] for counted in (is_right, None))
        kept = np.flatnonzero((right >= settings["support"]) & (right >= settings["confidence"] * reached))
        conditions, labels = Conditions(conditions.table.take(kept)), labels[kept]
    return rule_list(conditions, labels, vectors, truth)


class _Coverer:
    def __init__(self, holders: Csr, members: Bools, settings: Settings) -> None:
        """`holders` has a row of documents for each term."""
        self._holders, self._terms = holders, holders.transposed()
        self._members, self._settings, self._base_rate = members, settings, float(members.mean())

    def cover(self) -> list[_Found]:
        found: list[_Found] = []
        is_left = np.ones(len(self._members), bool)
        hits, misses = self._counts(np.flatnonzero(is_left))
        while len(found) < self._settings["rules"] and (hits >= self._settings["support"]).any():
            precisions = self._precisions(hits, misses)
            # The surest term, and the one with the most to gain from a second.
            starts = {int(precisions.argmax()), int((hits * (precisions - self._base_rate)).argmax())}
            best = max((self._grown(term, precisions[term], is_left) for term in sorted(starts)), key=_worth)
            is_hit = self._members[best.rows]
            if is_hit.sum() < self._settings["support"] or is_hit.mean() < self._settings["confidence"]:
                break
            found.append(best)
            is_left[best.rows[is_hit]] = False
            hits = hits - self._terms.row_counts(best.rows[is_hit])
        return found

    def _grown(self, term: int, precision: float, is_left: Bools) -> _Found:
        rows = self._documents(term)
        best = rule = _Found(precision, [(term, True)], rows[is_left[rows]])
        while len(rule.conjunction) < self._settings["terms"]:
            hits, misses = self._counts(rule.rows)
            all_hits = int(self._members[rule.rows].sum())
            all_misses = len(rule.rows) - all_hits
            precisions = self._precisions(np.array([all_hits - hits, hits]), np.array([all_misses - misses, misses]))
            wanted, term = divmod(int(precisions.argmax()), len(hits))
            if precisions[wanted, term] <= rule.precision:
                break
            holds = np.zeros(len(is_left), bool)
            holds[self._documents(term)] = True
            rows = rule.rows[holds[rule.rows] == wanted]
            rule = _Found(precisions[wanted, term], [*rule.conjunction, (term, bool(wanted))], rows)
            best = max(best, rule, key=_worth)
        return best

    def _documents(self, term: int) -> Longs:
        return self._holders.indices[self._holders.indptr[term] : self._holders.indptr[term + 1]].astype(np.int64)

    def _counts(self, rows: Longs) -> tuple[Array, Array]:
        """For each term, the members and the others among these rows that hold it."""
        is_hit = self._members[rows]
        return self._terms.row_counts(rows[is_hit]), self._terms.row_counts(rows[~is_hit])

    def _precisions(self, hits: Array, misses: Array) -> Doubles:
        estimates = (hits + _DOUBT * self._base_rate) / (hits + misses + _DOUBT)
        return np.where(hits >= self._settings["support"], estimates, 0)


def _worth(rule: _Found) -> float:
    return rule.precision - _COST_OF_A_TERM * len(rule.conjunction)


def _without_zeros(vectors: Csr) -> Csr:
    kept = vectors.data > 0
    return Csr(offsets_of(kept)[vectors.indptr], vectors.indices[kept], vectors.data[kept], vectors.width)
