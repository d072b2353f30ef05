"""Mixtures of naive graph models, as frozen values. Treat their arrays as read-only.

A component keeps each of its nodes with a chance θ, adds external nodes while a coin of chance θ̄ comes up,
and joins each pair with a chance τ (Torsello and Rossi's slides "Generative Graph Model" and "External Nodes
Generation"). With θ = (0.9, 0.6) and θ̄ = 0.2, a graph of one node can arise in three ways:

    it is node 0       0.9 × 0.4 × 0.8        = 0.288
    it is node 1       0.1 × 0.6 × 0.8        = 0.048
    it is external     0.1 × 0.4 × 0.2 × 0.8  = 0.0064

Each way is a *correspondence*, and the graph's probability is their sum, 0.3424.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from core.errors import InputError
from core.mixture.attributes import MISSING, OTHER, Label, Layout, Schema, label_key
from core.mixture.normal import log_cdf

MOST_PARAMETERS = 50_000_000
"""In all of a model."""


@dataclass(frozen=True, eq=False)
class Distributions:
    """Attribute parameters for an array of nodes or pairs. The last axis follows a ``Layout``."""

    mean: np.ndarray
    deviation: np.ndarray
    chances: np.ndarray

    def __getitem__(self, index: Any) -> "Distributions":
        return Distributions(self.mean[index], self.deviation[index], self.chances[index])

    def copy(self) -> "Distributions":
        return Distributions(self.mean.copy(), self.deviation.copy(), self.chances.copy())

    def assign(self, index: Any, other: "Distributions") -> None:
        """Overwrite part of a value that is still being built."""
        self.mean[index], self.deviation[index] = other.mean, other.deviation
        self.chances[index] = other.chances

    def require_sound(self, layout: Layout) -> None:
        """Refuse Gaussians so narrow or so far out that their densities would lose all precision."""
        if not ((self.deviation >= 1e-5 * layout.scale) & (self.deviation <= 1e9 * layout.scale)).all():
            raise InputError("a deviation must be from 0.00001 to 10⁹ times its attribute's scale")
        if not (abs(self.mean - layout.centre) <= 1e6 * self.deviation).all():
            raise InputError("a mean must be within a million deviations of its attribute's centre")

    def describe(self, layout: Layout) -> dict[str, dict[str, Any]]:
        """One node's or pair's parameters by attribute: mean and deviation, or each label's chance."""
        described: dict[str, dict[str, Any]] = {}
        for item, columns in layout.numeric.items():
            at = columns if item.size > 1 else columns.start
            described[item.name] = {"mean": self.mean[at].tolist(), "deviation": self.deviation[at].tolist()}
        for item, columns in layout.categorical.items():
            names = [*map(label_key, item.labels), OTHER, MISSING]
            described[item.name] = dict(zip(names, self.chances[columns].tolist(), strict=True))
        return described


@dataclass(frozen=True, eq=False)
class Component:
    """A naive model with m nodes. In every array, index m stands for the external nodes.

    ``presence[m]`` is the chance of one more external node. ``edge_presence[i, j]`` is the chance of an
    edge from i to j, which is symmetric unless the model is directed, and row and column m all hold the
    chance of an edge at an external node. ``id`` and ``node_ids`` stay the same while learning prunes their
    neighbours, so that plots can follow them.

    In a model of multigraphs, the diagonal is for loops, ``edge_repeat`` holds the chance that an edge is
    followed by a parallel one, and ``external_loop`` is the chance of a loop at an external node.

    ``learned_from`` has the fingerprint of each graph that it was fitted to, and how much that one counted.
    """

    weight: float
    presence: np.ndarray
    edge_presence: np.ndarray
    nodes: Distributions
    edges: Distributions
    id: int
    node_ids: tuple[int, ...]
    edge_repeat: np.ndarray | None = None
    external_loop: float = 0.0
    learned_from: tuple[tuple[str, float], ...] = ()

    @property
    def size(self) -> int:
        return len(self.node_ids)

    def without_nodes(self, removed: set[int]) -> "Component":
        kept = [i for i in range(self.size + 1) if i not in removed]
        pairs = np.ix_(kept, kept)
        return replace(
            self,
            presence=self.presence[kept],
            edge_presence=self.edge_presence[pairs],
            nodes=self.nodes[kept],
            edges=self.edges[pairs],
            node_ids=tuple(self.node_ids[i] for i in kept[:-1]),
            edge_repeat=None if self.edge_repeat is None else self.edge_repeat[pairs],
        )


def slots(schema: Schema, m: int) -> np.ndarray:
    """A mask, laid out as ``edge_presence``, with one entry for each place where m nodes can have edges."""
    i, j = np.ogrid[: m + 1, : m + 1]
    return ((i < j) | (i > j) & schema.directed | (i == j) & schema.multigraph) & (i < m) & (j < m)


def parameters_in(schema: Schema, sizes: Iterable[int]) -> int:
    """How many numbers components of these sizes hold in memory."""
    node, pair = (1 + 2 * len(side.centre) + side.outcomes for side in (schema.nodes, schema.edges))
    return sum((m + 1) * node + (m + 1) ** 2 * pair for m in sizes)


def tied_presence(layout: Layout, nodes: Distributions, presence: np.ndarray) -> np.ndarray:
    """``presence``, with θ = Φ(μ/σ) for the model's own nodes if an attribute is rectified."""
    if layout.rectified is None:
        return presence
    ratio = nodes.mean[:-1, layout.rectified] / nodes.deviation[:-1, layout.rectified]
    return np.append(np.exp(log_cdf(ratio)), presence[-1])


@dataclass(frozen=True, eq=False)
class Mixture:
    """Components whose weights add up to 1. In a model with classes, it has a name and a prior."""

    schema: Schema
    components: tuple[Component, ...]
    class_name: Label | None = None
    prior: float = 1.0

    @property
    def component_sizes(self) -> list[int]:
        return [component.size for component in self.components]

    def with_components(self, components: list[Component]) -> "Mixture":
        """The same mixture with other components, whose weights are scaled to add up to 1."""
        total = sum(component.weight for component in components)
        shares = [component.weight / total if total else 1 / len(components) for component in components]
        scaled = (replace(item, weight=share) for item, share in zip(components, shares, strict=True))
        return replace(self, components=tuple(scaled))

    def component_graph(self, index: int, *, least_presence: float = 0.05) -> nx.Graph:
        """A component to draw, on the nodes 0 to m − 1.

        Nodes and edges have ``presence`` and ``parameters`` (as in ``Distributions.describe``), and under
        each attribute's own name its mean or likeliest label. Nodes also have their stable ``node_id``.
        The graph is directed if the model is. Under a model of multigraphs it may have loops, and each edge
        has ``repeat``, the chance of one more beside it.
        """
        component = self.components[index]
        graph = (nx.DiGraph if self.schema.directed else nx.Graph)(weight=component.weight)
        for i, node_id in enumerate(component.node_ids):
            summary = _summary(self.schema.nodes, component.nodes[i], component.presence[i])
            graph.add_nodes_from([(i, summary | {"node_id": node_id})])
        likely = slots(self.schema, component.size) & (component.edge_presence >= least_presence)
        for i, j in np.argwhere(likely).tolist():
            summary = _summary(self.schema.edges, component.edges[i, j], component.edge_presence[i, j])
            if component.edge_repeat is not None:
                summary["repeat"] = float(component.edge_repeat[i, j])
            graph.add_edges_from([(i, j, summary)])
        return graph


def _summary(layout: Layout, distributions: Distributions, presence: float) -> dict[str, Any]:
    parameters = distributions.describe(layout)
    typical = {item.name: parameters[item.name]["mean"] for item in layout.numeric}
    for item, columns in layout.categorical.items():
        likeliest = int(distributions.chances[columns].argmax())
        if likeliest < len(item.labels):
            typical[item.name] = item.labels[likeliest]
    return typical | {"presence": float(presence), "parameters": parameters}


@dataclass(frozen=True, eq=False)
class MixtureModel:
    """What a mixture file holds: one mixture for each class, or a single one with no class name.

    Attributes
    ----------
    mixtures : tuple of Mixture
    classes : tuple
        Their names, or nothing if the model has no classes.
    interrupted : bool
        Learning was stopped before its cross-validation, which resuming will make up for.

    Examples
    --------
    >>> import core
    >>> core.read_mixture(core.example_path("mixtures/drawings.json")).classes[:3]
    ('house', 'envelope', 'kite')
    """

    mixtures: tuple[Mixture, ...]
    interrupted: bool = False

    @property
    def schema(self) -> Schema:
        return self.mixtures[0].schema

    @property
    def classes(self) -> tuple[Label, ...]:
        return tuple(mixture.class_name for mixture in self.mixtures if mixture.class_name is not None)

    def find(self, class_name: Label | None) -> int | None:
        """The position of a class's mixture, if the model has that class."""
        keys = [label_key(mixture.class_name) for mixture in self.mixtures]
        return keys.index(label_key(class_name)) if label_key(class_name) in keys else None

    def mixture(self, class_name: Label | None = None) -> Mixture:
        """One class's mixture.

        Parameters
        ----------
        class_name : optional
            By default, all classes as one mixture, weighted by their priors.

        Returns
        -------
        Mixture

        Examples
        --------
        >>> import core
        >>> model = core.read_mixture(core.example_path("mixtures/drawings.json"))
        >>> len(model.mixture("arrow").components)
        2
        """
        if class_name is None:
            if len(self.mixtures) == 1:
                return self.mixtures[0]
            parts = [replace(c, weight=c.weight * m.prior) for m in self.mixtures for c in m.components]
            return Mixture(self.schema, ()).with_components(parts)
        position = self.find(class_name)
        if position is None:
            known = f"its classes are {', '.join(map(str, self.classes))}" if self.classes else "it has none"
            raise InputError(f"the model has no class {class_name!r}; {known}")
        return self.mixtures[position]

    def with_mixture(self, mixture: Mixture) -> "MixtureModel":
        """Replace the mixture of the same class, keeping that class's prior."""
        position = self.find(mixture.class_name)
        if position is None or mixture.schema != self.schema:
            raise InputError("this mixture has another class or other attributes than the model")
        mixtures = list(self.mixtures)
        mixtures[position] = replace(mixture, prior=mixtures[position].prior)
        return MixtureModel(tuple(mixtures))
