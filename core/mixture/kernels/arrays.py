"""What the kernels are given: graphs and a component, as flat arrays."""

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
    edge_kind: np.ndarray  # edges of one graph with equal attributes share a number
    node_features: np.ndarray
    edge_features: np.ndarray


class Tables(NamedTuple):
    """A component's log factors. The last index of a model-node axis stands for "external"."""

    node: np.ndarray  # [graph node, model node]: presence and attributes
    absent: np.ndarray  # [model node]
    edge: np.ndarray  # [model node, model node, feature]: dotted with an edge's features
    no_edge: np.ndarray  # [model node, model node]
    odds: np.ndarray  # [model node, model node]: of an edge, bounded, and not logarithms
    distinct: np.ndarray  # [model node, model node]: its edge attributes differ from the external ones
