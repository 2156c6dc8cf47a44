"""Why a tagger says what it says."""

from typing import Any

import numpy as np

from tmcli.tagging.passages import Cells
from tmcli.tagging.tagger import Tagger


def strongest_features(tagger: Tagger, top: int = 10) -> list[dict[str, Any]]:
    """For each class, the features that speak most for it against the rest: `class`, `feature` and `weight`.

    A type of span has the weight of the best of its four states.
    """
    weights, rows = tagger.chain.weights[:, : tagger.chain.states], []
    mean = weights.mean(axis=1)
    for number, name in enumerate(tagger.classes):
        own = weights[:, 4 * number + 1 : 4 * number + 5].max(axis=1) if tagger.has_spans else weights[:, number]
        lead = own - mean
        best = np.argpartition(-lead, min(top, len(lead) - 1))[:top]
        for feature in sorted(best[lead[best] > 0].tolist(), key=lambda n: (-lead[n], n)):
            rows.append(
                {"class": name, "feature": tagger.features.name(feature), "weight": round(float(lead[feature]), 4)}
            )
    return rows


def explain_tokens(
    tagger: Tagger, text: str, cells: Cells | None = None, top: int = 5, against: str | None = None
) -> list[dict[str, Any]]:
    """A row for each token: `token`, `start`, `end`, `tag`, `label`, its `state` and that one's `probability`.

    `rival` is the state that its features like best of another class, or of `against`, and `features` are those
    that weigh most between the two.
    `cells` are as for `Tagger.predict`, for this one text.
    """
    passages, chain, states = tagger.passages([text], cells), tagger.chain, tagger.states
    tags = tagger.tag(passages).marks.tags
    if not tags:
        return []
    scores = chain.scores(table := tagger.features.of(passages))
    path = chain.best(scores, passages.sentences, tagger.settings.get("outside_penalty") or 0.0)
    shares, rows = chain.probabilities(scores, passages.sentences, path)[0], []
    labels = [None, *(name for name in tagger.classes for _ in range(4))] if tagger.has_spans else [*tagger.classes]
    classes = np.array([-1 if label is None else tagger.classes.index(label) for label in labels])
    for token, (state, (start, end)) in enumerate(zip(path.tolist(), passages.bounds.tolist(), strict=True)):
        is_asked = against is not None and labels[state] != against
        is_rival = classes == tagger.classes.index(str(against)) if is_asked else classes != classes[state]
        rival = int(np.where(is_rival, scores[token, : len(states)], -np.inf).argmax())
        leads = chain.weights[table[token], state] - chain.weights[table[token], rival]
        features = [
            {"feature": tagger.features.name(int(table[token, slot])), "weight": round(float(leads[slot]), 4)}
            for slot in np.argsort(-np.abs(leads), kind="stable")[:top]
            if leads[slot]
        ]
        where = {"token": passages.forms[token], "start": start, "end": end}
        verdict = {"tag": tags[token], "state": states[state], "probability": round(float(shares[token]), 6)}
        rows.append({**where, **verdict, "label": labels[state], "rival": states[rival], "features": features})
    return rows
