"""The flags that say what to train, which train and run share, and the list of learners."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from typer import Option

from tmcli.cli.completion import among
from tmcli.errors import InputError, unknown
from tmcli.frozen import frozen
from tmcli.learners.grids import SEARCHES, lists_values
from tmcli.learners.registry import AUTO, BLOCK_WEIGHT, LEARNERS, ONE_CLASS, RULES, SHARED, learner_named
from tmcli.parameters import Parameter
from tmcli.project.manifest import Json
from tmcli.stages.catalog import check_learner, needs_classes
from tmcli.stages.options import FeaturizeOptions, TrainOptions
from tmcli.tagging.settings import CRF, PARAMETERS, TAGGING_TASKS


@frozen
class LearnerFlags:
    learner: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=f"One of: {AUTO} (the default), {', '.join(LEARNERS)}; {CRF} for tags and spans.",
            autocompletion=among([AUTO, *LEARNERS, CRF]),
        ),
    ] = None
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting of the learner; repeatable. KEY=A,B,C tries each."),
    ] = None
    tune: Annotated[bool, Option("--tune", help="Search the settings on held-out documents.")] = False
    search: Annotated[str | None, Option(metavar="halving|grid", help="How to tune.")] = None
    budget: Annotated[float | None, Option(metavar="SECONDS", help="Stop tuning after about this long.")] = None
    rules: Annotated[str | None, Option(metavar="FILE", help="Make the model from your own rules.")] = None
    self_train: Annotated[bool, Option("--self-train", help="Learn from the unlabelled documents too.")] = False

    def options(self, seed: int) -> TrainOptions:
        """What cannot work is refused before any input is built."""
        learner, assignments = self.learner or (RULES if self.rules else AUTO), tuple(self.assignments or ())
        if learner not in (AUTO, CRF, *LEARNERS):
            raise unknown("learner", learner, (AUTO, *LEARNERS, CRF))
        if self.search not in (None, *SEARCHES):
            raise unknown("search called", str(self.search), SEARCHES)
        if self.budget is not None and not 0 < self.budget < float("inf"):
            raise InputError(f"--budget takes a number of seconds above 0, not {self.budget:g}")
        tune = bool(self.tune or self.search or self.budget or any(map(lists_values, assignments)))
        if self.rules is not None and (not self.rules or learner != RULES or assignments or tune or self.self_train):
            raise InputError(
                "--rules FILE is the whole model; it takes no --set, --tune, --self-train or other learner"
            )
        if learner == ONE_CLASS and (tune or self.self_train):
            raise InputError(
                f"--learner {ONE_CLASS} has no outliers to score on, so it cannot be tuned or self-trained"
            )
        return TrainOptions(learner, assignments, seed, tune, self.search, self.budget, self.rules, self.self_train)

    def check_corpus(self, corpus: Json) -> None:
        """Refuse a corpus, given its summary, that this learner cannot learn."""
        if self.learner != ONE_CLASS:
            needs_classes(corpus)
        check_learner(self.options(0), corpus["task"])

    def features(self) -> FeaturizeOptions | None:
        """Rules may name any word or phrase, so they have features of their own."""
        return FeaturizeOptions((f"rules:{self.rules}",)) if self.rules else None


def rules_features_name(model: str) -> str:
    return f"{model[:90]}-rules"


SETTING_COLUMNS = ("learner", "setting", "default", "values", "meaning")


def setting_rows(learner: str | None) -> Iterator[dict[str, Any]]:
    """A row for each learner, and one for each of its settings."""
    if learner == CRF:
        yield {"learner": CRF, "values": list(TAGGING_TASKS), "meaning": "A conditional random field."}
        yield from _rows(CRF, PARAMETERS, {})
        return
    for name in LEARNERS if learner in (None, AUTO) else [str(learner)]:
        entry = learner_named(name)
        yield {"learner": name, "values": list(entry.tasks), "meaning": entry.summary}
        suited = {key: SHARED[key] for key in entry.weighting if key in SHARED}
        yield from _rows(name, {**entry.parameters, **suited}, entry.weighting)
    yield from _rows("any", {**SHARED, "weight.TYPE": BLOCK_WEIGHT}, {})
    if learner in (None, AUTO):
        yield from setting_rows(CRF)


def _rows(learner: str, parameters: Mapping[str, Parameter], defaults: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for key, parameter in parameters.items():
        default, values = defaults.get(key, parameter.default), parameter.choices or parameter.grid
        shown = (learner, key, _plain(default), [_plain(value) for value in values], parameter.help)
        yield dict(zip(SETTING_COLUMNS, shown, strict=True))


def _plain(value: Any) -> str | None:
    return None if value is None else f"{value:g}" if isinstance(value, float) else str(value)
