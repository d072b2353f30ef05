"""What a grammar does before any graph is drawn: its defects, whether it ends, and how large it grows.

Derivations form a branching process. Under ``<S>(a) -> edge(a, b) <S>(b) [0.25]`` and ``<S>(a) -> [0.75]``,
the expected number of edges solves e = 0.25 · (1 + e), so it is 1/3. With several nonterminals this is a
linear system, which ``resolvent`` solves. The chance of ending comes from ``termination``.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import networkx as nx
import numpy as np

from core.errors import InputError
from core.grammar.distributions import Sizes
from core.grammar.fixed_point import CRITICAL, Monomial, Polynomial
from core.grammar.node_counts import NodeCounts
from core.grammar.rules import Grammar, Rule
from core.grammar.termination import Termination, productive_nonterminals
from core.numbers import format_probability

_MOST_NAMED = 8


@dataclass(frozen=True)
class Problem:
    """A defect in plain words, with the indices of the rules that it concerns."""

    kind: Literal["undefined", "unreachable", "unproductive", "may_not_end", "sizes", "unused_number"]
    nonterminal: str
    message: str
    rules: tuple[int, ...]


@dataclass(frozen=True)
class Analysis:
    r"""What ``analyse`` finds.

    Attributes
    ----------
    problems : tuple of Problem
        Each has a ``kind``, a ``nonterminal``, a ``message`` and the indices of its ``rules``.
    termination_probability : float
        The chance that a derivation ends.
    expected_nodes, expected_edges : float or None
        None if infinite, or if a derivation may never end. Edges are terminals of two or more nodes.
    endless_probability : float
        The chance of never ending. It is accurate even where ``termination_probability`` rounds to 1.

    Examples
    --------
    >>> import core
    >>> found = core.analyse(core.grammar_from_text("<S> -> <S> <S> [0.6]\n<S> -> a [0.4]"))
    >>> round(found.termination_probability, 4), found.expected_nodes, found.problems[0].kind
    (0.6667, None, 'may_not_end')
    """

    problems: tuple[Problem, ...]
    termination_probability: float
    expected_nodes: float | None
    expected_edges: float | None
    endless_probability: float = 0.0


def analyse(grammar: Grammar) -> Analysis:
    r"""Find a grammar's problems, its chance of ending, and the expected size of its graphs.

    Parameters
    ----------
    grammar : Grammar
        It may use nonterminals that have no rules. That is one of the problems.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> import core
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
    >>> found = core.analyse(paths)
    >>> found.problems, found.termination_probability, round(found.expected_edges, 4)
    ((), 1.0, 0.3333)
    """
    problems = _structural_problems(grammar, productive_nonterminals(grammar)) + _unused_numbers(grammar)
    termination = Termination(grammar)
    ends, endless = termination.ends[grammar.start], termination.endless[grammar.start]
    plain_share = grammar.sizes.scaled.any if grammar.sizes else 1.0
    nodes = edges = None
    if not endless:
        nodes = _expected_total(grammar, lambda rule: len(rule.new_nodes))
        nodes = None if nodes is None else nodes + grammar.ranks[grammar.start]
        edges = _expected_total(grammar, _edge_count)
    elif ends and plain_share:
        message = (
            f"A derivation may never end: the chance of that is {format_probability(plain_share * endless)}. "
            "Give more weight to rules with fewer nonterminals."
        )
        problems += (Problem("may_not_end", grammar.start, message, ()),)
    plain = Analysis(problems, ends, nodes, edges, plain_share * endless)
    return _with_sizes(grammar, grammar.sizes.scaled, plain) if grammar.sizes and ends else plain


def _edge_count(rule: Rule) -> int:
    return sum(len(atom.nodes) > 1 for atom in rule.terminals)


def _with_sizes(grammar: Grammar, sizes: Sizes, plain: Analysis) -> Analysis:
    """The share of a size that the rules never make counts as draws that do not end."""

    def faulty(message: str, ends: float) -> Analysis:
        problems = (*plain.problems, Problem("sizes", grammar.start, message, ()))
        return Analysis(problems, ends, None, None, plain.endless_probability)

    def mixed(at_sizes: float, plainly: float | None) -> float | None:
        if at_sizes > 0.01 / CRITICAL or (sizes.any and plainly is None):
            return None
        return at_sizes + sizes.any * (plainly or 0)

    ends = 1.0 if plain.termination_probability == 1 or not sizes.any else None
    try:
        counts = NodeCounts(grammar, max(sizes.listed, default=0))
    except InputError as error:
        return faulty(f"The sizes line cannot be followed: {error.cause}.", 0.0)
    possible = {n: share for n, share in sizes.listed.items() if counts.log_probabilities[n] > -np.inf}
    if ends is None or len(possible) < len(sizes.listed):
        ends = sum(possible.values()) + sizes.any * plain.termination_probability
    if never := [str(nodes) for nodes in sizes.listed if nodes not in possible]:
        named = " or ".join(never) if len(never) <= _MOST_NAMED else f"{', '.join(never[:_MOST_NAMED])}, …"
        return faulty(f"The sizes line asks for a node count that the rules never make: {named}.", ends)
    edges = float(counts.expected_counts(possible) @ list(map(_edge_count, grammar.rules)))
    return replace(
        plain,
        termination_probability=ends,
        expected_nodes=mixed(sum(nodes * share for nodes, share in possible.items()), plain.expected_nodes),
        expected_edges=mixed(edges, plain.expected_edges),
    )


def _unused_numbers(grammar: Grammar) -> tuple[Problem, ...]:
    made = {label for label, _ in grammar.terminals}
    return tuple(
        Problem(
            "unused_number",
            grammar.start,
            f"No rule makes the label “{number.label}”, so its number “{number.attribute}” is never used.",
            (),
        )
        for number in grammar.numbers
        if number.label not in made
    )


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


def _expected_total(grammar: Grammar, amount: Callable[[Rule], int]) -> float | None:
    """The expected sum of ``amount`` over a derivation's rules, or None if it is infinite."""
    calls = _call_graph(grammar, lambda index: grammar.weights[index] > 0)
    live = calls.subgraph(nx.descendants(calls, grammar.start) | {grammar.start})
    used = [(r, w) for r, w in zip(grammar.rules, grammar.weights, strict=True) if w > 0 and r.left in live]
    # A nonterminal that multiplies for ever but adds nothing leaves the total finite.
    makers = list(dict.fromkeys(rule.left for rule, _ in used if amount(rule)))
    adding = sorted(name for layer in nx.bfs_layers(live.reverse(copy=False), makers) for name in layer)
    if not adding:
        return 0.0
    place = {name: i for i, name in enumerate(adding)}
    used = [(rule, weight) for rule, weight in used if rule.left in place]
    terms = [
        Monomial(place[r.left], w, tuple(place[c.label] for c in r.children if c.label in place))
        for r, w in used
    ]
    process = Polynomial(len(place), terms)
    if not process.offspring(-CRITICAL).converges:
        return None
    own = process.totals(np.array([amount(rule) for rule, _ in used], dtype=float))
    return float(process.offspring(0).solve(own)[place[grammar.start]])
