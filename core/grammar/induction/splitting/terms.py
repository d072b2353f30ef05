"""Names each piece of a graph by a term, which isomorphic pieces share.

A term is a number that stands for a tuple of a tag and smaller terms:

    label      the labels of one node
    edge       a label, and whether the edge points backwards
    chain      links in series, with a node between each two
    bundle     links in parallel
    frame      a skeleton, and the ways to fill it with links and nodes (these four are all *links*)
    arm        a link, and the node at its far end
    branch     all that one block leads to from a node, as the arms that end at the node's neighbours
    loop       a branch that is one edge from the node to itself
    fan        the branches at a node
    node       a label and a fan
    component  a connected graph, as the nodes from which it can be seen
    graph      components
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import networkx as nx

from core.grammar.induction.splitting.frames import (
    MOST_INNER_NODES,
    Links,
    Skeleton,
    fillings,
    smallest_frame,
)
from core.graphs.hypergraph import Hypergraph

MOST_WORK = 100_000
"""For one graph: nodes times edges, summed over its blocks, plus the squares of its nodes' block counts."""

HYPEREDGE, TREEWIDTH, TOO_LARGE = "a hyperedge", "too wide", "too many cuts"
"""Why splitting cannot use a graph. A graph is too wide if its frames are too large, or too rare."""


class LeftOut(Exception):
    """A graph cannot be used. The argument says why."""


class _Witness(NamedTuple):
    """One occurrence of a branch: its block, the node it hangs from, and the terms of the other nodes."""

    links: Links
    base: int
    nodes: dict[int, int]


class Terms:
    """``framed`` holds the skeletons in each graph that has any, and so a treewidth of 3 or more."""

    def __init__(self) -> None:
        self.parts: list[tuple[Any, ...]] = [("nothing",)]
        self._numbers: dict[tuple[Any, ...], int] = {}
        self.framed: dict[int, set[Skeleton]] = {}
        self._mirrors: dict[int, int] = {}
        self._witnesses: dict[int, _Witness] = {}

    def make(self, *parts: Any) -> int:
        number = self._numbers.get(parts)
        if number is None:
            number = self._numbers[parts] = len(self.parts)
            self.parts.append(parts)
        return number

    def join(self, tag: str, members: tuple[int, ...]) -> int:
        """A chain or bundle, or its only member."""
        return members[0] if len(members) == 1 else self.make(tag, *members)

    def in_series(self, first: int, node: int, second: int) -> int:
        return self.make("chain", *self._members("chain", first), node, *self._members("chain", second))

    def _in_parallel(self, first: int | None, second: int) -> int:
        if first is None:
            return second
        return self.make("bundle", *sorted(self._members("bundle", first) + self._members("bundle", second)))

    def _members(self, tag: str, link: int) -> tuple[int, ...]:
        parts = self.parts[link]
        return parts[1:] if parts[0] == tag else (link,)

    def mirror(self, link: int) -> int:
        """The link as seen from its other end."""
        if link not in self._mirrors:
            tag, *members = self.parts[link]
            if tag == "chain":
                members = [
                    member if place % 2 else self.mirror(member) for place, member in enumerate(members)
                ]
                self._mirrors[link] = self.make(tag, *reversed(members))
            else:
                self._mirrors[link] = self.make(tag, *sorted(map(self.mirror, members)))
        return self._mirrors[link]

    def node(self, label: int, branches: Iterable[int]) -> int:
        return self.make("node", label, self.make("fan", *sorted(branches)))

    def branch(self, witness: _Witness) -> tuple[int, set[Skeleton]]:
        """The term, and the skeletons of the frames in the branch's first block."""
        arms, skeletons = set(), set()
        for end in witness.links[witness.base]:
            arm, used = self._arm(witness, end, MOST_INNER_NODES)
            if arm is None:
                raise LeftOut(TREEWIDTH)
            arms.add(arm)
            skeletons |= used
        branch = self.make("branch", *sorted(arms))
        self._witnesses.setdefault(branch, witness)
        return branch, skeletons

    def block_arms(self, branch: int, skeletons: set[Skeleton]) -> list[int]:
        """The arms that end anywhere in the branch's first block, and need no other frames than these."""
        witness, arms = self._witnesses[branch], set(self.parts[branch][1:])
        most_inner = max((max(map(max, skeleton)) - 1 for skeleton in skeletons), default=0)
        for end in witness.nodes.keys() - witness.links[witness.base].keys():
            arm, used = self._arm(witness, end, most_inner)
            if arm and used <= skeletons:
                arms.add(arm)
        return sorted(arms)

    def _arm(self, witness: _Witness, end: int, most_inner: int) -> tuple[int | None, set[Skeleton]]:
        """Reduce the block to one link, if that can be done, and list the frames that it took."""
        links = {node: dict(around) for node, around in witness.links.items()}
        pinned = witness.base, end
        skeletons: set[Skeleton] = set()
        while True:
            self._reduce(links, witness.nodes, pinned)
            if len(links) == 2:
                return self.make("arm", links[witness.base][end], witness.nodes[end]), skeletons
            if not (frame := smallest_frame(links, pinned, most_inner)):
                return None, skeletons
            skeletons |= self._collapse(links, witness.nodes, *frame)

    def _reduce(self, links: Links, nodes: dict[int, int], pinned: tuple[int, int]) -> None:
        """Series and parallel steps (Duffin 1965)."""
        pending = list(links)
        for middle in pending:
            if middle in pinned or len(links.get(middle, ())) != 2:
                continue
            around = links.pop(middle)
            one, other = around
            for source, target in ((one, other), (other, one)):
                chain = self.in_series(links[source].pop(middle), nodes[middle], around[target])
                links[source][target] = self._in_parallel(links[source].get(target), chain)
            pending += around

    def _collapse(
        self, links: Links, nodes: dict[int, int], inner: list[int], ends: list[int]
    ) -> set[Skeleton]:
        laid = [fillings(links, nodes, order, inner) for order in (ends, ends[::-1])]
        forwards, backwards = (self.make("frame", skeleton, *ways) for skeleton, ways in laid)
        for node in inner:
            del links[node]
            for end in ends:
                links[end].pop(node, None)
        self._connect(links, ends[0], ends[1], forwards, backwards)
        return {skeleton for skeleton, _ in laid}

    def _connect(self, links: Links, source: int, target: int, forwards: int, backwards: int) -> None:
        self._mirrors |= {forwards: backwards, backwards: forwards}
        for start, end, link in ((source, target, forwards), (target, source, backwards)):
            links[start][end] = self._in_parallel(links[start].get(end), link)

    def add_edge(self, links: Links, label: str, source: int, target: int, directed: bool) -> None:
        self._connect(
            links, source, target, self.make("edge", label, False), self.make("edge", label, directed)
        )

    def of_graph(self, graph: Hypergraph) -> int:
        """Raises ``LeftOut``."""
        if any(len(nodes) not in (1, 2) for _, nodes in graph.edges):
            raise LeftOut(HYPEREDGE)
        blocks = _Blocks(self, graph)
        term = blocks.whole()
        if blocks.skeletons:
            self.framed[term] = blocks.skeletons
        return term


class _Blocks:
    """One graph's tree of biconnected blocks, seen from every node."""

    def __init__(self, terms: Terms, graph: Hypergraph) -> None:
        self._terms = terms
        self.skeletons: set[Skeleton] = set()
        labels: dict[int, list[str]] = defaultdict(list)
        self._loops: dict[int, list[int]] = defaultdict(list)
        links: Links = {node: {} for node in range(graph.node_count)}
        if graph.node_count + len(graph.edges) > MOST_WORK // 10:
            raise LeftOut(TOO_LARGE)
        for label, nodes in graph.edges:
            if len(nodes) == 1:
                labels[nodes[0]].append(label)
            elif nodes[0] == nodes[1]:
                self._loops[nodes[0]].append(terms.make("loop", label))
            else:
                terms.add_edge(links, label, nodes[0], nodes[1], graph.directed)
        self._labels = [terms.make("label", *sorted(labels[node])) for node in links]
        self._simple = nx.from_dict_of_lists(links)
        self._blocks = [
            {node: {end: link for end, link in links[node].items() if end in block} for node in sorted(block)}
            for block in nx.biconnected_components(self._simple)
        ]
        self._blocks_at: dict[int, list[int]] = defaultdict(list)
        for number, block in enumerate(self._blocks):
            for node in block:
                self._blocks_at[node].append(number)
        self._branches: dict[tuple[int, int], int] = {}

    def whole(self) -> int:
        ends = [sum(map(len, block.values())) for block in self._blocks]
        work = sum(count // 2 * len(block) for count, block in zip(ends, self._blocks, strict=True))
        if work + sum(len(blocks) ** 2 for blocks in self._blocks_at.values()) > MOST_WORK:
            raise LeftOut(TOO_LARGE)
        self._name_branches()
        components = (
            self._terms.make("component", *sorted({self._node(node) for node in nodes}))
            for nodes in nx.connected_components(self._simple)
        )
        return self._terms.make("graph", *sorted(components))

    def _name_branches(self) -> None:
        pending = [(node, number) for number, block in enumerate(self._blocks) for node in block]
        while pending:
            base, block = pending[-1]
            if (base, block) in self._branches:
                pending.pop()
                continue
            others = [node for node in self._blocks[block] if node != base]
            beyond = ((node, after) for node in others for after in self._blocks_at[node] if after != block)
            if missing := [branch for branch in beyond if branch not in self._branches]:
                pending += missing
            else:
                nodes = {node: self._node(node, without=block) for node in others}
                witness = _Witness(self._blocks[block], base, nodes)
                self._branches[base, block], skeletons = self._terms.branch(witness)
                self.skeletons |= skeletons

    def _node(self, node: int, without: int | None = None) -> int:
        branches = [self._branches[node, block] for block in self._blocks_at[node] if block != without]
        return self._terms.node(self._labels[node], branches + self._loops[node])
