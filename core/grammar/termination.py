"""Which derivations end, and the weights under which only those are drawn.

``<S> -> <S> <S> [0.6]`` and ``<S> -> [0.4]`` end with chance z = 2/3. Given that it ends, a derivation uses
the first rule with chance 0.6 · z² / z = 0.4 and the second with 0.4 / z = 0.6. That is again a grammar,
which always ends.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from core.grammar.fixed_point import Monomial, positive_unknowns, solve_chances
from core.grammar.rules import Grammar


def rule_terms(grammar: Grammar, weights: Sequence[float]) -> list[Monomial]:
    """A term for each rule. Nonterminals are numbered as in ``Grammar.ranks``, so the start symbol is 0."""
    number = {name: place for place, name in enumerate(grammar.ranks)}
    return [
        Monomial(number[rule.left], weight, tuple(number[child.label] for child in rule.children))
        for rule, weight in zip(grammar.rules, weights, strict=True)
    ]


def productive_nonterminals(grammar: Grammar) -> set[str]:
    """Those that can finish, using rules of positive weight."""
    names = list(grammar.ranks)
    return {names[place] for place in positive_unknowns(rule_terms(grammar, grammar.weights))}


class Termination:
    """By nonterminal, the chance that a derivation from it ``ends``, and that it is ``endless``.

    ``weights`` are the rules' probabilities given that the derivation ends.
    """

    def __init__(self, grammar: Grammar, weights: Sequence[float] | None = None) -> None:
        terms = rule_terms(grammar, grammar.weights if weights is None else weights)
        ends, endless = (
            part.tolist() for part in solve_chances(len(grammar.ranks), terms, [0.0] * len(grammar.ranks))
        )
        self.ends: dict[str, float] = dict(zip(grammar.ranks, ends, strict=True))
        self.endless: dict[str, float] = dict(zip(grammar.ranks, endless, strict=True))
        self.weights = [
            min(1.0, weight * math.prod(ends[child] for child in children) / ends[left])
            if ends[left]
            else weight
            for left, weight, children in terms
        ]
