"""Rewrites a grammar with fewer rules and nonterminals. Every graph keeps its probability.

If ``<S> -> x <A>`` has the weight 0.5 and is the only use of ``<A> -> y [0.4] | z [0.6]``, they become
``<S> -> x y [0.2] | x z [0.3]``. Rules that then differ only in the names of their nodes add up.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable
from itertools import permutations

from core.grammar.induction.bodies import Bodies, NumberedAtom, RuleBody
from core.graphs.canonical import edge_ends

_MOST_RENAMED = 4
"""With more new nodes, equal rules are found only if they number those alike."""
_MOST_ATOMS = 24
"""Inlining makes no rule longer than this."""


def tidied(
    bodies: Bodies, directed: bool, keep: Collection[str] = (), *, movable_start: bool = True
) -> Bodies:
    """Inline the nonterminals that have one rule or one use, apart from those to ``keep``."""
    bodies = _reachable(bodies)
    while True:
        size = sum(map(len, bodies.values()))
        for single_rules_only in (True, False):
            for name in list(bodies)[1:]:
                if name not in keep and (len(bodies[name]) == 1 or not single_rules_only):
                    _inline(bodies, name)
            if movable_start:
                bodies = _without_idle_start(bodies)
        bodies = {name: _pooled(options, directed) for name, options in bodies.items()}
        if sum(map(len, bodies.values())) == size:
            break
    for name in bodies:
        if directed and name not in keep and _points_backwards(bodies[name]):
            bodies = {
                owner: [_turned(body, owner, name) for body in options] for owner, options in bodies.items()
            }
    return bodies


def _points_backwards(options: list[RuleBody]) -> bool:
    """Whether edges mostly leave the second external node and enter the first."""
    flow = sum(
        body.weight * ((nodes[0] == 0) + (nodes[1] == 1) - (nodes[0] == 1) - (nodes[1] == 0))
        for body in options
        for _, nodes, nonterminal in body.atoms
        if body.rank == len(nodes) == 2 and not nonterminal
    )
    return flow < 0


def _turned(body: RuleBody, owner: str, name: str) -> RuleBody:
    """A right side of ``owner``, after the two external nodes of ``name`` have changed places."""
    swap = {0: 1, 1: 0} if owner == name else {}
    atoms = []
    for label, nodes, nonterminal in body.atoms:
        order = nodes[::-1] if nonterminal and label == name else nodes
        atoms.append(NumberedAtom(label, tuple(swap.get(node, node) for node in order), nonterminal))
    return body._replace(atoms=tuple(reversed(atoms) if swap else atoms))


def _calls(body: RuleBody, name: str) -> list[int]:
    return [place for place, atom in enumerate(body.atoms) if atom.nonterminal and atom.label == name]


def is_called(bodies: Bodies, name: str) -> bool:
    return any(_calls(body, name) for options in bodies.values() for body in options)


def _inline(bodies: Bodies, name: str) -> None:
    inner, longest = bodies[name], max(len(body.atoms) for body in bodies[name])
    callers = [
        (caller, body, places)
        for caller, options in bodies.items()
        for body in options
        if (places := _calls(body, name))
    ]
    if len(inner) > 1 and sum(len(places) for _, _, places in callers) > 1:
        return
    for caller, body, places in callers:
        if caller == name or (longest > 1 and len(body.atoms) + (longest - 1) * len(places) > _MOST_ATOMS):
            return
    for caller, body, places in callers:
        results = [body]
        for place in reversed(places):
            results = [result.replaced(place, option) for result in results for option in inner]
        at = bodies[caller].index(body)
        bodies[caller][at : at + 1] = results
    del bodies[name]


def _without_idle_start(bodies: Bodies) -> Bodies:
    """A start symbol that only calls another nonterminal on all its nodes gives way to that one."""
    start, options = next(iter(bodies.items()))
    if len(options) == 1 and len(options[0].atoms) == 1:
        label, nodes, nonterminal = options[0].atoms[0]
        if nonterminal and len(nodes) == options[0].node_count and not is_called(bodies, start):
            return {label: bodies[label]} | {name: bodies[name] for name in bodies if name != start}
    return bodies


def _reachable(bodies: Bodies) -> Bodies:
    found = dict.fromkeys(list(bodies)[:1])
    pending = list(found)
    for name in pending:
        called = (atom.label for body in bodies[name] for atom in body.atoms if atom.nonterminal)
        fresh = dict.fromkeys(label for label in called if label not in found)
        pending += fresh
        found |= fresh
    return {name: list(options) for name, options in bodies.items() if name in found}


def _key(body: RuleBody, directed: bool) -> Hashable:
    """Right sides that share it differ only in their order and in the names of their new nodes."""

    def renamed(names: tuple[int, ...]) -> list[tuple[str, tuple[int, ...], bool]]:
        return sorted(
            (label, edge_ends((names[node] for node in nodes), directed or nonterminal), nonterminal)
            for label, nodes, nonterminal in body.atoms
        )

    external, new = tuple(range(body.rank)), tuple(range(body.rank, body.node_count))
    orders = permutations(new) if len(new) <= _MOST_RENAMED else [new]
    return body.node_count, tuple(min(renamed(external + order) for order in orders))


def _pooled(options: list[RuleBody], directed: bool) -> list[RuleBody]:
    outlines = [tuple(sorted(atom.label for atom in body.atoms)) for body in options]
    copies = Counter(outlines)
    pooled: dict[Hashable, RuleBody] = {}
    for body, outline in zip(options, outlines, strict=True):
        key = _key(body, directed) if copies[outline] > 1 else outline
        same = pooled.get(key)
        pooled[key] = (
            same._replace(weight=same.weight + body.weight, uses=same.uses + body.uses) if same else body
        )
    return list(pooled.values())
