"""Seeded generators of example data. ``python -m tests.mixture.bundle`` writes the bundled files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import networkx as nx
import numpy as np

from core.mixture.attributes import AttributeModel, Schema
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.running import learn_steps
from core.mixture.model import Component, Distributions, Mixture, MixtureModel

Point = tuple[float, float]
Drawing = tuple[Sequence[Point], str]
"""Points, and strokes through them: "012 34" is the path 0-1-2 and the edge 3-4."""

_BOX = [(0.0, 0.0), (2.0, 0.0), (2.0, 2.0), (0.0, 2.0)]
DRAWINGS: dict[str, list[Drawing]] = {
    "house": [([*_BOX, (1.0, 3.0)], "01230 342")],
    "envelope": [([*_BOX, (1.0, 1.1)], "01230 342")],
    "kite": [([(1.0, 0.0), (2.0, 2.0), (1.0, 3.0), (0.0, 2.0)], "01230 13")],
    "boat": [([(0.4, 0.0), (1.6, 0.0), (2.2, 0.9), (-0.2, 0.9), (1.0, 3.0)], "01230 342")],
    "arrow": [
        ([(1.0, 0.0), (1.0, 3.0), (0.0, 2.0), (2.0, 2.0)], "01 213"),
        ([(-0.4, 1.4), (2.4, 1.4), (1.5, 2.4), (1.5, 0.4)], "01 213"),
    ],
    "flag": [([(0.0, 0.0), (0.0, 1.6), (0.0, 3.0), (2.0, 2.3)], "012 231")],
}


def line_drawings(per_class: int, *, noise: float = 0.3, seed: int = 0) -> list[nx.Graph]:
    """Distorted sketches of six things, with x and y (y is up). Arrows point up or right."""
    rng, graphs = np.random.default_rng(seed), []
    for name, styles in DRAWINGS.items():
        for number in range(1, per_class + 1):
            graph = _distorted(styles[rng.integers(len(styles))], noise, rng)
            graph.graph.update({"name": f"{name} {number}", "class": name})
            graphs.append(graph)
    return graphs


def _distorted(drawing: Drawing, noise: float, rng: np.random.Generator) -> nx.Graph:
    """Move every point, lose some points and lines, and add stray ones."""
    points, strokes = drawing
    graph = nx.Graph()
    for stroke in strokes.split():
        nx.add_path(graph, map(int, stroke))
    places = {node: rng.normal(points[node], noise) for node in graph}
    graph.remove_edges_from([edge for edge in graph.edges if rng.random() < 0.1])
    graph.add_edges_from([pair for pair in combinations(graph, 2) if rng.random() < 0.03])
    graph.remove_nodes_from([node for node in graph if rng.random() < 0.08])
    while rng.random() < 0.2:
        stray = len(places)
        places[stray] = rng.uniform((-0.3, -0.3), (2.3, 3.3))
        graph.add_node(stray)
        if (anchor := int(rng.choice(list(graph)))) != stray:
            graph.add_edge(stray, anchor)
    shuffled = nx.Graph()
    number = {int(node): position for position, node in enumerate(rng.permutation(list(graph)))}
    for node, position in number.items():
        shuffled.add_node(position, x=round(float(places[node][0]), 3), y=round(float(places[node][1]), 3))
    shuffled.add_edges_from(sorted(sorted((number[a], number[b])) for a, b in graph.edges))
    return shuffled


def plain_component(presence: Sequence[float], edge_presence: np.ndarray, external: Point) -> Component:
    """A component without attributes. ``external`` holds the chances of external nodes and edges."""
    m = len(presence)
    edges = np.pad(edge_presence.astype(float), (0, 1), constant_values=external[1])
    nodes, pairs = np.empty((m + 1, 0)), np.empty((m + 1, m + 1, 0))
    none = Distributions(nodes, nodes, nodes), Distributions(pairs, pairs, pairs)
    return Component(1.0, np.append(presence, external[0]), edges, *none, 0, tuple(range(m)))


def mixture_like(graph: nx.Graph) -> Mixture:
    """One component that nearly always draws this graph, without its attributes."""
    chances = np.where(nx.to_numpy_array(graph, weight=None) > 0, 0.99, 0.001) * (1 - np.eye(len(graph)))
    component = plain_component([0.99] * len(graph), chances, (0.05, 0.05))
    return Mixture(Schema(directed=graph.is_directed()), (component,))


def planted_mixture(sizes: Sequence[int] = (5, 6, 7), *, attributes: bool = True, seed: int = 0) -> Mixture:
    """Equally likely random components. With ``attributes``, nodes lie near points in the unit square."""
    rng, components = np.random.default_rng(seed), []
    for position, m in enumerate(sizes):
        upper = np.triu(
            np.where(rng.random((m, m)) < min(0.4, 3 / m), rng.uniform(0.7, 0.95, (m, m)), 0.02), 1
        )
        plain = plain_component(rng.uniform(0.75, 0.95, m).tolist(), upper + upper.T, (0.1, 0.1))
        mean, deviation = rng.random((m + 1, 2)), np.full((m + 1, 2), 0.07)
        mean[m], deviation[m] = 0.5, 0.3
        nodes = Distributions(mean, deviation, plain.nodes.chances) if attributes else plain.nodes
        components.append(replace(plain, nodes=nodes, id=position))
    coordinates = tuple(AttributeModel("node", name, "gaussian", (), (0.5,), (0.3,)) for name in "xy")
    return Mixture(Schema(coordinates if attributes else ()), ()).with_components(components)


def bias_truth(presences: Point = (0.8, 0.6)) -> Mixture:
    """The smallest model that shows the bias of best matches: two plain nodes that are never joined."""
    return Mixture(Schema(), (plain_component(presences, np.zeros((2, 2)), (0.0, 0.0)),))


@dataclass(frozen=True, eq=False)
class BiasDemonstration:
    """The two presences by iteration, as [iteration, node], when EM sums over matches and takes the best."""

    truth: Point
    summed: np.ndarray
    best_match: np.ndarray


def bias_graphs(count: int = 500, presences: Point = (0.8, 0.6)) -> list[nx.Graph]:
    """Graphs of 0, 1 and 2 nodes in just the proportions of ``bias_truth``, so that no error is from luck."""
    p, q = presences
    none, both = round(count * (1 - p) * (1 - q)), round(count * p * q)
    return [nx.empty_graph(size) for size in [2] * both + [1] * max(count - none - both, 0) + [0] * none]


def demonstrate_bias(
    presences: Point = (0.8, 0.6), *, count: int = 500, iterations: int = 30
) -> BiasDemonstration:
    """Start EM at the truth. The sum stays there; best matches give every lone node to the likelier one."""
    graphs, start = bias_graphs(count, presences), MixtureModel((bias_truth(presences),))
    paths = []
    for best_match in (False, True):
        options = LearningOptions(iterations=iterations, tolerance=0, prune=False, best_match=best_match)
        rounds = learn_steps(graphs, options, resume=start)
        paths.append(np.array([item.steps[0].mixture.components[0].presence[:2] for item in rounds]))
    return BiasDemonstration(presences, *paths)
