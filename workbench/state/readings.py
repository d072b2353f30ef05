"""What pages show, as values of ``core``, for lessons, exports, links and notebooks."""

from collections.abc import Sequence

import networkx as nx

from core.errors import InputError
from core.formats.node_link import graph_from_record
from core.grammar.comparison import matching_rules
from core.grammar.derivation import Derivation, Step
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Edge, Hypergraph
from workbench.state.items import Origin
from workbench.state.pages import DeriveState, LearnState, ParseState, RunState
from workbench.state.store import Store


def carried_steps(steps: Sequence[Sequence[int]], old: Grammar, new: Grammar) -> list[Step]:
    """The steps under ``new``, wherever their rules now stand, up to the first whose rule has gone."""
    if (old.start, old.ranks[old.start]) != (new.start, new.ranks[new.start]):
        return []
    places, carried = range(len(old.rules)) if old is new else matching_rules(old, new), []
    for slot, rule in steps:
        if not 0 <= rule < len(places) or (place := places[rule]) is None:
            break
        carried.append(Step(slot, place))
    return carried


def derivation_grammar(store: Store) -> Grammar | None:
    """The grammar that the Derive page's steps were made with."""
    key = store.state(DeriveState).grammar
    version = store.found(key) if key else store.version
    return version.grammar if version else None


def current_derivation(store: Store, *, whole: bool = False) -> Derivation | None:
    """The Derive page's derivation as far as it is shown, or None if the current grammar cannot make it."""
    state, old = store.state(DeriveState), derivation_grammar(store)
    steps = state.steps if whole else state.steps[: state.position]
    if store.grammar is None or (steps and old is None):
        return None
    carried = carried_steps(steps, old or store.grammar, store.grammar)
    derivation = Derivation(store.grammar, tuple(carried), state.seed)
    try:
        return derivation if len(carried) == len(steps) and derivation.slots else None
    except InputError:
        return None


def shown_derivation(store: Store) -> Derivation | None:
    """What the Derive page shows, which may be of an earlier grammar."""
    state, old = store.state(DeriveState), derivation_grammar(store)
    if old and (state.pinned or current_derivation(store, whole=True) is None):
        return Derivation(old, tuple(Step(*step) for step in state.steps[: state.position]), state.seed)
    return current_derivation(store)


def parsed_graph(store: Store) -> nx.Graph | None:
    record = store.state(ParseState).graph
    return None if record is None else graph_from_record(record)


def chosen_occurrence(store: Store) -> Hypergraph | None:
    """The part of the Parse page's graph that the chosen nonterminal derives."""
    graph, occurrence = parsed_graph(store), store.state(ParseState).occurrence
    if graph is None or not occurrence:
        return None
    whole = Hypergraph.from_networkx(graph)
    place = {node: index for index, node in enumerate({*occurrence.external, *occurrence.nodes})}
    edges = (whole.edges[index] for index in occurrence.edges)
    renamed = tuple(Edge(label, tuple(place[node] for node in nodes)) for label, nodes in edges)
    return Hypergraph(len(place), renamed, whole.directed)


def shown_run(store: Store, kind: type[RunState]) -> tuple[str, Origin, tuple] | None:
    """The name, origin and steps of the run that a page shows."""
    state = store.state(kind)
    if log := store.found(state.run):
        return log.name, store.library.items[state.run].origin, log.steps
    return state.start


def converged_log_likelihood(store: Store) -> float | None:
    """The best that any try of the Learn page's run has converged to."""
    steps = run[2] if (run := shown_run(store, LearnState)) else ()
    return max((step["log_likelihood"] for step in steps if step["state"] == "converged"), default=None)
