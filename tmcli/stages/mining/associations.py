"""`tmcli mine itemsets` and `rules`: terms that occur together, in documents or in sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array, Longs, owners
from tmcli.frozen import frozen
from tmcli.mining.itemsets import Itemsets, mine_itemsets
from tmcli.mining.lookup import first_holders
from tmcli.mining.ranking import best_first, varied
from tmcli.mining.rules import derive_rules
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.sparse import Csr, count_ids, side_by_side, top_to_bottom
from tmcli.stages.mining.material import Material, keyword_scores, runs_of
from tmcli.stages.mining.settings import MAX_SIZE, MOST_SETS, TOP, SetOptions
from tmcli.stages.term_counts import MOST_TERMS
from tmcli.text.tokens import Sequences

# Keywords are taken from the top until a transaction holds this many on average.
_KEYWORDS_EACH = 30
_OVERVIEW_SETS, _TRIAL_ROWS = 100_000, 4000
_OVERVIEW_P = 0.001


@frozen
class _Transactions:
    matrix: Csr
    names: list[str]
    # Each one's place in the selection.
    documents: Longs

    def with_examples(self, material: Material, rows: Iterable[Json], sets: Sequences) -> Iterator[Json]:
        holders = first_holders(self.matrix.transposed(), sets, material.pipeline.workers)
        places = np.where(holders >= 0, self.documents[holders], -1)
        places[:, 1:][places[:, 1:] == places[:, :-1]] = -1
        return material.with_examples(rows, places, np.array(self.names, object)[sets.ids[sets.offsets[:-1]]].tolist())

    def named(self, sets: Sequences, *, in_order: bool = False) -> Iterator[list[str]]:
        """Each set's names, as it has them or `in_order`."""
        words, ids = np.array(self.names, object), sets.ids.astype(np.int64)
        if in_order:
            order = np.argsort(words)
            ids = order[np.sort(owners(sets.offsets) << 32 | np.argsort(order)[ids]) & 0xFFFFFFFF]
        return runs_of(words[ids], sets.offsets)


def _transactions(material: Material, options: SetOptions) -> _Transactions:
    by_document = options.unit == "document"
    takes_all = (options.items or ("keywords" if options.is_overview else "terms")) == "terms"
    count = material.words_in if by_document and not takes_all else material.terms_in
    terms = count(options.support_among(len(material.rows)) if by_document else 1)
    if len(terms.words) == MOST_TERMS:
        feedback.note(f"only the {MOST_TERMS:,} commonest terms are items")
    matrix, documents = terms.counts.whole(), np.arange(len(material.rows))
    if not by_document:
        from tmcli.mining.sentences import Sentences

        sentences, pieces, places = Sentences(material.tokens.lexicon), [], []
        for forms, rows in material.forms():
            starts = sentences.starts(forms)
            bounds = np.append(starts, len(forms.ids))
            pieces.append(count_ids([terms.column_of_form[forms.ids]], [matrix.width], bounds))
            places.append(rows[np.searchsorted(forms.offsets, starts, "right") - 1])
        matrix, documents = top_to_bottom(pieces), np.concatenate(places)
    if takes_all:
        return _Transactions(matrix, terms.words, documents)
    scores = keyword_scores(terms)
    ranked = best_first(scores, 0)[: np.count_nonzero(scores)]
    # A few documents have too few sets to need a limit, and its cut would fall among equals.
    kept = ranked[np.cumsum(matrix.row_counts()[ranked]) <= _KEYWORDS_EACH * max(len(matrix), 20)]
    return _Transactions(matrix.keep_columns(kept), [terms.words[column] for column in kept.tolist()], documents)


def _mined(material: Material, matrix: Csr, options: SetOptions, kind: str) -> Itemsets:
    support = options.support_among(len(matrix))
    size = options.max_size or (MAX_SIZE if kind == "frequent" else None)
    most = options.max_sets or (_OVERVIEW_SETS if options.is_overview else MOST_SETS)
    workers = material.pipeline.workers
    if options.is_overview and (step := len(matrix) // _TRIAL_ROWS) > 1:
        # A sample finds out at less cost how far the support has to rise.
        start = -(-support // step)
        reached = mine_itemsets(matrix.take(np.arange(0, len(matrix), step)), start, size, kind, most, workers).support
        support = support if reached == start else reached * step
    # A bound that the user gave is the last to yield.
    modest = MAX_SIZE - 1 if size and not options.max_size and not options.is_overview else None
    found = mine_itemsets(matrix, support, size, kind, most, workers, modest)
    feedback.note(f"{counted(len(matrix), options.unit)}, {counted(matrix.width, 'item')}, support {found.support:,}")
    cuts = [f"support {found.support:,}"] * (found.support > support)
    longest = size or int(np.diff(matrix.indptr).max(initial=0))
    cuts += [f"{counted(found.max_size, 'term')} a set"] * (found.max_size < longest)
    if cuts and (not options.is_overview or options.max_size):
        feedback.note(
            f"the search was cut to {' and '.join(cuts)}, since there are over {most:,} sets to examine;"
            " raise --max-sets, or lower --max-size"
        )
    elif size and not options.max_size and not options.is_overview and (found.sizes == size).any():
        feedback.note(f"the search was cut at {size} terms a set, and larger ones may be frequent; raise --max-size")
    return found


def _say_how_many(shown: int, found: int, noun: str) -> None:
    if not found:
        feedback.note(f"no {noun} meets the bounds; try a lower --min-support")
    elif shown < found:
        feedback.note(f"the list is cut to {shown:,} of {counted(found, noun)}; --top 0 lists all")


def itemsets(material: Material, options: SetOptions, top: int = TOP) -> list[Json]:
    return list(each_itemset(material, options, top))


def each_itemset(
    material: Material, options: SetOptions, top: int, kind: str = "frequent", min_size: int | None = None
) -> Iterator[Json]:
    """The commonest first; in an overview, those that most exceed chance, without near repeats."""
    transactions = _transactions(material, options)
    total, found = len(transactions.matrix), _mined(material, transactions.matrix, options, kind)
    found = found.take(np.flatnonzero(found.sizes >= (min_size or 1 + (options.is_overview and options.max_size != 1))))
    log_shares = np.log(transactions.matrix.row_counts().clip(1) / max(total, 1))
    chance = np.bincount(owners(found.sets.offsets), log_shares[found.sets.ids], len(found.counts))
    log_lifts = np.log(found.counts / max(total, 1)) - chance
    if options.is_overview:
        order = varied(found.sets, found.counts * log_lifts, top)
    else:
        order = np.lexsort((found.sizes, -found.counts))[: top or None]
    _say_how_many(len(order), len(found.counts), "set")
    found, lifts = found.take(order), np.exp(log_lifts[order].clip(max=700))
    rows = (
        {"terms": terms, "count": count, "support": count / total, "lift": lift}
        for terms, count, lift in zip(
            transactions.named(found.sets, in_order=True), found.counts.tolist(), lifts.tolist(), strict=True
        )
    )
    return transactions.with_examples(material, rows, found.sets)


def rules(
    material: Material,
    options: SetOptions,
    top: int = TOP,
    *,
    conclude: str = "any",
    min_confidence: float = 0.5,
    max_p: float | None = None,
    keep_redundant: bool = False,
) -> Iterator[Json]:
    """The most significant first. A rule concludes one "term" or one "label"."""
    transactions = _transactions(material, options)
    terms = len(transactions.names)
    if conclude == "label" or (conclude == "any" and material.corpus.truth.classes):
        from tmcli.stages.mining import facets

        labels = facets.labels(material)
        matrix = side_by_side([transactions.matrix, labels.counts.take(transactions.documents)])
        transactions = replace(transactions, matrix=matrix, names=[*transactions.names, *labels.values])
        if conclude == "label":
            # A document whose labels are unknown is no case against a rule.
            known = np.flatnonzero(material.corpus.truth.known[material.rows][transactions.documents])
            transactions = replace(transactions, matrix=matrix.take(known), documents=transactions.documents[known])
    matrix, is_term = transactions.matrix, np.arange(transactions.matrix.width) < terms
    may_conclude = is_term | (conclude == "any") if conclude != "label" else ~is_term
    if conclude == "any" and not material.corpus.truth.known[material.rows].all() and not is_term.all():
        feedback.note("some documents have no label, so rules about labels are left to --conclude label")
        may_conclude = is_term
    found = _mined(material, matrix, options, "frequent")
    derived = derive_rules(found, max(len(matrix), 1), may_conclude, is_term, min_confidence, prune=not keep_redundant)
    log_p = derived.tables.log_p
    is_modest = options.is_overview and len(matrix) >= 100
    kept = np.flatnonzero(log_p <= np.log(max(max_p if max_p is not None else _OVERVIEW_P if is_modest else 1, 1e-320)))
    passing = Itemsets(derived.items, derived.tables.both.astype(np.int32), found.support, found.max_size).take(kept)
    chosen = varied(passing.sets, -log_p[kept], top) if options.is_overview else best_first(-log_p[kept], top)
    _say_how_many(len(chosen), len(kept), "rule")
    items, tables = passing.take(chosen).sets, derived.tables.take(kept[chosen])
    measures: dict[str, Array] = {
        "concludes": np.where(is_term[items.ids[items.offsets[1:] - 1]], "term", "label"),
        "count": tables.both.astype(np.int64),
        "support": tables.both / tables.total,
        "confidence": tables.both / tables.first,
        "lift": tables.lift,
        "p_value": np.exp(log_p[kept[chosen]]),
        "log_likelihood": tables.log_likelihood,
    }
    rows = (
        {"if": sorted(names[:-1]), "then": names[-1], **dict(zip(measures, values, strict=True))}
        for names, *values in zip(transactions.named(items), *(m.tolist() for m in measures.values()), strict=True)
    )
    return transactions.with_examples(material, rows, items)
