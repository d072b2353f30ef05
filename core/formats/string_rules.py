"""The rules of a string grammar, and the graph rules that spell the same strings as paths."""

from typing import NamedTuple

from core.grammar.rules import Atom, Rule


class Symbol(NamedTuple):
    text: str
    nonterminal: bool


class StringRule(NamedTuple):
    left: str
    right: tuple[Symbol, ...]
    weight: float | None
    line: int


def path_rule(production: StringRule) -> Rule:
    """The symbols in a row from node a to node b. The right side must not be empty."""
    inner = len(production.right) - 1
    nodes = ["a", *(["m"] if inner == 1 else (f"m{number}" for number in range(1, inner + 1))), "b"]
    atoms = tuple(
        Atom(symbol.text, (nodes[position], nodes[position + 1]), symbol.nonterminal)
        for position, symbol in enumerate(production.right)
    )
    return Rule(production.left, ("a", "b"), atoms, weight=production.weight)
