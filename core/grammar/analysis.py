"""What a grammar does before any graph is drawn: its defects, whether it ends, and how large it grows."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import networkx as nx
import numpy as np

from core.grammar.fixed_point import Term, jacobian, least_fixed_point, solve_linear
from core.grammar.rules import Grammar, Rule
from core.numbers import format_probability

# A growth rate this close to 1 is 1: decimal weights such as 0.1 + 0.4 are not exact in binary.
_CRITICAL = 1e-12


@dataclass(frozen=True)
class Problem:
    """A defect in plain words, with the indices of the rules that it concerns."""

    kind: Literal["undefined", "unreachable", "unproductive", "may_not_end"]
    nonterminal: str
    message: str
    rules: tuple[int, ...]


@dataclass(frozen=True)
class Analysis:
    """The expected sizes are None if they are infinite, or if a derivation may never end.

    ``expected_edges`` counts terminals of two or more nodes.
    """

    problems: tuple[Problem, ...]
    termination_probability: float
    expected_nodes: float | None
    expected_edges: float | None


def analyse(grammar: Grammar) -> Analysis:
    """Find a grammar's problems, its chance of ending, and the expected size of its graphs."""
    productive = productive_nonterminals(grammar)
    calls = _call_graph(grammar, lambda index: grammar.weights[index] > 0)
    live = calls.subgraph(nx.descendants(calls, grammar.start) | {grammar.start})
    termination = _termination(grammar, productive & set(live))
    problems = _structural_problems(grammar, productive)
    ends = termination.get(grammar.start, 0.0)
    if ends == 1:
        nodes = _expected_total(grammar, live, lambda rule: len(rule.new_nodes))
        edges = _expected_total(grammar, live, lambda rule: sum(len(t.nodes) > 1 for t in rule.terminals))
        return Analysis(problems, 1.0, None if nodes is None else nodes + grammar.ranks[grammar.start], edges)
    if ends > 0:
        message = (
            f"A derivation may never end: the chance of that is {format_probability(1 - ends)}. "
            "Give more weight to rules with fewer nonterminals."
        )
        problems += (Problem("may_not_end", grammar.start, message, ()),)
    return Analysis(problems, ends, None, None)


def productive_nonterminals(grammar: Grammar) -> set[str]:
    """Those that can finish, using rules of positive weight."""
    waiting = [len(rule.children) for rule in grammar.rules]
    users = defaultdict(list)
    for index, rule in enumerate(grammar.rules):
        for child in rule.children:
            users[child.label].append(index)
    ready = [index for index, count in enumerate(waiting) if count == 0]
    productive: set[str] = set()
    for index in ready:
        name = grammar.rules[index].left
        if grammar.weights[index] > 0 and name not in productive:
            productive.add(name)
            for user in users[name]:
                waiting[user] -= 1
                if waiting[user] == 0:
                    ready.append(user)
    return productive


def _call_graph(grammar: Grammar, include: Callable[[int], bool]) -> nx.DiGraph:
    calls = nx.DiGraph()
    calls.add_nodes_from(grammar.ranks)
    for index, rule in enumerate(grammar.rules):
        if include(index):
            calls.add_edges_from((rule.left, child.label) for child in rule.children)
    return calls


def _structural_problems(grammar: Grammar, productive: set[str]) -> tuple[Problem, ...]:
    reachable = nx.descendants(_call_graph(grammar, lambda _: True), grammar.start) | {grammar.start}
    users: dict[str, dict[int, None]] = defaultdict(dict)
    for index, rule in enumerate(grammar.rules):
        for child in rule.children:
            users[child.label][index] = None
    problems = []
    for name, own in grammar.alternatives.items():
        if not own:
            message = f"<{name}> is used but has no rules, so it can never be replaced."
            problems.append(Problem("undefined", name, message, tuple(users[name])))
            continue
        if name not in reachable:
            message = (
                f"<{name}> cannot be reached from the start symbol <{grammar.start}>, so it is never used."
            )
            problems.append(Problem("unreachable", name, message, own))
        if name not in productive:
            message = (
                f"<{name}> can never finish: each of its rules has weight 0 "
                "or leaves a nonterminal that cannot finish."
            )
            problems.append(Problem("unproductive", name, message, own))
    return tuple(problems)


def _termination(grammar: Grammar, productive: set[str]) -> dict[str, float]:
    """Each productive nonterminal's chance of finishing, solved one recursive group at a time."""
    calls = _call_graph(grammar, lambda index: grammar.weights[index] > 0).subgraph(productive)
    groups = nx.condensation(calls)
    chance: dict[str, float] = {}
    for group in reversed(list(nx.topological_sort(groups))):
        place = {name: i for i, name in enumerate(sorted(groups.nodes[group]["members"]))}
        terms, leaks = [], False
        for name, target in place.items():
            for index in grammar.alternatives[name]:
                if weight := grammar.weights[index]:
                    children = [child.label for child in grammar.rules[index].children]
                    others = math.prod(chance.get(child, 0.0) for child in children if child not in place)
                    leaks |= others < 1
                    terms.append(
                        Term(target, weight * others, tuple(place[c] for c in children if c in place))
                    )
        # Deciding "exactly 1" by the growth rate avoids Newton's loss of digits at a double root.
        certain = not leaks and _growth_is_below(
            1 + _CRITICAL, len(place), jacobian(terms, [1.0] * len(place))
        )
        solution = np.ones(len(place)) if certain else least_fixed_point(len(place), terms).clip(0, 1)
        chance.update(zip(place, solution.tolist(), strict=True))
    return chance


def _growth_is_below(rate: float, size: int, matrix: list[Term]) -> bool:
    """Whether a non-negative matrix's spectral radius is below ``rate``."""
    scaled = [term._replace(coefficient=term.coefficient / rate) for term in matrix]
    return bool(np.all(solve_linear(scaled, np.ones(size)) > 0))


def _expected_total(grammar: Grammar, live: nx.DiGraph, amount: Callable[[Rule], int]) -> float | None:
    """The expected sum of ``amount`` over a derivation's rules, or None if it is infinite."""
    used = [(r, w) for r, w in zip(grammar.rules, grammar.weights, strict=True) if w > 0 and r.left in live]
    # A nonterminal that multiplies for ever but adds nothing leaves the total finite.
    makers = list(dict.fromkeys(rule.left for rule, _ in used if amount(rule)))
    adding = sorted(name for layer in nx.bfs_layers(live.reverse(copy=False), makers) for name in layer)
    if not adding:
        return 0.0
    place = {name: i for i, name in enumerate(adding)}
    constant, matrix = np.zeros(len(place)), []
    for rule, weight in used:
        if (target := place.get(rule.left)) is not None:
            constant[target] += weight * amount(rule)
            matrix += [Term(target, weight, (place[c.label],)) for c in rule.children if c.label in place]
    if not _growth_is_below(1 - _CRITICAL, len(place), matrix):
        return None
    return float(solve_linear(matrix, constant)[place[grammar.start]])
