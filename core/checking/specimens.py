"""Samples and data in one form: what the model describes of each graph, and what made each sample."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from core.errors import InputError
from core.grammar.forest.failures import require_same_direction
from core.grammar.observations import as_parsed, observe
from core.grammar.rules import Grammar
from core.grammar.sampling import Sampler
from core.graphs.hypergraph import PLAIN_EDGE, Edge, Hypergraph
from core.mixture.attributes import OTHER, Layout, as_numbers, label_key
from core.mixture.model import MixtureModel
from core.notices import notice
from core.numbers import plural
from core.progress import Progress

Model = Grammar | MixtureModel
_MOST_DIMENSIONS = 8


class ModelNode(NamedTuple):
    """Positions in a mixture model. The ``node`` after a component's last stands for its external nodes."""

    mixture: int
    component: int
    node: int


Maker = int | ModelNode
"""The index of a rule, or a node of a mixture."""


class Quantity(NamedTuple):
    """A number that the model describes, on things with ``arity`` nodes and this label, or any."""

    arity: int
    label: str | None
    name: str


class Value(NamedTuple):
    quantity: Quantity
    value: float
    nodes: tuple[int, ...]
    edges: tuple[int, ...]


@dataclass(frozen=True)
class Specimen:
    """A sample took one step for each of its ``makers``. ``node_steps`` and ``edge_steps`` index those.

    A mixture's sample is kept as it was ``drawn``. A grammar's has the ``seed`` of its numbers.
    """

    graph: Hypergraph
    values: Sequence[Value] = ()
    makers: Sequence[Maker] = ()
    node_steps: Sequence[int] = ()
    edge_steps: Sequence[int] = ()
    drawn: nx.Graph | None = None
    seed: int = 0

    @property
    def size(self) -> int:
        return self.graph.node_count + len(self.graph.edges)

    def to_networkx(self) -> nx.Graph:
        return self.graph.to_networkx() if self.drawn is None else self.drawn


Stream = Generator[Specimen, None, None]


def require_comparable(model: Model, graphs: Sequence[nx.Graph]) -> None:
    """Refuse the graphs that ``score`` would refuse."""
    if isinstance(model, MixtureModel):
        from core.mixture.data.suitability import require_suitable

        require_suitable(graphs, model)
    elif model.numbers or any(graph.is_directed() != model.directed for graph in graphs):
        hypergraphs = list(map(Hypergraph.from_networkx, graphs))
        require_same_direction(model, hypergraphs)
        observe(model, hypergraphs)


def specimen(model: Model, graph: nx.Graph) -> Specimen:
    """Nodes keep their order. Labels that the model lumps together become one, as in its samples."""
    if isinstance(model, Grammar):
        whole = Hypergraph.from_networkx(graph)
        seen = replace(as_parsed(model, whole), directed=model.directed, attributes=whole.attributes)
        return Specimen(seen, _declared_values(model, seen))
    index = {node: position for position, node in enumerate(graph)}
    things: list[tuple[tuple[int, ...], Mapping[str, Any]]] = [
        *(((index[node],), record) for node, record in graph.nodes(data=True)),
        *(((index[source], index[target]), record) for source, target, record in graph.edges(data=True)),
    ]
    layouts = {1: model.schema.nodes, 2: model.schema.edges}
    known = {
        arity: {item.name: set(map(label_key, item.labels)) for item in layout.categorical}
        for arity, layout in layouts.items()
    }
    edges: list[Edge] = []
    values: list[Value] = []
    for nodes, record in things:
        own: tuple[int, ...] = ()
        if (label := _label(known[len(nodes)], record)) or len(nodes) == 2:
            own = (len(edges),)
            edges.append(Edge(label or PLAIN_EDGE, nodes))
        values += (
            Value(Quantity(len(nodes), None, name), number, nodes, own)
            for name, number in _numbers(layouts[len(nodes)], record)
        )
    return Specimen(Hypergraph(len(index), tuple(edges), model.schema.directed), values)


def _label(known: Mapping[str, set[str]], record: Mapping[str, Any]) -> str:
    words = []
    for name, labels in known.items():
        if record.get(name) is not None:
            word = key if (key := label_key(record[name])) in labels else OTHER
            words.append(word if name == "label" else f"{name} {word}")
    return ", ".join(words)


def _numbers(layout: Layout, record: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    for item in layout.numeric:
        if (numbers := as_numbers(record.get(item.name))) and len(numbers) == item.size:
            for place, number in enumerate(numbers[:_MOST_DIMENSIONS]):
                yield item.name + f"[{place}]" * (item.size > 1), number


def _declared_values(grammar: Grammar, graph: Hypergraph) -> list[Value]:
    declared = {number.key for number in grammar.numbers}
    values = []
    for at, name, value in graph.attributes if declared else ():
        label, nodes = graph.edges[at]
        if (label, name) in declared:
            values.append(Value(Quantity(len(nodes), label, name), float(value), nodes, (at,)))
    return values


def draw_specimens(
    model: Model, nodes: int | None, seed: int | None, progress: Progress
) -> tuple[Stream, int | None]:
    """Samples without end, and their number of nodes: ``nodes`` if a grammar can give that, else None.

    Closing the stream gives the sampler's notices.
    """
    # The stream is not that of ``sample``, whose graphs would otherwise come back as copies of the data.
    rng = np.random.default_rng(np.random.SeedSequence(seed).spawn(1)[0])
    if isinstance(model, MixtureModel):
        return _from_mixture(model, rng), None
    model.require_defined()
    seed = int(rng.integers(2**62))
    if nodes is not None:
        with suppress(InputError):
            sampler = Sampler(model, nodes=nodes, seed=seed, progress=progress)
            return _from_grammar(sampler), nodes
        notice(f"The grammar cannot be sampled at {plural(nodes, 'node')}, so the samples have any size.")
    return _from_grammar(Sampler(model, seed=seed)), None


def _from_grammar(sampler: Sampler) -> Stream:
    grammar = sampler.grammar
    try:
        for derivation in sampler:
            graph, steps = derivation.hypergraph, list(derivation.applications.values())
            node_steps, edge_steps = [0] * grammar.ranks[grammar.start], []
            for number, step in enumerate(steps):
                node_steps += [number] * len(grammar.rules[step.rule].new_nodes)
                edge_steps += [number] * len(step.edges)
            rules = [step.rule for step in steps]
            values = _declared_values(grammar, graph)
            yield Specimen(graph, values, rules, node_steps, edge_steps, seed=derivation.seed)
    except GeneratorExit:
        sampler.give_notices()


def _from_mixture(model: MixtureModel, rng: np.random.Generator) -> Stream:
    from core.mixture.sampling import draw_graph, draw_sources

    places = [(m, c) for m, mixture in enumerate(model.mixtures) for c in range(len(mixture.components))]
    weights = np.array([component.weight for component in model.mixture().components])
    while True:
        m, c = places[rng.choice(len(places), p=weights / weights.sum())]
        component = model.mixtures[m].components[c]
        sources = draw_sources(component, rng)
        graph = draw_graph(component, sources, model.schema, rng)
        makers = [ModelNode(m, c, source) for source in sources.tolist()]
        yield replace(specimen(model, graph), makers=makers, node_steps=range(len(makers)), drawn=graph)
