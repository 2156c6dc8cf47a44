"""The learners that `--learner` can name. Imports no array library."""

from collections.abc import Mapping
from dataclasses import field, replace

from tmcli.errors import InputError, unknown
from tmcli.features.weighting import SCALINGS, SCHEMES
from tmcli.frozen import frozen
from tmcli.parameters import Parameter, Settings

AUTO = "auto"
ONE_CLASS, RULES = "one-class", "rules"
# What a one-class model calls all that it did not learn.
OUTLIER = "outlier"
SINGLE_LABEL = ("binary", "multi-class")
CLASSES = (*SINGLE_LABEL, "multi-label")
NUMBERS = ("regression",)
EVERY_TASK = (*CLASSES, *NUMBERS)


@frozen
class Learner:
    # Below tmcli.learners.methods, as `module:function`. It takes `Examples` and settings, and gives a `Shape`.
    location: str
    summary: str
    tasks: tuple[str, ...]
    parameters: Mapping[str, Parameter]
    # The term weighting that suits it, where featurize was given none.
    weighting: Settings = field(default_factory=dict)
    # What feature types weigh beside words, unless it is told. A few words must not count as much as the whole text.
    type_weights: Mapping[str, float] = field(default_factory=lambda: {"lead": 0.3, "tail": 0.2})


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
_TOLERANCE = Parameter(float, 0.02, "How near the optimum to stop, as a share of the objective", least=1e-7, most=1)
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
    "pairs": Parameter(float, 1.0, "The weight of a word pair beside a word", least=0.01, most=10, grid=(0.5, 1.0)),
    "scaling": Parameter(str, None, f"How vectors are scaled: {', '.join(SCALINGS)}"),
    "calibration": Parameter(
        str, "scale", "How scores become probabilities; shift also moves the boundaries", ("scale", "shift", "none")
    ),
}
BLOCK_WEIGHT = Parameter(float, 1.0, "The weight of one feature type", most=100, grid=(0.3, 1.0))


def _one_of(help: str, *choices: str) -> Parameter:
    return Parameter(str, choices[0], help, choices, grid=choices)


def _count(default: int | None, help: str, *grid: int | None, most: float = 1e9) -> Parameter:
    return Parameter(int, default, help, least=1, most=most, grid=grid)


def _rate(default: float, help: str) -> Parameter:
    return Parameter(
        float, default, help, least=1e-9, most=1e6, grid=(round(default / 3, 4), default, round(default * 3, 4))
    )


def _growth(depth: int | None, min_leaf: int | None) -> dict[str, Parameter]:
    return {
        "depth": _count(depth, "The most tests on the way to a leaf", *((3, 6, 10) if depth else ())),
        "min_leaf": _count(min_leaf, "The fewest documents in a leaf", 1, 3, 10),
        **_BALANCE,
        "features": _FEATURES,
    }


_BALANCE = {"class_weight": CLASS_WEIGHT}
_FEATURES = _count(None, "How many of the most telling features to use")
_EPOCHS = _count(None, "The passes over the documents; by default more for a small corpus")
_PENALTY = Parameter(float, 0.0, "The weight of the L2 penalty", most=1000)
_SMOOTHING = Parameter(
    float, 0.03, "What is added to every count", least=1e-9, most=1e6, grid=(0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
)
_MEMBERS = Parameter(str, None, "Learners joined by +; by default svm+nbsvm+knn, or ridge+svr+knn")
_KERNEL = {
    "gamma": Parameter(
        float, 0.5, "The kernel's scale, for vectors of mean length 1", least=1e-9, grid=(0.2, 0.5, 1.0)
    ),
    "degree": _count(2, "Of a polynomial kernel", most=10),
}
_EMPHASIS, _PRESENCE = {"emphasis": 0.25}, {"weighting": "binary"}
_WORDS_ONLY = {"chars": 0.0, "lead": 0.0, "tail": 0.0}

LEARNERS = {
    "svm": Learner(
        "margins:svm",
        "Linear support vector machine",
        CLASSES,
        {"c": COST, "class_weight": CLASS_WEIGHT, "contrast": _CONTRAST, "tolerance": _TOLERANCE},
        {"emphasis": 0.25},
    ),
    "ridge": Learner("margins:ridge", "Ridge regression", NUMBERS, {"c": COST, "tolerance": _TOLERANCE}),
    "kernel-svm": Learner(
        "kernels:kernel_svm",
        "Support vector machine with a kernel",
        CLASSES,
        {
            "c": replace(COST, default=3.0),
            "kernel": _one_of("The kernel", "rbf", "polynomial", "linear"),
            **_KERNEL,
            **_BALANCE,
        },
        _EMPHASIS,
    ),
    "nbsvm": Learner(
        "nbsvm:nbsvm",
        "Linear SVM on naive Bayes' log-count ratios",
        CLASSES,
        {
            "c": COST,
            "alpha": replace(_SMOOTHING, default=1.0, grid=(0.1, 0.3, 1.0, 3.0)),
            **_BALANCE,
            "tolerance": _TOLERANCE,
        },
        {"weighting": "binary", "scaling": "l2"},
    ),
    "nb": Learner(
        "bayes:naive_bayes",
        "Naive Bayes",
        CLASSES,
        {
            "variant": _one_of("What is counted", "multinomial", "complement", "bernoulli"),
            "alpha": _SMOOTHING,
            **_BALANCE,
            "features": _FEATURES,
        },
        # It counts a term that all classes share as surely as any other, and many such terms drown the telling ones.
        {"idf": 0.5, "emphasis": 0.75},
    ),
    "logistic": Learner(
        "logistic:logistic",
        "Logistic regression",
        CLASSES,
        {"c": replace(COST, default=30.0, grid=(3.0, 10.0, 30.0, 100.0)), **_BALANCE, "features": _FEATURES},
        _EMPHASIS,
    ),
    "sgd": Learner(
        "gradient:sgd",
        "Linear model by stochastic or batch gradient descent",
        EVERY_TASK,
        {
            "mode": Parameter(
                str, "stochastic", "A step for each document, or for each epoch", ("stochastic", "batch")
            ),
            "loss": Parameter(str, None, "By default log, and squared for numbers", ("log", "hinge", "squared")),
            "learning_rate": _rate(1.0, "The length of a step, beside one that suits the vectors"),
            "epochs": _EPOCHS,
            "alpha": replace(_PENALTY, default=None),
            **_BALANCE,
        },
        _EMPHASIS,
    ),
    "rocchio": Learner(
        "similarity:rocchio",
        "The nearest class prototype",
        CLASSES,
        {
            "contrast": Parameter(
                float, 1.0, "How much of the other classes' mean is taken off", most=100, grid=(0.25, 1.0, 2.0)
            )
        },
        _EMPHASIS,
    ),
    "knn": Learner(
        "similarity:knn",
        "Nearest neighbours by cosine",
        EVERY_TASK,
        {
            "k": _count(30, "The number of neighbours", 1, 5, 15, 30, 60, most=10_000),
            "power": Parameter(float, 2.0, "A vote weighs the cosine to this power", most=50, grid=(1.0, 2.0, 4.0)),
        },
        # Nothing else teaches it which terms matter.
        {"emphasis": 0.75},
    ),
    "tree": Learner("trees:tree", "Decision tree", EVERY_TASK, _growth(None, None), _PRESENCE),
    "forest": Learner(
        "trees:forest",
        "Random forest",
        EVERY_TASK,
        {
            "trees": _count(100, "The number of trees", most=10_000),
            "splits": _one_of("best: on a resample; random: extremely randomised trees", "best", "random"),
            **_growth(None, 2),
        },
        _PRESENCE,
    ),
    "boosting": Learner(
        "trees:boosting",
        "Gradient-boosted trees",
        EVERY_TASK,
        {
            "rounds": _count(150, "The number of trees for each class", 75, 150, 300, most=100_000),
            "learning_rate": replace(_rate(0.1, "What each tree is scaled by"), most=1),
            "feature_share": Parameter(float, 0.03, "The share of features that a split tries", least=1e-6, most=1),
            **_growth(6, 3),
        },
        _PRESENCE,
    ),
    "mlp": Learner(
        "network:mlp",
        "Neural network",
        EVERY_TASK,
        {
            "hidden": _count(100, "The units in a hidden layer", 50, 100, 200),
            "layers": _count(1, "The number of hidden layers", most=20),
            "learning_rate": _rate(0.003, "Adam's step"),
            "epochs": _EPOCHS,
            "batch": _count(200, "The documents in a step"),
            "alpha": replace(_PENALTY, default=1e-4, grid=(1e-5, 1e-4, 1e-3)),
            **_BALANCE,
            "features": _FEATURES,
        },
        _EMPHASIS,
    ),
    "bagging": Learner(
        "ensembles:bagging",
        "The mean of one learner over resamples",
        EVERY_TASK,
        {
            "base": Parameter(str, None, "The learner; by default svm, or ridge"),
            "bags": _count(10, "The number of resamples", most=1000),
            "share": Parameter(float, 1.0, "A resample's size beside train", least=0.001, most=1, grid=(0.5, 1.0)),
            **_BALANCE,
        },
        _EMPHASIS,
    ),
    "voting": Learner(
        "ensembles:voting",
        "Several learners with an equal say",
        EVERY_TASK,
        {
            "members": _MEMBERS,
            "vote": Parameter(str, "soft", "Add scores, or count verdicts", ("soft", "hard")),
            **_BALANCE,
        },
        _EMPHASIS,
    ),
    "stacking": Learner(
        "ensembles:stacking",
        "Several learners, weighed on documents that they did not see",
        EVERY_TASK,
        {"members": _MEMBERS, "folds": Parameter(int, 4, "The folds that weigh them", least=2, most=100), **_BALANCE},
    ),
    RULES: Learner(
        "induction:rules",
        "A readable list of rules, learned or given with --rules FILE",
        CLASSES,
        {
            "terms": _count(3, "The most terms in a rule", 1, 2, 3, most=20),
            "support": _count(2, "The fewest documents that a rule must get right", 2, 3, 5),
            "confidence": Parameter(float, 0.5, "The share that it must get right", most=1, grid=(0.3, 0.5, 0.7)),
            "rules": _count(200, "The most rules for a class"),
            "features": replace(_FEATURES, default=2000),
        },
        _PRESENCE,
        # Only words can be read, and written in a file of rules.
        type_weights=_WORDS_ONLY,
    ),
    "linear": Learner(
        "least_squares:least_squares",
        "Least squares with no penalty",
        NUMBERS,
        {"features": _FEATURES},
        # With no penalty, a feature of few documents fits their noise, so rare ones get no boost.
        {"idf": 0.0, "pairs": 0.5},
        # Its few features would all be pieces of the same word.
        type_weights=_WORDS_ONLY,
    ),
    "svr": Learner(
        "kernels:svr",
        "Support vector regression",
        NUMBERS,
        {
            "c": COST,
            "epsilon": Parameter(
                float, 0.1, "The error that is free, in deviations of the target", grid=(0.0, 0.1, 0.3)
            ),
            "kernel": _one_of("The kernel", "linear", "rbf", "polynomial"),
            **_KERNEL,
        },
    ),
    ONE_CLASS: Learner(
        "one_class:one_class",
        "Flags documents that are unlike all those it learned",
        ("unlabelled", *SINGLE_LABEL),
        {
            "class": Parameter(str, None, "The one class to learn; by default each, from its own documents"),
            "outliers": Parameter(float, 0.05, "The share of ordinary documents that may be flagged", most=0.9),
            "k": _count(5, "The number of nearest documents whose cosines are averaged", most=10_000),
        },
        # Of a strange text's few first or last words only the commonest are known, and those alone match perfectly.
        type_weights={"lead": 0.0, "tail": 0.0},
    ),
}


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise unknown("learner", name, (AUTO, *LEARNERS))
    return LEARNERS[name]


def check_task(learner: str, task: str) -> None:
    fitting = [name for name, entry in LEARNERS.items() if task in entry.tasks]
    if learner not in fitting:
        raise InputError(f"--learner {learner} cannot learn a {task} task; choose from: {', '.join([AUTO, *fitting])}")
