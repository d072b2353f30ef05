"""What a level's rule is made of, and the pieces that the large and the small rules share.

A rule is written for a *subject*, the piece of the data that it derives. Each nonterminal in its right side
carries a subject of its own, so following the calls from a whole graph gives that graph's derivation.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from core.grammar.induction.bodies import Positions
from core.grammar.induction.counting.blocks import Block, End, Signature
from core.grammar.induction.counting.parts import Part
from core.graphs.canonical import edge_ends
from core.graphs.hypergraph import Edge

Symbol = tuple[Any, ...]
"""A level's name, and then its context."""
Terminal = tuple[str, Positions]
Key = tuple[int, tuple[Terminal, ...], tuple[tuple[Symbol, Positions], ...]]
"""A right side without its subjects."""


GRAPH: Symbol = ("Graph",)
ANY_NODE: Symbol = ("AnyNode",)


class Call(NamedTuple):
    """A nonterminal in a right side. It is ``counted`` with the rule, unless it is counted elsewhere."""

    symbol: Symbol
    nodes: Positions
    subject: Any
    counted: bool = True


class Right(NamedTuple):
    """A right side. Its nodes are numbered from 0, the external ones first."""

    node_count: int
    terminals: Sequence[Terminal] = ()
    calls: Sequence[Call] = ()

    @property
    def key(self) -> Key:
        return self.node_count, tuple(self.terminals), tuple([call[:2] for call in self.calls])


class Spot(NamedTuple):
    """A node of a block, with the parts that hang from it alone. Its fan may be ``counted`` already."""

    block: Block
    node: int
    parts: Sequence[Part] = ()
    counted: bool = False


def edge_at(end: End, near: int, far: int) -> Terminal:
    return end[0], (far, near) if end[1] else (near, far)


def labels_at(signature: Signature, node: int) -> list[Terminal]:
    return [(label, (node,) * ends) for label, ends in signature.own]


def unit_rule(rank: int, symbol: Symbol, subject: Any, counted: bool = True) -> Right:
    return Right(rank, (), [Call(symbol, tuple(range(rank)), subject, counted)])


def entry_of(block: Block) -> Spot:
    return Spot(block, block.entry, block.skeleton.parts(block.entry) if block.skeleton.size > 1 else ())


def node_numbers(part: Part) -> dict[int, int]:
    return {node: at for at, node in enumerate((*part.boundary, part.node))}


def renumbered_edge(block: Block, edge: Edge, number: dict[int, int]) -> Terminal:
    return edge.label, edge_ends(map(number.__getitem__, edge.nodes), block.skeleton.directed)
