"""Inducing grammars from NetworkX graphs."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from core.errors import InputError
from core.grammar.induction.options import InductionOptions
from core.grammar.induction.results import Induced, InductionStep
from core.grammar.induction.search import Search
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph

if TYPE_CHECKING:
    import networkx as nx


def induce(
    graphs: Iterable[nx.Graph],
    options: InductionOptions | None = None,
    *,
    start: Grammar | None = None,
    validation: Iterable[nx.Graph] = (),
) -> Induced:
    """Learn a grammar's rules and weights from graphs, or refine the grammar ``start``."""
    return deque(induce_steps(graphs, options, start=start, validation=validation), maxlen=1)[0].best


def induce_steps(
    graphs: Iterable[nx.Graph],
    options: InductionOptions | None = None,
    *,
    start: Grammar | None = None,
    validation: Iterable[nx.Graph] = (),
    clock: Callable[[], float] = time.monotonic,
) -> Iterator[InductionStep]:
    """As ``induce``, but each move is made when it is asked for. ``clock`` gives the time in seconds."""
    began = clock()
    training, held_out = _hypergraphs(graphs), _hypergraphs(validation)
    return Search(training, held_out, start, options or InductionOptions(), lambda: clock() - began).steps()


def _hypergraphs(graphs: Iterable[nx.Graph]) -> list[Hypergraph]:
    if hasattr(graphs, "is_directed"):
        raise InputError("this needs a list of graphs; put a single graph in one: [graph]")
    return [Hypergraph.from_networkx(graph) for graph in graphs]
