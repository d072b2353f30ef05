"""A best-first search for the subgraphs that a nonterminal derives.

This is Earley's parser, on a network and with an agenda. Take ``<P>(a, b) -> wire(a, m) <P>(m, b)``. The
*goal* "<P> from node 7" starts an *item* for each rule of <P>. This rule's item waits for a wire from 7.
Joined with the wire from 7 to 9, it becomes an item that waits for the goal "<P> from node 9". Once that has
a *match*, which is a concrete subgraph, the rule is finished and the first goal has a match too. Each goal is
worked on once, whoever waits for it, and each subgraph is kept once, however many derivations it has.

There can be exponentially many matches, so the agenda takes the promising ones first. The *cost* of an item
is how far its log ratio (``background``) has fallen since it was highest. In noise, about eᶜ items of a goal
cost less than c, since the grammar's probabilities add up to 1. An edge that closes a cycle gains about
log N, which pays the cost back, but is not saved up: a real instance must not pay for a long walk into the
noise around it. The agenda's *level* is the cost, with penalties that share the work out fairly.

Nothing is ever thrown away. If the agenda runs empty within the budget, every subgraph has been found.
Otherwise a large instance may lack a branch, which lost out to the many subsets of its other branches. So a
second search *grows* the best matches: it takes each part of their derivations whole or not at all.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

from core.finding.background import Terminal
from core.finding.network import Network
from core.finding.plans import ANY_NODE, ROOT, Dot, Lookup, Planner, Positions
from core.grammar.parsing.bags import Memo

Nodes = tuple[int, ...]
Parts = tuple[int, ...]
"""A subgraph: node ``i`` is ``i``, and edge ``i`` is ``~i``."""

_LEVELS = 200
"""Anything worse shares the last level."""
_RIVAL_PENALTY = 2.0
"""Times the log of a match's rank among those with its ends, size and rule. Above 1, the work converges."""
_CROWD = 50
"""After this many best matches at one node, others wait longer, so that no dense spot takes over."""
_REOPEN = 2
"""A goal is started again for an item that is this many levels more promising."""
_PARTS_A_UNIT = 24
"""Joining subgraphs costs one more unit of work for this many nodes and edges."""
_REPORT_EVERY = 20_000


class PlacedRule(NamedTuple):
    """One step of a derivation: where each of ``Rule.nodes`` lies, and the edge for each terminal."""

    rule: int
    nodes: Nodes
    edges: tuple[int, ...]


@dataclass(eq=False, slots=True)
class SubgraphMatch:
    """A subgraph that a nonterminal derives from its ``ends``, and the finished ``item`` that shows how.

    ``gain`` sums the log weights of that derivation and the ``gains`` of the edges.
    """

    ends: tuple[int | None, ...]
    parts: Parts
    gain: float
    cost: float
    penalty: float
    item: Any

    @property
    def nodes(self) -> list[int]:
        return [part for part in self.parts if part >= 0]

    @property
    def edges(self) -> list[int]:
        return [~part for part in reversed(self.parts) if part < 0]

    @property
    def taken(self) -> dict[int, Any]:
        """The edge or the match for each atom of the top rule, by the atom's index."""
        taken, item = {}, self.item
        while item[_BEFORE]:
            taken[item[_BEFORE][0].lookup.atom], item = item[_TAKEN], item[_BEFORE]
        return taken

    def derivation(self) -> tuple[Nodes, list[PlacedRule]]:
        """For a match of the hidden root: the external nodes below it, and the rules in pre-order."""
        steps: list[PlacedRule] = []
        pending: list[tuple[SubgraphMatch, Nodes]] = [(self, ())]
        while pending:
            match, external = pending.pop()
            (dot, _, nodes, *_), taken = match.item, match.taken
            placed = dict(zip((*dot.rule.external, *dot.bound), (*external, *nodes), strict=True))
            atoms = [(atom, taken[at]) for at, atom in enumerate(dot.rule.atoms)]
            edges = tuple(edge for atom, edge in atoms if not atom.nonterminal)
            steps.append(PlacedRule(dot.index, tuple(placed[name] for name in dot.rule.nodes), edges))
            for atom, child in reversed(atoms):
                if atom.nonterminal:
                    pending.append((child, tuple(placed[name] for name in atom.nodes)))
        return steps[0].nodes, steps[1:]


# These two are plain tuples, since millions are made.
_Item = tuple[Dot, "_SearchGoal", Nodes, Parts, float, float, float, Any, Any]
"""Dot, goal, the nodes of ``Dot.bound``, parts, gain, cost, penalty, the item before, and what it took."""
_PARTS: Final = 3
_BEFORE, _TAKEN = 7, 8
_Extension = tuple[Parts, Nodes, Positions, float, float, float, Any]
"""What a match or an edge adds to an item: parts, nodes, their positions, gain, cost, penalty, and itself."""

_Meeting = tuple[dict[int, list[_Item]], dict[int, list[_Extension]]]
"""Items and extensions that agree on the known nodes, each by level."""


class _SearchGoal:
    """A nonterminal at its anchors. ``meetings`` are keyed by the known positions, then by their nodes."""

    __slots__ = ("anchors", "base", "crowds", "matches", "meetings", "rivals")

    def __init__(self, anchors: int, base: int) -> None:
        self.anchors, self.base = anchors, base
        self.matches: dict[tuple[tuple[int | None, ...], Parts], SubgraphMatch] = {}
        self.meetings: dict[Positions, dict[Nodes, _Meeting]] = {}
        self.rivals: dict[tuple[object, int, int], list[float]] = {}
        self.crowds: dict[int, int] = {}


class SubgraphSearch:
    """``run`` fills ``matches``. ``most_nodes`` is a size past which nothing has a probability."""

    def __init__(self, network: Network, planner: Planner, most_nodes: float) -> None:
        self._network, self._planner, self._most_nodes = network, planner, most_nodes
        self._held: set[int] = set()
        self._wholes: set[Parts] = {()}
        self._node_cost = math.log(network.node_count or 1)
        self._agenda: list[deque[tuple[Callable[..., None], Any, Any, int]]] = [
            deque() for _ in range(_LEVELS)
        ]
        self._lowest = self.work = 0
        self._goals: dict[tuple[str, Positions, Nodes], _SearchGoal] = {}
        self._edges = Memo(self._index_edges)
        self._beginnings = Memo(self._rules_by_level)
        self._root = _SearchGoal(0, 0)
        # The root's cost is below any other, so that it takes each match at once.
        self._wait(
            (self._planner.beginning(ROOT), self._root, (), (), 0.0, -math.inf, 0.0, None, None), -_LEVELS
        )

    @property
    def matches(self) -> list[SubgraphMatch]:
        """Those with an edge or a label. Bare nodes would match anywhere."""
        return [match for match in self._root.matches.values() if min(match.parts, default=0) < 0]

    def growing(self, matches: Sequence[SubgraphMatch]) -> SubgraphSearch:
        """A new search, which starts from these matches' edges and keeps their derivations' parts whole."""
        search = SubgraphSearch(self._network, self._planner, self._most_nodes)
        search._edges.update((wanted, index) for wanted, index in self._edges.items() if wanted[1])
        pending = list(matches)
        for match in pending:
            search._wholes.add(edges := tuple(part for part in match.parts if part < 0))
            search._held.update(edges)
            pending += (child for child in match.taken.values() if isinstance(child, SubgraphMatch))
        return search

    def run(self, budget: int, progress: Callable[[int], None]) -> bool:
        """Whether the search came to its end before its ``work`` reached the budget. It can be run on."""
        reported = self.work
        while self._lowest < _LEVELS:
            if not (tasks := self._agenda[self._lowest]):
                self._lowest += 1
                continue
            if self.work >= budget:
                return False
            task, first, second, count = tasks.popleft()
            task(first, second, count)
            if self.work >= reported + _REPORT_EVERY:
                progress(reported := self.work)
        return True

    def _schedule(
        self, level: int, task: Callable[..., None], first: Any, second: Any, count: int = 0
    ) -> None:
        level = 0 if level < 0 else level if level < _LEVELS else _LEVELS - 1
        self._agenda[level].append((task, first, second, count))
        if level < self._lowest:
            self._lowest = level

    def _advance(self, item: _Item) -> None:
        """Finish a new item's rule, or let it wait for its next atom when its level comes."""
        dot, _, nodes, _, _, cost, penalty, _, _ = item
        if (lookup := dot.lookup) is None:
            self._finish(item)
        elif isinstance(lookup.symbol, str):
            self._schedule(level := int(cost + penalty), self._wait, item, level)
        elif found := self._edges[lookup.symbol, lookup.known].get(
            tuple([nodes[at] for at in lookup.ends_at])
        ):
            level = int(
                cost
                + penalty
                + (self._node_cost if item[_PARTS] and lookup.unknown and not lookup.known else 0)
            )
            for own, extensions in found.items():
                self._schedule(level + own, self._join_item, item, extensions, len(extensions))

    def _wait(self, item: _Item, level: int, _: int = 0) -> None:
        self.work += 1
        lookup: Lookup = item[0].lookup  # type: ignore[assignment]
        nodes, known = item[2], lookup.known
        goal = self._goal(lookup, tuple([nodes[at] for at in lookup.anchors_at]), level)
        if (meetings := goal.meetings.get(known)) is None:
            meetings = goal.meetings[known] = {}
            for match in goal.matches.values():
                self._offer(goal, match, known, meetings)
        if (meeting := meetings.get(ends := tuple([nodes[at] for at in lookup.ends_at]))) is None:
            meeting = meetings[ends] = {}, {}
        if item[_PARTS] and not known:
            level += int(self._node_cost)
        meeting[0].setdefault(level, []).append(item)
        for own, extensions in meeting[1].items():
            self._schedule(level + own, self._join_item, item, extensions, len(extensions))

    def _goal(self, lookup: Lookup, nodes: Nodes, level: int) -> _SearchGoal:
        """A goal carries on from the level of the item that asks for it, as forward probabilities do."""
        key: Any = lookup.symbol, lookup.anchors, nodes
        base = max(level, 0)
        goal = self._goals.get(key)
        if goal is None or goal.base > base + _REOPEN:
            goal = self._goals[key] = _SearchGoal(len(nodes), base)
            for own, rules in self._beginnings[key[:2]].items():
                self._schedule(base + own, self._begin, (goal, nodes), rules)
        return goal

    def _begin(self, where: tuple[_SearchGoal, Nodes], rules: list[tuple[float, Dot]], _: int) -> None:
        goal, nodes = where
        self.work += len(rules)
        for log_weight, dot in rules:
            self._advance((dot, goal, nodes, nodes, log_weight, -log_weight, goal.base, None, None))

    def _join_item(self, item: _Item, extensions: list[_Extension], count: int) -> None:
        """One item meets the first ``count`` extensions of a level. Later ones come to it themselves."""
        apart = set(item[_PARTS]).isdisjoint
        self.work += count + len(item[_PARTS]) // _PARTS_A_UNIT
        for extension in extensions[:count]:
            if apart(extension[0]):
                self._join(item, extension)

    def _join_extension(self, extension: _Extension, items: list[_Item], count: int) -> None:
        apart = set(extension[0]).isdisjoint
        self.work += count + len(extension[0]) // _PARTS_A_UNIT
        for item in items[:count]:
            if apart(item[_PARTS]):
                self._join(item, extension)

    def _join(self, item: _Item, extension: _Extension) -> None:
        dot, goal, nodes, parts, gain, cost, penalty, _, _ = item
        more, new_nodes, touched, own_gain, own_cost, own_penalty, taken = extension
        if parts and new_nodes and not dot.lookup.known:  # type: ignore[union-attr]
            cost += self._node_cost  # Only the first of several components may lie anywhere for free.
        cost += own_cost
        parts += more
        self.work += len(parts) // _PARTS_A_UNIT
        self._advance(
            (
                dot.following.get(touched) or self._planner.following(dot, touched),
                goal,
                nodes + new_nodes,
                parts,
                gain + own_gain,
                cost if cost > 0 else 0.0,
                penalty + own_penalty,
                item,
                taken,
            )
        )

    def _finish(self, item: _Item) -> None:
        dot, goal, nodes, parts, gain, cost, _, _, _ = item
        self.work += 1
        parts = tuple(sorted(parts))
        first_node = bisect_right(parts, -1)
        if len(parts) - first_node > self._most_nodes:
            return
        if (held := self._held) and tuple([part for part in parts if part in held]) not in self._wholes:
            return
        ends = tuple([None if at is None else nodes[at] for at in dot.external])
        if earlier := goal.matches.get((ends, parts)):
            if gain > earlier.gain + 1e-9:
                earlier.gain, earlier.item = gain, item
            return
        around = parts[first_node] if not goal.anchors and first_node < len(parts) else -1
        rivals = goal.rivals.setdefault((ends or around, len(parts), dot.index), [])
        rivals.insert(rank := bisect_right(rivals, 1e-9 - gain), -gain)
        crowd = goal.crowds[around] = goal.crowds.get(around, 0) + (not rank)
        penalty = _RIVAL_PENALTY * math.log(1 + rank) + (math.log(crowd / _CROWD) if crowd > _CROWD else 0)
        match = goal.matches[ends, parts] = SubgraphMatch(ends, parts, gain, cost, penalty, item)
        for known, meetings in goal.meetings.items():
            self._offer(goal, match, known, meetings)

    def _offer(
        self, goal: _SearchGoal, match: SubgraphMatch, known: Positions, meetings: dict[Nodes, _Meeting]
    ) -> None:
        """Show a match to the items that know these of its ends. Each besides the anchors closes a cycle."""
        self.work += 1
        ends: Any = match.ends
        shared = tuple([ends[at] for at in known])
        touched = new_nodes = ()  # type: tuple[int, ...]
        if len(known) < len(ends):
            others = [node for at, node in enumerate(ends) if at not in known]
            touched = tuple([at for at, node in enumerate(others) if node is not None])
            new_nodes = tuple([node for node in others if node is not None])
        parts = tuple([part for part in match.parts if part not in shared])
        cost = match.cost - (len(known) - goal.anchors) * self._node_cost
        extension = parts, new_nodes, touched, match.gain, cost, match.penalty, match
        level = int(max(cost, 0) + match.penalty)
        if (meeting := meetings.get(shared)) is None:
            meeting = meetings[shared] = {}, {}
        meeting[1].setdefault(level, []).append(extension)
        for own, items in meeting[0].items():
            self._schedule(level + own, self._join_extension, extension, items, len(items))

    def _rules_by_level(self, goal: tuple[str, Positions]) -> dict[int, list[tuple[float, Dot]]]:
        rules = defaultdict(list)
        for log_weight, dot in self._planner.beginnings(*goal):
            rules[int(-log_weight)].append((log_weight, dot))
        return rules

    def _index_edges(self, wanted: tuple[Terminal, Positions]) -> dict[Nodes, dict[int, list[_Extension]]]:
        """A terminal's edges as extensions, by the nodes at the known positions and then by level."""
        terminal, known = wanted
        index: dict[Nodes, dict[int, list[_Extension]]] = {}
        for edge, ends, gain in self._placings(terminal):
            if self._held and not known and ~edge not in self._held:
                continue
            new = tuple([node for at, node in enumerate(ends) if at not in known])
            cost = (len(new) - bool(new and not known)) * self._node_cost - gain
            parts = new if terminal == ANY_NODE else (~edge, *new)
            levels = index.setdefault(tuple([ends[at] for at in known]), {})
            level = int(min(cost, _LEVELS)) if cost > 0 else 0 if new else -_LEVELS
            levels.setdefault(level, []).append((parts, new, tuple(range(len(new))), gain, cost, 0.0, edge))
        return index

    def _placings(self, terminal: Terminal) -> Iterator[tuple[int, Nodes, float]]:
        network = self._network
        if terminal == ANY_NODE:
            yield from ((-1, (node,), 0.0) for node in range(network.node_count))
            return
        for edge in network.usable[terminal]:
            ends = tuple(dict.fromkeys(network.edges[edge].nodes))
            yield edge, ends, network.gains[edge]
            if terminal[1] == (0, 1) and not network.grammar.directed:
                yield edge, ends[::-1], network.gains[edge]
