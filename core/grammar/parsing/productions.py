"""Turns rules into productions of one new node and two children at most, as ``splitting`` cuts them.

Each hidden symbol has a single production, of weight 1, so derivations correspond one to one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import NamedTuple

from core.grammar.parsing.splitting import Cut, Pattern, Positions, split
from core.grammar.rules import Atom, Grammar, Rule

Terminal = tuple[str, int]
"""A label and its number of nodes."""

HIDDEN = -1
"""The rule number of a production that is not the top of one of the user's rules."""


class Production(NamedTuple):
    """Positions ``0 .. rank - 1`` are external. If the production ``opens`` a node, that is ``rank``."""

    parent: int
    rule: int
    rank: int
    opens: bool
    terminals: tuple[tuple[str, Positions], ...]
    children: tuple[tuple[int, Positions], ...]


class RulePart(NamedTuple):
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
        self.parts: dict[int, tuple[RulePart, ...]] = {}
        self._symbols = {name: symbol for symbol, name in enumerate(self.names)}
        self._hidden: dict[Hashable, int] = {}
        self._cuts: dict[Pattern, list[Cut]] = {}
        for index in _usable_rules(grammar, terminals) if only is None else sorted(only):
            if only is not None:
                self._hidden.clear()
            rule = grammar.rules[index]
            self.parts[index] = self._add_rule(rule, self._symbols[rule.left], index)
        if self.parts:
            self._hidden.clear()
            start = Atom(grammar.start, grammar.rules[0].external, nonterminal=True)
            self.parts[HIDDEN] = self._add_rule(Rule("", (), (start,)), self.root, HIDDEN)

    def _add_rule(self, rule: Rule, left: int, index: int) -> tuple[RulePart, ...]:
        """Each cut but the top gets a hidden symbol, which equal productions share."""
        if (pattern := Pattern.of(rule)) not in self._cuts:
            self._cuts[pattern] = split(pattern, self.directed)
        cuts, productions, name = self._cuts[pattern], self.productions, rule.nodes.__getitem__
        labels = [atom.label for atom in rule.terminals]
        symbols = [0] * len(cuts) + [self._symbols[child.label] for child in reversed(rule.children)]
        parts = []
        for at, (nodes, opens, terminals, children) in enumerate(cuts):
            made = sorted([(ends, labels[terminal], terminal) for ends, terminal in terminals])
            body = (
                len(nodes) - opens,
                opens,
                tuple([(label, ends) for ends, label, _ in made]),
                tuple([(symbols[child], positions) for positions, child in children]),
            )
            number = len(productions)
            if at == len(cuts) - 1:
                productions.append(Production(left, index, *body))
            elif (number := self._hidden.setdefault(body, number)) == len(productions):
                productions.append(Production(len(self.ranks), HIDDEN, *body))
                self.ranks.append(body[0])
            symbols[at] = productions[number].parent
            references = tuple([terminal for _, _, terminal in made]), tuple([child for _, child in children])
            parts.append(RulePart(number, tuple(map(name, nodes)), *references))
        return tuple(parts)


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
