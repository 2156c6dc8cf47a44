"""The `auto` learner: from settings that suit the task, it steps to neighbouring ones while held-out scores rise."""

from collections import deque
from collections.abc import Iterator
from math import sqrt

from tmcli.frozen import frozen
from tmcli.learners.fitting import BLOCK_WEIGHT_PREFIX, Plan
from tmcli.learners.registry import LEARNERS
from tmcli.learners.trials import AMPLE_TOLERANCE, Material, Trial, Trials
from tmcli.parameters import Settings
from tmcli.truth import Task

# Trials are counted and not timed, so that a busy machine gives the same model. Work is in matrix entries.
_WORK, _MOST_WORK = 30_000_000, 350_000_000
# Where fewer can be afforded, they would seldom find anything; one is run, for the calibration.
_FEWEST_TRIALS, _USUAL_TRIALS, _MOST_TRIALS = 4, 6, 30
_AT_ONCE = 2
# Divided by the root of the number of held-out documents: a smaller gain is taken for chance.
_LEAST_GAIN = 0.03
_FEW_DOCUMENTS, _MANY_DOCUMENTS = 2000, 20_000

# From trusting common terms to trusting those that are rare, or that mark one class: idf, emphasis and contrast.
_SHARPNESS = [(0.0, 0.3, 0.0), (0.5, 0.3, 0.0), (1.0, 0.35, 0.0), (1.0, 0.4, 0.5), (2.0, 0.2, 0.5)]
# Where there is no subject to find, contrast helps some corpora and harms others, so it is tried on its own.
_WITHOUT_CONTRAST = [*_SHARPNESS[:3], (1.5, 0.35, 0.0), (2.0, 0.3, 0.0)]
_COSTS = [0.02, 0.06, 0.2, 0.6, 2.0, 6.0, 20.0]
_PAIRS = [0.2, 0.5, 1.0, 1.4]
_BLOCK_WEIGHTS = [0.1, 0.2, 0.3, 0.6, 1.0, 1.7, 3.0]
_PRESENCE = {"weighting": "binary", "scaling": "l2"}


@frozen
class _Axis:
    """Settings in a row, of which neighbours are alike."""

    steps: list[Settings]
    start: int
    # The directions, the more promising first.
    moves: tuple[int, ...] = (-1, 1)


def search(trials: Trials, given: Plan, material: Material) -> list[Trial]:
    """Every trial, the chosen one first. Whatever `given` or featurize has set stays as it is."""
    axes = list(_axes(given, material))
    best = tuple(axis.start for axis in axes)

    def plan_at(point: tuple[int, ...]) -> Plan:
        chosen = {key: value for axis, step in zip(axes, point, strict=True) for key, value in axis.steps[step].items()}
        return Plan(given.learner, {**chosen, **given.settings})

    def every_move() -> deque[tuple[int, int]]:
        return deque((n, axis.moves[turn]) for turn in (0, 1) for n, axis in enumerate(axes) if turn < len(axis.moves))

    tried: dict[tuple[int, ...], Trial] = {}
    moves, budget = every_move(), _budget(trials, material) if len(trials) else 1
    while len(tried) < budget:
        batch: dict[tuple[int, ...], tuple[int, int] | None] = {} if tried else {best: None}
        while moves and len(batch) < min(_AT_ONCE, budget - len(tried)):
            axis, by = move = moves.popleft()
            point = (*best[:axis], best[axis] + by, *best[axis + 1 :])
            if 0 <= point[axis] < len(axes[axis].steps) and point not in tried:
                batch[point] = move
        if not batch:
            break
        tried.update(zip(batch, trials.run([*map(plan_at, batch)]), strict=True))
        bar = tried[best].merit + _LEAST_GAIN / sqrt(max(len(trials), 1))
        if gains := sorted(
            (point for point in batch if tried[point].merit > bar), key=lambda point: tried[point].merit
        ):
            # What has just helped is tried again soon; what has not gets another turn at the end.
            best, helpful = gains[-1], [found for point in gains if (found := batch[point])]
            moves = deque(dict.fromkeys([*helpful, *moves, *every_move()]))
    return [tried[best], *sorted((t for point, t in tried.items() if point != best), key=lambda t: -t.merit)]


def _budget(trials: Trials, material: Material) -> int:
    cost, weights = max(trials.cost, 1), int(material.layout.starts[-1]) * len(material.truth.classes)
    count = min(max(_WORK / cost, _USUAL_TRIALS), _MOST_TRIALS, _MOST_WORK / (cost + weights))
    return int(count) // _AT_ONCE * _AT_ONCE if count >= _FEWEST_TRIALS else 1


def _axes(given: Plan, material: Material) -> Iterator[_Axis]:
    """Those that matter most come first."""
    task, layout, fixed = material.truth.task, material.layout, {*given.settings, *material.fixed}
    kinds = [spec.partition(":")[0] for spec in layout.specs]
    is_large, is_small = len(material.train) >= _MANY_DOCUMENTS, len(material.train) < _FEW_DOCUMENTS
    # Long texts on many subjects are told apart by rare words; short ones, and opinions, by common words and pairs too.
    by_subject, by_verdict = "lead" in kinds and "tail" not in kinds, "tail" in kinds
    if by_subject:
        sharpness = 3 if is_small or task is Task.MULTI_LABEL else 2
    else:
        sharpness = 2 if is_small or task is Task.REGRESSION else 1
    weighs_terms = "weighting" not in fixed and layout.holds_counts.any()
    tries_contrast = not by_subject and task is not Task.REGRESSION

    if weighs_terms:
        keys = ("idf", "emphasis") if task is Task.REGRESSION else ("idf", "emphasis", "contrast")
        ladder = _WITHOUT_CONTRAST if tries_contrast else _SHARPNESS
        steps = [{k: value for k, value in zip(keys, step, strict=False) if value or k == "idf"} for step in ladder]
        yield _Axis(steps, sharpness, (1, -1))
    if "c" not in fixed:
        is_noisy = sharpness == 1 and task is not Task.MULTI_CLASS
        cost = 2.0 if not is_noisy else 0.2 if is_large and not by_verdict else 0.6
        yield _Axis([{"c": cost} for cost in _COSTS], _COSTS.index(cost))
    for spec, kind in zip(layout.specs[1:], kinds[1:], strict=True):
        if (key := BLOCK_WEIGHT_PREFIX + spec) not in fixed:
            start = _BLOCK_WEIGHTS.index(LEARNERS[given.learner].type_weights.get(kind, 1.0))
            yield _Axis([{key: w} if w != 1 else {} for w in _BLOCK_WEIGHTS], start, (1, -1))
    if weighs_terms and tries_contrast and "contrast" not in fixed:
        yield _Axis([{}, {"contrast": 0.5}], 0, (1,))
    if weighs_terms and "scaling" not in fixed:
        yield _Axis([{}, _PRESENCE], int(not is_small and sharpness < 3 and (is_large or by_subject or by_verdict)))
    if "pairs" not in fixed and any(words > 1 for *_, words in layout.phrases):
        start = _PAIRS.index(0.5 if by_subject else 1.4 if by_verdict else 1.0)
        yield _Axis([{"pairs": weight} if weight != 1 else {} for weight in _PAIRS], start)
    if task.is_single_label and not fixed & {"calibration", "class_weight"}:
        yield _Axis([{"calibration": "shift"}], 0, ())
    if task is Task.MULTI_LABEL and "class_weight" not in fixed:
        yield _Axis([{"class_weight": "mild"}], 0, ())
    if task is not Task.REGRESSION:
        yield _Axis([{"tolerance": AMPLE_TOLERANCE}], 0, ())
