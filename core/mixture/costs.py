"""Splits a graph's log-probability over its nodes and edges.

If a share p(σ) of P(g) comes from the correspondence σ, then log Σ w(σ) = Σ p(σ) log w(σ) + the entropy of p.
Each log w(σ) is a sum over nodes and pairs, so the first part splits among them. Two correspondences that
weigh 0.1 each give log 0.2 = log 0.1 + log 2.
"""

from collections import Counter
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np

from core.errors import InputError
from core.mixture.correspondences import Correspondences, solve
from core.mixture.data.batch import require_usable
from core.mixture.data.slots import EMPTY
from core.mixture.matching.estimation import estimate
from core.mixture.matching.factors import loop_weights, slot_weights
from core.mixture.matching.pairing import Pairing, pair_up
from core.mixture.matching.pooling import RUNS, SAMPLES
from core.mixture.model import Mixture
from core.mixture.scoring import score_of
from core.scores import Score


@dataclass(frozen=True, eq=False)
class Split:
    """Terms that add up to ``total``: log factors, averaged over the correspondences with one component.

    ``nodes`` and ``edges`` follow ``graph.nodes`` and ``graph.edges``. A node's term includes its lack of a
    loop. ``gaps[h, k]`` is for the edges that are missing between two graph nodes, either way round (the
    matrix is symmetric, so half its sum counts), and ``absent`` is by model node. ``other`` names what
    belongs to no single part. ``score`` has the total with its error.
    """

    total: float
    component: int
    correspondences: Correspondences
    nodes: np.ndarray
    edges: np.ndarray
    gaps: np.ndarray
    absent: np.ndarray
    other: dict[str, float]
    score: Score

    @property
    def subtotals(self) -> dict[str, float]:
        parts = {"nodes": self.nodes, "edges": self.edges, "missing edges": self.gaps / 2}
        parts["absent model nodes"] = self.absent
        return {name: float(values.sum()) for name, values in parts.items()} | self.other


def split_log_probability(mixture: Mixture, graph: nx.Graph, *, seed: int = 0) -> Split:
    """Explain log P(graph | mixture) through the component that is most responsible for the graph."""
    require_usable([graph])
    (found,) = estimate([mixture], [graph], "score", seed=seed)
    c, total = int(found.joint[0].argmax()), float(found.log_probabilities[0])
    pairing = pair_up(mixture, c, graph)
    split = _split(mixture, c, pairing, solve(pairing, None, SAMPLES, RUNS, seed))
    other = split.other | {"choice of component": total - split.total}
    return replace(split, total=total, other=other, score=score_of(found, 0))


def split_correspondences(mixture: Mixture, component: int, graph: nx.Graph, found: Correspondences) -> Split:
    """Explain the score that ``correspond`` found for one component, with whatever method and pins."""
    return _split(mixture, component, pair_up(mixture, component, graph), found)


def _split(mixture: Mixture, component: int, pairing: Pairing, found: Correspondences) -> Split:
    total = found.score.log_probability
    if total is None:
        raise InputError(f"there is nothing to split: {found.score.reason}")
    nodes, edges, gaps, absent = _expected_factors(mixture, component, pairing, found)
    symmetry = -float(pairing.batch.log_symmetries[0])
    placed = nodes.sum() + edges.sum() + gaps.sum() / 2 + absent.sum() + pairing.offset
    other = {
        "no more external nodes": pairing.offset - symmetry,
        "symmetry of the graph": symmetry,
        "choice of correspondence": float(total - placed),
    }
    return Split(total, component, found, nodes, edges, gaps, absent, other, found.score)


def _expected_factors(
    mixture: Mixture, component: int, pairing: Pairing, found: Correspondences
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    schema, own, batch = mixture.schema, mixture.components[component], pairing.batch
    (m, n), matches, shares = pairing.shape, found.matches, found.shares
    nodes = found.matrix[:, :n].T * pairing.tables.node[pairing.columns[:-1]]
    weights = slot_weights(schema.edges, own.edges, own.edge_presence, own.edge_repeat)
    empty = weights[..., EMPTY]
    gaps = np.array([shares @ empty[matches[:, h, None], matches] for h in range(n)]).reshape(n, n)
    ends = batch.order[batch.edge_ends]
    ends = ends if schema.directed else np.sort(ends)
    copies = Counter(map(tuple, ends.tolist()))
    loops = loop_weights(own, schema) if schema.multigraph else weights
    edges = np.empty(len(ends))
    for e, (h, k) in enumerate(ends.tolist()):
        # Parallel edges have equal parts of their slot's chance, and each has its own attributes.
        first = 1 / copies[h, k]
        row = np.array([first, *batch.edge_features[e, 1:], 1 - first, 0])
        edges[e] = shares @ (loops[matches[:, h]] if h == k else weights[matches[:, h], matches[:, k]]) @ row
        gaps[h, k] = 0
    is_loop = ends[:, 0] == ends[:, 1]
    gaps = gaps if schema.directed else np.triu(gaps)
    np.fill_diagonal(gaps, 0)
    absent = np.array([shares[(matches != i).all(1)].sum() for i in range(m)]) * pairing.tables.absent
    return nodes.sum(1) - np.bincount(ends[is_loop, 0], edges[is_loop], n), edges, gaps + gaps.T, absent
