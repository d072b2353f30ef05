"""What the kernels are given: graphs and a component, as flat arrays.

The kernels see only simple graphs. All that lies between two nodes is one *edge* to them, and a node's loops
are among its features: ``core.mixture.data.slots`` has the layout.
"""

from typing import NamedTuple

import numpy as np

NEVER = -1e30
"""Stands for log 0, since 0 × -inf is not a number. Sums below half of it count as impossible."""


class Graphs(NamedTuple):
    """Graphs laid end to end. Edge e has the links 2e and 2e + 1, one for each way along it."""

    node_start: np.ndarray  # by graph
    edge_start: np.ndarray  # by graph
    link_source: np.ndarray  # by link: the node that it leaves, counted within its graph
    outgoing_start: np.ndarray  # by node: where its links begin in ``outgoing``
    outgoing: np.ndarray  # links, counted within their graph
    link_kind: np.ndarray  # links of one graph that look alike from their sources share a number, from 0
    node_features: np.ndarray  # [node, feature]
    edge_features: np.ndarray  # [edge, feature], as seen along link 2e


class Tables(NamedTuple):
    """A component's log factors. The last index of a model-node axis stands for "external"."""

    node: np.ndarray  # [graph node, model node]: presence, attributes and loops
    absent: np.ndarray  # [model node]
    edge: np.ndarray  # [model node, model node, feature]: dotted with an edge's features
    no_edge: np.ndarray  # [model node, model node], symmetric
    odds: np.ndarray  # [model node, model node]: of an edge, bounded, and not logarithms
    distinct: np.ndarray  # [model node, model node]: its odds depend on the edge's features
    gap: np.ndarray  # [model node, model node]: the chance of no edge, bounded, over an external pair's


class Steering(NamedTuple):
    """How far a beam trusts its look-ahead. Any values are unbiased, and each overlooks something else."""

    boldness: float = 30.0  # The most odds that one graph node may claim for one model node.
    evenness: float = 0.5  # The share of the claims that is spread over all graph nodes.
    trust: float = 1.0  # The power to which messages are raised.
