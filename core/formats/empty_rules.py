"""Removes a string grammar's empty rules, which a graph rule cannot express: it never merges two nodes.

Let e(A) be the chance that A derives the empty string. The new A is the old one, given that it does not.
Each rule gives one rule for each choice of the symbols that vanish, with its weight multiplied by e(B) for
those and by 1 − e(B) for the rest, and divided by 1 − e(A). Then P_new(A ⇒ w) = P(A ⇒ w) / (1 − e(A)).
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from core import limits
from core.errors import InputError
from core.formats.string_rules import StringRule, Symbol
from core.grammar.fixed_point import Monomial, solve_chances

_Chances = dict[str, tuple[float, float]]
"""e(A) and 1 − e(A). Each is accurate, however small it is."""


def without_empty_rules(productions: Sequence[StringRule]) -> tuple[list[StringRule], float]:
    """The new rules, start symbol first, and the chance of the empty string. Weights must add up to 1."""
    chances, start = _empty_chances(productions), productions[0].left
    if not chances[start][1]:
        raise InputError(f"the start symbol {start} derives only the empty string, so there are no sentences")
    weights: dict[tuple[str, tuple[Symbol, ...]], float] = defaultdict(float)
    variants = 0
    for left, right, weight, line in productions:
        if not chances[left][1]:
            continue
        choices = [_fates(symbol, chances) for symbol in right]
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
                weights[left, kept] += (weight or 0) * chance / chances[left][1]
    rules = [StringRule(left, right, weight, 0) for (left, right), weight in weights.items()]
    return sorted(rules, key=lambda rule: rule.left != start), chances[start][0]


def _fates(symbol: Symbol, chances: _Chances) -> list[tuple[Symbol | None, float]]:
    empty, kept = chances[symbol.text] if symbol.nonterminal else (0.0, 1.0)
    return [(fate, chance) for fate, chance in ((symbol, kept), (None, empty)) if chance > 0]


def _empty_chances(productions: Sequence[StringRule]) -> _Chances:
    """The least solution of the equations of the rules without words."""
    names = [each.left for each in productions]
    names += (symbol.text for each in productions for symbol in each.right if symbol.nonterminal)
    place = {name: number for number, name in enumerate(dict.fromkeys(names))}
    terms, leaks = [], [0.0] * len(place)
    for left, right, weight, _ in productions:
        if all(symbol.nonterminal for symbol in right):
            terms.append(Monomial(place[left], weight or 0, tuple(place[symbol.text] for symbol in right)))
        else:
            leaks[place[left]] += weight or 0
    empty, kept = solve_chances(len(place), terms, leaks)
    return dict(zip(place, zip(empty.tolist(), kept.tolist(), strict=True), strict=True))
