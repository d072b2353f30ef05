"""Weights set by hand, weights carried between grammars, and the M step's arithmetic laid open."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.grammar.em import EMOptions, Maximiser
from core.grammar.rules import Grammar, Rule

_ROUNDING = 1e-9


def rule_structure(rule: Rule) -> Hashable:
    """A rule apart from its weight, its comments and the names of its nodes."""
    number = {name: place for place, name in enumerate(rule.nodes)}.__getitem__
    atoms = tuple(
        (atom.label, atom.nonterminal, atom.unknown, *map(number, atom.nodes)) for atom in rule.atoms
    )
    return rule.left, len(rule.external), len(rule.nodes), atoms


def structure(grammar: Grammar) -> Hashable:
    """Equal for grammars that differ at most in what ``fit`` changes, so that one forest serves them all."""
    numbers = frozenset((number.key, number.family) for number in grammar.numbers)
    return grammar.directed, tuple(map(rule_structure, grammar.rules)), bool(grammar.sizes), numbers


def carried_weights(source: Grammar, target: Grammar) -> list[float] | None:
    """The weights under which ``target`` is ``source``: 0 for its extra rules. None if it lacks one."""
    if (source.start, source.directed) != (target.start, target.directed):
        return None
    waiting: dict[Hashable, list[float]] = {}
    for rule, weight in zip(source.rules, source.weights, strict=True):
        waiting.setdefault(rule_structure(rule), []).append(weight)
    found = [(waiting.get(rule_structure(rule)) or [0.0]).pop(0) for rule in target.rules]
    return None if any(map(any, waiting.values())) else found


def with_fixed(grammar: Grammar, weights: Sequence[float], fixed: Mapping[int, float]) -> list[float]:
    """Give some rules these weights. The other rules of their nonterminals share the rest, in proportion."""
    result = list(weights)
    for name in {grammar.rules[index].left for index in fixed}:
        own = grammar.alternatives[name]
        free = [index for index in own if index not in fixed]
        given = [fixed[index] for index in own if index in fixed]
        if not all(0 <= weight <= 1 for weight in given):
            raise InputError("a weight is a number from 0 to 1")
        left = 1 - sum(given)
        if left < -_ROUNDING:
            raise InputError(f"with the frozen ones, the weights of <{name}> would add up to more than 1")
        if left > _ROUNDING and not free:
            raise InputError(
                f"the weights of <{name}> must add up to 1, and it has no other rule that is free"
            )
        total = sum(weights[index] for index in free)
        for index in own:
            share = weights[index] / total if total else 1 / max(1, len(free))
            result[index] = fixed.get(index, max(0.0, left) * share)
    return result


class Division(NamedTuple):
    """The M step gives a rule the weight (``uses`` + ``prior``) / ``total`` × ``room``.

    ``room`` is what the frozen rules of its nonterminal leave.
    """

    uses: float
    prior: float
    total: float
    room: float


def divisions(
    grammar: Grammar, counts: Sequence[float], *, prior: float = 0.0, frozen: Collection[int] = ()
) -> list[Division | None]:
    """By rule. None where the weight stays: the rule is frozen, or there is nothing to divide."""
    maximiser = Maximiser(grammar, EMOptions(prior=prior, frozen=frozen))
    amounts = (np.array(counts) + prior * maximiser.in_use(np.array(counts))) * maximiser.free
    totals = np.bincount(maximiser.left, amounts)[maximiser.left].tolist()
    return [
        Division(count, prior, total, room) if free and total > 0 else None
        for count, total, room, free in zip(
            counts, totals, maximiser.room.tolist(), maximiser.free, strict=True
        )
    ]
