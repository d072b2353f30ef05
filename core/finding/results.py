"""What a search gives back."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import networkx as nx

from core.numbers import plural
from core.scores import Status
from core.tables import csv_text


class InstanceStep(NamedTuple):
    """A ``rule`` (an index from 0), with the node for each of ``Rule.nodes``.

    ``edges`` are those that it makes, as positions in ``Instance.edges``.
    """

    rule: int
    nodes: tuple[Hashable, ...]
    edges: tuple[int, ...]


@dataclass(frozen=True)
class Instance:
    """A subgraph of a network that a grammar derives.

    Attributes
    ----------
    nodes, external : tuple
        The network's own ids: of all its nodes, and of those that the nonterminal is attached to.
    edges : tuple of dict
        In node-link form, with all attributes: ``source``, ``target`` and, in a multigraph, ``key``.
        A hyperedge, and any second label of a node, has ``nodes``.
    log_probability : float or None
        As ``score`` gives it for ``graph``.
    status : str
        "exact", or "too_hard" if there is no ``log_probability``.
    at_least : float or None
        A lower bound on the log probability of an instance that is too hard.
    log_ratio : float
        The log of that probability over the number of such subgraphs that chance would put in the network.
    steps : tuple of InstanceStep
        One derivation, in pre-order.
    graph : NetworkX graph
        The instance alone.
    graph_index : int
        Which of several graphs it lies in, from 0.

    Examples
    --------
    >>> import core, networkx as nx
    >>> pair = core.grammar_from_text("<S>() -> edge(a, b) edge(b, a)")
    >>> [instance] = core.find(pair, nx.DiGraph(["ab", "ba", "bc"]))
    >>> instance.nodes, instance.edges[0], instance.rules
    (('a', 'b'), {'source': 'a', 'target': 'b'}, (0,))
    """

    nodes: tuple[Hashable, ...]
    edges: tuple[dict[str, Any], ...]
    external: tuple[Hashable, ...]
    log_probability: float | None
    log_ratio: float
    status: Status
    at_least: float | None
    steps: tuple[InstanceStep, ...] = field(repr=False)
    graph: nx.Graph = field(repr=False, compare=False)
    graph_index: int = 0

    @property
    def rules(self) -> tuple[int, ...]:
        return tuple(step.rule for step in self.steps)


@dataclass(frozen=True)
class Findings(Sequence[Instance]):
    """The instances, best first, and how far the list can be trusted.

    ``matches`` counts all the subgraphs that were found, near-duplicates included, and ``more`` says that
    ``top`` cut the list short. ``gaps`` are the reasons why it may lack an instance. ``work`` is what the
    search spent of its ``budget``, and ``exhausted`` says that more would help.
    """

    instances: tuple[Instance, ...]
    matches: int
    more: bool
    gaps: tuple[str, ...]
    work: int
    budget: int
    exhausted: bool

    def __len__(self) -> int:
        return len(self.instances)

    def __getitem__(self, index: Any) -> Any:
        return self.instances[index]

    @property
    def complete(self) -> bool:
        return not self.gaps

    @property
    def summary(self) -> str:
        """How many were found, and whether that is all."""
        listed = ("The best " if self.more else "") + plural(len(self), "instance")
        found = (
            f"{listed}, from {plural(self.matches, 'matching subgraph')}."
            if self
            else "No instance was found."
        )
        if self and self[0].log_ratio <= 0:
            found += " Chance alone may explain each of them."
        if self.complete:
            return f"{found} The search was complete."
        return f"{found} The list may be incomplete: {', and '.join(self.gaps)}."

    @property
    def graphs(self) -> list[nx.Graph]:
        """Each instance alone, named by its rank and with its log ratio, for ``write_graphs``."""
        graphs = [instance.graph.copy() for instance in self.instances]
        for rank, (graph, instance) in enumerate(zip(graphs, self.instances, strict=True), 1):
            graph.graph.update(name=f"instance {rank}", log_ratio=instance.log_ratio)
        return graphs

    def to_csv(self) -> str:
        """One row for each edge of each instance, as an edge list in which ``graph`` is the rank."""
        rows = list(self._rows())
        first = ["graph", "log_ratio", "log_probability", "source", "target"]
        header = list(dict.fromkeys([*first, *(name for row in rows for name in row)]))
        return csv_text(header, ([row.get(name, "") for name in header] for row in rows))

    def _rows(self) -> Iterator[dict[str, Any]]:
        for rank, instance in enumerate(self.instances, 1):
            about = {
                "graph": rank,
                "log_ratio": instance.log_ratio,
                "log_probability": instance.log_probability,
            }
            if name := instance.graph.graph.get("found_in"):
                about["found_in"] = name
            touched: set[Hashable] = set()
            for edge in instance.edges:
                row = {name: value for name, value in edge.items() if name not in ("key", "nodes")}
                touched.update(ends := edge["nodes"] if "nodes" in edge else (edge["source"], edge["target"]))
                if "nodes" in edge:
                    row["nodes"] = " ".join(map(str, ends))
                for end in {"source", "target"} & row.keys():
                    if (label := instance.graph.nodes[row[end]].get("label")) is not None:
                        row[f"{end}_label"] = label
                yield dict(sorted(row.items(), key=lambda pair: str(pair[0]))) | about
            yield from (about | {"nodes": node} for node in instance.nodes if node not in touched)
