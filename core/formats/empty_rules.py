"""Removes a string grammar's empty rules, which a graph rule cannot express: it never merges two nodes.

Let e(A) be the chance that A derives the empty string. The new A is the old one, given that it does not.
Each rule gives one rule for each choice of the symbols that vanish, with its weight multiplied by e(B) for
those and by 1 − e(B) for the rest, and divided by 1 − e(A). Then P_new(A ⇒ w) = P(A ⇒ w) / (1 − e(A)).
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import networkx as nx

from core import limits
from core.errors import InputError
from core.formats.string_rules import Production, Symbol
from core.grammar.analysis import productive_nonterminals
from core.grammar.fixed_point import Term, least_fixed_point
from core.grammar.rules import Atom, Grammar, Rule

_NOT_EMPTY = ""
"""No nonterminal has this name."""
_DOUBLE_ROOT = 1e-6
"""Newton's method finds a double root, such as the 1 of e = (1 + e²) / 2, to only half the digits."""


def without_empty_rules(productions: Sequence[Production]) -> tuple[list[Production], float]:
    """The new rules, start symbol first, and the chance of the empty string. Weights must add up to 1."""
    empty, start = _empty_chances(productions), productions[0].left
    if empty.get(start) == 1:
        raise InputError(f"the start symbol {start} derives only the empty string, so there are no sentences")
    weights: dict[tuple[str, tuple[Symbol, ...]], float] = defaultdict(float)
    variants = 0
    for left, right, weight, line in productions:
        if empty.get(left) == 1:
            continue
        choices = [_fates(symbol, empty.get(symbol.text, 0.0) * symbol.nonterminal) for symbol in right]
        variants += math.prod(map(len, choices))
        if variants > limits.RULES:
            raise InputError(
                f"removing the empty rules would make more rules than the limit of {limits.RULES:,}, since "
                "each symbol that can vanish doubles a rule; split this rule into shorter ones",
                line=line,
            )
        for choice in product(*choices):
            if kept := tuple(symbol for symbol, _ in choice if symbol):
                chance = math.prod(chance for _, chance in choice)
                weights[left, kept] += (weight or 0) * chance / (1 - empty.get(left, 0.0))
    rules = [Production(left, right, weight, 0) for (left, right), weight in weights.items()]
    return sorted(rules, key=lambda rule: rule.left != start), empty.get(start, 0.0)


def _fates(symbol: Symbol, empty: float) -> list[tuple[Symbol | None, float]]:
    return [(fate, chance) for fate, chance in ((symbol, 1 - empty), (None, empty)) if chance > 0]


def _empty_chances(productions: Sequence[Production]) -> dict[str, float]:
    """e(A) wherever it is positive: the least solution of the equations of the rules without words."""
    used = [each for each in productions if each.weight]
    wordless = [each for each in used if all(symbol.nonterminal for symbol in each.right)]
    if not wordless:
        return {}
    skeleton = (Rule(e.left, (), tuple(Atom(s.text, (), True) for s in e.right), weight=1) for e in wordless)
    nullable = productive_nonterminals(Grammar(tuple(skeleton)))
    place = {name: number for number, name in enumerate(sorted(nullable))}
    terms, needs = [], nx.DiGraph()
    needs.add_node(_NOT_EMPTY)
    for left, right, weight, _ in used:
        if all(symbol.nonterminal and symbol.text in nullable for symbol in right):
            terms.append(Term(place[left], weight or 0, tuple(place[symbol.text] for symbol in right)))
            needs.add_edges_from((left, symbol.text) for symbol in right)
        else:
            needs.add_edge(left, _NOT_EMPTY)
    leaking = nx.ancestors(needs, _NOT_EMPTY)
    return _solve(place, terms, needs, leaking)


def _solve(
    place: dict[str, int], terms: list[Term], needs: nx.DiGraph, leaking: set[str]
) -> dict[str, float]:
    """One recursive group at a time, so that a chance of exactly 1 is settled before others build on it."""
    needs.add_nodes_from(place)
    groups = nx.condensation(needs.subgraph(place))
    terms_of = defaultdict(list)
    for term in terms:
        terms_of[term.target].append(term)
    chance: dict[int, float] = {}
    for group in reversed(list(nx.topological_sort(groups))):
        names = sorted(groups.nodes[group]["members"])
        local = {place[name]: number for number, name in enumerate(names)}
        own = [
            Term(
                local[target],
                weight * math.prod(chance.get(factor, 1.0) for factor in factors),
                tuple(local[factor] for factor in factors if factor in local),
            )
            for member in local
            for target, weight, factors in terms_of[member]
        ]
        for name, value in zip(names, least_fixed_point(len(names), own).tolist(), strict=True):
            if value > 1 - _DOUBLE_ROOT and name not in leaking:
                value = 1.0
            elif value > 1 - 1e-9:
                raise InputError(
                    f"{name} is so nearly always empty that its rules cannot be rewritten exactly"
                )
            chance[place[name]] = value
    return {name: chance[number] for name, number in place.items()}
