"""The rules that know labels at most, and make any graph of treewidth 2.

A node gets its label and a *fan*, which takes on one branch at a time: a bridge, a loop, a further label or a
part of a block. The carbon of H–C≡N is ``C(a) <Fan>(a)``, with two uses of ``<Fan> -> <Branch> <Fan>``.
``unseen_rules`` adds those rules of these forms that no training graph happened to need.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from core.grammar.induction.bodies import Positions
from core.grammar.induction.counting.blocks import Block, Blocks
from core.grammar.induction.counting.parts import Part
from core.grammar.induction.counting.right_sides import (
    ANY_NODE,
    Call,
    Right,
    Spot,
    Symbol,
    Terminal,
    edge_at,
    node_numbers,
    renumbered_edge,
    unit_rule,
)
from core.grammar.rules import UNKNOWN
from core.graphs.hypergraph import Edge

_EDGE, _EDGES = ("Edge",), ("Edges",)
_RING_PART = ("Part", 1, ())


def labelled_node(spot: Spot, *_: Any) -> Right:
    signature = spot.block.signatures[spot.node]
    labels = [] if signature.head is None else [(signature.head, (0,))]
    items = [*signature.own[len(labels) :], *spot.block.branches[spot.node], *spot.parts]
    return Right(
        1, labels, [Call(("Fan", signature.context), (0,), (spot.block, items, 0), not spot.counted)]
    )


def rest_of_fan(subject: tuple[Block, list[Any], int], context: str | None) -> Right:
    block, items, place = subject
    if place == len(items):
        return Right(1)
    branch = Call(("Branch", context), (0,), (block, items[place]))
    return Right(1, (), [branch, Call(("Fan", context), (0,), (block, items, place + 1))])


def one_branch(subject: tuple[Block, Any], *context: str | None) -> Right:
    block, item = subject
    if isinstance(item, Part):
        return unit_rule(1, _RING_PART, (block, item), False)
    if not isinstance(item[1], Block):
        return Right(1, [(item[0], (0,) * item[1])])
    end, child = item
    symbol = ("Twig", end, *context) if context else ("Tip", end)
    return Right(2, [edge_at(end, 0, 1)], [Call(symbol, (1,), child, False)])


def one_part(subject: tuple[Block, Part], rank: int, _: Any) -> Right:
    block, part = subject
    number = node_numbers(part)
    terminals, links = [], defaultdict[int, list[Terminal]](list)
    for edge in part.edges:
        if len(edge.nodes) > 2:
            terminals.append(renumbered_edge(block, edge, number))
        else:
            other = min(map(number.__getitem__, edge.nodes))
            pair = (other, rank) if rank == 2 and not other else (rank, other)
            links[other].append(renumbered_edge(block, edge, {n: pair.index(number[n]) for n in edge.nodes}))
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
    calls = [Call(ANY_NODE, (rank,), spot, False)]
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


def several_parts(subject: tuple[Any, list[Part]], rank: int, pattern: Any) -> Right:
    (block, parts), nodes = subject, tuple(range(rank))
    first = Call(("Part", rank, pattern), nodes, (block, parts[0]), False)
    rest = Call(("Parts", rank, pattern), nodes, (block, parts[1:]))
    return Right(rank, (), [first, rest] if parts[1:] else [first])


def parallel_edges(edges: list[Terminal]) -> Right:
    calls = [Call(_EDGE, (0, 1), edges[0]), Call(_EDGES, (0, 1), edges[1:])]
    return Right(2, (), calls[: len(edges)])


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
        yield ANY_NODE, Right(1, [(label, (0,))], [Call(("Fan", contexts.get(label)), (0,), None)])
    for context in dict.fromkeys([None, *contexts.values()]):
        fan = Call(("Fan", context), (0,), None)
        yield fan.symbol, Right(1)
        if ends:
            yield fan.symbol, Right(1, (), [call(("Branch", context), ("AnyBranch",), 0), fan])
    for end in ends:
        yield ("AnyBranch",), Right(2, [edge_at(end, 0, 1)], [call(("Tip", end), ANY_NODE, 1)])
    if any(count == 2 for _, count in own):
        yield from ((("AnyBranch",), Right(1, [(label, (0, 0))])) for label in labels)
    if any(sum(count == 1 for _, count in signature.own) > 1 for signature in signatures):
        yield from ((("AnyBranch",), Right(1, [(label, (0,))])) for label in node_labels)
    if links:
        yield from ((_EDGE, Right(2, [edge_at(end, 0, 1)])) for end in ends)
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
    yield ("AnyBranch",), unit_rule(1, _RING_PART, None)
    yield _EDGES, parallel_edges(one)
    yield _RING_PART, _part_right(1, [], {0: one}, {((1, 0), (True,)): one})
    if parallel:
        yield _EDGES, parallel_edges(2 * one)
        yield _RING_PART, _part_right(1, [], {0: 2 * one}, {})
    for joined in (False, True):
        for count in (1, 2):
            yield ("Parts", 2, (joined,)), several_parts((None, count * one), 2, (joined,))
        for (left, lefts), (right, rights) in product(((1, 0), (1, 1), (0, 2)), ((1, 0), (1, 1), (0, 1))):
            links = {other: one for other, linked in enumerate((left, right)) if linked}
            sides = ((0, 2), left, lefts), ((2, 1), right, rights)
            groups: dict[tuple[tuple[int, ...], tuple[bool, ...]], list[Any]] = {
                (nodes, (bool(linked),)): count * one for nodes, linked, count in sides if count
            }
            yield ("Part", 2, (joined,)), _part_right(2, [], links, groups)
