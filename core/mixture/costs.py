"""Splits a graph's log-probability over its nodes and edges."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from core.errors import InputError
from core.mixture.correspondences import Correspondences, Pairing, pair_up, solve
from core.mixture.model import Mixture
from core.mixture.samplers import log_sum


@dataclass(frozen=True, eq=False)
class Split:
    """Terms that add up to ``total``: log factors, averaged over the correspondences with one component.

    ``nodes`` and ``edges`` follow ``graph.nodes`` and ``graph.edges``. ``gaps[h, k]`` is for the missing edge
    between two graph nodes (the matrix is symmetric, so half its sum counts), and ``absent`` is by model
    node. ``other`` names what belongs to no single part.
    """

    total: float
    component: int
    correspondences: Correspondences
    nodes: np.ndarray
    edges: np.ndarray
    gaps: np.ndarray
    absent: np.ndarray
    other: dict[str, float]

    @property
    def subtotals(self) -> dict[str, float]:
        parts = {"nodes": self.nodes, "edges": self.edges, "missing edges": self.gaps / 2}
        parts["absent model nodes"] = self.absent
        return {name: float(values.sum()) for name, values in parts.items()} | self.other


def split_log_probability(mixture: Mixture, graph: nx.Graph, *, seed: int = 0) -> Split:
    """Explain log P(graph | mixture) through the component that is most responsible for the graph."""
    pairings = [pair_up(mixture, c, graph) for c in range(len(mixture.components))]
    solved = [solve(pairing, None, 32, 8, seed) for pairing in pairings]
    own = np.array([found.convergence[-1].log_probability for found in solved])
    with np.errstate(divide="ignore"):
        joint = own + np.log([component.weight for component in mixture.components])
    c, total = int(joint.argmax()), float(log_sum(joint))
    if total == -np.inf:
        raise InputError(f"there is nothing to split: {solved[c].score.reason or 'no component has weight'}")
    nodes, edges, gaps, absent = _expected_factors(pairings[c], solved[c])
    symmetry = -float(pairings[c].batch.log_symmetries[0])
    stopping = pairings[c].offset - symmetry
    placed = nodes.sum() + edges.sum() + gaps.sum() / 2 + absent.sum() + pairings[c].offset
    other = {
        "no more external nodes": stopping,
        "symmetry of the graph": symmetry,
        "choice of correspondence": float(own[c] - placed),
        "choice of component": total - float(own[c]),
    }
    return Split(total, c, solved[c], nodes, edges, gaps, absent, other)


def _expected_factors(
    pairing: Pairing, found: Correspondences
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    tables, (m, n) = pairing.tables, pairing.shape
    matches, shares = found.matches, found.shares
    ends, features = pairing.batch.ends_of(0), pairing.batch.arrays.edge_features
    edges = [
        shares @ (tables.edge[matches[:, a], matches[:, b]] @ row)
        for (a, b), row in zip(ends, features, strict=True)
    ]
    gaps = np.array([shares @ tables.no_edge[matches[:, h, None], matches] for h in range(n)]).reshape(n, n)
    gaps[ends[:, 0], ends[:, 1]] = gaps[ends[:, 1], ends[:, 0]] = 0
    np.fill_diagonal(gaps, 0)
    absent = np.array([shares[(matches != i).all(1)].sum() for i in range(m)]) * tables.absent
    return (found.matrix[:, :n].T * tables.node).sum(1), np.array(edges, float), gaps, absent
