"""The M step: parameters from expected counts, with priors that keep every graph possible.

Given the correspondences, each node and pair is fitted alone (Torsello and Rossi's slide "Updating the
Model"). A node seen in 7 of 9 graphs gets the presence (7 + ½) / (9 + 1) = 0.75, and one seen in all 9 gets
0.95, where maximum likelihood would make a graph without it impossible.
"""

from dataclasses import dataclass

import numpy as np

from core.mixture.attributes import Layout, Schema
from core.mixture.data.batch import EdgeRates, GraphBatch
from core.mixture.learning.counts import Counts, fit_edge_chances
from core.mixture.model import Component, Distributions, slots, tied_presence
from core.mixture.normal import fit_censored, fit_truncated

# Variances are in units of the attribute's variance over all the data.
LEAST_VARIANCE = 0.05**2  # So that no Gaussian collapses on repeated values.
FIRST_VARIANCE = 0.1  # The guess for a node that has been seen once.
POOLING = 4.0, 50.0  # The fewest and the most pseudo-counts of the component's pooled variance.
_POOLING_PRIOR = 100.0  # Squared degrees of freedom, which speak for the fewest.
EXTERNAL_PRIOR = 5.0  # Pseudo-counts of the background, for external nodes and edges.
UNSEEN = 0.05  # A pair with fewer edges than this has the external edges' attributes.


@dataclass(frozen=True, eq=False)
class Background:
    """What nodes and edges are like overall. The priors lean toward it."""

    schema: Schema
    edge_rates: EdgeRates
    node_chances: np.ndarray
    edge_chances: np.ndarray
    fingerprints: tuple[str, ...]


def background_of(batch: GraphBatch) -> Background:
    schema = batch.schema
    return Background(
        schema,
        batch.edge_rates,
        _chances(schema.nodes, schema.nodes.split(batch.node_features.sum(0))[3] + 0.5),
        _chances(schema.edges, schema.edges.split(batch.edge_features.sum(0))[3] + 0.5),
        batch.fingerprints,
    )


def fit_component(counts: Counts, background: Background, id: int, node_ids: tuple[int, ...]) -> Component:
    """The component that these counts suggest. Its weight is a count, still to be scaled."""
    schema, m = background.schema, len(node_ids)
    seen = counts.nodes[:, 0]
    presence = (seen + 0.5) / (counts.graphs + 1)
    presence[m] = (seen[m] + 0.5) / (seen[m] + counts.graphs + 1)
    nodes = _fit_attributes(schema.nodes, counts.nodes, background.node_chances)
    if schema.nodes.rectified is not None:
        _rectify(schema.nodes, nodes, seen, counts.graphs)

    edge_presence, edge_repeat, external_loop = fit_edge_chances(counts, background.edge_rates)
    shares = counts.shares.round(2)
    members = np.flatnonzero(shares).tolist()
    return Component(
        counts.graphs + 0.5,
        tied_presence(schema.nodes, nodes, presence),
        edge_presence,
        nodes,
        _fit_pairs(schema, counts.edges, background.edge_chances),
        id,
        node_ids,
        edge_repeat,
        external_loop,
        tuple(zip(map(background.fingerprints.__getitem__, members), shares[members].tolist(), strict=True)),
    )


def _fit_pairs(schema: Schema, sums: np.ndarray, background: np.ndarray) -> Distributions:
    layout = schema.edges
    if not layout.attributes:
        return Distributions(sums[..., :0], sums[..., :0], sums[..., :0])
    rows, columns = np.nonzero((sums[..., 0] >= UNSEEN) & slots(schema, len(sums) - 1))
    fitted = _fit_attributes(layout, np.vstack([sums[rows, columns], sums[-1, -1]]), background)
    source = np.full(sums.shape[:2], len(rows))
    source[rows, columns] = np.arange(len(rows))
    if not schema.directed:
        source[columns, rows] = source[rows, columns]
    return fitted[source]


def _fit_attributes(layout: Layout, sums: np.ndarray, background: np.ndarray) -> Distributions:
    """One set of parameters for each row of ``sums``. The last row is the external one."""
    given, total, squares, outcomes = layout.split(sums)
    mean = deviation = given
    if layout.numeric:
        mean, variance = _moments(given, total, squares)
        mean, deviation = layout.centre + layout.scale * mean, layout.scale * np.sqrt(variance)
    if layout.categorical:
        outcomes = outcomes + background
        outcomes[-1] += (EXTERNAL_PRIOR - 1) * background
        outcomes = _chances(layout, outcomes)
    return Distributions(mean, deviation, outcomes)


def _moments(given: np.ndarray, total: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Predictive means and variances of standardised values, where a mean's prior is N(0, 1)."""
    scatter = np.maximum(squares - total**2 / (given + 1e-12), 0)
    telling = given[:-1] > 1.5
    pooled = ((scatter[:-1] * telling).sum(0) + FIRST_VARIANCE) / (((given[:-1] - 1) * telling).sum(0) + 1)
    mean = total / (given + pooled)
    pooling = _pooling((scatter[:-1] / pooled)[telling], given[:-1][telling] - 1)
    variance = (scatter + pooling * pooled) / (given + pooling) + pooled / (given + pooled)
    evidence = given[-1] + EXTERNAL_PRIOR
    mean[-1] = total[-1] / evidence
    variance[-1] = (squares[-1] + EXTERNAL_PRIOR) / evidence - mean[-1] ** 2
    return mean, np.maximum(variance, LEAST_VARIANCE)


def _pooling(scatter: np.ndarray, freedom: np.ndarray) -> float:
    """Empirical Bayes: the more alike the variances are, the more each one borrows from the others.

    A scatter with d degrees of freedom, in units of the pooled variance, has the mean d and the variance
    2d + 2d² / k, if the true variances spread as k pseudo-counts allow. This solves for k.
    """
    fewest, most = POOLING
    excess = float(((scatter - freedom) ** 2 - 2 * freedom).sum()) + 2 * _POOLING_PRIOR / fewest
    return min(max(2 * (float(freedom @ freedom) + _POOLING_PRIOR) / max(excess, 1e-9), fewest), most)


def _chances(layout: Layout, outcomes: np.ndarray) -> np.ndarray:
    for columns in layout.categorical.values():
        outcomes[..., columns] /= outcomes[..., columns].sum(-1, keepdims=True)
    return outcomes


def _rectify(layout: Layout, nodes: Distributions, seen: np.ndarray, graphs: float) -> None:
    """Replace the moments of the weights that were seen, which are biased, by the Gaussian behind them."""
    mean, deviation = nodes.mean[:, layout.rectified], nodes.deviation[:, layout.rectified]
    unseen = np.maximum(graphs - seen[:-1], 0)
    mean[:-1], deviation[:-1] = fit_censored(seen[:-1] + 0.5, mean[:-1], deviation[:-1] ** 2, unseen + 0.5)
    mean[-1], deviation[-1] = fit_truncated(mean[-1], deviation[-1] ** 2)
