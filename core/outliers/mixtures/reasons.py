"""Says what is odd in a graph under a mixture: the least likely events of its heaviest correspondence."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import networkx as nx
import numpy as np

from core.mixture.attributes import Layout, as_numbers
from core.mixture.data.batch import encode
from core.mixture.model import Distributions, Mixture, slots
from core.numbers import plural
from core.outliers.mixtures.matching import Placed, deviations
from core.outliers.results import MOST_ODDITIES, Oddity
from core.outliers.wording import USUAL_DEVIATIONS, how_often, listed, odd_number, sentence

IMPOSSIBLE = 1e-12
"""Stands in for a chance of 0."""
_UNLIKELY = 0.3

Event = tuple[float, Oddity]
"""With its chance, or anything else that is lower the odder it is."""


class MixtureReasons:
    def __init__(self, mixture: Mixture, graph: nx.Graph, placed: Placed) -> None:
        self._mixture, self._schema, self._placed = mixture, mixture.schema, placed
        self._component, self._sources = placed.component, placed.sources.tolist()
        nodes = list(graph.nodes(data=True))
        self._nodes = [nodes[at] for at in encode([graph], mixture.schema).order.tolist()]
        self._edges = list(graph.edges(data=True))

    def of_structure(self) -> list[Oddity]:
        events = [*self._about_nodes(), *self._about_slots(), *self._about_labels(), *self._about_component()]
        events.sort(key=lambda event: event[0])
        return [oddity for chance, oddity in events[:MOST_ODDITIES] if chance < _UNLIKELY] or [
            Oddity(
                f"Few graphs of {plural(len(self._nodes), 'node')} are so improbable, but no part stands out."
            )
        ]

    def of_numbers(self) -> list[Oddity]:
        events = []
        for layout, features, values, things in self._owners():
            z = np.nan_to_num(deviations(layout, features, values))
            for item, columns in layout.numeric.items():
                for row, column in np.argwhere(abs(z[:, columns]) > 1).tolist():
                    at, (thing, record, oddity) = (row, columns.start + column), things[row]
                    mean, deviation = float(values.mean[at]), float(values.deviation[at])
                    name = f"{item.name}[{column}]" if item.size > 1 else item.name
                    usual = mean - USUAL_DEVIATIONS * deviation, mean + USUAL_DEVIATIONS * deviation
                    text = odd_number(thing, name, (as_numbers(record[item.name]) or ())[column], *usual)
                    events.append(
                        (-abs(z[at]), Oddity(text, oddity.nodes, oddity.edges, None, oddity.model_nodes))
                    )
        events.sort(key=lambda event: event[0])
        return [oddity for turn, (z, oddity) in enumerate(events) if not turn or -z > USUAL_DEVIATIONS]

    def _owners(
        self,
    ) -> Iterator[tuple[Layout, np.ndarray, Distributions, list[tuple[str, Mapping[str, Any], Oddity]]]]:
        """For nodes and then edges, with each one's description, attributes and place."""
        placed = self._placed
        nodes = [
            (f"the node {name}", record, self._at("", [h])) for h, (name, record) in enumerate(self._nodes)
        ]
        edges = [
            (f"the edge {self._between(*ends)}", self._edges[e][2], self._at("", ends, [e]))
            for e, ends in enumerate(placed.ends.tolist())
        ]
        yield self._schema.nodes, placed.node_features, placed.node_values, nodes
        yield self._schema.edges, placed.edge_features, placed.edge_values, edges

    def _about_labels(self) -> Iterator[Event]:
        for layout, features, values, things in self._owners():
            for item, columns in layout.categorical.items():
                chances = values.chances[:, columns]
                own = (layout.split(features)[3][:, columns] * chances).sum(1)
                for row in np.flatnonzero(own < chances.max(1, initial=0)).tolist():
                    thing, record, place = things[row]
                    value = record.get(item.name)
                    has = f"no {item.name}" if value is None else f"{item.name} “{value}”"
                    text = sentence(f"{thing} has {has}, which the model {_gives(own[row], 'puts there')}")
                    yield (
                        own[row] / chances[row].max(),
                        Oddity(text, place.nodes, place.edges, None, place.model_nodes),
                    )

    def _about_nodes(self) -> Iterator[Event]:
        presence, m = self._component.presence.tolist(), self._component.size
        if external := [h for h, source in enumerate(self._sources) if source == m]:
            chance, names = presence[m] ** len(external), listed([self._nodes[h][0] for h in external])
            edges = np.flatnonzero(np.isin(self._placed.ends, external).any(1)).tolist()
            text = f"no model node explains {'the nodes' if external[1:] else 'the node'} {names}"
            adds = f"adds {plural(len(external), 'external node')}"
            often = _gives(max(chance, 2 * IMPOSSIBLE) if presence[m] > IMPOSSIBLE else 0, adds)
            cost = chance * float(self._component.edge_presence[m, m]) ** (len(edges) / 2)
            yield cost, self._at(sentence(f"{text}. The model {often}"), external, edges)
        for i in range(m):
            title = f"model node {self._component.node_ids[i] + 1}"
            if i in self._sources:
                h = self._sources.index(i)
                text = (
                    f"the node {self._nodes[h][0]} is {title}, which the model {_gives(presence[i], 'keeps')}"
                )
                yield presence[i], self._at(sentence(text), [h])
            else:
                beside = [h for h, j in enumerate(self._sources) if j < m and self._usually_joined(i, j)]
                where = f" beside {listed([self._nodes[h][0] for h in beside])}" if beside else ""
                often = _gives(1 - presence[i], "leaves out")
                text = f"a node{where} is missing: {title}, which the model {often}"
                yield 1 - presence[i], Oddity(sentence(text), self._at("", beside).nodes, model_nodes=(i,))

    def _usually_joined(self, i: int, j: int) -> bool:
        return max(self._component.edge_presence[i, j], self._component.edge_presence[j, i]) > 0.5

    def _about_slots(self) -> Iterator[Event]:
        component, sources = self._component, self._placed.sources
        chances = component.edge_presence[np.ix_(sources, sources)]
        np.fill_diagonal(
            chances, np.where(sources < component.size, chances.diagonal(), component.external_loop)
        )
        filled = defaultdict(list)
        for e, ends in enumerate(self._placed.ends.tolist()):
            filled[tuple(ends if self._schema.directed else sorted(ends))].append(e)
        for (h, k), edges in filled.items():
            between, chance = self._between(h, k), float(chances[h, k])
            if component.size not in (sources[h], sources[k]) or chance <= IMPOSSIBLE:
                text = f"the edge {between} is unexplained: the model {_gives(chance, 'joins them')}"
                yield chance, self._at(sentence(text), [h, k], edges)
            if component.edge_repeat is not None and edges[1:]:
                chance = float(component.edge_repeat[sources[h], sources[k]]) ** (len(edges) - 1)
                text = f"there are {len(edges)} edges {between}. The model {_gives(chance, 'makes so many')}"
                yield chance, self._at(sentence(text), [h, k], edges)
        for h, k in np.argwhere(
            slots(self._schema, len(sources))[:-1, :-1] & (chances > 1 - _UNLIKELY)
        ).tolist():
            if (h, k) not in filled:
                chance = 1 - float(chances[h, k])
                often = _gives(chance, "leaves out")
                text = f"an edge {self._between(h, k)} is missing, which the model {often}"
                yield chance, self._at(sentence(text), [h, k])

    def _about_component(self) -> Iterator[Event]:
        weight = self._component.weight
        text = (
            f"it is most like component {self._component.id + 1}, which the model {_gives(weight, 'picks')}"
        )
        yield weight / max(own.weight for own in self._mixture.components), Oddity(sentence(text))

    def _between(self, h: int, k: int) -> str:
        first, second = self._nodes[h][0], self._nodes[k][0]
        return f"from {first} to {second}" if self._schema.directed else f"between {first} and {second}"

    def _at(self, text: str, nodes: list[int], edges: list[int] | None = None) -> Oddity:
        names = tuple(dict.fromkeys(self._nodes[h][0] for h in nodes))
        sources = tuple(dict.fromkeys(self._sources[h] for h in nodes))
        return Oddity(text, names, tuple(edges or ()), model_nodes=sources)


def _gives(chance: float, verb: str) -> str:
    never = chance <= IMPOSSIBLE or math.isclose(chance, IMPOSSIBLE, rel_tol=0.01)
    return f"never {verb}" if never else f"{verb} {how_often(chance)}"
