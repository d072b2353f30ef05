"""Turns a component's parameters into the log factors that the kernels read."""

import math
from dataclasses import dataclass

import numpy as np

from core.mixture.attributes import Layout, Schema
from core.mixture.batch import Batch
from core.mixture.kernels.arrays import NEVER, Tables
from core.mixture.model import Component, Distributions
from core.mixture.normal import LOG_ROOT_TWO_PI, log_cdf

_SUREST = 1 - math.exp(-14)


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
class Factors:
    """All of ``Tables`` that does not depend on the graphs. ``constant`` is log(1 − θ̄)."""

    node: np.ndarray
    absent: np.ndarray
    edge: np.ndarray
    no_edge: np.ndarray
    odds: np.ndarray
    distinct: np.ndarray
    constant: float

    def tables(self, batch: Batch) -> Tables:
        # einsum rather than BLAS, whose last digits depend on how many rows and threads it is given.
        scores = np.einsum("hf,if->hi", batch.arrays.node_features, self.node, order="C")
        return Tables(scores, self.absent, self.edge, self.no_edge, self.odds, self.distinct)


def factors_of(component: Component, schema: Schema) -> Factors:
    presence, edge_presence = component.presence, component.edge_presence
    if (at := schema.nodes.rectified) is None:
        absent = safe_log(1 - presence[:-1])
    else:
        absent = log_cdf(-component.nodes.mean[:-1, at] / component.nodes.deviation[:-1, at])
    edge = feature_weights(schema.edges, component.edges, safe_log(edge_presence))
    bounded = np.minimum(np.maximum(edge_presence, 1e-12), _SUREST)
    odds = bounded / (1 - bounded)
    return Factors(
        node=feature_weights(schema.nodes, component.nodes, safe_log(presence)),
        absent=absent,
        edge=np.ascontiguousarray(edge),
        no_edge=safe_log(1 - edge_presence),
        odds=np.ascontiguousarray(odds / odds[-1, -1]),
        distinct=np.ascontiguousarray((edge[..., 1:] != edge[-1, -1, 1:]).any(-1)),
        constant=math.log1p(-presence[-1]),
    )
