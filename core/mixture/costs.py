"""Splits a graph's log-probability over its nodes and edges."""

from dataclasses import dataclass, replace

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
    split = _split(pairings[c], c, solved[c])
    return replace(split, total=total, other=split.other | {"choice of component": total - split.total})


def split_correspondences(mixture: Mixture, component: int, graph: nx.Graph, found: Correspondences) -> Split:
    """Explain the score that ``correspond`` found for one component, with whatever method and pins."""
    return _split(pair_up(mixture, component, graph), component, found)


def _split(pairing: Pairing, component: int, found: Correspondences) -> Split:
    total = found.score.log_probability
    if total is None:
        raise InputError(f"there is nothing to split: {found.score.reason}")
    nodes, edges, gaps, absent = _expected_factors(pairing, found)
    symmetry = -float(pairing.batch.log_symmetries[0])
    placed = nodes.sum() + edges.sum() + gaps.sum() / 2 + absent.sum() + pairing.offset
    other = {
        "no more external nodes": pairing.offset - symmetry,
        "symmetry of the graph": symmetry,
        "choice of correspondence": float(total - placed),
    }
    return Split(total, component, found, nodes, edges, gaps, absent, other)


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
