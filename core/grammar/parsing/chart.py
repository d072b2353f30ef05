"""The chart: every (group of symbols, class of subgraph) that a derivation might use, found from the top.

Graphs share one chart. Nothing here decides whether an item can be derived, so cycles need no care.
"""

from __future__ import annotations

from core.grammar.parsing.bags import SHIFT, Bag, Codes, Memo
from core.grammar.parsing.budget import Meter, OverBudget
from core.grammar.parsing.host import Alphabet, Host
from core.grammar.parsing.items import NOTHING, Items
from core.grammar.parsing.matching import Matcher
from core.grammar.parsing.opening import Opener
from core.grammar.parsing.pieces import UNDERIVABLE, Pieces
from core.grammar.parsing.routes import Route
from core.grammar.parsing.shapes import Shape, ShapedGrammar
from core.grammar.parsing.viability import Outlets, Viability
from core.graphs.hypergraph import Hypergraph

_PRODUCTIONS_PER_UNIT = 16
"""How many productions the forest can try on one step, in the time that the chart takes to find it."""
_CROWD = 6
_PATIENCE = 5_000
"""After this much work on bags of ``_CROWD`` pieces or more, a graph's pieces are judged one by one."""


class Chart:
    """Item ``i`` belongs to ``groups[i]``, and its steps are ``steps[ends[i - 1]:ends[i]]``, in threes.

    After ``OverBudget`` the items of earlier graphs are whole, but no more graphs may be added.
    Without ``lazy``, even a whole graph gets its true class, so that any bag can be looked up afterwards.
    """

    def __init__(self, grammar: ShapedGrammar, *, lazy: bool = True) -> None:
        self.grammar = grammar
        self.lazy = lazy
        self.codes = Codes(grammar.split.directed)
        self.alphabet = Alphabet(self.codes, grammar.bounds.kinds)
        self.pieces = Pieces(self.alphabet, narrow=grammar.width <= 3)
        self.meter = Meter()
        self.host: Host | None = None
        self.groups = [-1]
        self.bags: list[Bag] = [()]
        self.steps: list[int] = []
        self.ends = [0]
        self.items = [Items(group, self.groups, self.bags) for group in range(len(grammar.groups))]
        self._spent_after = [0]
        self._viability = Viability(self.pieces.meter)
        self._routes: Memo[tuple[int, tuple[int, ...]], Route] = Memo(
            lambda use: Route(grammar, self.items[use[0]], use[1], self.pieces)
        )
        self.matcher_of: dict[int, Matcher] = {}  # By variant.
        self._matchers: list[list[tuple[float, float, Matcher, int]]] = [[] for _ in grammar.groups]
        for shape in grammar.shapes:
            self._add_shape(shape)

    def _add_shape(self, shape: Shape) -> None:
        grammar, pieces = self.grammar, self.pieces
        opener = Opener(shape, pieces, self.meter, lazy=self.lazy) if shape.opens else None
        routes = [self._routes[use] for use in shape.children]
        matcher = Matcher(shape, self.codes, opener, routes, self.meter, self._viability)
        self.matcher_of.update(dict.fromkeys(shape.variants.values(), matcher))
        productions = max(len(grammar.variants[variant]) for variant in shape.variants.values())
        symbols = sum(len(grammar.groups[group].symbols) for group, _ in shape.children)
        cost = 1 + (productions + symbols // 8) // _PRODUCTIONS_PER_UNIT
        self._matchers[shape.parent].append((matcher.fewest, matcher.most, matcher, cost))
        terminals = (
            code for labels in shape.variants for code in map(self.codes.edge, labels, shape.terminals)
        )
        opener = Opener(shape, pieces, pieces.meter, lazy=False) if shape.opens else None
        self._viability.add_shape(shape.parent, Outlets(frozenset(terminals), matcher.routes, opener))

    def add(self, graph: Hypergraph, budget: int, allowed: int) -> int:
        """Explore a graph, and return its root item, or ``NOTHING`` if it plainly has no derivation.

        ``budget`` limits all the work that the graph needs, and ``allowed`` what is new to the chart.
        """
        self.host = None
        if graph.node_count**2 // 128 > budget:  # The bit masks alone would take this much room.
            raise OverBudget
        try:
            self.host = Host(graph, self.alphabet)
        except KeyError:
            return NOTHING
        if not self.grammar.shapes or self.host.too_dense(self.grammar.width):
            return NOTHING
        self.meter.allow(allowed)
        self.pieces.meter.allow(allowed)
        bag = self._whole(self.host)
        if bag is None:
            return NOTHING
        known = len(self.ends)
        root = self.items[self.grammar.group_of[self.grammar.split.root]][bag]
        try:
            self._explore()
            if self.meter.spent > budget and known > 1 and self._work_below(root) > budget:
                raise OverBudget
        except OverBudget:
            del self.ends[known:], self.groups[known:], self.steps[self.ends[-1] :]
            raise
        return root

    def forget_graphs(self) -> None:
        """Free all but the items and steps. The tables refer to each other, so they would linger."""
        for items in self.items:
            items.clear()
        for route in self._routes.values():
            route.clear()
        self.bags.clear()
        self._viability.clear()
        self._matchers.clear()
        self.matcher_of.clear()
        self.pieces.clear()

    def _whole(self, host: Host) -> Bag | None:
        nodes = (1 << host.graph.node_count) - 1
        parts = host.components(nodes, nodes)
        name = self.pieces.unnamed if self.lazy and len(parts) == 1 else self.pieces.classify
        classes = [name(host, part, ()) for part in parts]
        if UNDERIVABLE in classes:
            return None
        return tuple(sorted(host.bare + [number << SHIFT | self.codes.placements[()] for number in classes]))

    def _explore(self) -> None:
        bags, groups, steps, ends, meter = self.bags, self.groups, self.steps, self.ends, self.meter
        spent_after, viability = self._spent_after, self._viability
        item, end, crowded_work = len(ends), len(steps), 0
        viability.active = crowded_work > _PATIENCE
        while item < len(bags):
            bag, group = bags[item], groups[item]
            size = len(bag)
            if not viability.active or size < 3 or all(viability[group, code] for code in set(bag)):
                for fewest, most, matcher, cost in self._matchers[group]:
                    if fewest <= size <= most:
                        matcher.match(steps, bag)
                        start, end = end, len(steps)
                        meter.spent += (end - start) // 3 * cost + 1 + size // 16
            if meter.spent > meter.limit:
                raise OverBudget
            if size >= _CROWD:
                crowded_work += meter.spent - spent_after[-1]
                viability.active = crowded_work > _PATIENCE
            ends.append(end)
            spent_after.append(meter.spent)
            item += 1

    def _work_below(self, root: int) -> int:
        """What the graph would have cost in an empty chart, so that its status does not depend on others."""
        steps, ends, spent_after = self.steps, self.ends, self._spent_after
        seen, frontier, work = {NOTHING}, {root}, 0
        while frontier:
            seen |= frontier
            children: set[int] = set()
            for item in frontier:
                work += spent_after[item] - spent_after[item - 1]
                start, end = ends[item - 1], ends[item]
                children.update(steps[start + 1 : end : 3], steps[start + 2 : end : 3])
            frontier = children - seen
        return work
