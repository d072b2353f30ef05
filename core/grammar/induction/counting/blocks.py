"""Takes each graph apart into a tree of blocks.

A *bridge* is an edge on no cycle, and a *block* is what stays connected without the bridges. Toluene has two:
the ring, and the lone carbon. A block's *skeleton* is its edges without the nodes' labels. A node's
*signature* is its labels and the ends of its edges, so a rule that keeps signatures makes only neighbourhoods
that the data has.

Two signatures are of one *sort* if the data has two blocks that differ only in that one node, as benzene and
pyridine do. Nodes of one sort can stand in for each other in any block.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from core import limits
from core.grammar.induction.counting.parts import MOST_BOUNDARY, Part, TooWide, take_apart, walk
from core.graphs.canonical import automorphisms, canonical_order, edge_ends
from core.graphs.hypergraph import Edge, Hypergraph
from core.progress import Progress, silent

End = tuple[str, int]
"""An edge's label, and which of its ends a node is. An undirected edge has only end 0."""

MOST_BLOCK_NODES = 5_000
TOO_WIDE = (
    f"it has a part that {MOST_BOUNDARY} nodes do not cut off from the rest, "
    f"or over {MOST_BLOCK_NODES:,} nodes that no single edge separates"
)

_WHOLE_NODES, _WHOLE_EDGES, _WHOLE_SYMMETRIES, _WHOLE_BRANCHES = 26, 60, 150, 5
"""The most that a block may have, and a node of it, to be written in one rule."""
_COMMON = 8
"""A label that so many nodes have gets nonterminals of its own."""
_VIEWS = 4


@dataclass(eq=False, slots=True)
class Signature:
    """``own`` has the node's labels and loops, each with its number of ends. ``inner`` ends lie on cycles.

    Equal signatures are one object. ``sort`` is the commonest that can stand in for it. ``head`` is the first
    label, and ``context`` is that too if it is common.
    """

    number: int
    own: tuple[tuple[str, int], ...]
    inner: tuple[End, ...]
    bridges: tuple[End, ...]
    head: str | None
    count: int = 0
    context: str | None = None
    sort: Signature = field(init=False, repr=False)


@dataclass(eq=False)
class BlockSkeleton:
    """Without ``symmetries`` it is too large for one rule. Otherwise equal skeletons are one object."""

    size: int
    edges: tuple[Edge, ...]
    directed: bool
    symmetries: list[tuple[int, ...]] | None
    _parts: dict[int, list[Part]] = field(default_factory=dict)

    def parts(self, entry: int) -> list[Part]:
        if entry not in self._parts:
            parts = take_apart(self.size, self.edges, entry, random.Random(entry))
            if any(len(p.edges) + len(p.children) > limits.RULE_ATOMS - 2 for p in walk(parts)):
                raise TooWide
            self._parts[entry] = parts
        return self._parts[entry]

    @cached_property
    def is_wide(self) -> bool:
        return any(len(part.boundary) > 2 for part in walk(self.parts(0)))


@dataclass(eq=False, slots=True)
class Block:
    """``signatures`` and ``branches`` are by node. A branch is a bridge's end here, and the block beyond it.

    The bridge from above has the ``end`` at a node with the signature ``above``, and arrives at ``entry``.
    A root has neither. A block that is not ``whole`` is made by small rules only.
    """

    skeleton: BlockSkeleton
    signatures: list[Signature]
    branches: list[list[tuple[End, Block]]]
    whole: bool
    entry: int = 0
    end: End | None = None
    above: Signature | None = None

    @property
    def signature(self) -> Signature:
        return self.signatures[self.entry]

    @property
    def symmetries(self) -> list[tuple[int, ...]]:
        """Those of the skeleton that leave the bridge from above in its place."""
        every, entry = self.skeleton.symmetries or [], self.entry
        return [symmetry for symmetry in every if symmetry[entry] == entry] if self.end else every


@dataclass(eq=False, slots=True)
class Tree:
    """One graph: the root of each component, every block, and the labels that lie on no node."""

    roots: list[Block]
    blocks: list[Block]
    loose: list[str]


_Bridge = tuple[int, End, int, End]
"""A node and its end, then the other node and its end."""


class Blocks:
    """``trees`` is by graph, and lacks those that are ``left_out``.

    A wide block can be taken apart in many ways. With few of them, each has several ``views``:
    nodes to start from.
    Without ``whole``, no block is whole and no label has a context, which gives the smallest rules.
    """

    def __init__(
        self, graphs: Sequence[Hypergraph], progress: Progress = silent, *, whole: bool = True
    ) -> None:
        self.directed, self._whole = graphs[0].directed, whole
        self.signatures: dict[Hashable, Signature] = {}
        self.trees: dict[int, Tree] = {}
        self.left_out: dict[int, str] = {}
        self._skeletons: dict[Hashable, BlockSkeleton] = {}
        self._laid: dict[Hashable, tuple[BlockSkeleton, list[int]]] = {}
        signed = [self._signed(graph) for graph in graphs]
        if whole:
            self._find_contexts()
        for index, (graph, pieces) in enumerate(zip(graphs, signed, strict=True)):
            try:
                self.trees[index] = self._tree(graph, *pieces)
            except TooWide:
                self.left_out[index] = TOO_WIDE
            progress(index + 1, len(graphs))
        self._find_sorts()

    def views(self, block: Block, draw: random.Random) -> list[int]:
        if block.whole or len(self.trees) >= _VIEWS or not block.skeleton.is_wide:
            return []
        others = [node for node in range(block.skeleton.size) if node != block.entry]
        return [block.entry, *draw.sample(others, min(len(others), _VIEWS - len(self.trees)))]

    def _signed(self, graph: Hypergraph) -> tuple[list[Signature], list[Edge], list[_Bridge]]:
        """Each node's signature, the edges on cycles, and the bridges."""
        import igraph

        own, inner, outer = ([list[End]() for _ in range(graph.node_count)] for _ in range(3))
        links = []
        for edge in graph.edges:
            if len(set(edge.nodes)) == 1:
                own[edge.nodes[0]].append((edge.label, len(edge.nodes)))
            elif edge.nodes:
                links.append(edge)
        links.sort(key=lambda edge: len(edge.nodes))
        pairs = [edge.nodes for edge in links if len(edge.nodes) == 2]
        for _, nodes in links[len(pairs) :]:  # A hyperedge is a cycle through its nodes.
            pairs += zip(nodes, (*nodes[1:], nodes[0]), strict=True)
        cut = set(igraph.Graph(graph.node_count, pairs).bridges())
        cyclic, bridges = [], []
        for number, (label, nodes) in enumerate(links):
            ordered = self.directed or len(nodes) > 2
            ends = [(label, place * ordered) for place in range(len(nodes))]
            is_bridge = len(nodes) == 2 and number in cut
            for node, end in zip(nodes, ends, strict=True):
                (outer if is_bridge else inner)[node].append(end)
            if is_bridge:
                bridges.append((nodes[0], ends[0], nodes[1], ends[1]))
            else:
                cyclic.append(Edge(label, nodes))
        return list(map(self._signature, own, inner, outer)), cyclic, bridges

    def _signature(self, own: list[End], inner: list[End], bridges: list[End]) -> Signature:
        key = tuple(sorted(own, key=lambda mark: mark[::-1])), tuple(sorted(inner)), tuple(sorted(bridges))
        if (signature := self.signatures.get(key)) is None:
            head = key[0][0][0] if own and key[0][0][1] == 1 else None
            signature = self.signatures[key] = Signature(len(self.signatures), *key, head)
            signature.sort = signature
        signature.count += 1
        return signature

    def _find_contexts(self) -> None:
        heads: Counter[str | None] = Counter()
        for signature in self.signatures.values():
            heads[signature.head] += signature.count
        for signature in self.signatures.values():
            signature.context = signature.head if heads[signature.head] >= _COMMON else None

    def _tree(
        self, graph: Hypergraph, signatures: list[Signature], cyclic: list[Edge], bridges: list[_Bridge]
    ) -> Tree:
        place: dict[int, tuple[Block, int]] = {}
        blocks = []
        for nodes, edges in _connected(graph.node_count, cyclic):
            skeleton, order = self._skeleton(nodes, edges)
            own = [signatures[node] for node in order]
            whole = (
                self._whole
                and skeleton.symmetries is not None
                and all(max(len(each.bridges), len(each.own)) <= _WHOLE_BRANCHES for each in own)
            )
            blocks.append(Block(skeleton, own, [[] for _ in order], whole))
            place |= {node: (blocks[-1], at) for at, node in enumerate(order)}
        leaving: dict[Block, list[_Bridge]] = {block: [] for block in blocks}
        for one, end, other, far_end in bridges:
            leaving[place[one][0]].append((one, end, other, far_end))
            leaving[place[other][0]].append((other, far_end, one, end))
        roots = _roots(leaving, place)
        reached = list(roots)
        for block in reached:
            for node, end, other, _ in leaving[block]:
                child, entry = place[other]
                if child.end is None and child not in roots:
                    child.entry, child.end, child.above = entry, end, signatures[node]
                    block.branches[place[node][1]].append((end, child))
                    reached.append(child)
        for block in reversed(reached):
            _standardise(block)
            if block.skeleton.size > 1:
                block.skeleton.parts(block.entry)
        return Tree(list(roots), reached, sorted(label for label, nodes in graph.edges if not nodes))

    def _skeleton(self, nodes: list[int], edges: list[Edge]) -> tuple[BlockSkeleton, list[int]]:
        """The skeleton, and the graph's node at each of its places."""
        if len(nodes) > MOST_BLOCK_NODES:
            raise TooWide
        written = self._renumbered(edges, nodes)
        if len(nodes) > _WHOLE_NODES or len(edges) > _WHOLE_EDGES:
            return BlockSkeleton(len(nodes), written, self.directed, None), nodes
        if written not in self._laid:
            order = canonical_order(Hypergraph(len(nodes), written, self.directed))
            key = self._renumbered(written, order)
            if key not in self._skeletons:
                symmetries = automorphisms(Hypergraph(len(nodes), key, self.directed), _WHOLE_SYMMETRIES)
                self._skeletons[key] = BlockSkeleton(len(nodes), key, self.directed, symmetries)
            self._laid[written] = self._skeletons[key], order
        skeleton, order = self._laid[written]
        return skeleton, [nodes[at] for at in order]

    def _renumbered(self, edges: Sequence[Edge], order: list[int]) -> tuple[Edge, ...]:
        number = {node: at for at, node in enumerate(order)}.__getitem__
        return tuple(
            sorted(Edge(label, edge_ends(map(number, ends), self.directed)) for label, ends in edges)
        )

    def _find_sorts(self) -> None:
        from networkx.utils import UnionFind

        sorts, filler = UnionFind(), dict[Any, Signature]()
        blocks = (block for tree in self.trees.values() for block in tree.blocks if block.whole)
        for skeleton, signatures in dict.fromkeys((b.skeleton, tuple(b.signatures)) for b in blocks):
            for place, signature in enumerate(signatures):
                numbers = [-1 if at == place else each.number for at, each in enumerate(signatures)]
                gap = min(tuple(numbers[at] for at in symmetry) for symmetry in skeleton.symmetries or ())
                sorts.union(signature, filler.setdefault((skeleton, gap), signature))
        for alike in sorts.to_sets():
            commonest = max(alike, key=lambda signature: (signature.count, signature.number))
            for signature in alike:
                signature.sort = commonest


def _connected(node_count: int, edges: list[Edge]) -> list[tuple[list[int], list[Edge]]]:
    at: list[list[Edge]] = [[] for _ in range(node_count)]
    for edge in edges:
        for node in set(edge.nodes):
            at[node].append(edge)
    seen, found = set(), []
    for start in range(node_count):
        if start not in seen:
            nodes = [start]
            seen.add(start)
            for node in nodes:
                fresh = dict.fromkeys(end for edge in at[node] for end in edge.nodes if end not in seen)
                nodes += fresh
                seen.update(fresh)
            found.append((nodes, [edge for node in nodes for edge in at[node] if edge.nodes[0] == node]))
    return found


def _roots(leaving: dict[Block, list[_Bridge]], place: dict[int, tuple[Block, int]]) -> dict[Block, None]:
    """In each component, the block from which most bridges point away, then the largest, then the rarest."""
    backwards: dict[Block, int] = {}
    roots: dict[Block, None] = {}
    for start in leaving:
        if start not in backwards:
            component, backwards[start] = [start], 0
            for block in component:
                for _, end, other, far_end in leaving[block]:
                    if (beyond := place[other][0]) not in backwards:
                        backwards[beyond] = backwards[block] + far_end[1] - end[1]
                        component.append(beyond)
            root = min(
                component, key=lambda b: (backwards[b], -b.skeleton.size, min(s.count for s in b.signatures))
            )
            roots[root] = None
    return roots


def _standardise(block: Block) -> None:
    """Equal blocks get the same entry, and their branches the same order."""
    if block.end and block.skeleton.symmetries:
        turn = min(block.skeleton.symmetries, key=lambda symmetry: symmetry.index(block.entry))
        block.entry = turn.index(block.entry)
        block.signatures = [block.signatures[node] for node in turn]
        block.branches = [block.branches[node] for node in turn]
    for branches in block.branches:
        branches.sort(key=lambda branch: (branch[0], branch[1].whole, branch[1].signature.number))
