"""The learners that `--learner` can name. Imports no array library."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tmcli.errors import unknown
from tmcli.features.weighting import SCALINGS, SCHEMES
from tmcli.parameters import Parameter, Settings

AUTO = "auto"
SINGLE_LABEL = ("binary", "multi-class")
CLASSES = (*SINGLE_LABEL, "multi-label")
NUMBERS = ("regression",)


@dataclass(frozen=True)
class Learner:
    # Below tmcli.learners.methods, as `module:function`. It takes `Examples` and settings, and gives a `Shape`.
    location: str
    summary: str
    tasks: tuple[str, ...]
    parameters: Mapping[str, Parameter]
    # The term weighting that suits it, where featurize was given none.
    weighting: Settings = field(default_factory=dict)


COST = Parameter(
    float,
    1.0,
    "The cost of an error; less gives a smoother model",
    least=1e-6,
    most=1e6,
    grid=(0.1, 0.3, 1.0, 3.0, 10.0),
)
CLASS_WEIGHT = Parameter(
    str, "none", "How far rare classes count for more", ("none", "mild", "balanced"), grid=("none", "mild", "balanced")
)
_TOLERANCE = Parameter(float, 0.005, "How near the optimum to stop, as a share of the objective", least=1e-7, most=1)
_CONTRAST = Parameter(
    float, 0.0, "For each class, the power of relevance frequency that scales terms", most=3, grid=(0.0, 0.5, 1.0)
)

# Every learner has these too, and `weight.TYPE` for each feature type.
SHARED = {
    "weighting": Parameter(str, "log", "How counts become weights", tuple(SCHEMES), grid=("log", "binary", "bm25")),
    "idf": Parameter(float, None, "The power of the inverse document frequency", most=3, grid=(0.5, 1.0)),
    "emphasis": Parameter(
        float, 0.0, "The power of (1 − class entropy) that scales a term", most=3, grid=(0.0, 0.25, 0.5)
    ),
    "scaling": Parameter(str, None, f"How vectors are scaled: {', '.join(SCALINGS)}"),
    "calibration": Parameter(
        str, "scale", "How scores become probabilities; shift also moves the boundaries", ("scale", "shift", "none")
    ),
}
BLOCK_WEIGHT = Parameter(float, 1.0, "The weight of one feature type", most=100, grid=(0.3, 1.0))


def _one_of(help: str, *choices: str) -> Parameter:
    return Parameter(str, choices[0], help, choices, grid=choices)


def _features(default: int | None) -> Parameter:
    return Parameter(int, default, "How many features to keep, by information gain", least=1)


LEARNERS = {
    "svm": Learner(
        "margins:svm",
        "Linear support vector machine",
        CLASSES,
        {"c": COST, "class_weight": CLASS_WEIGHT, "contrast": _CONTRAST, "tolerance": _TOLERANCE},
        {"emphasis": 0.25},
    ),
    "ridge": Learner("margins:ridge", "Ridge regression", NUMBERS, {"c": COST, "tolerance": _TOLERANCE}),
    "nb": Learner(
        "bayes:naive_bayes",
        "Naive Bayes",
        CLASSES,
        {
            "variant": _one_of("What is counted", "multinomial", "complement", "bernoulli"),
            "alpha": Parameter(
                float, 0.03, "What is added to every count", least=1e-9, grid=(0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
            ),
            "class_weight": CLASS_WEIGHT,
            "features": _features(None),
        },
    ),
    "logistic": Learner(
        "logistic:logistic",
        "Logistic regression",
        CLASSES,
        {
            "c": replace(COST, default=30.0, grid=(3.0, 10.0, 30.0, 100.0)),
            "class_weight": CLASS_WEIGHT,
            "features": _features(None),
        },
        {"emphasis": 0.25},
    ),
}


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise unknown("learner", name, (AUTO, *LEARNERS))
    return LEARNERS[name]
