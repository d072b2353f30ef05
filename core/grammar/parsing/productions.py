"""Splits rules, along a tree decomposition, into productions of one new node and two children at most.

Each hidden symbol has a single production, of weight 1, so derivations correspond one to one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from itertools import combinations
from operator import itemgetter
from typing import NamedTuple

from core.grammar.rules import Atom, Grammar, Rule
from core.graphs.canonical import edge_ends

Positions = tuple[int, ...]
Terminal = tuple[str, int]
"""A label and its number of nodes."""

HIDDEN = -1
"""The rule number of a production that is not the top of one of the user's rules."""

_PAIRING_WINDOW = 12


class Production(NamedTuple):
    """Positions ``0 .. rank - 1`` are external. If the production ``opens`` a node, that is ``rank``."""

    parent: int
    rule: int
    rank: int
    opens: bool
    terminals: tuple[tuple[str, Positions], ...]
    children: tuple[tuple[int, Positions], ...]


class Part(NamedTuple):
    """What one production stands for in one rule.

    ``nodes`` names its positions, and ``terminals`` index ``Rule.terminals``. A child ``i >= 0`` is the
    rule's part ``i``, and a child ``~i`` is ``Rule.children[i]``.
    """

    production: int
    nodes: tuple[str, ...]
    terminals: tuple[int, ...]
    children: tuple[int, ...]


class SplitGrammar:
    """The productions of the rules that can take part in a derivation with only the given terminals.

    Symbols are numbers: the user's nonterminals (``names``), then ``root``, which forgets the start symbol's
    external nodes, then the hidden ones. ``parts[rule]`` ends with the rule's top; ``parts[HIDDEN]`` is
    the root's. With ``only`` some rules, no two of them share a hidden symbol.
    """

    def __init__(
        self, grammar: Grammar, terminals: Collection[Terminal], only: Collection[int] | None = None
    ) -> None:
        self.directed = grammar.directed
        self.names = tuple(grammar.ranks)
        self.root = len(self.names)
        self.ranks = [*grammar.ranks.values(), 0]
        self.productions: list[Production] = []
        self.parts: dict[int, tuple[Part, ...]] = {}
        self._symbols = {name: symbol for symbol, name in enumerate(self.names)}
        self._hidden: dict[Production, int] = {}
        for index in _usable_rules(grammar, terminals) if only is None else sorted(only):
            if only is not None:
                self._hidden.clear()
            rule = grammar.rules[index]
            self.parts[index] = _RuleSplitter(self, rule).split(self._symbols[rule.left], index)
        if self.parts:
            self._hidden.clear()
            start = Atom(grammar.start, grammar.rules[0].external, nonterminal=True)
            self.parts[HIDDEN] = _RuleSplitter(self, Rule("", (), (start,))).split(self.root, HIDDEN)

    def symbol(self, nonterminal: str) -> int:
        return self._symbols[nonterminal]

    def add(self, production: Production) -> int:
        """Number a production. One with no parent gets a hidden symbol, which equal productions share."""
        if production.parent == HIDDEN:
            number = self._hidden.setdefault(production, len(self.productions))
            if number < len(self.productions):
                return number
            production = Production(len(self.ranks), *production[1:])
            self.ranks.append(production.rank)
        self.productions.append(production)
        return len(self.productions) - 1


def _usable_rules(grammar: Grammar, terminals: Collection[Terminal]) -> list[int]:
    """The rules that are productive with these terminals, and that the start symbol can reach."""
    missing: dict[int, set[str]] = {}
    waiting = defaultdict(list)
    for index, rule in enumerate(grammar.rules):
        if all(atom.nonterminal or (atom.label, len(atom.nodes)) in terminals for atom in rule.atoms):
            missing[index] = {child.label for child in rule.children}
            for name in missing[index]:
                waiting[name].append(index)
    productive = [index for index, names in missing.items() if not names]
    rules_of = defaultdict(list)
    for index in productive:
        name = grammar.rules[index].left
        rules_of[name].append(index)
        for user in waiting.pop(name, ()):
            missing[user].remove(name)
            if not missing[user]:
                productive.append(user)
    reached = rules_of.pop(grammar.start, [])
    for index in reached:
        for child in grammar.rules[index].children:
            reached += rules_of.pop(child.label, ())
    return sorted(reached)


class _Factor(NamedTuple):
    """A terminal (no symbol), a nonterminal or a finished part, and its ``reference`` in a ``Part``."""

    written: int
    nodes: tuple[str, ...]
    symbol: int | None
    reference: int


class _RuleSplitter:
    """Eliminates a rule's new nodes one at a time, the one with the fewest neighbours first."""

    def __init__(self, grammar: SplitGrammar, rule: Rule) -> None:
        self.grammar = grammar
        self.rule = rule
        self.parts: list[Part] = []

    def split(self, parent: int, index: int) -> tuple[Part, ...]:
        factors = self._atoms()
        remaining = self._farthest_first()
        neighbours = {node: {node} for node in self.rule.nodes}
        for factor in factors:
            for node in factor.nodes:
                neighbours[node].update(factor.nodes)
        opened = None
        while remaining:
            sizes = [len(neighbours[node]) for node in remaining]
            node = remaining.pop(sizes.index(min(sizes)))
            touching = [factor for factor in factors if node in factor.nodes]
            if not remaining and len(touching) == len(factors):
                opened = node
                break
            factors = [factor for factor in factors if node not in factor.nodes]
            factors.append(hidden := self._hide(touching, node))
            for other in hidden.nodes:
                neighbours[other].update(hidden.nodes)
                neighbours[other].remove(node)
        self._emit(parent, index, self.rule.external, opened, factors)
        return tuple(self.parts)

    def _atoms(self) -> list[_Factor]:
        factors, terminals, children = [], 0, 0
        for written, atom in enumerate(self.rule.atoms):
            if atom.nonterminal:
                factors.append(_Factor(written, atom.nodes, self.grammar.symbol(atom.label), ~children))
                children += 1
            else:
                factors.append(_Factor(written, atom.nodes, None, terminals))
                terminals += 1
        return factors

    def _farthest_first(self) -> list[str]:
        """The parser finds last what is eliminated first, and it finds a known node's neighbours fastest."""
        near: dict[str, list[str]] = defaultdict(list)
        for atom in self.rule.terminals:
            for node in atom.nodes:
                near[node] += atom.nodes
        found = list(self.rule.external or self.rule.nodes[:1])
        for node in found:
            for other in near[node]:
                if other not in found:
                    found.append(other)
        return list(dict.fromkeys((*found, *self.rule.nodes)))[len(self.rule.external) :][::-1]

    def _hide(self, factors: list[_Factor], opened: str | None) -> _Factor:
        factors = sorted(factors, key=itemgetter(0))
        external = tuple({node: None for factor in factors for node in factor.nodes if node != opened})
        symbol = self._emit(HIDDEN, HIDDEN, external, opened, factors)
        return _Factor(factors[0].written if factors else 0, external, symbol, len(self.parts) - 1)

    def _pair_up(self, children: list[_Factor]) -> list[_Factor]:
        """Join children two at a time, those that span the fewest nodes first, until two are left."""
        while len(children) > 2:
            children.sort(key=lambda child: len(child.nodes))
            pairs = combinations(children[:_PAIRING_WINDOW], 2)
            first, second = min(pairs, key=lambda pair: len({*pair[0].nodes, *pair[1].nodes}))
            children = [child for child in children if child not in (first, second)]
            children.insert(0, self._hide([first, second], None))
        return children

    def _emit(
        self, parent: int, index: int, external: tuple[str, ...], opened: str | None, factors: list[_Factor]
    ) -> int:
        nodes = external if opened is None else (*external, opened)
        position, grammar = nodes.index, self.grammar
        terminals, boxes = [], []
        for factor in factors:
            if factor.symbol is None:
                ends = edge_ends(map(position, factor.nodes), grammar.directed)
                terminals.append((ends, self.rule.terminals[factor.reference].label, factor.reference))
            else:
                boxes.append(factor)
        terminals.sort()
        if boxes[1:]:
            boxes = sorted(self._pair_up(boxes), key=lambda box: tuple(map(position, box.nodes)))
            first, second = (set(box.nodes) for box in boxes)
            if opened and (first <= second or second <= first):
                boxes = [self._hide(boxes, None)]  # What they share gets an item, and so may be a fan.
        own = tuple([(label, ends) for ends, label, _ in terminals])
        children = tuple([(box.symbol or 0, tuple(map(position, box.nodes))) for box in boxes])
        number = grammar.add(Production(parent, index, len(external), opened is not None, own, children))
        references = tuple([reference for _, _, reference in terminals])
        self.parts.append(Part(number, nodes, references, tuple([box.reference for box in boxes])))
        return grammar.productions[number].parent
