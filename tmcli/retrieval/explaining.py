"""Splits the scores of one query's hits into parts that add up to them."""

import numpy as np

from tmcli.retrieval.searcher import Answer, Searcher

Parts = dict[str, float]
# What is left of a score beside its terms; in brackets, which no term has.
_LENGTH, _NEARNESS, _MATCH = "(length)", "(nearness)", "(match)"


def explained(searcher: Searcher, answer: Answer) -> list[Parts]:
    settings, documents = searcher.settings, answer.hits.documents[0]
    documents = documents[documents >= 0]
    scores = answer.hits.scores[0, : len(documents)].tolist()
    if settings.rank == "dense":
        return [{"(meaning)": score} for score in scores]
    if answer.shares:
        return [{f"({side})": float(s[0, hit]) for side, s in answer.shares.items()} for hit in range(len(documents))]
    by_key = _by_concepts(searcher, answer) if settings.rank == "lsi" else _by_postings(searcher, answer)
    rest = _NEARNESS if settings.proximity else _MATCH
    if settings.rank == "likelihood" or settings.similarity == "euclidean":
        rest = _LENGTH
    elif settings.rank == "lsi":
        rest = "(feedback)"
    names = {key: searcher.index.vocabulary.shown(key) for key in {key for shares in by_key for key in shares}}
    found = []
    for score, shares in zip(scores, by_key, strict=True):
        parts = {names[key]: shares[key] for key in sorted(shares, key=lambda key: -shares[key])}
        left = score - sum(parts.values())
        found.append({**parts, rest: left} if abs(left) > 1e-4 * abs(score) else parts)
    return found


def _by_postings(searcher: Searcher, answer: Answer) -> list[dict[int, float]]:
    index, model, documents = searcher.index, searcher.model(answer.queries.bags), answer.hits.documents[0]
    found: list[dict[int, float]] = [{} for _ in documents[documents >= 0]]
    for number, places in index.by_segment(documents):
        postings, local = model.weigh(index.segment(number))[0], documents[places] - index.starts[number]
        for column, weight in zip(model.queries.columns.tolist(), model.queries.weights.tolist(), strict=True):
            run = slice(*postings.offsets[column : column + 2])
            _, hits, held = np.intersect1d(local, postings.documents[run], return_indices=True)
            for place, value in zip(places[hits].tolist(), postings.counts[run][held].tolist(), strict=True):
                found[place][int(model.queries.keys[column])] = weight * value
    return found


def _by_concepts(searcher: Searcher, answer: Answer) -> list[dict[int, float]]:
    from tmcli.retrieval.concepts import Concepts

    assert isinstance(searcher.space, Concepts)
    documents = answer.hits.documents[0]
    shares = (searcher.space.shares(answer.queries.bags, document) for document in documents[documents >= 0].tolist())
    return [dict(zip(keys.tolist(), values.tolist(), strict=True)) for keys, values in shares]
