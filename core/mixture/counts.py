"""Expected counts for one component, and how many parameters they call for."""

from dataclasses import dataclass

import numpy as np

from core.mixture.attributes import Layout, Schema
from core.mixture.batch import Batch


@dataclass(frozen=True, eq=False)
class Counts:
    """Summed features by model node and by pair, with the external ones last. Feature 0 is the count.

    ``pairs`` counts the times that both nodes were there to be joined. All pairs with an external node are
    pooled at [m, m].
    """

    graphs: float
    nodes: np.ndarray
    edges: np.ndarray
    pairs: np.ndarray


def count(batch: Batch, matches: np.ndarray, shares: np.ndarray, m: int) -> Counts:
    """Sum over correspondences, where ``shares[graph, row]`` is how much each one counts."""
    from core.mixture.kernels.weights import accumulate

    arrays = batch.arrays
    nodes = np.zeros((m + 1, arrays.node_features.shape[1]))
    edges, pairs = np.zeros((m + 1, m + 1, arrays.edge_features.shape[1])), np.zeros((m + 1, m + 1))
    accumulate(arrays, matches, shares, nodes, edges, pairs)
    return Counts(float(shares.sum()), nodes, edges, pairs)


def _attribute_parameters(layout: Layout, sums: np.ndarray) -> np.ndarray | float:
    """A parameter counts in full once there is one observation to set it, and in proportion before that."""
    if not layout.attributes:
        return 0.0
    given, _, _, outcomes = layout.split(np.minimum(sums, 1))
    parameters = 2 * given.sum(-1)
    if layout.categorical:
        parameters += np.maximum(outcomes.sum(-1) - len(layout.categorical), 0)
    return parameters


def parameter_counts(counts: Counts, schema: Schema) -> tuple[float, np.ndarray]:
    """The component's share of D, and by how much removing each node would lower it."""
    own = np.full(len(counts.nodes), 1.0 if schema.nodes.rectified is None else 0.0)
    own += _attribute_parameters(schema.nodes, counts.nodes)
    pairs = np.minimum(counts.edges[..., 0], 1) + _attribute_parameters(schema.edges, counts.edges)
    of_pairs = pairs[:-1].sum(1)
    return float(1 + own.sum() + of_pairs.sum() / 2 + pairs[-1, -1]), own[:-1] + of_pairs
