"""Takes one graph's counts out of a learned component (leave-one-out).

A node that 3 of 10 graphs had gets the presence (3 + ½) / (10 + 1). So the count can be read back from the
presence, and without one of those three graphs it is (2 + ½) / (9 + 1). The same undoes each step of
``core.mixture.learning.m_step``. A model does not keep how often two nodes were both there, or how much its
variances were pooled. Those are estimated, so the result is close to a refit, and not equal to one.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from core.mixture.attributes import Layout, Schema
from core.mixture.learning.m_step import LEAST_VARIANCE, UNSEEN
from core.mixture.model import Component, Distributions, slots, tied_presence
from core.outliers.mixtures.matching import Placed
from core.outliers.p_values import Vector

LEAST_REST = 0.3
"""A component with fewer other graphs than this is the graph's own, and goes altogether."""
_POOLING = 12
"""Pseudo-counts of the pooled variance, in the middle of what learning allows."""
_RARE = 0.02
"""Stands for the prior's rate of loops and repeats."""


def graphs_counted(component: Component) -> float:
    return sum(share for _, share in component.learned_from)


def without(placed: Placed, share: float, schema: Schema) -> Component:
    """The component, had the graph that counted as ``share`` not been there."""
    component, m = placed.component, placed.component.size
    graphs = graphs_counted(component)
    rest = graphs - share
    own = np.zeros((m + 1, placed.node_features.shape[1]))
    np.add.at(own, placed.sources, share * placed.node_features)
    seen = (component.presence * (graphs + 1) - 0.5).clip(0)
    seen[m] /= 1 - component.presence[m]
    others = (seen - own[:, 0]).clip(0)
    others[:m] = others[:m].clip(max=rest)
    presence = (others + 0.5) / (rest + 1)
    presence[m] = (others[m] + 0.5) / (others[m] + rest + 1)
    nodes, touched = component.nodes.copy(), np.flatnonzero(own[:m, 0])
    nodes.assign(touched, _attributes(schema.nodes, nodes[touched], nodes[m], others[touched], own[touched]))
    smaller = replace(
        component,
        weight=component.weight * (rest + 0.5) / (graphs + 0.5),
        presence=tied_presence(schema.nodes, nodes, presence),
        nodes=nodes,
    )
    pairs = np.outer(others, others) / rest
    np.fill_diagonal(pairs, others)
    return _without_edges(
        smaller, placed, share, pairs, slots(schema, m) & (np.outer(own[:, 0], own[:, 0]) > 0), schema
    )


def _without_edges(
    component: Component, placed: Placed, share: float, pairs: Vector, open_slots: np.ndarray, schema: Schema
) -> Component:
    """``pairs`` counts the other graphs with both nodes of a slot. This one has those of ``open_slots``."""
    ends = placed.sources[placed.ends]
    own = np.zeros((*pairs.shape, placed.edge_features.shape[1]))
    np.add.at(own, tuple((ends if schema.directed else np.sort(ends)).T), share * placed.edge_features)
    i, j = np.nonzero(open_slots)
    own, pairs, before = own[i, j], pairs[i, j], component.edge_presence[i, j]
    filled = share * (own[:, 0] > 0)
    rate = np.where(i == j, _RARE, (np.count_nonzero(filled) + 0.5) / (len(filled) + 1))
    joined = (before * (pairs + share + 1) - np.minimum(rate, before * (pairs + share + 1)) - filled).clip(
        0, pairs
    )
    chances = _moved(before, (joined + rate) / (pairs + 1), filled > 0)
    presence, edges, repeat = component.edge_presence.copy(), component.edges.copy(), component.edge_repeat
    counted = joined
    if repeat is not None:
        repeat, extra = repeat.copy(), own[:, 0] - filled
        repeats = ((repeat[i, j] * (joined + filled + 1) - _RARE) / (1 - repeat[i, j]) - extra).clip(0)
        counted = joined + repeats
        again = np.where(filled > 0, (repeats + _RARE) / (counted + 1), repeat[i, j])
    values = _attributes(schema.edges, edges[i, j], edges[-1, -1], counted, own)
    values.assign(counted < UNSEEN, edges[-1, -1])
    for cells in [(i, j)] if schema.directed else [(i, j), (j, i)]:
        presence[cells] = chances
        edges.assign(cells, values)
        if repeat is not None:
            repeat[cells] = again
    return replace(component, edge_presence=presence, edges=edges, edge_repeat=repeat)


def _moved(before: Vector, after: Vector, down: np.ndarray) -> Vector:
    """However the counts were misjudged, what the graph had never gets likelier for losing the graph."""
    return np.where(down, np.minimum(before, after), np.maximum(before, after))


def _attributes(
    layout: Layout, values: Distributions, external: Distributions, others: Vector, own: Vector
) -> Distributions:
    """By node or slot: ``others`` counts the other graphs' values, and ``own`` has this one's features."""
    given, total, squares, outcomes = layout.split(own)
    rest, (mean, deviation, chances) = others[:, None], (values.mean, values.deviation, values.chances)
    if layout.numeric and len(own):
        count, centre = rest + given, (mean - layout.centre) / layout.scale
        predictive = (deviation / layout.scale) ** 2
        variance = predictive / (1 + 1 / (count + predictive))
        moved = (centre * (count + variance) - total) / (rest + variance)
        scatter = squares - 2 * centre * total + given * centre**2 + rest * (moved - centre) ** 2
        left = np.maximum(
            variance * (count + _POOLING) - scatter, _POOLING * np.minimum(variance, np.median(variance, 0))
        )
        variance = left / (rest + _POOLING)
        predictive = np.maximum(variance * (1 + 1 / (rest + variance)), LEAST_VARIANCE)
        mean = np.where(given > 0, layout.centre + layout.scale * moved, mean)
        deviation = np.where(given > 0, layout.scale * np.sqrt(predictive), deviation)
    if layout.categorical:
        chances = np.maximum(
            chances * (rest + own[:, :1] + 1) - outcomes, np.minimum(external.chances, chances)
        )
        for columns in layout.categorical.values():
            chances[:, columns] /= chances[:, columns].sum(1, keepdims=True)
    return Distributions(mean.copy(), deviation.copy(), chances.copy())
