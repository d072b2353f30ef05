"""Makes a ``Trace``: unfolds a forest's items into their occurrences in one graph, from the root down.

Two parallel edges are one item, but two occurrences. The parallel rule has one step for them in the forest,
which fits the graph in two ways, so each way gets half of the step's weight. The inside and outside passes
over the unfolded steps then give each occurrence its own posterior, and the graph keeps its probability.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from core.grammar.forest.arrays import Indices, Values
from core.grammar.forest.build import build_forest
from core.grammar.forest.circuit import Circuit, arrange
from core.grammar.forest.forest import Weights, whole_rules
from core.grammar.forest.occurrences import Occurrence
from core.grammar.forest.placing import Placement, Placer, Region
from core.grammar.forest.skeletons import Joint
from core.grammar.forest.trace import RuleMatch, Trace, Unfolded
from core.grammar.observations import as_parsed
from core.grammar.parsing.bags import Memo
from core.grammar.parsing.budget import DEFAULT_BUDGET, OverBudget
from core.grammar.parsing.host import Nodes
from core.grammar.rules import Grammar
from core.graphs.canonical import edge_orbits
from core.graphs.hypergraph import Hypergraph

DEFAULT_LIMIT = 50_000


def trace_graph(
    grammar: Grammar, graph: Hypergraph, *, limit: int = DEFAULT_LIMIT, budget: int = DEFAULT_BUDGET
) -> Trace:
    """List up to ``limit`` applications. There can be many: n parallel edges have 2ⁿ occurrences."""
    return _trace(grammar, graph, limit, budget, every=True)


class EdgeOrigins:
    """The chance that each rule made each edge, also in graphs too symmetric for ``trace_graph`` to finish.

    It follows one placement of each step, and then averages over the edges that are symmetric.
    In its ``trace``, only a posterior summed over all symmetric copies has a meaning.
    """

    def __init__(
        self, grammar: Grammar, graph: Hypergraph, *, limit: int = DEFAULT_LIMIT, budget: int = DEFAULT_BUDGET
    ) -> None:
        self.trace = _trace(grammar, graph, limit, budget, every=False)
        self._orbits = np.array(edge_orbits(as_parsed(grammar, graph)), dtype=np.intp)

    @property
    def complete(self) -> bool:
        return self.trace.reaches_edges

    def weigh(self, weights: Weights = None) -> Values:
        """A row for each rule and a column for each edge, adding up to 1. All nan unless ``complete``."""
        rules, edges, uses = self.trace.edge_uses(weights)
        sizes = np.bincount(self._orbits)
        chances = np.full(
            (len(self.trace.forest.grammar.rules), len(sizes)), 0 if self.complete else np.nan, float
        )
        np.add.at(chances, (rules, self._orbits[edges]), uses)
        return (chances / sizes)[:, self._orbits]


def _trace(grammar: Grammar, graph: Hypergraph, limit: int, budget: int, *, every: bool) -> Trace:
    forest = build_forest(grammar, [graph], budget=budget)
    if not forest.roots[0]:
        return Trace(forest)
    try:
        unfolder = _Unfolder(Placer(forest, as_parsed(grammar, graph), max(2 * budget, DEFAULT_BUDGET)))
    except OverBudget:
        return Trace(forest, complete=False, reaches_edges=False)
    unfolder.unfold(limit, every=every)
    return unfolder.finish(limit)


class _Unfolder:
    """Expands regions from the largest down, so that all the parents of a large region are known."""

    def __init__(self, placer: Placer) -> None:
        self.placer = placer
        self.forest = placer.forest
        self.regions = [Region(0, (), ())]
        self.sizes = [-1]
        self.placements: list[Placement] = []
        self.unknown_size = -1
        self._rows: list[tuple[int, int, int, int]] = []
        self._copies: list[int] = []
        self._size_of = Memo(self._size)
        self._numbers: dict[Region, int] = {}
        self._agenda: list[tuple[int, int]] = []
        self._root = self._number(placer.root())

    def _size(self, pieces: tuple[int, ...]) -> int:
        return sum(mask.bit_count() for mask in self.placer.covered(Region(0, (), pieces)))

    def _number(self, region: Region) -> int:
        number = self._numbers.setdefault(region, len(self.regions))
        if number == len(self.regions):
            self.regions.append(region)
            self.sizes.append(self._size_of[region.pieces])
            heapq.heappush(self._agenda, (-self.sizes[-1], number))
        return number

    def unfold(self, limit: int, *, every: bool) -> None:
        while self._agenda:
            _, parent = heapq.heappop(self._agenda)
            room = limit - len(self.placements)
            found = list(islice(self.placer.placements(self.regions[parent], every=every), room + 1))
            if len(found) > room:
                self.unknown_size = self.sizes[parent]
                return
            copies = Counter(placement.step for placement in found)
            for placement in found:
                left, right, *_ = *map(self._number, placement.children), 0, 0
                self._rows.append((parent, len(self.placements), left, right))
                self._copies.append(copies[placement.step])
                self.placements.append(placement)

    def finish(self, limit: int) -> Trace:
        sizes = np.array(self.sizes)
        circuit, number, _, shapes, copies = self._joined()
        self._plain = np.append(shapes < len(self.forest.split.productions), False)
        self._plain[len(self.placements) :] = False
        names = [self.forest.nonterminal(region.item) for region in self.regions]
        listed = sorted((at for at, name in enumerate(names) if name is not None), key=lambda at: -sizes[at])
        occurrences = tuple(
            Occurrence(str(names[at]), region.external, *self.placer.covered(region))
            for at, region in ((at, self.regions[at]) for at in listed)
        )
        items = tuple(self.regions[at].item for at in listed)
        regions = number[listed]
        index = {region: at for at, region in enumerate(regions.tolist())}
        root = int(number[self._root])
        found = list(islice(self._applications(circuit, index), limit + 1))
        complete = self.unknown_size < 0 and len(found) <= limit and not self.forest.has_fans
        del found[limit:]
        unfolded = Unfolded(
            circuit,
            root,
            shapes,
            copies,
            regions,
            (sizes[listed] > self.unknown_size) & ~self._overlooked(listed),
            np.array([step for _, steps in found for step in steps], dtype=np.intp),
            np.array([owner for owner, (_, steps) in enumerate(found) for _ in steps], dtype=np.intp),
            self._made(circuit),
        )
        starts = sorted({index[children[0]] for _, _, children in self._whole_rules(circuit, root)})
        applications = tuple(application for application, _ in found)
        return Trace(
            self.forest,
            occurrences,
            items,
            applications,
            tuple(starts),
            complete,
            self.unknown_size < 0,
            unfolded,
        )

    def _made(self, circuit: Circuit) -> Indices:
        split, shapes = self.forest.split, self.forest.circuit.steps[:, 0].tolist()
        rule_of = {part.production: rule for rule, parts in split.parts.items() for part in parts}
        made = [
            (step, rule_of[shapes[self.placements[at].step]], edge)
            for step, at in enumerate(circuit.steps[:, 0].tolist())
            if at < len(self.placements)
            for edge in self.placements[at].edges
        ]
        return np.array(made, dtype=np.intp).reshape(-1, 3).T

    def _overlooked(self, listed: list[int]) -> np.ndarray:
        """Which of these regions may also be used within a fan's skeleton, where they are not counted."""
        placer, symbols, circuit = self.placer, self.forest.symbols, self.forest.circuit
        fans: dict[tuple[int, Nodes], set[tuple[int, ...]]] = defaultdict(set)
        tops: Counter[tuple[int, ...]] = Counter()
        wrapper = len(self.forest.split.productions) + Joint.AT
        for item, external, pieces in self.regions[1:] if placer.places else ():
            tops[pieces] += placer.is_fan(item)
            if (place := placer.places.get(item)) and circuit.steps[circuit.first[item], 0] != wrapper:
                fans[place.state[0], tuple([external[at] for at in place.state[1]])].add(pieces)

        def overlooked(item: int, external: Nodes, pieces: tuple[int, ...]) -> bool:
            if len(pieces) <= (symbols[item] in placer.shaped.opening):  # The skeleton hands these over.
                return False
            only_top = placer.is_fan(item) and tops[pieces] == 1 and not circuit.cycles
            around = fans.get((symbols[item], external), ())
            return any(set(pieces) <= set(whole) for whole in around if whole != pieces or not only_top)

        return np.array([overlooked(*self.regions[at]) for at in listed], dtype=bool)

    def _joined(self) -> tuple[Circuit, Indices, Indices, Indices, Indices]:
        """What ``arrange`` gives for the regions and then the forest's items, and the shapes and copies."""
        below, shift = self.forest.circuit.rows().astype(np.intp), len(self.regions)
        rows = np.array(self._rows, dtype=np.intp).reshape(-1, 4)
        shapes = np.concatenate([below[[placement.step for placement in self.placements], 1], below[:, 1]])
        copies = np.concatenate([np.array(self._copies, dtype=np.intp), np.ones(len(below), dtype=np.intp)])
        below += shift * (below > 0)
        below[:, 1] = np.arange(len(rows), len(shapes))
        waiting = np.setdiff1d(np.arange(1, shift), rows[:, 0]).tolist()
        rests = [(at, len(shapes), shift + self.regions[at].item, 0) for at in waiting]
        joined = np.concatenate([rows, below, np.array(rests, dtype=np.intp).reshape(-1, 4)])
        return *arrange(joined.astype(np.uint32), shift + self.forest.circuit.item_count), shapes, copies

    def _whole_rules(
        self, circuit: Circuit, region: int
    ) -> Iterator[tuple[int, dict[int, int], tuple[int, ...]]]:
        split = self.forest.split
        for top in circuit.steps_of(region):
            if not self._plain[circuit.steps[top, 0]]:
                return
            step = self.placements[circuit.steps[top, 0]].step
            rule = split.productions[self.forest.circuit.steps[step, 0]].rule
            for chosen, children in whole_rules(circuit, split.parts[rule], top, self._plain.__getitem__):
                yield rule, chosen, children

    def _applications(self, circuit: Circuit, index: dict[int, int]) -> Iterator[tuple[RuleMatch, list[int]]]:
        for region, parent in index.items():
            for rule, chosen, children in self._whole_rules(circuit, region):
                nodes: dict[str, int] = {}
                edges: dict[int, int] = {}
                for at, step in chosen.items():
                    part = self.forest.split.parts[rule][at]
                    placement = self.placements[circuit.steps[step, 0]]
                    nodes.update(zip(part.nodes, placement.nodes, strict=True))
                    edges.update(zip(part.terminals, placement.edges, strict=True))
                application = RuleMatch(
                    rule,
                    parent,
                    tuple([nodes[name] for name in self.forest.grammar.rules[rule].nodes]),
                    tuple([edges[terminal] for terminal in range(len(edges))]),
                    tuple([index[child] for child in children]),
                )
                yield application, list(chosen.values())
