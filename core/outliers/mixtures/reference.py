"""A mixture's samples with a given number of nodes.

A component makes n nodes by keeping k of its own and adding n − k external ones. With the presences 0.9 and
0.5, it keeps 0, 1 or 2 with the chances 0.05, 0.5 and 0.45. So the component and k are drawn first, by their
chance of giving n, and then which k nodes are kept. No draw is rejected.
"""

from __future__ import annotations

import networkx as nx
import numpy as np
from scipy.special import xlogy

from core.mixture.model import Component, Mixture
from core.mixture.sampling import draw_graph
from core.outliers.p_values import Vector


class SizedSampler:
    def __init__(self, mixture: Mixture) -> None:
        self._mixture = mixture
        self._tables = list(map(_log_kept, mixture.components))
        widest = max(mixture.component_sizes) + 1
        kept = [np.pad(t[0], (0, widest - len(t)), constant_values=-np.inf) for t in self._tables]
        with np.errstate(divide="ignore"):
            self._log_kept = np.log([[own.weight] for own in mixture.components]) + kept
        self._external = np.array([[own.presence[-1]] for own in mixture.components])

    def _log_joint(self, nodes: int) -> Vector:
        """As [component, k]: the chance of that component, keeping k nodes, and so many nodes in all."""
        external = nodes - np.arange(self._log_kept.shape[1])
        logs = self._log_kept + np.log1p(-self._external) + xlogy(external.clip(0), self._external)
        return np.where(external >= 0, logs, -np.inf)

    def chances(self, nodes: int) -> Vector:
        """Of each number of nodes, up to this one and as far as any component's own nodes go."""
        return np.array([np.exp(self._log_joint(n)).sum() for n in range(nodes + self._log_kept.shape[1])])

    def draw(self, nodes: int, count: int, rng: np.random.Generator) -> list[nx.Graph]:
        """The mixture must be able to make so many nodes."""
        logs = self._log_joint(nodes)
        chances = np.exp(logs - logs.max()).ravel()
        graphs = []
        for pick in rng.choice(len(chances), count, p=chances / chances.sum()).tolist():
            c, kept = divmod(pick, logs.shape[1])
            component = self._mixture.components[c]
            sources = _draw_kept(component, self._tables[c], kept, rng) + [component.size] * (nodes - kept)
            graphs.append(draw_graph(component, np.array(sources, int), self._mixture.schema, rng))
        return graphs


def _log_kept(component: Component) -> Vector:
    """As [i, k]: the log of the chance that exactly k of the nodes from i on are present."""
    m = component.size
    table = np.full((m + 1, m + 1), -np.inf)
    table[m, 0] = 0
    with np.errstate(divide="ignore"):
        for i in reversed(range(m)):
            table[i] = table[i + 1] + np.log1p(-component.presence[i])
            table[i, 1:] = np.logaddexp(table[i, 1:], table[i + 1, :-1] + np.log(component.presence[i]))
    return table


def _draw_kept(component: Component, table: Vector, count: int, rng: np.random.Generator) -> list[int]:
    kept: list[int] = []
    for i, needed in enumerate((1 - rng.random(component.size)).tolist()):
        if not (left := count - len(kept)):
            break
        if (
            component.presence[i]
            and np.log(component.presence[i] / needed) + table[i + 1, left - 1] >= table[i, left]
        ):
            kept.append(i)
    return kept
