"""Exercises as students get them, and the check of an answer."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

from core.errors import InputError
from core.grammar.derivation import Derivation
from core.grammar.language import TooManyGraphs, graph_size, language
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Grammar
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural

Kind = Literal["derive", "write"]


@dataclass(frozen=True)
class Exercise:
    """To "derive" the one graph with the given grammar, or to "write" a grammar for all the graphs.

    For "write", ``graphs`` is the whole language up to ``size``, smallest first, and ``grammar_text`` is
    where the student starts. Marking goes further, and at least up to ``marking_size``.
    """

    name: str
    title: str
    task: str
    kind: Kind
    grammar_text: str
    graphs: tuple[Hypergraph, ...]
    size: int = 0
    marking_size: int = 0


@dataclass(frozen=True)
class Answer:
    """A grammar's text for "write", and rule indices in pre-order for "derive"."""

    exercise: str
    student: str
    grammar_text: str = ""
    rules: tuple[int, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """``graph`` is the smallest counterexample, or the wrong graph that was derived."""

    outcome: Literal["correct", "wrong", "unchecked", "unreadable"]
    feedback: str
    graph: Hypergraph | None = None


def check_answer(exercise: Exercise, answer: Answer) -> Verdict:
    try:
        if exercise.kind == "derive":
            derivation = Derivation.from_rules(grammar_from_text(exercise.grammar_text), answer.rules)
            return check_derivation(derivation, exercise.graphs[0])
        return check_grammar(grammar_from_text(answer.grammar_text), exercise.graphs, exercise.size)
    except TooManyGraphs as error:
        return Verdict("unchecked", f"No mistake was found, but {error.cause}.")
    except InputError as error:
        return Verdict("wrong", f"The answer cannot be used: {error}")


def check_derivation(derivation: Derivation, target: Hypergraph) -> Verdict:
    if not derivation.finished:
        return Verdict(
            "wrong", f"The derivation has {plural(len(derivation.open_slots), 'nonterminal')} left."
        )
    derived = derivation.hypergraph
    if canonical_key(derived) == canonical_key(target):
        return Verdict("correct", f"That is the graph, in {plural(len(derivation.steps), 'step')}.")
    if describe(derived) == describe(target):
        return Verdict(
            "wrong", "The numbers of nodes and edges are right, but this is another graph.", derived
        )
    return Verdict(
        "wrong", f"This graph has {describe(derived)}; the target has {describe(target)}.", derived
    )


def check_grammar(grammar: Grammar, wanted: Sequence[Hypergraph], size: int) -> Verdict:
    """Compare the grammar's graphs up to ``size`` with ``wanted``, which is sorted by size."""
    grammar.require_defined()
    has_edges = any(len(edge.nodes) == 2 for graph in wanted for edge in graph.edges)
    if has_edges and grammar.directed != wanted[0].directed:
        change = "add the line" if grammar.directed else "remove the line"
        kind = "undirected" if grammar.directed else "directed"
        return Verdict("wrong", f'The graphs are {kind}, and the grammar is not: {change} "undirected".')
    missing: dict[Hashable, Hypergraph] = {canonical_key(graph): graph for graph in wanted}
    for key, graph in language(grammar, size):
        smallest = next(iter(missing.values()), None)
        if smallest and graph_size(smallest) < graph_size(graph):
            break
        if missing.pop(key, None) is None:
            return Verdict(
                "wrong", f"The grammar makes a graph that it should not ({describe(graph)}).", graph
            )
    if smallest := next(iter(missing.values()), None):
        return Verdict(
            "wrong", f"The grammar misses a graph that it should make ({describe(smallest)}).", smallest
        )
    return Verdict(
        "correct", f"The grammar makes exactly the {plural(len(wanted), 'graph')} up to size {size}."
    )


def describe(graph: Hypergraph) -> str:
    edges = sum(len(edge.nodes) > 1 for edge in graph.edges)
    return f"{plural(graph.node_count, 'node')} and {plural(edges, 'edge')}"
