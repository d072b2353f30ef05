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
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from core.grammar.induction.bodies import Positions
from core.grammar.induction.counting.blocks import Block, Blocks, End, Signature, Tree
from core.grammar.induction.counting.parts import Part, varied, walk
from core.grammar.rules import UNKNOWN
from core.graphs.canonical import edge_ends
from core.graphs.hypergraph import Edge

Symbol = tuple[Any, ...]
"""A level's name, and then its context."""
Terminal = tuple[str, Positions]
Key = tuple[int, tuple[Terminal, ...], tuple[tuple[Symbol, Positions], ...]]
"""A right side without its subjects."""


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


GRAPH: Symbol = ("Graph",)
_ANY_NODE, _EDGE, _EDGES = ("AnyNode",), ("Edge",), ("Edges",)
_RING_PART = ("Part", 1, ())


def rank_of(symbol: Symbol) -> int:
    rank = LEVELS[symbol[0]].rank
    return symbol[1] if rank is None else rank


def _edge(end: End, near: int, far: int) -> Terminal:
    return end[0], (far, near) if end[1] else (near, far)


def _own(signature: Signature, node: int) -> list[Terminal]:
    return [(label, (node,) * ends) for label, ends in signature.own]


def _chain(rank: int, symbol: Symbol, subject: Any, counted: bool = True) -> Right:
    return Right(rank, (), [Call(symbol, tuple(range(rank)), subject, counted)])


def _entry(block: Block) -> Spot:
    return Spot(block, block.entry, block.skeleton.parts(block.entry) if block.skeleton.size > 1 else ())


# Whole blocks.


def _graph(subject: tuple[Tree, int]) -> Right:
    tree, place = subject
    if place < len(tree.roots):
        root = tree.roots[place]
        symbol, own = (("Root",), root) if root.whole else (("Node", None), _entry(root))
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


def _beyond(block: Block, node: int) -> Call:
    """The call that makes a block, once its entry's signature has been chosen."""
    if block.whole:
        return Call(("Block", block.end, block.above, block.signature), (node,), block, False)
    return Call(("Node", block.end), (node,), _entry(block), False)


def _block(block: Block, *_: Any) -> Right:
    marks = [
        (own.number, [(child.whole, child.signature.number * child.whole) for _, child in branches])
        for own, branches in zip(block.signatures, block.branches, strict=True)
    ]
    order, edges = _laid_out(block, marks)
    terminals = [mark for at, node in enumerate(order) for mark in _own(block.signatures[node], at)] + edges
    calls, count = [], len(order)
    for at, node in enumerate(order):
        for end, child in block.branches[node]:
            terminals.append(_edge(end, at, count))
            if is_leaf(child):
                terminals += _own(child.signature, count)
            else:
                calls.append(_beyond(child, count))
            count += 1
    return Right(count, terminals, calls)


def is_leaf(block: Block) -> bool:
    """A leaf needs no nonterminal, since its signature says all."""
    return bool(block.whole and block.end and block.skeleton.size == 1 and not block.branches[0])


def _stubbed(block: Block, order: Sequence[int], edges: list[Terminal], counted: bool) -> Right:
    terminals = [mark for at, node in enumerate(order) for mark in _own(block.signatures[node], at)] + edges
    calls: list[Call] = []
    for at, node in enumerate(order):
        for end, child in block.branches[node]:
            far = len(order) + len(calls)
            terminals.append(_edge(end, at, far))
            calls.append(Call(("Stub", end, block.signatures[node]), (far,), child, counted))
    return Right(len(order) + len(calls), terminals, calls)


def _shape(block: Block, *_: Any) -> Right:
    return _stubbed(block, *_laid_out(block, [own.number for own in block.signatures]), counted=True)


def _stub(block: Block, *_: Any) -> Right:
    return Right(1, _own(block.signature, 0)) if is_leaf(block) else Right(1, (), [_beyond(block, 0)])


def _twig(block: Block, *_: Any) -> Right:
    return Right(1, _own(block.signature, 0)) if is_leaf(block) else _shape_call(block, counted=False)


def _shape_call(block: Block, counted: bool) -> Right:
    if not block.whole:
        return _chain(1, ("Node", block.end), _entry(block), False)
    level = "Star" if block.skeleton.size == 1 else "Shape"
    return _chain(1, (level, block.end, block.signature), block, counted)


def _entry_and_frame(block: Block, _: End, signature: Signature) -> Right:
    right = _stubbed(block, [block.entry], [], counted=False)
    return right._replace(calls=[*right.calls, Call(("Frame", signature.sort), (0,), block)])


def _frame(block: Block, *_: Any) -> Right:
    order, edges = _laid_out(block, [own.sort.number for own in block.signatures])
    calls = [
        Call(("Member", block.signatures[node].sort), (at,), Spot(block, node))
        for at, node in enumerate(order)
    ]
    return Right(len(order), edges, calls[1:] if block.end else calls)


def _member(spot: Spot, *_: Any) -> Right:
    return _stubbed(spot.block, [spot.node], [], counted=False)


# New skeletons, out of the data's signatures.


def _root_corner(block: Block) -> Right:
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


def _rings(block: Block, *_: Any) -> Right:
    calls = [_path_call(block, part, {block.entry: 0}) for part in block.skeleton.parts(block.entry)]
    return Right(1, (), sorted(calls, key=lambda call: call.symbol))


def _numbers(part: Part) -> dict[int, int]:
    return {node: at for at, node in enumerate((*part.boundary, part.node))}


def _terminal(block: Block, edge: Edge, number: dict[int, int]) -> Terminal:
    return edge.label, edge_ends(map(number.__getitem__, edge.nodes), block.skeleton.directed)


def _path(subject: tuple[Block, Part], rank: int, *_: Any) -> Right:
    block, part = subject
    number = _numbers(part)
    corner = Call(("Corner", block.signatures[part.node].inner), (rank,), Spot(block, part.node))
    calls = sorted((_path_call(block, child, number) for child in part.children), key=lambda c: c[1::-1])
    return Right(rank + 1, sorted(_terminal(block, edge, number) for edge in part.edges), [corner, *calls])


# Any graph.


def _node(spot: Spot, *_: Any) -> Right:
    signature = spot.block.signatures[spot.node]
    labels = [] if signature.head is None else [(signature.head, (0,))]
    items = [*signature.own[len(labels) :], *spot.block.branches[spot.node], *spot.parts]
    return Right(
        1, labels, [Call(("Fan", signature.context), (0,), (spot.block, items, 0), not spot.counted)]
    )


def _fan(subject: tuple[Block, list[Any], int], context: str | None) -> Right:
    block, items, place = subject
    if place == len(items):
        return Right(1)
    branch = Call(("Branch", context), (0,), (block, items[place]))
    return Right(1, (), [branch, Call(("Fan", context), (0,), (block, items, place + 1))])


def _branch(subject: tuple[Block, Any], *context: str | None) -> Right:
    block, item = subject
    if isinstance(item, Part):
        return _chain(1, _RING_PART, (block, item), False)
    if not isinstance(item[1], Block):
        return Right(1, [(item[0], (0,) * item[1])])
    end, child = item
    symbol = ("Twig", end, *context) if context else ("Tip", end)
    return Right(2, [_edge(end, 0, 1)], [Call(symbol, (1,), child, False)])


def _part(subject: tuple[Block, Part], rank: int, _: Any) -> Right:
    block, part = subject
    number = _numbers(part)
    terminals, links = [], defaultdict[int, list[Terminal]](list)
    for edge in part.edges:
        if len(edge.nodes) > 2:
            terminals.append(_terminal(block, edge, number))
        else:
            other = min(map(number.__getitem__, edge.nodes))
            pair = (other, rank) if rank == 2 and not other else (rank, other)
            links[other].append(_terminal(block, edge, {n: pair.index(number[n]) for n in edge.nodes}))
    groups = defaultdict[tuple[Positions, tuple[bool, ...]], list[Part]](list)
    for child in part.children:
        groups[tuple(map(number.__getitem__, child.boundary)), child.pattern].append(child)
    hanging = groups.pop(((rank,), ()), [])
    return _part_right(rank, terminals, links, groups, block, Spot(block, part.node, hanging))


def _part_right(
    rank: int,
    terminals: list[Terminal],
    links: dict[int, list[Any]],
    groups: dict[tuple[Positions, tuple[bool, ...]], list[Any]],
    block: Block | None = None,
    spot: Spot | None = None,
) -> Right:
    """Where one edge or part alone would belong to another rule, two are spelled out. Parsing is quicker."""
    calls = [Call(_ANY_NODE, (rank,), spot, False)]
    for other, edges in sorted(links.items()):
        pair = (other, rank) if rank == 2 and not other else (rank, other)
        if rank == 1 and len(edges) > 1 and not groups:
            calls += [Call(_EDGE, pair, edges[0]), Call(_EDGES, pair, edges[1:])]
        else:
            calls.append(Call(_EDGES, pair, edges))
    for (nodes, pattern), parts in sorted(groups.items(), key=lambda group: group[0]):
        if rank == 2 and (nodes, pattern) == ((0, 2), (False,)) and len(parts) > 1:
            calls.append(Call(("Part", 2, pattern), nodes, (block, parts[0]), False))
            parts = parts[1:]
        calls.append(Call(("Parts", len(nodes), pattern), nodes, (block, parts)))
    return Right(rank + 1, sorted(terminals), calls)


def _parts(subject: tuple[Any, list[Part]], rank: int, pattern: Any) -> Right:
    (block, parts), nodes = subject, tuple(range(rank))
    first = Call(("Part", rank, pattern), nodes, (block, parts[0]), False)
    rest = Call(("Parts", rank, pattern), nodes, (block, parts[1:]))
    return Right(rank, (), [first, rest] if parts[1:] else [first])


def _edges(edges: list[Terminal]) -> Right:
    calls = [Call(_EDGE, (0, 1), edges[0]), Call(_EDGES, (0, 1), edges[1:])]
    return Right(2, (), calls[: len(edges)])


def _to(level: str, rank: int = 1) -> Callable[..., Right]:
    return lambda subject, *_: _chain(rank, (level,), subject)


def _root_node(block: Block) -> Right:
    return Right(1, (), [Call(_ANY_NODE, (0,), _entry(block))])


def _any_rings(block: Block, _: Any) -> Right:
    return _chain(1, ("Parts", 1, ()), (block, block.skeleton.parts(block.entry)))


def _any_part(subject: Any, rank: int, pattern: Any, *_: Any) -> Right:
    return _chain(rank, ("Part", rank, pattern), subject)


LEVELS = {
    "Edge": Level(2, lambda edge: Right(2, [edge])),
    "Edges": Level(2, _edges),
    "Parts": Level(None, _parts),
    "Part": Level(None, _part),
    "AnyBranch": Level(1, _branch),
    "Branch": Level(1, _branch, _to("AnyBranch")),
    "Fan": Level(1, _fan),
    "AnyNode": Level(1, _node),
    "Node": Level(1, _node, lambda spot, _: _chain(1, _ANY_NODE, spot._replace(counted=True))),
    "Tip": Level(1, _twig, lambda block, end: _chain(1, ("Node", end), _entry(block)), risky=True),
    "Twig": Level(1, _twig, lambda block, end, _: _chain(1, ("Tip", end), block)),
    "Stub": Level(1, _stub, lambda block, end, near: _chain(1, ("Twig", end, near.context), block)),
    "Corner": Level(1, _member, _to("AnyNode"), risky=True),
    "Path": Level(None, _path, _any_part, risky=True, vague=True),
    "Rings": Level(1, _rings, _any_rings, risky=True, vague=True),
    "Member": Level(1, _member, lambda spot, sort: _chain(1, ("Corner", sort.inner), spot), risky=True),
    "Frame": Level(1, _frame, lambda block, sort: _chain(1, ("Rings", sort.inner), block), risky=True),
    "Star": Level(1, _shape),
    "Shape": Level(1, _shape, _entry_and_frame, risky=True),
    "Block": Level(1, _block, lambda block, *_: _shape_call(block, counted=True)),
    "RootCorner": Level(0, _root_corner, _root_node, risky=True, vague=True),
    "RootFrame": Level(0, _frame, _to("RootCorner", 0), risky=True),
    "RootShape": Level(0, _shape, _to("RootFrame", 0), risky=True),
    "Root": Level(0, _block, _to("RootShape", 0)),
    "Graph": Level(0, _graph),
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
        for child in (child for child in children if not is_leaf(child)):
            yield _beyond(child, 0) if block.whole else _shape_call(child, counted=True).calls[0]
        if not block.whole:
            yield Call(("Node", block.end), (0,), _entry(block))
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
        yield Call(_ANY_NODE, (0,), Spot(block, part.node, hanging))


def unseen_rules(blocks: Blocks, symbols: Collection[Symbol]) -> Iterator[tuple[Symbol, Right]]:
    """The small rules that complete these ``symbols``' own, for graphs of treewidth 2.

    They keep to the kinds of part that the data has: trees get no cycles, and simple graphs no loops.
    """
    signatures = blocks.signatures.values()
    own = {mark for signature in signatures for mark in signature.own}
    node_labels = _with_unknown(label for label, ends in own if ends == 1)
    skeletons = {block.skeleton for tree in blocks.trees.values() for block in tree.blocks}
    links = [edge for skeleton in skeletons for edge in skeleton.edges if len(edge.nodes) == 2]
    bridges = [label for signature in signatures for label, _ in signature.bridges]
    labels = _with_unknown([*bridges, *(label for label, _ in links)])
    ends = [(label, place) for label in labels for place in range(1 + blocks.directed)]

    def call(symbol: Symbol, otherwise: Symbol, *nodes: int) -> Call:
        return Call(symbol if symbol in symbols else otherwise, nodes, None)

    contexts = {signature.head: signature.context for signature in signatures}
    for label in node_labels:
        yield _ANY_NODE, Right(1, [(label, (0,))], [Call(("Fan", contexts.get(label)), (0,), None)])
    for context in dict.fromkeys([None, *contexts.values()]):
        fan = Call(("Fan", context), (0,), None)
        yield fan.symbol, Right(1)
        if ends:
            yield fan.symbol, Right(1, (), [call(("Branch", context), ("AnyBranch",), 0), fan])
    for end in ends:
        yield ("AnyBranch",), Right(2, [_edge(end, 0, 1)], [call(("Tip", end), _ANY_NODE, 1)])
    if any(count == 2 for _, count in own):
        yield from ((("AnyBranch",), Right(1, [(label, (0, 0))])) for label in labels)
    if any(sum(count == 1 for _, count in signature.own) > 1 for signature in signatures):
        yield from ((("AnyBranch",), Right(1, [(label, (0,))])) for label in node_labels)
    if links:
        yield from ((_EDGE, Right(2, [_edge(end, 0, 1)])) for end in ends)
        yield from _unseen_parts(any(_has_parallel_edges(skeleton.edges) for skeleton in skeletons))


def _has_parallel_edges(edges: Sequence[Edge]) -> bool:
    pairs = [frozenset(nodes) for _, nodes in edges if len(nodes) == 2]
    return len(set(pairs)) < len(pairs)


def _with_unknown(labels: Iterable[str]) -> list[str]:
    """Where there is more than one label, a new graph may bring another."""
    found = set(labels)
    return sorted(found | {UNKNOWN} if len(found) > 1 else found)


def _unseen_parts(parallel: bool) -> Iterator[tuple[Symbol, Right]]:
    one: list[Any] = [None]
    yield ("AnyBranch",), _chain(1, _RING_PART, None)
    yield _EDGES, _edges(one)
    yield _RING_PART, _part_right(1, [], {0: one}, {((1, 0), (True,)): one})
    if parallel:
        yield _EDGES, _edges(2 * one)
        yield _RING_PART, _part_right(1, [], {0: 2 * one}, {})
    for joined in (False, True):
        for count in (1, 2):
            yield ("Parts", 2, (joined,)), _parts((None, count * one), 2, (joined,))
        for (left, lefts), (right, rights) in product(((1, 0), (1, 1), (0, 2)), ((1, 0), (1, 1), (0, 1))):
            links = {other: one for other, linked in enumerate((left, right)) if linked}
            sides = ((0, 2), left, lefts), ((2, 1), right, rights)
            groups: dict[tuple[tuple[int, ...], tuple[bool, ...]], list[Any]] = {
                (nodes, (bool(linked),)): count * one for nodes, linked, count in sides if count
            }
            yield ("Part", 2, (joined,)), _part_right(2, [], links, groups)
