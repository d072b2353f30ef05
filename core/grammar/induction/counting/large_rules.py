"""The rules that keep signatures, and so make only neighbourhoods that the data has.

Each function gives the right side that one of the ``levels`` has for a subject. For the ring of toluene,
``whole_block`` writes the ring, its bridge and the carbon beyond. ``lone_block`` leaves that carbon to a
nonterminal, ``frame`` writes only the six edges, and ``path`` one node of the ring at a time.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from core.grammar.induction.counting.blocks import Block, End, Signature, Tree
from core.grammar.induction.counting.parts import Part, walk
from core.grammar.induction.counting.right_sides import (
    GRAPH,
    Call,
    Right,
    Spot,
    Terminal,
    edge_at,
    entry_of,
    labels_at,
    node_numbers,
    renumbered_edge,
    unit_rule,
)

# Whole blocks.


def graph(subject: tuple[Tree, int]) -> Right:
    tree, place = subject
    if place < len(tree.roots):
        root = tree.roots[place]
        symbol, own = (("Root",), root) if root.whole else (("Node", None), entry_of(root))
        nodes = () if root.whole else (0,)
        right = Right(len(nodes), (), [Call(symbol, nodes, own, False)])
    else:
        right = Right(0, [(label, ()) for label in tree.loose[place - len(tree.roots) :][:1]])
    if place + 1 < len(tree.roots) + len(tree.loose):
        return right._replace(calls=[*right.calls, Call(GRAPH, (), (tree, place + 1))])
    return right


def _laid_out(block: Block, marks: Sequence[Any]) -> tuple[list[int], list[Terminal]]:
    """The block's nodes in an order that equal blocks share, the entry first, and its edges in that order."""
    if block.skeleton.size == 1:
        return [0], []
    turn = min(block.symmetries, key=lambda symmetry: [marks[node] for node in symmetry])
    places = [block.entry, *(part.node for part in walk(block.skeleton.parts(block.entry)))]
    number = {place: at for at, place in enumerate(places)}.__getitem__
    edges = [(label, tuple(map(number, nodes))) for label, nodes in block.skeleton.edges]
    return [turn[place] for place in places], sorted(edges, key=lambda edge: sorted(edge[1])[::-1])


def call_beyond(block: Block, node: int) -> Call:
    """The call that makes a block, once its entry's signature has been chosen."""
    if block.whole:
        return Call(("Block", block.end, block.above, block.signature), (node,), block, False)
    return Call(("Node", block.end), (node,), entry_of(block), False)


def whole_block(block: Block, *_: Any) -> Right:
    marks = [
        (own.number, [(child.whole, child.signature.number * child.whole) for _, child in branches])
        for own, branches in zip(block.signatures, block.branches, strict=True)
    ]
    order, edges = _laid_out(block, marks)
    terminals = [
        mark for at, node in enumerate(order) for mark in labels_at(block.signatures[node], at)
    ] + edges
    calls, count = [], len(order)
    for at, node in enumerate(order):
        for end, child in block.branches[node]:
            terminals.append(edge_at(end, at, count))
            if is_leaf(child):
                terminals += labels_at(child.signature, count)
            else:
                calls.append(call_beyond(child, count))
            count += 1
    return Right(count, terminals, calls)


def is_leaf(block: Block) -> bool:
    """A leaf needs no nonterminal, since its signature says all."""
    return bool(block.whole and block.end and block.skeleton.size == 1 and not block.branches[0])


def _stubbed(block: Block, order: Sequence[int], edges: list[Terminal], counted: bool) -> Right:
    terminals = [
        mark for at, node in enumerate(order) for mark in labels_at(block.signatures[node], at)
    ] + edges
    calls: list[Call] = []
    for at, node in enumerate(order):
        for end, child in block.branches[node]:
            far = len(order) + len(calls)
            terminals.append(edge_at(end, at, far))
            calls.append(Call(("Stub", end, block.signatures[node]), (far,), child, counted))
    return Right(len(order) + len(calls), terminals, calls)


def lone_block(block: Block, *_: Any) -> Right:
    return _stubbed(block, *_laid_out(block, [own.number for own in block.signatures]), counted=True)


def far_signature(block: Block, *_: Any) -> Right:
    return (
        Right(1, labels_at(block.signature, 0)) if is_leaf(block) else Right(1, (), [call_beyond(block, 0)])
    )


def far_node(block: Block, *_: Any) -> Right:
    return Right(1, labels_at(block.signature, 0)) if is_leaf(block) else shape_call(block, counted=False)


def shape_call(block: Block, counted: bool) -> Right:
    if not block.whole:
        return unit_rule(1, ("Node", block.end), entry_of(block), False)
    level = "Star" if block.skeleton.size == 1 else "Shape"
    return unit_rule(1, (level, block.end, block.signature), block, counted)


def entry_and_frame(block: Block, _: End, signature: Signature) -> Right:
    right = _stubbed(block, [block.entry], [], counted=False)
    return right._replace(calls=[*right.calls, Call(("Frame", signature.sort), (0,), block)])


def frame(block: Block, *_: Any) -> Right:
    order, edges = _laid_out(block, [own.sort.number for own in block.signatures])
    calls = [
        Call(("Member", block.signatures[node].sort), (at,), Spot(block, node))
        for at, node in enumerate(order)
    ]
    return Right(len(order), edges, calls[1:] if block.end else calls)


def member(spot: Spot, *_: Any) -> Right:
    return _stubbed(spot.block, [spot.node], [], counted=False)


# New skeletons, out of the data's signatures.


def root_corner(block: Block) -> Right:
    inner = block.signature.inner
    corner = Call(("Corner", inner), (0,), Spot(block, block.entry))
    return Right(1, (), [corner, Call(("Rings", inner), (0,), block)] if inner else [corner])


def _path_call(block: Block, part: Part, number: dict[int, int]) -> Call:
    ends: dict[int, list[End]] = {node: [] for node in part.boundary}
    for label, nodes in (edge for below in walk([part]) for edge in below.edges):
        for place, node in enumerate(nodes):
            if node in ends:
                ends[node].append((label, place if len(nodes) > 2 or block.skeleton.directed else 0))
    context = part.pattern, part.length, *(tuple(sorted(own)) for own in ends.values())
    return Call(("Path", len(ends), *context), tuple(map(number.__getitem__, ends)), (block, part))


def rings(block: Block, *_: Any) -> Right:
    calls = [_path_call(block, part, {block.entry: 0}) for part in block.skeleton.parts(block.entry)]
    return Right(1, (), sorted(calls, key=lambda call: call.symbol))


def path(subject: tuple[Block, Part], rank: int, *_: Any) -> Right:
    block, part = subject
    number = node_numbers(part)
    corner = Call(("Corner", block.signatures[part.node].inner), (rank,), Spot(block, part.node))
    calls = sorted((_path_call(block, child, number) for child in part.children), key=lambda c: c[1::-1])
    return Right(
        rank + 1, sorted(renumbered_edge(block, edge, number) for edge in part.edges), [corner, *calls]
    )
