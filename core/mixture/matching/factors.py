"""Turns a component's parameters into the log factors that the kernels read.

They are the terms of the product on Torsello and Rossi's slide "Probability of Observing a Graph". A model
node of presence 0.9 adds log 0.9 and its attributes' log density if it is matched, and log 0.1 if it is
absent. A pair of matched nodes adds log τ and its attributes' if it is joined, and log(1 − τ) if not.
"""

import math
from dataclasses import dataclass

import numpy as np

from core.mixture.attributes import Layout, Schema
from core.mixture.data.batch import GraphBatch
from core.mixture.data.slots import is_plain
from core.mixture.kernels.arrays import NEVER, Tables
from core.mixture.model import Component, Distributions
from core.mixture.normal import LOG_ROOT_TWO_PI, log_cdf

_SUREST = 1 - math.exp(-14)  # The look-ahead takes no edge to be surer, so that it can doubt any.


def safe_log(values: np.ndarray) -> np.ndarray:
    return np.log(values, out=np.full(values.shape, NEVER), where=values > 0)


def feature_weights(layout: Layout, values: Distributions, log_presence: np.ndarray) -> np.ndarray:
    """Weights whose dot product with a row of features is log(presence × attribute density)."""
    none_given, given = layout.missing_terms
    parts = [log_presence[..., None] + none_given]
    if layout.numeric:
        mean, precision = (values.mean - layout.centre) / layout.scale, (layout.scale / values.deviation) ** 2
        constant = given - LOG_ROOT_TWO_PI - np.log(values.deviation) - 0.5 * precision * mean**2
        if (at := layout.rectified) is not None:
            constant[..., at] -= log_cdf(values.mean[..., at] / values.deviation[..., at])
        parts += [constant, precision * mean, -0.5 * precision]
    if layout.categorical:
        parts.append(safe_log(values.chances))
    return np.concatenate(parts, axis=-1)


@dataclass(frozen=True, eq=False)
class LogFactors:
    """All of ``Tables`` that does not depend on the graphs. ``constant`` is log(1 − θ̄)."""

    node: np.ndarray
    absent: np.ndarray
    edge: np.ndarray
    no_edge: np.ndarray
    odds: np.ndarray
    distinct: np.ndarray
    gap: np.ndarray
    constant: float

    def tables(self, batch: GraphBatch) -> Tables:
        # einsum rather than BLAS, whose last digits depend on how many rows and threads it is given.
        scores = np.einsum("hf,if->hi", batch.arrays.node_features, self.node, order="C")
        return Tables(scores, self.absent, self.edge, self.no_edge, self.odds, self.distinct, self.gap)


def slot_weights(
    layout: Layout, values: Distributions, presence: np.ndarray, repeat: np.ndarray | None
) -> np.ndarray:
    """Weights whose dot product with a slot's row (see ``core.mixture.data.slots``) is its log weight."""
    repeat = np.zeros(presence.shape) if repeat is None else repeat
    first = feature_weights(layout, values, safe_log(presence) + np.log1p(-repeat))
    others = np.stack([safe_log(repeat) + layout.missing_terms[0], safe_log(1 - presence)], axis=-1)
    return np.concatenate([first, others], axis=-1)


def loop_weights(component: Component, schema: Schema) -> np.ndarray:
    """``slot_weights`` for the loops at each node of a model of multigraphs."""
    assert component.edge_repeat is not None
    diagonal = np.diag_indices(component.size + 1)
    presence = np.append(component.edge_presence[diagonal][:-1], component.external_loop)
    return slot_weights(schema.edges, component.edges[diagonal], presence, component.edge_repeat[diagonal])


def factors_of(component: Component, schema: Schema) -> LogFactors:
    presence, joined = component.presence, component.edge_presence
    if (at := schema.nodes.rectified) is None:
        absent = safe_log(1 - presence[:-1])
    else:
        absent = log_cdf(-component.nodes.mean[:-1, at] / component.nodes.deviation[:-1, at])
    node = feature_weights(schema.nodes, component.nodes, safe_log(presence))
    if schema.multigraph:
        node = np.hstack([node, loop_weights(component, schema)])
        joined = joined.copy()
        np.fill_diagonal(joined[:-1, :-1], 0)
    no_edge = safe_log(1 - joined)
    if is_plain(schema):
        edge = feature_weights(schema.edges, component.edges, safe_log(joined))
    else:
        edge = slot_weights(schema.edges, component.edges, joined, component.edge_repeat)
    if schema.directed:
        edge, no_edge = np.concatenate([edge, edge.swapaxes(0, 1)], axis=-1), no_edge + no_edge.T
        joined = -np.expm1(no_edge)
    bounded = np.minimum(np.maximum(joined, 1e-12), _SUREST)
    odds = bounded / (1 - bounded)
    distinct = (edge[..., 1:] != edge[-1, -1, 1:]).any(-1)
    return LogFactors(
        node=node,
        absent=absent,
        edge=np.ascontiguousarray(edge),
        no_edge=np.ascontiguousarray(no_edge),
        odds=np.ascontiguousarray(odds / odds[-1, -1]),
        distinct=np.ascontiguousarray(distinct),
        gap=np.ascontiguousarray((1 - bounded) / (1 - bounded[-1, -1])),
        constant=math.log1p(-presence[-1]),
    )
