"""Says in plain words why a graph has no probability."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence, Set

from core.errors import DirectionMismatch
from core.grammar.forest.forest import Obstacle
from core.grammar.parsing.host import Host
from core.grammar.parsing.productions import Terminal
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural
from core.scores import Score

_NO_DERIVATION = Score(None, "impossible", "no derivation of this grammar gives it")
_MOST_NAMED = 3


def require_same_direction(grammar: Grammar, graphs: Sequence[Hypergraph]) -> None:
    for number, graph in enumerate(graphs, 1):
        if graph.directed != grammar.directed and any(len(nodes) == 2 for _, nodes in graph.edges):
            cause = (
                "the graph is directed but the grammar is undirected. Remove the grammar's `undirected` "
                "line, or drop the directions with `graftwork convert --undirected`"
                if graph.directed
                else "the graph is undirected but the grammar is directed. "
                "Add a line that says `undirected` to the grammar"
            )
            raise DirectionMismatch(cause, place=f"graph {number}")


def terminals_of(graphs: Sequence[Hypergraph]) -> set[Terminal]:
    return {(label, len(nodes)) for graph in graphs for label, nodes in graph.edges}


def impossible(graph: Hypergraph, known: Set[Terminal]) -> Score:
    unknown = [_describe(terminal) for terminal in sorted(terminals_of([graph]) - known)]
    if not unknown:
        return _NO_DERIVATION
    more = f", or {len(unknown) - _MOST_NAMED} more" if len(unknown) > _MOST_NAMED else ""
    return Score(None, "impossible", f"no rule makes {' or '.join(unknown[:_MOST_NAMED])}{more}")


def _describe(terminal: Terminal) -> str:
    label, arity = terminal
    thing = {1: "a node", 2: "an edge"}.get(arity, f"a {arity}-node hyperedge")
    return f'{thing} labelled "{label}"'


def find_obstacle(host: Host | None) -> Obstacle | None:
    """Among the pieces that the parser met, the most different ones that share a boundary."""
    classes: dict[tuple[int, ...], dict[int, int]] = defaultdict(dict)
    for (interior, boundary), number in host.classes.items() if host else ():
        classes[boundary][interior] = number
    obstacles = (Obstacle(nodes, len(found), len(set(found.values()))) for nodes, found in classes.items())
    return max(obstacles, key=lambda obstacle: (obstacle.different, obstacle.pieces), default=None)


def too_hard(budget: int, obstacle: Obstacle | None) -> Score:
    reason = f"parsing it needs more than the work budget of {budget:,}"
    if obstacle and obstacle.different >= 8:
        where = f"meet at {plural(len(obstacle.nodes), 'node')}" if obstacle.nodes else "lie apart"
        reason += f": {obstacle.different:,} different pieces {where}, and each subset of them may matter"
    return Score(None, "too_hard", reason)
