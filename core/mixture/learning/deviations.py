"""The deviations of an ensemble's Gaussians, adjusted for telling classes apart.

A deviation that was fitted to a few graphs is noisy, and a class that happens to get wide ones attracts every
doubtful graph. So each moves two thirds of the way, in logs, to the attribute's typical deviation over all
classes: where that is 1, a deviation of 8 becomes 2.

A fine component has seen so few graphs that its deviations come mostly from the prior, which is often too
wide to reward a close match. So they are also multiplied by a *bandwidth*, as in a kernel density estimate.

External nodes and edges keep their deviations, and so does a rectified attribute, which sets a presence.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from core.mixture.attributes import Schema
from core.mixture.model import Component

BANDWIDTHS = (0.7, 1.0, 0.55)
"""Cross-validation tries each. Without it, the first is taken."""
_POOLED = 2 / 3

Change = Callable[[np.ndarray], np.ndarray]


def narrowed(component: Component, schema: Schema, bandwidth: float) -> Component:
    return _changed(component, schema, lambda own: own * bandwidth, lambda own: own * bandwidth)


def pooled_over_classes(by_class: Sequence[Sequence[Component]], schema: Schema) -> list[list[Component]]:
    """One family's components, with their deviations drawn together."""
    every = [component for components in by_class for component in components]
    nodes = _toward_typical([(c.nodes.deviation[:-1], c.presence[:-1]) for c in every])
    edges = _toward_typical([(c.edges.deviation[_fitted(c)], c.edge_presence[_fitted(c)]) for c in every])
    return [[_changed(c, schema, nodes, edges) for c in components] for components in by_class]


def _toward_typical(parts: Sequence[tuple[np.ndarray, np.ndarray]]) -> Change:
    """From deviations, as [node or pair, dimension], and how much each row counts."""
    deviations, weights = map(np.concatenate, zip(*parts, strict=True))
    typical = np.exp((weights[:, None] * np.log(deviations)).sum(0) / max(weights.sum(), 1e-300))
    return lambda own: own * (typical / own) ** _POOLED


def _fitted(component: Component) -> np.ndarray:
    """A mask of the pairs with Gaussians of their own. The others have the external edges'."""
    deviation = component.edges.deviation
    return np.asarray((deviation != deviation[-1, -1]).any(-1))


def _changed(component: Component, schema: Schema, of_nodes: Change, of_edges: Change) -> Component:
    nodes, edges, fitted = component.nodes.copy(), component.edges.copy(), _fitted(component)
    nodes.deviation[:-1] = of_nodes(nodes.deviation[:-1])
    edges.deviation[fitted] = of_edges(edges.deviation[fitted])
    if (at := schema.nodes.rectified) is not None:
        nodes.deviation[:, at] = component.nodes.deviation[:, at]
    return replace(component, nodes=nodes, edges=edges)
