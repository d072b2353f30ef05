"""Parsing the page's graph."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from core.drawing import Positions
from core.errors import InputError
from core.formats.node_link import graph_from_record, graph_to_record
from core.grammar.explain.examples import interesting_graph, interesting_occurrence
from core.grammar.explain.explanation import Explanation, ParsedGraph
from core.grammar.explain.structures import Structure, find_structure
from core.grammar.explain.why_not import Impossible, why_not
from core.grammar.forest.occurrences import Occurrence
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Grammar
from core.grammar.sampling import Sampler
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural
from workbench.jobs.worker import stage
from workbench.tasks.parse.diagnosis import Diagnosis, impossible, too_hard
from workbench.tasks.parse.pictures import GraphLayout, rule_rows

Record = dict[str, Any]

_SAMPLE_ATTEMPTS = 200
_SAMPLE_STEPS = 5
_SAMPLE_SIZE = 150


@dataclass(frozen=True)
class GraphPreview:
    """The graph, as soon as it is drawn. ``size`` counts its nodes and edges."""

    record: Record
    svg: str
    positions: Positions
    size: int
    caption: str


@dataclass(frozen=True)
class Opened:
    """``packed`` is for ``unpack``. Only workers open it, so a large parse never holds the server up.

    ``suggested`` is an occurrence to start with, and ``found`` is one of the structure that was asked for.
    A graph that is too hard has a ``diagnosis``, and is packed too if some derivations were found.
    """

    packed: bytes
    budget: int
    rules: list[dict[str, Any]]
    suggested: Occurrence | None = None
    found: Occurrence | None = None
    diagnosis: Diagnosis | None = None


@lru_cache(maxsize=2)
def unpack(packed: bytes) -> Any:
    """What another task of this server has packed."""
    return pickle.loads(packed)


def open_graph(
    text: str, record: Record, budget: int, wanted: Structure | None = None
) -> Iterator[GraphPreview | Opened]:
    grammar = grammar_from_text(text)
    stage("drawing")
    graph = graph_from_record(record)
    layout = GraphLayout(graph)
    amounts = f"{plural(len(graph), 'node')}, {plural(graph.number_of_edges(), 'edge')}"
    caption = f" ({graph.name}): {amounts}" if graph.name else f": {amounts}"
    yield GraphPreview(record, layout.svg(), layout.positions, len(graph) + len(layout.graph.edges), caption)
    stage("finding every derivation")
    parsed = ParsedGraph(grammar, layout.graph, budget=budget)
    if parsed.forest.failures:
        stage("finding out why not")
        reason = why_not(parsed.forest, 0, layout.graph)
        diagnosis = (
            impossible(grammar, layout, reason)
            if isinstance(reason, Impossible)
            else too_hard(layout, reason)
        )
        packed = pickle.dumps((parsed, layout)) if parsed.forest.found[0] else b""
        shown = parsed.rules if packed else range(len(grammar.rules))
        yield Opened(packed, budget, rule_rows(grammar, shown), diagnosis=diagnosis)
        return
    packed, rules = pickle.dumps((parsed, layout)), rule_rows(grammar, parsed.rules)
    found = find_structure(parsed, wanted) if wanted else None
    yield Opened(packed, budget, rules, interesting_occurrence(Explanation(parsed)), found)


def open_example(text: str, earlier: Record | None, budget: int) -> Iterator[GraphPreview | Opened]:
    """The earlier graph while the grammar still derives it, or else one that shows the grammar off."""
    if earlier:
        try:
            seen, opened = open_graph(text, earlier, budget)
        except InputError:
            pass
        else:
            if isinstance(opened, Opened) and opened.packed:
                yield from (seen, opened)
                return
    stage("choosing a graph")
    yield from open_graph(text, _record(interesting_graph(grammar_from_text(text))), budget)


def open_sample(text: str, budget: int) -> Iterator[GraphPreview | Opened]:
    stage("sampling")
    yield from open_graph(text, _record(_sample(grammar_from_text(text))), budget)


def _sample(grammar: Grammar) -> Hypergraph:
    """Most draws are tiny, so this waits for one of a few steps."""
    grammar.require_defined()
    sampler = Sampler(grammar, size_limit=_SAMPLE_SIZE)
    try:
        drawn = sampler.draw()
    except InputError:
        return Sampler(grammar).draw().hypergraph
    for _ in range(_SAMPLE_ATTEMPTS):
        if len(drawn.steps) < _SAMPLE_STEPS:
            drawn = sampler.draw()
    return drawn.hypergraph


def _record(graph: Hypergraph) -> Record:
    return graph_to_record(graph.to_networkx())
