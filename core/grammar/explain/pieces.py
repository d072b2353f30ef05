"""The pieces of a graph that a nonterminal derives, found from the edges up.

The parser works from the whole graph down, so it learns nothing about the parts of an impossible one.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, count, islice
from typing import NamedTuple

from core.grammar.forest.occurrences import Occurrence
from core.grammar.parsing.bounds import mask_of, members
from core.grammar.rules import Atom, Grammar, Rule
from core.graphs.hypergraph import Hypergraph

ANYWHERE = -1
"""In ``Occurrence.external``: a node that the piece does not touch, so that any other would do."""

_WORK = 400_000  # Candidates tried in one round.
_ROUNDS = 8  # How often the search may go on from its frozen pieces.
_BEAM = 32  # The pieces kept for one symbol on the same nodes, besides those that add something.

_Symbol = tuple[str, int, bool]


class _FoundPiece(NamedTuple):
    """A terminal edge, or a piece."""

    symbol: _Symbol
    nodes: tuple[int, ...]
    node_mask: int
    edge_mask: int

    @property
    def size(self) -> int:
        return self.node_mask.bit_count() + self.edge_mask.bit_count()


def largest_pieces(
    grammar: Grammar, graph: Hypergraph, *, work: int = _WORK
) -> tuple[list[Occurrence], bool]:
    """The largest piece, then the largest beside it, and so on; and whether the search left nothing out.

    When the work runs out, the pieces found so far are frozen, and the search goes on from them.
    """
    terminals = [
        _FoundPiece((label, len(nodes), False), ends, 0, 1 << index)
        for index, (label, nodes) in enumerate(graph.edges)
        for ends in dict.fromkeys([nodes, nodes[::-1]] if len(nodes) == 2 and not graph.directed else [nodes])
    ]
    chosen: list[_FoundPiece] = []
    exhaustive = True
    for _ in range(_ROUNDS):
        covered = sum(piece.edge_mask for piece in chosen)
        search = _BottomUpSearch(grammar, graph, work)
        finished = search.run([*chosen, *(edge for edge in terminals if not edge.edge_mask & covered)])
        exhaustive &= finished and not search.pruned
        before, chosen = chosen, _side_by_side([*chosen, *search.pieces], grammar.start)
        if finished or chosen == before:
            break
    return [Occurrence(symbol[0], *rest) for symbol, *rest in chosen], exhaustive  # type: ignore[arg-type]


def _side_by_side(pieces: list[_FoundPiece], start: str) -> list[_FoundPiece]:
    chosen, nodes, edges = [], 0, 0
    for piece in sorted(pieces, key=lambda piece: (-piece.size, piece.symbol[0] != start)):
        if piece.size and not (piece.node_mask & nodes or piece.edge_mask & edges):
            chosen.append(piece)
            nodes, edges = nodes | piece.node_mask, edges | piece.edge_mask
    return chosen


def _symbol(atom: Atom) -> _Symbol:
    return atom.label, len(atom.nodes), atom.nonterminal


class _BottomUpSearch:
    """Smallest first. Where many pieces lie on the same nodes, only those that add something are kept."""

    def __init__(self, grammar: Grammar, graph: Hypergraph, work: int) -> None:
        self.work, self.pruned = work, False
        self.pieces: list[_FoundPiece] = []
        self._touching = [0] * graph.node_count
        for index, (_, nodes) in enumerate(graph.edges):
            for node in nodes:
                self._touching[node] |= 1 << index
        self._isolated = mask_of(node for node, edges in enumerate(self._touching) if not edges)
        self._rules = [rule for rule, weight in zip(grammar.rules, grammar.weights, strict=True) if weight]
        self._uses: dict[_Symbol, list[tuple[Rule, int]]] = defaultdict(list)
        for rule in self._rules:
            for place, atom in enumerate(rule.atoms):
                self._uses[_symbol(atom)].append((rule, place))
        self._index: dict[tuple[object, ...], list[_FoundPiece]] = defaultdict(list)
        self._kept: dict[tuple[_Symbol, tuple[int, ...]], tuple[int, int, int, int]] = {}
        self._agenda: list[tuple[int, int, _FoundPiece]] = []
        self._seen: set[_FoundPiece] = set()
        self._ticket = count()

    def run(self, seeds: Iterable[_FoundPiece]) -> bool:
        """Whether it came to an end within its work."""
        self._offer(seeds)
        for rule in self._rules:
            if not rule.atoms:
                self._offer(self._complete(rule, {}, 0, 0))
        while self._agenda and self.work > 0:
            found = heapq.heappop(self._agenda)[2]
            if self._admit(found):
                for rule, place in self._uses[found.symbol]:
                    self._offer(self._join(rule, place, found))
        return self.work > 0

    def _offer(self, candidates: Iterable[_FoundPiece]) -> None:
        for found in candidates:
            if found not in self._seen:
                self._seen.add(found)
                heapq.heappush(self._agenda, (found.size, next(self._ticket), found))

    def _admit(self, found: _FoundPiece) -> bool:
        number, largest, nodes, edges = self._kept.get(found[:2], (0, 0, 0, 0))
        grown = found.size, nodes | found.node_mask, edges | found.edge_mask
        if number >= _BEAM and grown == (largest, nodes, edges):
            self.pruned = True
            return False
        self._kept[found[:2]] = number + 1, *grown
        self._index[found.symbol,].append(found)
        for place, node in enumerate(found.nodes):
            self._index[found.symbol, place, node].append(found)
        if found.symbol[2]:
            self.pieces.append(found)
        return True

    def _candidates(self, atom: Atom, at: dict[str, int]) -> list[_FoundPiece]:
        symbol = _symbol(atom)
        for place, name in enumerate(atom.nodes):
            if name in at:
                return self._index[symbol, place, at[name]] + self._index[symbol, place, ANYWHERE]
        return self._index[symbol,]

    def _join(self, rule: Rule, place: int, first: _FoundPiece) -> Iterator[_FoundPiece]:
        """Every way to lay a rule so that ``first`` is the atom at ``place``."""
        others = rule.atoms[:place] + rule.atoms[place + 1 :]
        stack = [(rule.atoms[place], [first], others, dict[str, int](), 0, 0)]
        while stack and self.work > 0:
            atom, candidates, others, at, nodes, edges = stack.pop()
            self.work -= 1 + len(candidates)
            for found in candidates:
                if found.edge_mask & edges or found.node_mask & nodes:
                    continue
                if (bound := _bind(at, atom.nodes, found.nodes)) is None:
                    continue
                masks = nodes | found.node_mask, edges | found.edge_mask
                if others:
                    near = next(
                        (i for i, other in enumerate(others) if not bound.keys().isdisjoint(other.nodes)), 0
                    )
                    rest = others[:near] + others[near + 1 :]
                    stack.append((others[near], self._candidates(others[near], bound), rest, bound, *masks))
                else:
                    yield from self._complete(rule, bound, *masks)

    def _complete(self, rule: Rule, at: dict[str, int], nodes: int, edges: int) -> Iterator[_FoundPiece]:
        """A new node must have all its edges in the piece. One that nothing touches is an isolated node."""
        new = [at[name] for name in rule.new_nodes if name in at]
        if mask_of(at.values()) & nodes or any(self._touching[node] & ~edges for node in new):
            return
        symbol = rule.left, len(rule.external), True
        external = tuple(at.get(name, ANYWHERE) for name in rule.external)
        missing = len(rule.new_nodes) - len(new)
        choices = combinations(members(self._isolated & ~nodes) if missing else (), missing)
        for isolated in islice(choices, self.work + 1 if self.work > 0 else 1):
            self.work -= 1
            yield _FoundPiece(symbol, external, nodes | mask_of((*new, *isolated)), edges)


def _bind(at: dict[str, int], names: tuple[str, ...], nodes: tuple[int, ...]) -> dict[str, int] | None:
    """Different names go to different nodes."""
    bound = dict(at)
    for name, node in zip(names, nodes, strict=True):
        if node != ANYWHERE and bound.get(name) != node:
            if name in bound or node in bound.values():
                return None
            bound[name] = node
    return bound
