"""What pages have kept, as values of ``core``, for lessons, exports and notebooks."""

import networkx as nx

from core.errors import InputError
from core.formats.node_link import graph_from_record
from core.grammar.derivation import Derivation, Step
from core.graphs.hypergraph import Edge, Hypergraph
from workbench.state.store import Store


def shown_derivation(store: Store) -> Derivation | None:
    """The Derive page's derivation, as far as it is shown, or None if it does not fit the grammar."""
    if store.grammar is None:
        return None
    steps = store.kept.get("derive.steps", [])[: store.kept.get("derive.position")]
    derivation = Derivation(store.grammar, tuple(Step(*step) for step in steps))
    try:
        return derivation if derivation.slots else None
    except InputError:
        return None


def parsed_graph(store: Store) -> nx.Graph | None:
    record = store.kept.get("parse.graph")
    return None if record is None else graph_from_record(record)


def chosen_occurrence(store: Store) -> Hypergraph | None:
    """The part of the Parse page's graph that the chosen nonterminal derives."""
    graph, occurrence = parsed_graph(store), store.kept.get("parse.occurrence")
    if graph is None or not occurrence:
        return None
    whole = Hypergraph.from_networkx(graph)
    place = {node: index for index, node in enumerate({*occurrence["external"], *occurrence["nodes"]})}
    edges = (whole.edges[index] for index in occurrence["edges"])
    renamed = tuple(Edge(label, tuple(place[node] for node in nodes)) for label, nodes in edges)
    return Hypergraph(len(place), renamed, whole.directed)


def converged_log_likelihood(store: Store) -> float | None:
    """The best that any try of the Learn page's run has converged to."""
    steps = store.kept.get("learn.run", {}).get("steps", ())
    return max((step["log_likelihood"] for step in steps if step["state"] == "converged"), default=None)
