"""Writes one set of rules, with each class's weights, as a grammar with classes, and reads the sharing back.

Each class gets a copy of every rule. Class A's copy of ``<Ring>`` is ``<"Ring|A">``, and its copy of the
start symbol is ``<"class A">``.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from core import limits
from core.errors import InputError
from core.grammar.classes import ClassName, class_symbol
from core.grammar.forest.arrays import Values
from core.grammar.rules import Atom, Grammar, Rule

_START = "Class"
_SHARED_START = "Start"


def with_classes(
    shared: Grammar, classes: Sequence[ClassName], priors: Values, weights: Values, heading: Sequence[str]
) -> Grammar:
    """``weights`` is [class, rule]. A ``sizes`` line is left out, since it would change the priors."""
    if len(classes) * (len(shared.rules) + 1) > limits.RULES:
        raise InputError(
            f"{len(classes):,} classes with {len(shared.rules):,} rules each are past the limit of "
            f"{limits.RULES:,} rules. A higher simplicity gives fewer rules"
        )
    external = shared.rules[0].external
    rules = [
        Rule(_START, external, (Atom(class_symbol(name), external, nonterminal=True),), weight=float(prior))
        for name, prior in zip(classes, priors, strict=True)
    ]
    rules[0] = replace(rules[0], lines_above=tuple(heading))
    for name, own in zip(classes, weights.tolist(), strict=True):
        names = {symbol: f"{symbol}|{name}" for symbol in shared.ranks} | {shared.start: class_symbol(name)}
        for rule, weight in zip(shared.rules, own, strict=True):
            above = ("",) * (names[rule.left] != rules[-1].left)
            rules.append(replace(_renamed(rule, names), weight=weight, lines_above=above))
    return Grammar(tuple(rules), shared.directed, numbers=shared.numbers)


def shared_rule(rule: Rule, name: ClassName) -> Rule:
    """A rule of this class without the class's marks, and so the same for all classes that share it."""
    start = class_symbol(name)
    names = {
        symbol: _SHARED_START if symbol == start else symbol.removesuffix(f"|{name}")
        for symbol, _ in rule.nonterminal_uses()
    }
    return _renamed(rule, names)


def _renamed(rule: Rule, names: dict[str, str]) -> Rule:
    atoms = (Atom(names[a.label], a.nodes, nonterminal=True) if a.nonterminal else a for a in rule.atoms)
    return replace(rule, left=names[rule.left], atoms=tuple(atoms))
