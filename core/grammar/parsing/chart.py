"""The chart: every (group of symbols, class of subgraph) that a derivation might use, found from the top.

Graphs share one chart. Nothing here decides whether an item can be derived, so cycles need no care.
"""

from __future__ import annotations

import math
from collections import defaultdict

from core.grammar.parsing.bags import SHIFT, Bag, Codes, Memo
from core.grammar.parsing.budget import OverBudget, WorkMeter
from core.grammar.parsing.fans import QUICK, Fans, Policy
from core.grammar.parsing.forecast import hopeless
from core.grammar.parsing.host import Alphabet, Host
from core.grammar.parsing.items import NOTHING, Items
from core.grammar.parsing.matching import BagMatcher
from core.grammar.parsing.opening import Opener
from core.grammar.parsing.pieces import UNDERIVABLE, Pieces
from core.grammar.parsing.routes import Route
from core.grammar.parsing.shapes import ProductionShape, ShapedGrammar, loosest
from core.grammar.parsing.viability import Outlets, Viability
from core.graphs.hypergraph import Hypergraph

_PRODUCTIONS_PER_UNIT = 16
"""How many productions the forest can try on one step, in the time that the chart takes to find it."""
_WIDE_BAG = 6
_WIDE_BAG_WORK = 5_000
"""After this much work on bags of ``_WIDE_BAG`` pieces or more, a graph's pieces are judged one by one."""
_FIRST_FORECAST = 256
"""The share of the budget after which the rest of the work is first estimated."""
_LEAST_FORECAST = 20_000  # No estimate is made before this much work.

_Entry = tuple[float, float, BagMatcher, int]
"""The fewest and the most pieces for a matcher, and the cost of each step that it finds."""


class Chart:
    """Item ``i`` belongs to ``groups[i]``, and its steps are ``steps[ends[i - 1]:ends[i]]``, in threes.

    After ``OverBudget`` the items of earlier graphs are whole, but no more graphs may be added.
    Without ``lazy``, even a whole graph gets its true class, so that any bag can be looked up afterwards.
    """

    def __init__(self, grammar: ShapedGrammar, policy: Policy = QUICK, *, lazy: bool = True) -> None:
        self.grammar = grammar
        self.lazy = lazy
        self.codes = Codes(grammar.split.directed)
        self.alphabet = Alphabet(self.codes, grammar.bounds.kinds)
        self.pieces = Pieces(self.alphabet, narrow=grammar.width <= 3)
        self.meter = WorkMeter()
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
        self.matcher_of: dict[int, BagMatcher] = {}  # By variant.
        self._matchers: list[list[_Entry]] = [[] for _ in grammar.groups]
        for shape in grammar.shapes:
            self._add_shape(shape)
        self._matchers = list(map(self._joined, self._matchers))
        self.fans = Fans(
            grammar, policy, self._routes, lambda shape: self.matcher_of[min(shape.variants.values())].opener
        )
        self._narrowest_fan = max(2, math.floor(math.log2(min(policy.subsets, 2**30) + 1)))

    def _add_shape(self, shape: ProductionShape) -> None:
        grammar, pieces = self.grammar, self.pieces
        opener = Opener(shape, pieces, self.meter, lazy=self.lazy) if shape.opens else None
        routes = [self._routes[use] for use in shape.children]
        matcher = BagMatcher(shape, self.codes, opener, routes, self.meter, self._viability)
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

    def _joined(self, entries: list[_Entry]) -> list[_Entry]:
        """Shapes whose terminals join the new node to a known one try their few nodes together."""
        alike: dict[object, list[_Entry]] = defaultdict(list)
        for entry in entries:
            shape = entry[2].shape
            near = shape.opens and any(
                shape.rank in ends and min(ends) < shape.rank for ends in shape.terminals
            )
            alike[(shape.terminals, shape.possible.pieces) if near else id(shape)].append(entry)
        joined = []
        for entry, *others in alike.values():
            if others:
                first, *rest = matchers = [matcher for _, _, matcher, _ in (entry, *others)]
                opener = Opener(loosest([m.shape for m in matchers]), self.pieces, self.meter, lazy=self.lazy)
                first = first.joined(rest, self.codes, opener)
                entry = first.fewest, first.most, first, max(cost for *_, cost in (entry, *others))
            joined.append(entry)
        return joined

    def add(self, graph: Hypergraph, budget: int, allowed: int) -> int:
        """Explore a graph, and return its root item, or ``NOTHING`` if it plainly has no derivation.

        ``budget`` limits all the work that the graph needs, and ``allowed`` what is new to the chart.
        """
        known = len(self.ends)
        try:
            root = self.begin(graph, budget, allowed)
            self._explore(budget)
            if self.meter.spent > budget and known > 1 and self._work_below(root) > budget:
                raise OverBudget
        except OverBudget:
            del self.ends[known:], self.groups[known:], self.steps[self.ends[-1] :]
            for item in [item for item in self.fans if item >= known]:
                del self.fans[item]
            raise
        return root

    def begin(self, graph: Hypergraph, budget: int, allowed: int) -> int:
        """As ``add``, but the root is only put on the agenda."""
        self.host = None
        if graph.node_count**2 // 128 > budget:  # The bit masks alone would take this much room.
            raise OverBudget
        try:
            self.host = Host(graph, self.alphabet)
        except KeyError:
            return NOTHING
        if not self.grammar.shapes or self.host.too_dense(self.grammar.width):
            return NOTHING
        self.allow(allowed)
        bag = self._whole(self.host)
        return NOTHING if bag is None else self.items[self.grammar.group_of[self.grammar.split.root]][bag]

    def allow(self, work: int) -> None:
        self.meter.allow(work)
        self.pieces.meter.allow(work)

    def narrow(self, width: int) -> None:
        """Try about so many of the ways to share a bag, or with 0 all of them."""
        for matcher in self.matcher_of.values():
            if matcher.sharer:
                matcher.sharer.width = width

    def steps_for(self, item: int, *, fans: bool) -> list[int]:
        """One item's steps, out of turn. They are not kept."""
        steps: list[int] = []
        self._match(steps, item, fans)
        if self.meter.spent > self.meter.limit:
            self.fans.pop(item, None)
            raise OverBudget
        return steps

    def fill(self, steps: dict[int, list[int]]) -> None:
        """Keep these steps, by item, instead of exploring."""
        for item in range(1, len(self.bags)):
            self.steps += steps.get(item, ())
            self.ends.append(len(self.steps))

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

    def _match(self, steps: list[int], item: int, fans: bool = True) -> None:
        bag, group, meter, viability = self.bags[item], self.groups[item], self.meter, self._viability
        size, end = len(bag), len(steps)
        if size >= self._narrowest_fan and fans and self.fans.take(steps, item, group, bag):
            meter.spent += len(steps) - end
        elif size < 3 or not viability.active or viability.of_all(group, bag):
            for fewest, most, matcher, cost in self._matchers[group]:
                if fewest <= size <= most:
                    matcher.match(steps, bag)
                    start, end = end, len(steps)
                    meter.spent += (end - start) // 3 * cost + 1 + size // 16

    def _explore(self, budget: int) -> None:
        bags, steps, ends, meter, match = self.bags, self.steps, self.ends, self.meter, self._match
        spent_after, viability = self._spent_after, self._viability
        item, begun, wide_work, before = len(ends), len(ends), 0, meter.spent
        viability.active = wide_work > _WIDE_BAG_WORK
        alarm = min(meter.limit, before + max(_LEAST_FORECAST, budget // _FIRST_FORECAST))
        while item < len(bags):
            match(steps, item)
            if len(bags[item]) >= _WIDE_BAG:
                wide_work += meter.spent - spent_after[-1]
                viability.active = wide_work > _WIDE_BAG_WORK
            ends.append(len(steps))
            spent_after.append(meter.spent)
            item += 1
            if meter.spent > alarm:
                if meter.spent > meter.limit or hopeless(self, begun, item, budget):
                    raise OverBudget
                alarm = min(meter.limit, 2 * meter.spent - before)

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
