"""Draws graphs from a model.

The steps are those of Torsello and Rossi's slides "Generative Graph Model" and "External Nodes Generation".
With the presences (0.9, 0.6), the uniforms (0.3, 0.7) keep only node 0. External nodes join it, each pair
tosses a coin for its edge, and the nodes are shuffled, so that nothing tells which was which.
"""

import math
from typing import Any

import networkx as nx
import numpy as np

from core.errors import InputError
from core.mixture.attributes import OTHER, Label, Layout, Schema
from core.mixture.data.batch import MOST_EDGES, MOST_NODES
from core.mixture.model import Component, Distributions, Mixture, MixtureModel, slots
from core.mixture.normal import log_cdf, quantile

_GRAPH_TYPES = {
    (False, False): nx.Graph,
    (True, False): nx.DiGraph,
    (False, True): nx.MultiGraph,
    (True, True): nx.MultiDiGraph,
}


def sample_from_mixture(
    model: MixtureModel | Mixture, count: int, *, class_name: Label | None = None, seed: int | None = None
) -> list[nx.Graph]:
    """Draw graphs with shuffled nodes, from one class or from all by their priors.

    Each graph records its ``class``, if it has one, and the position of its ``component``.
    """
    model = MixtureModel((model,)) if isinstance(model, Mixture) else model
    mixtures = model.mixtures if class_name is None else (model.mixture(class_name),)
    priors = np.array([mixture.prior for mixture in mixtures]) if len(mixtures) > 1 else np.ones(1)
    rng, graphs = np.random.default_rng(seed), []
    for number in range(1, count + 1):
        mixture = mixtures[_pick(priors, rng)]
        c = _pick(np.array([component.weight for component in mixture.components]), rng)
        component = mixture.components[c]
        graph = draw_graph(component, draw_sources(component, rng), mixture.schema, rng)
        graph.graph.update(name=f"sample {number}", component=c)
        if mixture.class_name is not None:
            graph.graph["class"] = mixture.class_name
        graphs.append(graph)
    return graphs


def _pick(shares: np.ndarray, rng: np.random.Generator) -> int:
    bounds = shares.cumsum()
    return int(bounds.searchsorted(rng.random() * bounds[-1], side="right"))


def draw_sources(component: Component, rng: np.random.Generator) -> np.ndarray:
    """For each node of a new graph, the model node that makes it, or m for an external one."""
    m = component.size
    present = np.flatnonzero(rng.random(m) < component.presence[:m])
    return rng.permutation(np.append(present, np.full(_external_count(component, rng), m)))


def draw_graph(
    component: Component, sources: np.ndarray, schema: Schema, rng: np.random.Generator
) -> nx.Graph:
    m = component.size
    graph = _GRAPH_TYPES[schema.directed, schema.multigraph]()
    graph.add_nodes_from((h, _draw(schema.nodes, component.nodes[i], rng)) for h, i in enumerate(sources))
    chances = component.edge_presence[np.ix_(sources, sources)]
    np.fill_diagonal(chances, np.where(sources < m, chances.diagonal(), component.external_loop))
    joined = (rng.random(chances.shape) < chances) & slots(schema, len(sources))[:-1, :-1]
    ends = np.argwhere(joined)
    if component.edge_repeat is not None:
        copies = rng.geometric(1 - component.edge_repeat[sources[ends[:, 0]], sources[ends[:, 1]]])
        if copies.sum() > max(MOST_EDGES, 2 * len(ends)):
            raise InputError(f"a draw had more than {MOST_EDGES:,} edges; lower the chance of a repeat")
        ends = np.repeat(ends, copies, axis=0)
    for h, k in ends.tolist():
        graph.add_edges_from([(h, k, _draw(schema.edges, component.edges[sources[h], sources[k]], rng))])
    return graph


def _external_count(component: Component, rng: np.random.Generator) -> int:
    count = int(rng.geometric(1 - component.presence[-1])) - 1
    if count > MOST_NODES:
        raise InputError(
            f"a draw had {count:,} external nodes, past the limit of {MOST_NODES:,}; lower their chance"
        )
    return count


def _draw(layout: Layout, values: Distributions, rng: np.random.Generator) -> dict[str, Any]:
    drawn: dict[str, Any] = {}
    for item, columns in layout.numeric.items():
        if rng.random() < item.missing:
            continue
        mean, deviation = values.mean[columns], values.deviation[columns]
        if item.kind == "rectified":
            below = quantile((1 - rng.random()) * math.exp(log_cdf(mean / deviation)[0]))
            numbers = np.maximum(mean - deviation * below, 0)
        else:
            numbers = rng.normal(mean, deviation)
        drawn[item.name] = numbers.tolist() if item.size > 1 else float(numbers[0])
    for item, columns in layout.categorical.items():
        outcome = _pick(values.chances[columns], rng)
        if outcome <= len(item.labels):
            drawn[item.name] = (*item.labels, OTHER)[outcome]
    return drawn
