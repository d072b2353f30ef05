"""Weighs graphs under a mixture with a fixed effort, so that data and samples are measured alike.

A graph's heaviest correspondence says which Gaussian each of its numbers came from. Its *structure* is then
log P(g) less the log density of those numbers. Without numbers, that is log P(g) itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.mixture.attributes import Layout
from core.mixture.data.batch import GraphBatch, stream
from core.mixture.matching import samplers
from core.mixture.matching.factors import factors_of
from core.mixture.matching.screening import screen
from core.mixture.model import Component, Distributions
from core.mixture.normal import LOG_ROOT_TWO_PI, log_cdf
from core.outliers.p_values import Vector, simes, two_sided

Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]

_WIDTH, _LISTED = 32, 2_000
"""The width of the beam, and how many correspondences are few enough to add them all up."""
_LEADING = 6
"""Only so many components are weighed: those whose nodes alone fit the graph best."""


class ComponentMatches(NamedTuple):
    """``logs[graph, component]`` is log P(g | component), or −∞ if it was not weighed.

    ``best[component, node]`` is the model node of each of the batch's nodes in its graph's heaviest
    correspondence.
    """

    logs: Vector
    best: NDArray[np.int16]


class Placed(NamedTuple):
    """One graph under one ``component``, in the batch's order of nodes and the graph's own order of edges.

    ``sources`` are the nodes' model nodes, and ``ends`` the edges' nodes as [edge, source or target].
    """

    component: Component
    sources: Positions
    ends: Positions
    node_features: Vector
    edge_features: Vector

    @property
    def node_values(self) -> Distributions:
        return self.component.nodes[self.sources]

    @property
    def edge_values(self) -> Distributions:
        return self.component.edges[*self.sources[self.ends].T]


def match(
    components: Sequence[Component], batch: GraphBatch, seed: int, also: Mask | None = None
) -> ComponentMatches:
    """The pairs in ``also[graph, component]`` are weighed as well as each graph's leading components."""
    factors = [factors_of(component, batch.schema) for component in components]
    wanted = np.ones((len(batch), len(components)), bool)
    if len(components) > _LEADING:
        with np.errstate(divide="ignore"):
            offsets = np.log([own.weight for own in components]) + [own.constant for own in factors]
        fits = np.column_stack([screen(batch, own.tables(batch)).fits for own in factors]) + offsets
        also = ~wanted if also is None else also
        wanted = also | (np.where(also, np.inf, -fits).argsort(1, kind="stable").argsort(1) < _LEADING)
    # Isomorphic graphs have their nodes in the same order, and so get the same random numbers and estimate.
    position = np.arange(len(batch.order)) - np.repeat(batch.arrays.node_start[:-1], batch.sizes)
    uniforms = stream(seed, "outliers").random(batch.sizes.max())[position]
    found = ComponentMatches(
        np.full(wanted.shape, -np.inf), np.zeros((len(components), len(position)), np.int16)
    )
    for c in np.flatnonzero(wanted.any(0)).tolist():
        rows, tables = np.flatnonzero(wanted[:, c]), factors[c].tables(batch)
        drawn = samplers.beam(batch, tables, uniforms, _WIDTH, chosen=rows)
        totals = samplers.log_sum(drawn.log_weights)
        counts = [samplers.correspondence_count(n, components[c].size) for n in batch.sizes[rows].tolist()]
        small = rows[[count <= _LISTED for count in counts]]
        totals[small] = samplers.exact_totals(batch, tables, small)
        found.logs[rows, c] = (totals + factors[c].constant - batch.log_symmetries)[rows]
        found.best[c] = samplers.best_only(drawn, batch, tables).matches[0]
    return found


def place(component: Component, best: NDArray[np.int16], batch: GraphBatch, g: int) -> Placed:
    nodes = batch.nodes_of(g)
    edges = np.flatnonzero((nodes.start <= batch.edge_ends[:, 0]) & (batch.edge_ends[:, 0] < nodes.stop))
    ends = batch.edge_ends[edges] - nodes.start
    return Placed(
        component, best[nodes].astype(np.intp), ends, batch.node_features[nodes], batch.edge_features[edges]
    )


def deviations(layout: Layout, features: Vector, values: Distributions) -> Vector:
    """As [node or edge, number]: how many deviations each lies from its mean, or nan if it is missing."""
    given, standard, _, _ = layout.split(features)
    return np.where(
        given > 0, (layout.centre + layout.scale * standard - values.mean) / values.deviation, np.nan
    )


def statistics(log_probability: float, placed: Placed, batch: GraphBatch) -> tuple[float, float]:
    """Of the structure, and of the numbers. Low is odd. Without numbers, the second is nan."""
    everything = [np.empty(0)]
    for layout, features, values in (
        (batch.schema.nodes, placed.node_features, placed.node_values),
        (batch.schema.edges, placed.edge_features, placed.edge_values),
    ):
        if layout.numeric:
            z = deviations(layout, features, values)
            densities = -z * z / 2 - np.log(values.deviation) - LOG_ROOT_TWO_PI
            if (at := layout.rectified) is not None:
                densities[:, at] -= log_cdf(values.mean[:, at] / values.deviation[:, at])
            log_probability -= float(np.nansum(densities))
            everything.append(z[~np.isnan(z)])
    z = np.concatenate(everything)
    return log_probability, simes(two_sided(z)) if len(z) else np.nan
