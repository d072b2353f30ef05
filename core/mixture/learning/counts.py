"""Expected counts for one component, and the edge chances and number of parameters that they call for.

Say that a graph is one edge, and that two correspondences share it as 0.8 and 0.2. The first puts the edge on
the model's pair (0, 1) and the second on (0, 2). Then node 0 was seen once, node 1 and the edge (0, 1) 0.8
times, and node 2 and the edge (0, 2) 0.2 times. The parameters are D in ``message_length``.
"""

from dataclasses import dataclass

import numpy as np

from core.mixture.attributes import Layout, Schema
from core.mixture.data.batch import EdgeRates, GraphBatch
from core.mixture.data.slots import REPEATS, is_plain
from core.mixture.model import slots


@dataclass(frozen=True, eq=False)
class Counts:
    """Summed features by model node and by slot, with the external ones last. Feature 0 is the count.

    ``pairs`` counts the times that both nodes were there to be joined, and ``repeats`` the edges that were
    not the first in their slot. The diagonal is for loops. All pairs with an external node are pooled at
    [m, m], which also has the edges of the ``external_loops``: the external nodes with a loop. ``shares``
    says how much each graph of the batch counted.
    """

    shares: np.ndarray
    nodes: np.ndarray
    edges: np.ndarray
    pairs: np.ndarray
    repeats: np.ndarray | float = 0.0
    external_loops: float = 0.0

    @property
    def graphs(self) -> float:
        return float(self.shares.sum())

    @property
    def joined(self) -> np.ndarray:
        """How many of the ``pairs`` had an edge."""
        joined = self.edges[..., 0] - self.repeats
        joined[-1, -1] -= self.external_loops
        return np.maximum(joined, 0)


def count(batch: GraphBatch, matches: np.ndarray, shares: np.ndarray, m: int) -> Counts:
    """Sum over correspondences, where ``shares[graph, row]`` is how much each one counts."""
    from core.mixture.kernels.weights import accumulate

    schema, arrays, graphs = batch.schema, batch.arrays, shares.sum(1)
    nodes = np.zeros((m + 1, arrays.node_features.shape[1]))
    edges, pairs = np.zeros((m + 1, m + 1, arrays.edge_features.shape[1])), np.zeros((m + 1, m + 1))
    accumulate(arrays, matches, shares, nodes, edges, pairs)
    if schema.directed:
        forward, backward = np.split(edges, 2, axis=-1)
        edges = forward + backward.swapaxes(0, 1)
        pairs[m, m] *= 2
    else:
        edges = edges + edges.swapaxes(0, 1)
        edges[m, m] /= 2
    if is_plain(schema):
        return Counts(graphs, nodes, edges, pairs)
    nodes, loops = np.split(nodes, [batch.node_features.shape[1]], axis=1)
    if schema.multigraph:
        own = np.arange(m)
        edges[np.diag_indices(m + 1)] += loops
        pairs[own, own] = nodes[own, 0]
    edges[..., 0] += edges[..., REPEATS]
    external_loops = float(loops[m, 0]) if schema.multigraph else 0.0
    return Counts(graphs, nodes, edges[..., :REPEATS], pairs, edges[..., REPEATS], external_loops)


def fit_edge_chances(counts: Counts, rates: EdgeRates) -> tuple[np.ndarray, np.ndarray | None, float]:
    """A component's ``edge_presence``, ``edge_repeat`` and ``external_loop``.

    Each chance has one pseudo-count at the rate of the whole batch.
    """
    m, joined = len(counts.nodes) - 1, counts.joined
    own = np.arange(m)
    presence = _spread_external((joined + rates.pair) / (counts.pairs + 1))
    if rates.loop is None or rates.repeat is None:
        presence[own, own] = 0
        return presence, None, 0.0
    presence[own, own] = (joined[own, own] + rates.loop) / (counts.pairs[own, own] + 1)
    repeat = _spread_external((counts.repeats + rates.repeat) / (counts.edges[..., 0] + 1))
    return presence, repeat, float((counts.external_loops + rates.loop) / (counts.nodes[m, 0] + 1))


def _spread_external(values: np.ndarray) -> np.ndarray:
    values[-1] = values[:, -1] = values[-1, -1]
    return values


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
    each = np.minimum(counts.edges[..., 0], 1) + np.minimum(counts.repeats, 1)
    each += _attribute_parameters(schema.edges, counts.edges)
    external = each[-1, -1] + min(counts.external_loops, 1)
    each *= slots(schema, len(own) - 1)
    at_node = each.sum(0) + each.sum(1) - each.diagonal()
    return float(1 + own.sum() + each.sum() + external), (own + at_node)[:-1]
