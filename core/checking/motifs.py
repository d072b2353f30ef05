"""The small things that are counted in a graph, and where each one lies.

A *motif* is a tuple that starts with its kind. The path C–C–O has ("label", 1, "C") twice,
("degree", "C", 2) once and ("pair", "C", ("single", ""), "O") once, among others. Every count is the same for
isomorphic graphs, since samples and data number their nodes in different ways.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import igraph
import numpy as np

from core.checking.specimens import Quantity, Specimen
from core.graphs.hypergraph import PLAIN_EDGE

Motif = tuple[Any, ...]
Found = tuple[Motif, int, Sequence[int], Sequence[int]]
"""A motif, how many times it occurs in one place, and the nodes and edges of that place."""
Arm = tuple[str, str]
"""An edge as one of its nodes sees it: its label, and "", "in", "out", "loop" or a place in a hyperedge."""

SHAPES = {(3, 3): "triangle", (4, 4): "star", (4, 6): "path", (4, 7): "paw", (4, 8): "square"}
SHAPES |= {(4, 9): "diamond", (4, 10): "clique"}
"""By igraph's size and isomorphism class."""

_BOND_ORDERS = {"single": 1, "double": 2, "triple": 3}
_EXACT_DEGREES = 8
_MOST_BRANCHES = 12
_MOST_SHAPES_LOCATED = 200
_LOW_SHARES = (0.01, 0.1, 0.3)
_LONG_CYCLE, _SHORT_CYCLE = 12, 4
_CYCLE_WORK, _SHAPE_WORK, _DISTANCE_WORK = 6e7, 4e8, 1e9


@dataclass(frozen=True)
class Scope:
    """What is looked for. It is settled on samples and data together, so it favours neither."""

    molecules: bool
    labelled_nodes: bool
    labelled: bool
    longest_cycle: int
    shapes: bool
    distances: bool
    ranges: Mapping[Quantity, Sequence[tuple[float, float]]]

    @classmethod
    def of(cls, specimens: Sequence[Specimen], molecules: bool) -> Scope:
        terminals: set[tuple[str, int]] = set()
        values = defaultdict(list)
        cycle_work = shape_work = distance_work = 0
        for each in specimens:
            edges = each.graph.edges
            terminals.update((label, len(nodes)) for label, nodes in edges)
            degrees = Counter(node for _, nodes in edges if len(nodes) == 2 for node in nodes).values()
            cycle_work += len(edges) * min(each.graph.node_count, 100)
            shape_work += sum(degree**3 for degree in degrees)
            distance_work += len(edges) * each.graph.node_count
            for value in each.values:
                values[value.quantity].append(value.value)
        return cls(
            molecules,
            any(arity == 1 for _, arity in terminals),
            bool(terminals - {(PLAIN_EDGE, 2)}),
            _LONG_CYCLE if cycle_work <= _CYCLE_WORK else _SHORT_CYCLE,
            shape_work <= _SHAPE_WORK,
            distance_work <= _DISTANCE_WORK,
            {quantity: _ranges(seen) for quantity, seen in values.items()},
        )


def _ranges(values: list[float]) -> list[tuple[float, float]]:
    """Both tails at a few depths, and the middle. The ends are round, so that words give them exactly."""
    shares = [*_LOW_SHARES, *(1 - share for share in reversed(_LOW_SHARES))]
    quantiles = np.quantile(values, shares)
    digits = 1 - int(np.floor(np.log10(quantiles[3] - quantiles[2] or quantiles[-1] - quantiles[0] or 1)))
    cuts = [round(float(cut), digits) for cut in quantiles]
    tails = [(-np.inf, cut) for cut in cuts[:3]] + [(cut, np.inf) for cut in cuts[3:]]
    return list(dict.fromkeys([*tails, (cuts[2], cuts[3])]))


def degree_range(degree: int) -> tuple[int, int]:
    """Small degrees stand alone. Then come 9 to 12, 13 to 16, 17 to 24, 25 to 32, and so on."""
    if degree <= _EXACT_DEGREES:
        return degree, degree
    width = 1 << ((degree - 1).bit_length() - 2)
    low = (degree - 1) // width * width + 1
    return low, low + width - 1


class Anatomy:
    """One graph, indexed for finding motifs. Cycles and shapes ignore directions, loops and repeats."""

    def __init__(self, specimen: Specimen, scope: Scope) -> None:
        self.specimen, self.scope, self.graph = specimen, scope, specimen.graph
        nodes = range(self.graph.node_count)
        labels: list[list[str]] = [[] for _ in nodes]
        self.arms: list[list[tuple[Arm, int, int]]] = [[] for _ in nodes]  # With the far node and the edge.
        self.touching: list[list[int]] = [[] for _ in nodes]
        self.between: dict[tuple[int, int], list[int]] = {}
        self.hyperedge_links: list[tuple[int, int]] = []
        out, into = ("out", "in") if self.graph.directed else ("", "")
        for at, (label, ends) in enumerate(self.graph.edges):
            for node in ends:
                self.touching[node].append(at)
            if len(ends) == 1:
                labels[ends[0]].append(label)
            elif len(ends) != 2:
                for place, node in enumerate(ends, 1):
                    self.arms[node].append(((label, str(place)), node, at))
                    self.hyperedge_links.append((ends[0], node))
            elif ends[0] == ends[1]:
                self.arms[ends[0]].append(((label, "loop"), ends[0], at))
            else:
                source, target = ends
                self.arms[source].append(((label, out), target, at))
                self.arms[target].append(((label, into), source, at))
                self.between.setdefault((min(ends), max(ends)), []).append(at)
        self.labels = [", ".join(sorted(own)) for own in labels]
        self.simple = igraph.Graph(len(nodes), list(self.between))

    def counts(self) -> dict[Motif, int]:
        counts: dict[Motif, int] = defaultdict(int)
        for finder in dict.fromkeys(_FINDERS.values()):
            for motif, times, _, _ in finder(self):
                counts[motif] += times
        if self.scope.shapes:
            found = {size: self.simple.motifs_randesu(size) for size in (3, 4)}
            for (size, kind), name in SHAPES.items():
                if found[size][kind]:
                    counts["shape", name] = int(found[size][kind])
        return counts

    def places(self, motif: Motif) -> list[tuple[Sequence[int], Sequence[int]]]:
        """The nodes and edges of each place where the motif occurs."""
        if motif[0] == "shape":
            return self._shape_places(motif[1])
        return [(nodes, edges) for found, _, nodes, edges in _FINDERS[motif[0]](self) if found == motif]

    def measures(self) -> dict[str, float]:
        nodes = self.graph.node_count
        edges = sum(len(edge.nodes) > 1 for edge in self.graph.edges)
        measures = {
            "nodes": nodes,
            "edges": edges,
            "largest degree": max(map(len, self.arms), default=0),
            "independent cycles": len(self.between) - nodes + len(self.simple.connected_components()),
            "clustering": self.simple.transitivity_avglocal_undirected("zero") if nodes else 0,
            "pieces": len(self._pieces),
        }
        if self.scope.distances:
            measures["diameter"] = self.simple.diameter() if nodes else 0
        return measures

    @cached_property
    def _pieces(self) -> list[list[int]]:
        joined = self.simple + self.hyperedge_links if self.hyperedge_links else self.simple
        return sorted(joined.connected_components(), key=len, reverse=True)

    def _labels(self) -> Iterator[Found]:
        for at, (label, nodes) in enumerate(self.graph.edges if self.scope.labelled else ()):
            yield ("label", len(nodes), label), 1, nodes, (at,)
        for node, label in enumerate(self.labels if self.scope.labelled_nodes else ()):
            if not label:
                yield ("label", 1, ""), 1, (node,), ()

    def _degrees(self) -> Iterator[Found]:
        for node, arms in enumerate(self.arms):
            label, place = self.labels[node], ((node,), self.touching[node])
            degree = degree_range(len(arms))[0]
            yield ("degree", None, degree), 1, *place
            if self.scope.molecules:
                if all(arm[0] in _BOND_ORDERS for arm, _, _ in arms):
                    yield ("bonds", label, sum(_BOND_ORDERS[arm[0]] for arm, _, _ in arms)), 1, *place
            elif label:
                yield ("degree", label, degree), 1, *place
            for way in ("in", "out") if self.graph.directed else ():
                yield ("flow", way, degree_range(sum(arm[1] == way for arm, _, _ in arms))[0]), 1, *place

    def _neighbourhoods(self) -> Iterator[Found]:
        labels = self.labels
        for node, arms in enumerate(self.arms if self.scope.labelled or self.graph.directed else ()):
            if 0 < len(arms) <= _EXACT_DEGREES:
                place = (node,), self.touching[node]
                yield ("arms", labels[node], tuple(sorted(arm for arm, _, _ in arms))), 1, *place
                if self.scope.labelled_nodes:
                    around = sorted((arm, "" if far == node else labels[far]) for arm, far, _ in arms)
                    yield ("around", labels[node], tuple(around)), 1, *place
        degrees = [degree_range(len(arms))[0] for arms in self.arms]
        for ends, edges in self.between.items():
            yield ("ends", *sorted((degrees[ends[0]], degrees[ends[1]]))), len(edges), ends, edges

    def _cycles(self) -> Iterator[Found]:
        graph, bridges = self.graph, set(self.simple.bridges())
        near: list[set[int]] = [set() for _ in self.arms]
        for number, (first, second) in enumerate(self.between):
            if number not in bridges:
                near[first].add(second)
                near[second].add(first)
        for number, (ends, edges) in enumerate(self.between.items()):
            if number in bridges:
                yield ("bridge",), 1, ends, edges
            else:
                length = _shortest_cycle(near, *ends, self.scope.longest_cycle)
                yield ("cycle", length, length > self.scope.longest_cycle), 1, ends, edges
            if len(edges) > 1:
                ways = len({graph.edges[at].nodes for at in edges}) if graph.directed else 1
                if ways == 2:
                    yield ("opposite",), 1, ends, edges
                if len(edges) > ways:
                    yield ("parallel",), len(edges) - ways, ends, edges
        pairs = {at: nodes for at, (_, nodes) in enumerate(graph.edges) if len(nodes) == 2}
        yield from ((("loop",), 1, ends, (at,)) for at, ends in pairs.items() if ends[0] == ends[1])
        if graph.directed:
            arrows = igraph.Graph(graph.node_count, list(pairs.values()), directed=True)
            part = arrows.connected_components("strong").membership
            for at, (source, target) in pairs.items():
                if source != target and part[source] == part[target]:
                    yield ("circuit",), 1, (source, target), (at,)

    def _strays(self) -> Iterator[Found]:
        for piece in self._pieces[1:]:
            yield ("apart",), 1, piece, [at for node in piece for at in self.touching[node]]

    def _paths(self) -> Iterator[Found]:
        labels = self.labels
        for node, arms in enumerate(self.arms if self.scope.labelled or self.graph.directed else ()):
            branches: dict[tuple[Arm, str], list[tuple[int, int]]] = {}
            for arm, far, at in arms:
                if far == node:
                    continue
                branches.setdefault((arm, labels[far]), []).append((far, at))
                leads = arm[1] == "out" if arm[1] else (labels[node], node) < (labels[far], far)
                if leads and self.scope.labelled_nodes:
                    yield ("pair", labels[node], arm, labels[far]), 1, (node, far), (at,)
            if len(arms) < 2 or len(branches) > _MOST_BRANCHES:
                continue
            for one, other in combinations_with_replacement(sorted(branches), 2):
                first, second = branches[one], branches[other]
                if times := len(first) * (len(first) - 1) // 2 if one == other else len(first) * len(second):
                    fars, edges = zip(*first, *second, strict=True)
                    yield ("path", labels[node], one, other), times, (node, *fars), edges

    def _numbers(self) -> Iterator[Found]:
        for quantity, value, nodes, edges in self.specimen.values:
            for low, high in self.scope.ranges.get(quantity, ()):
                if low < value < high:
                    yield ("number", quantity, low, high), 1, nodes, edges

    def _shape_places(self, name: str) -> list[tuple[Sequence[int], Sequence[int]]]:
        size, wanted = next(key for key in SHAPES if SHAPES[key] == name)
        places: list[tuple[Sequence[int], Sequence[int]]] = []

        def keep(_: igraph.Graph, nodes: list[int], kind: int) -> bool:
            if kind == wanted:
                places.append(
                    (nodes, [at for a in nodes for b in nodes for at in self.between.get((a, b), ())])
                )
            return len(places) >= _MOST_SHAPES_LOCATED

        self.simple.motifs_randesu(size, callback=keep)
        return places


_FINDERS: dict[str, Callable[[Anatomy], Iterator[Found]]] = {
    "label": Anatomy._labels,
    **dict.fromkeys(("degree", "bonds", "flow"), Anatomy._degrees),
    **dict.fromkeys(("arms", "around", "ends"), Anatomy._neighbourhoods),
    **dict.fromkeys(("bridge", "cycle", "opposite", "parallel", "loop", "circuit"), Anatomy._cycles),
    "apart": Anatomy._strays,
    **dict.fromkeys(("pair", "path"), Anatomy._paths),
    "number": Anatomy._numbers,
}


def _shortest_cycle(near: Sequence[set[int]], first: int, second: int, longest: int) -> int:
    """The length of the shortest cycle through an edge that is no bridge, or ``longest`` + 1 if more."""
    if not near[first].isdisjoint(near[second]):
        return 3
    small, large = near[first] - {second}, near[second] - {first}
    seen = small | large | {first, second}
    for length in range(4, longest + 1):
        if len(small) > len(large):
            small, large = large, small
        small = set().union(*map(near.__getitem__, small))
        if not small.isdisjoint(large):
            return length
        small -= seen
        seen |= small
    return longest + 1
