"""Why the model decides as it does."""

import numpy as np

from tmcli.arrays import Longs
from tmcli.project.artifact import Artifact
from tmcli.report.blocks import Section, aside, paragraph
from tmcli.report.markup import el
from tmcli.report.views import explanations as view
from tmcli.report.wording import percent, written
from tmcli.stages.explain import Explainer
from tmcli.stages.reporting.subject import Subject
from tmcli.stages.stored.evaluation import TAGGING_MISTAKES, Evaluation
from tmcli.stages.stored.model import holds_tagger, stored_tagger

_MISTAKES, _LONGEST_EXAMPLE, _MOST_TOKENS = 2, 50_000, 60


def fill(subject: Subject, section: Section) -> None:
    if (model := subject.model) is None:
        return
    if holds_tagger(model):
        _explain_tagger(subject, section, model)
        return
    explainer = Explainer(subject.project, model.ref.short, subject.pipeline.workers)
    overview = explainer.overview(subject.request.top)
    groups = {own.label or "Raise the prediction": own.terms for own in overview.classes}
    if len(overview.classes) == 1:
        (only,) = overview.classes
        groups[f"not {only.label}" if only.label else "Lower the prediction"] = only.against
    told = f"What each term, as a text by itself, adds to the score of {model.ref}."
    told += f" A {overview.learner} model has no weights, so in a longer text it may add more or less." * (
        not overview.exact
    )
    weights = {label: [(own.term, own.weight) for own in terms] for label, terms in groups.items()}
    section.add(el("h3", "The strongest terms"), aside(told), view.strongest(model.name, weights))
    section.add(view.structure(overview.structure))
    with subject.attempt(section, "single decisions"):
        _explain_decisions(subject, section, model, explainer)


def _explain_decisions(subject: Subject, section: Section, model: Artifact, explainer: Explainer) -> None:
    titles, rows = _examples(subject)
    kept = [
        pair for pair in zip(titles, explainer.documents_at(rows), strict=True) if len(pair[1].text) <= _LONGEST_EXAMPLE
    ]
    if not kept:
        return
    section.add(el("h3", "Single decisions"))
    for (title, document), found in zip(kept, explainer.explain([document for _, document in kept]), strict=True):
        said, reason = found.prediction, found.reasons[0]
        if isinstance(found.true, str) and found.true != said["label"] and found.true in explainer.model.classes:
            # Of a mistake, the question is why it was not the true class.
            reason = explainer.explain([document], 0, against=found.true)[0].reasons[0]
        answer = next(said[key] for key in ("label", "labels", "value") if key in said)
        facts = f"{written(found.id)} · true: {written(found.true)} · predicted: {written(answer)}"
        facts += f" ({percent(said['probability'])})" if said.get("probability") is not None else ""
        near = [(own.id, own.text, f"{written(own.true)} · cosine {own.similarity:.2f}") for own in found.neighbours]
        section.add(view.decision(model.name, title, facts, found.text, reason, near))


def _examples(subject: Subject) -> tuple[list[str], Longs]:
    """Held-out documents: one of middling loss among the better predicted, and the worst mistakes."""
    if isinstance(subject.evaluation, str) or not len((evaluation := Evaluation(subject.evaluation)).rows):
        return [], np.arange(0)
    scored = evaluation.scored
    good = np.flatnonzero(scored.errors <= (0 if scored.classes else np.median(scored.errors)))
    typical = good[np.argsort((scored.losses if scored.classes else scored.errors)[good], kind="stable")][
        len(good) // 2 :
    ][:1]
    worst = scored.mistakes()[:_MISTAKES]
    titles = ["A typical good prediction"][: len(typical)] + ["The worst mistake", "The next worst"][: len(worst)]
    return titles, evaluation.rows[np.concatenate([typical, worst])]


def _explain_tagger(subject: Subject, section: Section, model: Artifact) -> None:
    from tmcli.tagging.explaining import explain_tokens, strongest_features

    tagger, groups = stored_tagger(model), dict[str, list[tuple[str, float]]]()
    for row in strongest_features(tagger, subject.request.top):
        groups.setdefault(row["class"], []).append((row["feature"], row["weight"]))
    told = f"What speaks most for each class in {model.ref}. A number in brackets points to a neighbouring token."
    section.add(el("h3", "The strongest features"), aside(told), view.strongest(model.name, groups))
    # A tagger that reads further columns cannot tag a bare text.
    if tagger.features.columns or isinstance(evaluation := subject.evaluation, str):
        return
    short = [own for own in evaluation.read_json(TAGGING_MISTAKES) if len(own["text"].split()) <= _MOST_TOKENS]
    if short:
        section.add(el("h3", "Single decisions"), paragraph("The sentences with the most errors, tagged as raw text."))
    section.add(view.tagged(own["text"], explain_tokens(tagger, own["text"], top=3)) for own in short[:_MISTAKES])
