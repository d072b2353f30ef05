"""The rules for a block, from one large rule down to many small ones.

A nonterminal is a *level* with some context. For each piece of the data, its *subject*, a level has one
direct rule. Most levels also have one *back-off* rule, which hands any subject to levels that know less.

    level     context                           its direct rule makes
    Graph                                       a component, and perhaps more
    Root                                        a root block with the signatures of the nodes next to it
    Block     the bridge and both signatures    the same for any other block
    Shape     the bridge, the entry's signature the block alone, with a Stub for each bridge
    Star      the same                          a block of one node, likewise
    Frame     the entry's sort                  the skeleton, with a Member for each other node
    Member    a sort                            a node's labels, and a Stub for each bridge
    Rings     the entry's inner ends            the parts that hang from the entry
    Path      the boundary's ends, the length   one node of a part, with its edges
    Corner    inner ends                        as Member does
    Stub      the bridge, the near signature    the far node's signature; Twig and Tip know less and less
    Node      the bridge, or nothing            one label, and a Fan
    Fan       a label                           one more Branch, or none
    Branch    a label, or nothing               a bridge, a loop, a further label or a part
    Part      the edges among the boundary      one node of a part, with an Edge where it has one

The levels down to Member make only skeletons and signatures that the data has. Those from Node on make any
graph of treewidth 2, and wider graphs out of the data's own parts.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from core.grammar.induction.counting import large_rules as large
from core.grammar.induction.counting import small_rules as small
from core.grammar.induction.counting.blocks import Block, Tree
from core.grammar.induction.counting.parts import varied, walk
from core.grammar.induction.counting.right_sides import (
    ANY_NODE,
    GRAPH,
    Call,
    Right,
    Spot,
    Symbol,
    entry_of,
    unit_rule,
)


class Level(NamedTuple):
    """``rank`` is None if it is the first item of the context.

    A ``risky`` back-off can make a block or a signature that the data lacks. A ``vague`` one says less
    about its subject than the direct rule does, so their probabilities cannot be compared.
    """

    rank: int | None
    direct: Callable[..., Right]
    back_off: Callable[..., Right] | None = None
    risky: bool = False
    vague: bool = False


def rank_of(symbol: Symbol) -> int:
    rank = LEVELS[symbol[0]].rank
    return symbol[1] if rank is None else rank


def _to(level: str, rank: int = 1) -> Callable[..., Right]:
    return lambda subject, *_: unit_rule(rank, (level,), subject)


def _root_node(block: Block) -> Right:
    return Right(1, (), [Call(ANY_NODE, (0,), entry_of(block))])


def _any_rings(block: Block, _: Any) -> Right:
    return unit_rule(1, ("Parts", 1, ()), (block, block.skeleton.parts(block.entry)))


def _any_part(subject: Any, rank: int, pattern: Any, *_: Any) -> Right:
    return unit_rule(rank, ("Part", rank, pattern), subject)


LEVELS = {
    "Edge": Level(2, lambda edge: Right(2, [edge])),
    "Edges": Level(2, small.parallel_edges),
    "Parts": Level(None, small.several_parts),
    "Part": Level(None, small.one_part),
    "AnyBranch": Level(1, small.one_branch),
    "Branch": Level(1, small.one_branch, _to("AnyBranch")),
    "Fan": Level(1, small.rest_of_fan),
    "AnyNode": Level(1, small.labelled_node),
    "Node": Level(
        1, small.labelled_node, lambda spot, _: unit_rule(1, ANY_NODE, spot._replace(counted=True))
    ),
    "Tip": Level(
        1, large.far_node, lambda block, end: unit_rule(1, ("Node", end), entry_of(block)), risky=True
    ),
    "Twig": Level(1, large.far_node, lambda block, end, _: unit_rule(1, ("Tip", end), block)),
    "Stub": Level(
        1, large.far_signature, lambda block, end, near: unit_rule(1, ("Twig", end, near.context), block)
    ),
    "Corner": Level(1, large.member, _to("AnyNode"), risky=True),
    "Path": Level(None, large.path, _any_part, risky=True, vague=True),
    "Rings": Level(1, large.rings, _any_rings, risky=True, vague=True),
    "Member": Level(
        1, large.member, lambda spot, sort: unit_rule(1, ("Corner", sort.inner), spot), risky=True
    ),
    "Frame": Level(
        1, large.frame, lambda block, sort: unit_rule(1, ("Rings", sort.inner), block), risky=True
    ),
    "Star": Level(1, large.lone_block),
    "Shape": Level(1, large.lone_block, large.entry_and_frame, risky=True),
    "Block": Level(1, large.whole_block, lambda block, *_: large.shape_call(block, counted=True)),
    "RootCorner": Level(0, large.root_corner, _root_node, risky=True, vague=True),
    "RootFrame": Level(0, large.frame, _to("RootCorner", 0), risky=True),
    "RootShape": Level(0, large.lone_block, _to("RootFrame", 0), risky=True),
    "Root": Level(0, large.whole_block, _to("RootShape", 0)),
    "Graph": Level(0, large.graph),
}
"""Each level backs off only to those before it."""


def first_call(tree: Tree) -> Call:
    return Call(GRAPH, (), (tree, 0))


def calls_of(tree: Tree) -> Iterator[Call]:
    """What is counted for a graph. The rest follows from these."""
    yield first_call(tree)
    yield from (Call(("Root",), (), root) for root in tree.roots if root.whole)
    for block in tree.blocks:
        children = (child for branches in block.branches for _, child in branches if child.whole)
        for child in (child for child in children if not large.is_leaf(child)):
            yield (
                large.call_beyond(child, 0) if block.whole else large.shape_call(child, counted=True).calls[0]
            )
        if not block.whole:
            yield Call(("Node", block.end), (0,), entry_of(block))
            for signature, branches in zip(block.signatures, block.branches, strict=True):
                yield from (Call(("Twig", end, signature.context), (0,), child) for end, child in branches)
            yield from part_calls(block, block.entry)


def part_calls(block: Block, entry: int, draw: random.Random | None = None) -> Iterator[Call]:
    """For a block that is not whole, apart from its ``entry``. With ``draw``, the parts are varied."""
    for part in walk(block.skeleton.parts(entry) if block.skeleton.size > 1 else ()):
        yield Call(
            ("Part", len(part.boundary), part.pattern), (), (block, varied(part, draw) if draw else part)
        )
        hanging = [child for child in part.children if child.boundary == (part.node,)]
        yield Call(ANY_NODE, (0,), Spot(block, part.node, hanging))
