"""How often an edge, or a number, would be in a network by chance.

Take 1,000 nodes, of which 100 are banks, and 50 wires from bank to bank. A given pair of banks then has a
wire at the *rate* 50 / 100² = 0.005. The rate is higher if its source has many other wires going out, or its
target many coming in, so that nothing is remarkable merely for passing through a hub. This is the
degree-corrected block model, with the nodes' labels as blocks.

A subgraph with n of the N nodes is expected Nⁿ · Π rate / |Aut| times. Its *log ratio* is the log of its
probability under the grammar over that count:

    log P + log |Aut| − n · log N − Σ log rate − Σ log (the network's density at each number)
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from core.grammar.distributions import Number
from core.graphs.canonical import edge_ends
from core.graphs.hypergraph import Edge, Hypergraph

Values = NDArray[np.float64]
Terminal = tuple[str, tuple[int, ...]]
"""A label, and which of its ends are one node: (0, 1) for an edge, and (0, 0) for a loop."""

_UNSEEN = 20
"""A tiny network says little about chance. Rates start as if it had this many more nodes and plain edges."""

_SHAPES = np.geomspace(0.25, 256, 11)
"""The shapes tried for the gamma distribution of nodes' activity. At 256, all nodes are equally active."""


def terminal_of(label: str, ends: Sequence[Hashable]) -> Terminal:
    distinct = list(dict.fromkeys(ends))
    return label, tuple(map(distinct.index, ends))


class EdgeBackground:
    """The rates of a network's edges. Parallel copies of an edge form a *bundle*, and share one rate."""

    def __init__(self, network: Hypergraph, blocks: Sequence[int]) -> None:
        """``blocks`` numbers the nodes' sets of labels from 0."""
        self._node_count, self._directed = network.node_count, network.directed
        self._blocks = np.asarray(blocks, dtype=np.intp)
        self._block_sizes = np.bincount(self._blocks)
        numbered: dict[Edge, int] = {}
        self.bundles = [
            numbered.setdefault(Edge(label, edge_ends(ends, network.directed)), len(numbered))
            for label, ends in network.edges
        ]
        by_terminal: dict[Terminal, dict[int, tuple[int, ...]]] = defaultdict(dict)
        for bundle, (label, ends) in enumerate(numbered):
            by_terminal[terminal_of(label, ends)][bundle] = tuple(dict.fromkeys(ends))
        copies = np.bincount(self.bundles) if numbered else np.zeros(0)
        rates, repeats = np.zeros((2, len(numbered)))
        for (_, pattern), members in by_terminal.items():
            chosen = list(members)
            ends_of = np.array(list(members.values()), dtype=np.intp)
            rates[chosen] = self._first_rates(ends_of, ordered=self._directed or pattern != (0, 1))
            total = copies[chosen].sum()
            repeats[chosen] = max(0, total - len(chosen) - 1) / (total + _UNSEEN)
        self._rates, self._repeats = rates.tolist(), repeats.tolist()

    def log_rates(self, edges: Sequence[int]) -> list[float]:
        """Each further copy of an edge is likelier, by the share of the label's edges that are copies."""
        taken: Counter[int] = Counter()
        logs = []
        for bundle in map(self.bundles.__getitem__, edges):
            logs.append(math.log(self._rates[bundle] + taken[bundle] * self._repeats[bundle]))
            taken[bundle] += 1
        return logs

    def _first_rates(self, ends: NDArray[np.intp], *, ordered: bool) -> Values:
        """``ends`` has the shape (bundles, distinct nodes), for the bundles of one terminal."""
        count, width = ends.shape
        if not ordered:
            return self._first_rates(np.vstack([ends, ends[:, ::-1]]), ordered=True)[:count]
        if width < 2:
            return np.full(count, count / self._node_count**width)
        blocks = self._blocks[ends]
        _, group, alike = np.unique(blocks, axis=0, return_inverse=True, return_counts=True)
        # The edge itself is left out of its blocks' count, and one edge at the overall rate is put in.
        log_places = np.log(self._block_sizes[blocks]).sum(axis=1)
        log_overall = math.log(count) - width * math.log(self._node_count + _UNSEEN)
        logs = np.log(alike[group.ravel()]) - np.logaddexp(log_places, -log_overall)
        logs += sum(np.log(self._activity(column)) for column in ends.T)
        return np.maximum(np.exp(logs), np.finfo(float).tiny)

    def _activity(self, nodes: NDArray[np.intp]) -> Values:
        """For one end of each bundle: how much more active its node is than its block, by its other edges.

        Degrees are Poisson with gamma-distributed means, whose shape is the most likely one.
        """
        present, where, degrees = np.unique(nodes, return_inverse=True, return_counts=True)
        totals = np.bincount(self._blocks[nodes], minlength=len(self._block_sizes))
        means, shapes = totals / self._block_sizes, _SHAPES[:, None]
        fits = (gammaln(degrees + shapes) - gammaln(shapes)).sum(axis=1)
        used = totals > 0
        spread = np.log(shapes + means[used])
        fits += (self._block_sizes[used] * shapes * (np.log(shapes) - spread) - totals[used] * spread).sum(
            axis=1
        )
        shape = _SHAPES[fits.argmax()]
        return ((shape + degrees - 1) / (shape + means[self._blocks[present]]))[where]


def log_densities(number: Number, values: Values) -> Values:
    """The network's own density at each of its values, from the share within half a deviation of it.

    >>> np.exp(log_densities(Number("wire", "amount", "normal", 0, 2), np.array([0, 0.5, 7, 20]))).tolist()
    [0.25, 0.25, 0.125..., 0.125...]
    """
    points = np.log(values) if number.family == "lognormal" else values
    ordered, reach = np.sort(points), number.deviation / 2
    near = np.searchsorted(ordered, points + reach, "right") - np.searchsorted(ordered, points - reach)
    stretch = points if number.family == "lognormal" else 0
    return np.log(near / len(points)) - math.log(number.deviation) - stretch
