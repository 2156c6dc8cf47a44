"""The models side by side, and their evaluations."""

from collections.abc import Iterator
from functools import partial

from tmcli.errors import InputError
from tmcli.learners.registry import ONE_CLASS
from tmcli.phrasing import counted
from tmcli.project.artifact import Artifact
from tmcli.readers.options import ReadOptions
from tmcli.report.blocks import Section, aside, columns, fold, notice, records, titled
from tmcli.report.markup import Content, el
from tmcli.report.views import scores
from tmcli.report.views.predictions import Predictions
from tmcli.stages.compare import Request, compare
from tmcli.stages.judging.mistakes import mistakes
from tmcli.stages.reporting.subject import Subject
from tmcli.stages.status import DAMAGED
from tmcli.stages.stored.evaluation import TAGGING_MISTAKES, Evaluation, learning_curve_of
from tmcli.truth import Task

_MOST_RANKED, _MOST_EVALUATIONS = 12, 8
# Documents quoted behind the cells of the first evaluation, and of each other.
_QUOTED_FIRST, _QUOTED_OTHERS = 1500, 250
_SMALL_MATRIX = 8


def fill(subject: Subject, section: Section) -> None:
    damaged = (entry for entry in subject.status.entries if entry.ref.kind == "model" and entry.state == DAMAGED)
    section.add(notice(f"left out: {entry.reason}", "bad") for entry in damaged)
    if (model := subject.model) is None:
        return
    models = subject.artifacts("model")
    models += [] if any(own.ref == model.ref for own in models) else [model]
    section.add(el("h3", "Leaderboard") if models[1:] else None, subject.stale(*models))
    with subject.attempt(section, "the leaderboard"):
        _rank(subject, section, model, models)
    ranking, section.takeaways = section.takeaways, []
    stored = subject.artifacts("evaluation")
    section.add(el("h3", f"Model {model.ref.short}"), aside(_described(model)))
    with subject.attempt(section, f"the scores of {model.ref}"):
        if isinstance(first := subject.evaluation, str):
            section.add(notice(f"it has no scores: {first}"))
        else:
            if first not in stored:
                section.add(aside("It has no stored evaluation, so it was scored for this report."))
            stored = [own for own in stored if own != first]
            scores.conclude(section, str(model.ref) + ", which is stale," * bool(subject.stale(model)), first.summary)
            section.add(_evaluation(subject, first, model.name, 0))
    section.takeaways += ranking
    if stored:
        section.add(el("h3", "Other evaluations"))
    for number, other in enumerate(stored[:_MOST_EVALUATIONS], 1):
        with subject.attempt(section, str(other.ref)):
            title = f"{other.name}: {other.origin.inputs['model'].exact('model')} on {scores.scored_on(other.summary)}"
            section.add(fold(title, subject.stale(other), _evaluation(subject, other, other.name, number)))
    if left := stored[_MOST_EVALUATIONS:]:
        section.add(
            aside(f"Not shown: {counted(len(left), 'more evaluation')}. `tmcli report --model NAME` picks one.")
        )


def _described(model: Artifact) -> str:
    summary = model.summary
    sizes = f"{counted(summary['documents'], 'document')} and {counted(summary['features'], 'feature')}"
    return f"Trained with `{summary['flags']}` on {sizes} ({', '.join(summary['types'])})."


def _rank(subject: Subject, section: Section, lead: Artifact, models: list[Artifact]) -> None:
    def kind(model: Artifact) -> tuple[object, bool]:
        task = Task(model.summary["task"])
        return task.is_single_label or task, model.summary["learner"] == ONE_CLASS

    if len(models) < 2:
        return
    alike = [own for own in models if kind(own) == kind(lead) and own.summary["task"] != Task.UNLABELLED]
    ranked = sorted(alike, key=lambda own: (not own.origin.promoted_from, own.ref != lead.ref))[:_MOST_RANKED]
    if ranked[1:] and (part := subject.part_for(ranked)):
        # A version is never rebuilt.
        names = {own.ref.short: own.ref.short for own in ranked}
        try:
            found = compare(subject.pipeline, Request(names, None, part, (), ReadOptions(), (), 0))
        except InputError as error:
            section.add(notice(f"there is no ranking: {error}"))
        else:
            section.add(scores.leaderboard(found.summary, "leaderboard", found.flipped))
            section.conclude(scores.ranking_sentence(found.summary))
    if others := [own.ref.short for own in models if own not in ranked]:
        section.add(aside(f"Not ranked, being of another kind or past the first {_MOST_RANKED}: {', '.join(others)}."))
    rows = [{"name": own.ref.short, **own.summary} for own in models]
    section.add(fold("How each was trained", records(rows, ("name", "flags", "types", "features", "documents"))))


def _evaluation(subject: Subject, artifact: Artifact, name: str, number: int) -> Iterator[Content]:
    summary, top = artifact.summary, subject.request.top
    task, metrics, curve = Task(summary["task"]), scores.metric_table(summary), summary.get("curve")
    by_class = partial(scores.class_table, "Classes, the weakest first", summary.get("classes", {}))
    yield scores.opening(summary)
    if task.is_tagging:
        yield columns(
            metrics, el("div", by_class({}), scores.class_table("Relations", summary.get("relations", {}), {}))
        )
        yield titled("The commonest errors", records(summary["confusions"]))
        worst = artifact.read_json(TAGGING_MISTAKES)[:top]
    else:
        evaluation = Evaluation(artifact)
        corpus = subject.corpus_of(artifact)
        shown = Predictions(name, f"e{number}", evaluation.scored, lambda places: evaluation.documents(places, corpus))
        if task is Task.REGRESSION:
            yield columns(shown.against_targets(), metrics)
        elif task is Task.MULTI_LABEL:
            yield by_class(shown.errors_by_class()), aside("Click a count of errors to read the documents.")
            yield shown.probability_curves(summary), metrics
        elif len(summary["classes"]) <= _SMALL_MATRIX:
            yield columns(el("div", shown.confusion_matrix(), by_class({})), metrics), shown.probability_curves(summary)
        else:
            yield shown.confusion_matrix(), columns(shown.commonest_confusions(), metrics), by_class({})
            yield shown.probability_curves(summary)
        yield shown.drawers(_QUOTED_OTHERS if number else _QUOTED_FIRST)
        worst = mistakes(evaluation.scored, shown.lookup, top)
    if not number and not curve and subject.model:
        curve = learning_curve_of(subject.project, subject.model)
    yield columns(scores.learning_curve(name, curve) if curve else None, scores.slices(name, summary))
    if not number and not curve:
        yield aside("A learning curve refits the model, so it is shown once `tmcli evaluate --curve` has made one.")
    yield scores.folds(summary), titled("The worst mistakes", records(worst))
