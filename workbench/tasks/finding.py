"""Searching a network, and the pictures of an instance among the edges around it."""

from __future__ import annotations

import cmath
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import networkx as nx

from core.drawing import (
    Diagram,
    Positions,
    Style,
    TreeNode,
    draw_diagram,
    draw_note,
    draw_tree,
    layout,
    to_svg,
)
from core.drawing.diagram import as_positions
from core.drawing.graphs import MOST_DRAWN, form_diagram
from core.drawing.palette import MUTED, rule_colour
from core.drawing.placement.graphviz import springs
from core.drawing.placement.methods import RatedLayout, lengths_of
from core.drawing.rules import grammar_looks
from core.finding.api import find
from core.finding.results import Findings, Instance
from core.grammar.rules import Grammar
from core.graphs.hypergraph import PLAIN_EDGE, Attribute, Edge, Hypergraph, composed
from core.notices import collected
from core.samples import Example
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.data import read_example

EdgeRecord = dict[str, Any]
"""An edge as in ``Instance.edges``."""

STRUCTURE = ("source", "target", "key", "nodes", "label")

_MOST_AROUND, _MOST_AT_A_NODE = 12, 2
_MOST_SPREAD, _LAYOUTS_TRIED, _GAP = 150, 6, 50
_OUTSIDE = Style(opacity=0.4, stroke=MUTED)
_NOT_YET = Style(opacity=0.45, dashed=True)


class Neighbourhood(NamedTuple):
    """Some of the other edges that touch an instance, how many there are, and each node's label or None."""

    edges: list[EdgeRecord]
    total: int
    labels: dict[Hashable, Any]


@dataclass(frozen=True)
class SearchReport:
    findings: Findings
    neighbourhoods: list[Neighbourhood]
    notices: list[str]


class InstanceFrame(NamedTuple):
    graph: str
    tree: str
    positions: Positions


def search(grammar: Grammar, data: Dataset | Example, **options: Any) -> SearchReport:
    """``options`` are those of ``find``."""
    graphs = (read_example(data) if isinstance(data, Example) else data).graphs(stage("reading"))
    with collected() as notices:
        findings = find(grammar, graphs, progress=stage("searching"), **options)
    touching = {index: _edges_by_node(graphs[index]) for index in {each.graph_index for each in findings}}
    around = [_around(each, graphs[each.graph_index], touching[each.graph_index]) for each in findings]
    return SearchReport(findings, around, notices)


def ends_of(edge: EdgeRecord) -> Sequence[Hashable]:
    return (edge["source"], edge["target"]) if "source" in edge else edge["nodes"]  # type: ignore[no-any-return]


def _edges_by_node(graph: nx.Graph) -> dict[Hashable, list[EdgeRecord]]:
    keys: Any = {"keys": True} if graph.is_multigraph() else {}
    edges = [
        data | dict(zip(("source", "target", "key"), ends, strict=False))
        for *ends, data in graph.edges(data=True, **keys)
    ]
    touching = defaultdict(list)
    for edge in (*edges, *graph.graph.get("hyperedges", ())):
        for node in dict.fromkeys(ends_of(edge)):
            touching[node].append(edge)
    return touching


def _around(instance: Instance, graph: nx.Graph, touching: dict[Hashable, list[EdgeRecord]]) -> Neighbourhood:
    """Edges among the instance's own nodes come first. Then each node has its turn."""
    inside, turns = set(instance.nodes), Counter[Hashable]()
    others: dict[int, tuple[int, EdgeRecord]] = {}
    for node in instance.nodes:
        for edge in touching[node]:
            if id(edge) not in others and edge not in instance.edges:
                turns[node] += (leaves := not inside.issuperset(ends_of(edge)))
                others[id(edge)] = turns[node] * leaves, edge
    ordered = sorted(others.values(), key=lambda pair: pair[0])[:_MOST_AROUND]
    shown = [edge for turn, edge in ordered if turn <= _MOST_AT_A_NODE]
    nodes = (*instance.nodes, *(node for edge in shown for node in ends_of(edge)))
    return Neighbourhood(shown, len(others), {node: graph.nodes[node].get("label") for node in nodes})


def draw_instance(
    grammar: Grammar,
    instance: Instance,
    around: Neighbourhood,
    surroundings: bool,
    position: int,
    positions: Positions | None,
) -> InstanceFrame:
    """After ``position`` steps of the derivation. Nothing moves from one step to the next."""
    tree = to_svg(draw_tree(grammar, _tree(grammar, instance, position)))
    if len(instance.nodes) + len(instance.edges) > MOST_DRAWN:
        return InstanceFrame(to_svg(draw_note("too large to draw")), tree, {})
    diagram = _diagram(grammar, instance, around, surroundings, position)
    positions = positions or _spread_out(
        _diagram(grammar, instance, around, surroundings, len(instance.steps))
    )
    return InstanceFrame(to_svg(draw_diagram(diagram, positions)), tree, positions)


def _spread_out(diagram: Diagram) -> Positions:
    """Springs keep an outer node near its neighbour, where a layered picture would send it far away."""
    if diagram.molecule or len(diagram.pieces()) > 1 or not 2 < len(diagram.sizes) <= _MOST_SPREAD:
        return layout(diagram)
    tries = []
    for seed in range(_LAYOUTS_TRIED):
        points = springs(diagram, lengths_of(diagram, _GAP), seed=seed)
        middle = sum(points.values()) / len(points)
        # Half the angle of the sum of squares is the long axis, which is turned to lie flat.
        turn = cmath.rect(1, -cmath.phase(sum((z - middle) ** 2 for z in points.values())) / 2)
        tries.append(RatedLayout.of(diagram, {key: (z - middle) * turn for key, z in points.items()}))
    return as_positions(min(tries, key=lambda rated: rated.cost).points)


def _diagram(
    grammar: Grammar, instance: Instance, around: Neighbourhood, surroundings: bool, position: int
) -> Diagram:
    """The instance's nodes and edges come first, so that their ids do not depend on the ``surroundings``."""
    records = [*instance.edges, *(around.edges if surroundings else ())]
    names = list(around.labels) if surroundings else list(instance.nodes)
    place = {name: at for at, name in enumerate(names)}
    edges = [
        Edge(composed(str(edge.get("label", PLAIN_EDGE))), tuple(place[node] for node in ends_of(edge)))
        for edge in records
    ]
    edges += (
        Edge(composed(str(around.labels[n])), (place[n],)) for n in names if around.labels[n] is not None
    )
    attributes = tuple(
        Attribute(at, name, value if isinstance(value, int | float) else str(value))
        for at, edge in enumerate(records)
        for name, value in edge.items()
        if name not in STRUCTURE
    )
    node_styles = dict.fromkeys(range(len(instance.nodes), len(names)), _OUTSIDE)
    edge_styles = dict.fromkeys(range(len(instance.edges), len(records)), _OUTSIDE)
    for number, step in enumerate(instance.steps):
        made = Style(link=(f"step:{number}",), tooltip=f"made by rule {step.rule + 1}")
        new = (place[node] for node in step.nodes[len(grammar.rules[step.rule].external) :])
        node_styles |= dict.fromkeys(
            new, replace(made, size=1.1) if number < position else replace(_NOT_YET, size=1.1)
        )
        coloured = replace(made, stroke=rule_colour(step.rule), size=1.8)
        edge_styles |= dict.fromkeys(step.edges, coloured if number < position else _NOT_YET)
    diagram = form_diagram(
        Hypergraph(len(names), tuple(edges), grammar.directed, attributes),
        {},
        {},
        node_styles=node_styles,
        edge_styles=edge_styles,
        external=[place[node] for node in instance.external],
        looks=grammar_looks(grammar),
    )
    named = (node._replace(name=str(name)) for node, name in zip(diagram.nodes, names, strict=True))
    return replace(diagram, nodes=tuple(named))


def _tree(grammar: Grammar, instance: Instance, position: int) -> list[TreeNode]:
    """The steps taken, and the nonterminals that they have left open."""
    nodes = []
    parents: list[int | None] = [None]
    for number, step in enumerate(instance.steps):
        parent, rule = parents.pop(), grammar.rules[step.rule]
        parents += [number] * len(rule.children)
        if number < position:
            style = Style(link=f"step:{number}", click=str(number), tooltip=f"rule {step.rule + 1}")
            nodes.append(TreeNode(number, parent, rule.left, step.rule, style))
        elif parent is None or parent < position:
            nodes.append(TreeNode(number, parent, rule.left, None, Style(dashed=True, click=str(number))))
    return nodes
