"""Makes a model of the rules that a user wrote. Training documents give them probabilities, and change no verdict."""

from collections.abc import Callable
from difflib import get_close_matches

import numpy as np

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.features.recipe import AS_IS, Recipe
from tmcli.features.types.rule_terms import RuleTerms
from tmcli.features.weighting import BINARY
from tmcli.learners.decision import Decision
from tmcli.learners.fitting import Fitted, Plan
from tmcli.learners.registry import RULES
from tmcli.learners.rule_lists import rule_list
from tmcli.learners.rule_syntax import Rule, parse_rules
from tmcli.learners.shapes.rules import Conditions
from tmcli.learners.training import Trained
from tmcli.learners.trials import Material
from tmcli.phrasing import listed
from tmcli.truth import Task


def train_given(material: Material, path: str) -> Trained:
    block = material.blocks().get(f"rules:{path}")
    if not isinstance(block, RuleTerms) or len(material.layout.specs) > 1:
        raise InputError("--rules makes features of its own; drop --features and --type")
    truth, rules = material.truth.take(material.train), parse_rules(block.source, path)
    if truth.task is Task.REGRESSION:
        raise InputError("rules give labels, and this corpus has numbers to predict")
    label_of, columns = _label_finder(truth.classes), {name: column for column, name in enumerate(block.names())}
    otherwise = None if rules[-1].clauses else label_of(rules[-1])
    if otherwise is not None and not truth.task.is_single_label:
        raise InputError(f"{rules[-1].where}: with several labels a document there is no OTHERWISE; remove the line")
    conjunctions = [[(columns[term], wanted) for term, wanted in clause] for rule in rules for clause in rule.clauses]
    labels = np.array([label_of(rule) for rule in rules for _ in rule.clauses], np.int32)
    counts = material.counts(material.train).whole()
    shape = rule_list(Conditions.of(conjunctions, block.width), labels, counts, truth, otherwise)

    supports = np.split(shape.supports, np.cumsum([len(rule.clauses) for rule in rules]))
    if idle := [str(r.line) for r, decided in zip(rules, supports, strict=False) if r.clauses and not decided.any()]:
        feedback.note(f"no training document is decided by the rule on line {', '.join(idle[:20])}")
    layout, one = material.layout, np.ones(1)
    recipe = Recipe(layout.starts, layout.holds_counts, BINARY, AS_IS, np.ones(block.width, np.float32), one, one)
    decision = Decision.plain(truth.task, len(truth.classes))
    return Trained(Plan(RULES, {}), Fitted(recipe, None, shape, truth.task), decision, truth.classes, [], 0, False)


def _label_finder(classes: list[str]) -> Callable[[Rule], int]:
    numbers = {name.casefold(): n for n, name in enumerate(classes)} | {name: n for n, name in enumerate(classes)}

    def number(rule: Rule) -> int:
        found = numbers.get(rule.label, numbers.get(rule.label.casefold()))
        if found is None:
            known = listed(get_close_matches(rule.label, classes) or classes)
            raise InputError(f"{rule.where}: the corpus has no label {rule.label!r}; it has {known}")
        return found

    return number
