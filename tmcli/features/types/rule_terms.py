"""The words and phrases in a file of rules, whether or not any training document has them."""

from dataclasses import replace
from typing import Self

from tmcli.errors import InputError
from tmcli.features.blocks import TrainingText
from tmcli.features.listings import Entry
from tmcli.features.types.lexicon import Lexicon
from tmcli.frozen import frozen
from tmcli.learners.rule_syntax import parse_rules
from tmcli.text.folding import fold_all


@frozen
class RuleTerms(Lexicon):
    """A category for each term as it is written."""

    source: str = ""

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        if not argument:
            raise InputError("--type rules needs a file, as in rules:FILE")
        source = training.files[argument]
        places = {
            term: rule.where for rule in parse_rules(source, argument) for clause in rule.clauses for term, _ in clause
        }
        entries = [Entry(where, term, term, 1) for term, where in places.items()]
        # A lexicon counts a word only under its longest prefix; here it must count under every one.
        starred = [term for term in places if term.endswith("*") and term[-2:-1].isalpha()]
        stems = dict(zip(starred, fold_all([t[:-1] for t in starred], training.wording.analyzer.language), strict=True))
        entries += [Entry(places[a], a, b, 1) for a in stems for b in stems if stems[a].startswith(stems[b])]
        block = cls.of_entries(entries, training)
        for term in places.keys() - set(block.categories):
            raise InputError(f"{places[term]}: {term!r} holds no token, so it would never match")
        return replace(block, source=source)
