"""How ``?``, ``sizes`` and ``number`` enter a graph's probability, outside the parser.

The parser sees the graph's structure, with each label that no rule names replaced by ``?``, and gives P₀.
An *observation* keeps the rest: the number of nodes n and the declared numbers x. Then

    P(g) = P₀(g) · (share(n) / P₀(n nodes) + any) · Π f(x) · |Aut without numbers| / |Aut with them|

Take two parallel edges with amounts 3 and 5. Either edge may have drawn the 3, so the last factor is 2.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.grammar.distributions import Number, Sizes
from core.grammar.rules import UNKNOWN, Grammar
from core.graphs.canonical import log_automorphisms
from core.graphs.hypergraph import Edge, Hypergraph
from core.numbers import plural
from core.scores import Score

Values = NDArray[np.float64]
Weights = Sequence[float] | Values | None


class Observation(NamedTuple):
    """``values`` are by ``Number.key``. ``impossible`` is a reason, if one of them cannot have been drawn."""

    node_count: int
    values: Mapping[tuple[str, str], Sequence[float]] = {}
    log_symmetry: float = 0.0
    impossible: str | None = None


class DeclaredFactors(NamedTuple):
    """The logs of what multiplies P₀. Each is 0 for a grammar without that line."""

    sizes: float
    numbers: float
    symmetry: float


def as_parsed(grammar: Grammar, graph: Hypergraph) -> Hypergraph:
    """The structure alone, with ``?`` for each label that ``?`` stands for. Edges keep their order."""
    edges = graph.edges
    if arities := grammar.unknown_arities:
        edges = tuple(
            Edge(UNKNOWN, edge.nodes)
            if len(edge.nodes) in arities and (edge.label, len(edge.nodes)) not in grammar.terminals
            else edge
            for edge in edges
        )
    return Hypergraph(graph.node_count, edges, graph.directed)


def observe(grammar: Grammar, graphs: Sequence[Hypergraph]) -> tuple[list[Hypergraph], list[Observation]]:
    """Split each graph into what the parser sees and the rest. A missing number is bad input."""
    structures = [as_parsed(grammar, graph) for graph in graphs]
    if not grammar.numbers:
        return structures, [Observation(graph.node_count) for graph in graphs]
    observations = []
    for index, (graph, structure) in enumerate(zip(graphs, structures, strict=True), 1):
        try:
            observations.append(_observe(grammar.numbers_by_label, graph, structure))
        except InputError as error:
            place = f"graph {index}" + (f" ({graph.name})" if graph.name else "")
            raise InputError(error.cause, place=place) from None
    return structures, observations


def _observe(declared: Mapping[str, list[Number]], graph: Hypergraph, structure: Hypergraph) -> Observation:
    given = {(edge, name): value for edge, name, value in graph.attributes}
    values: dict[tuple[str, str], list[float]] = {}
    numbered, impossible = [], None
    for at, (label, nodes) in enumerate(structure.edges):
        own = []
        for number in declared.get(label, ()):
            own.append(value := _value(graph, at, number.attribute, given.get((at, number.attribute))))
            values.setdefault(number.key, []).append(value)
            if not impossible and not number.allows(value):
                impossible = (
                    f"{graph.describe_edge(at)} has {number.attribute} {value:.12g}, "
                    "but a lognormal number is above 0"
                )
        numbered.append(Edge(repr((label, own)), nodes))
    log_symmetry = log_automorphisms(structure) if values else 0.0
    if log_symmetry:
        log_symmetry -= log_automorphisms(replace(structure, edges=tuple(numbered)))
    return Observation(graph.node_count, values, log_symmetry, impossible)


def _value(graph: Hypergraph, edge: int, attribute: str, given: float | str | None) -> float:
    if given is None or given == "":
        raise InputError(
            f"{graph.describe_edge(edge)} has no “{attribute}”, which the grammar declares as a number. "
            "Give it one, or remove that `number` line"
        )
    try:
        if math.isfinite(value := float(given)):
            return value + 0.0  # −0.0 and 0.0 are one value.
    except (ValueError, OverflowError):
        pass
    raise InputError(
        f"{graph.describe_edge(edge)} has {attribute} “{given!s:.40}”, which is no finite number"
    )


def log_size_factors(sizes: Sizes, log_chances: Values, node_counts: Sequence[int]) -> Values:
    """log(share(n) / P₀(n nodes) + any) for each n, where ``log_chances[n]`` is log P₀(n nodes)."""
    listed = {
        nodes: math.log(share) - log_chances[nodes]
        for nodes, share in sizes.listed.items()
        if nodes < len(log_chances) and log_chances[nodes] > -np.inf
    }
    plain = math.log(sizes.scaled.any) if sizes.any else -np.inf
    return np.logaddexp([listed.get(nodes, -np.inf) for nodes in node_counts], plain)


def factors(
    grammar: Grammar, observations: Sequence[Observation], weights: Weights = None
) -> list[DeclaredFactors]:
    """By graph, under the grammar's own weights or these."""
    by_size = [0.0] * len(observations)
    if grammar.sizes:
        from core.grammar.node_counts import NodeCounts

        counts = [observation.node_count for observation in observations]
        largest = max(grammar.sizes.listed.keys() & counts, default=0)
        chances = NodeCounts(grammar if weights is None else grammar.with_weights(weights), largest)
        by_size = log_size_factors(grammar.sizes, chances.log_probabilities, counts).tolist()
    numbers = {number.key: number for number in grammar.numbers}
    return [
        DeclaredFactors(
            size, sum(numbers[key].log_density(x) for key, x in seen.values.items()), seen.log_symmetry
        )
        for size, seen in zip(by_size, observations, strict=True)
    ]


def with_factors(
    scores: list[Score], grammar: Grammar, observations: Sequence[Observation], weights: Weights = None
) -> list[Score]:
    """From the scores under the rules alone to those under the whole grammar."""
    if not grammar.sizes and not grammar.numbers:
        return scores
    return list(map(_scaled, scores, factors(grammar, observations, weights), observations))


def _scaled(score: Score, parts: DeclaredFactors, seen: Observation) -> Score:
    if score.status == "impossible":
        return score
    if parts.sizes == -math.inf:
        reason = (
            f"it has {plural(seen.node_count, 'node')}, and the `sizes` line gives no share to that or `any`"
        )
        return Score(None, "impossible", reason)
    if parts.numbers == -math.inf:
        return Score(
            None, "impossible", seen.impossible or "a number is too far from its mean to have a density"
        )
    return replace(
        score,
        log_probability=None if score.log_probability is None else score.log_probability + sum(parts),
        at_least=None if score.at_least is None else score.at_least + sum(parts),
    )
