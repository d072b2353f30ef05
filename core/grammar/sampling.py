"""Random derivations."""

import random
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate

from core.errors import InputError
from core.grammar.analysis import productive_nonterminals
from core.grammar.derivation import Derivation, Step
from core.grammar.rules import Grammar

SIZE_LIMIT = 10_000
"""The default size limit. A draw's size is the number of nodes, terminals and nonterminals that it makes."""

_PATIENCE = 2_000


class Sampler:
    """Draws derivations from one seeded stream.

    A draw that passes the size limit is drawn again, and counted in ``redrawn``.
    """

    def __init__(self, grammar: Grammar, *, seed: int | None = None, size_limit: int = SIZE_LIMIT) -> None:
        self.grammar = grammar
        self.size_limit = size_limit
        self.redrawn = 0
        self._random = random.Random(None if seed is None else int(seed)).random
        self._productive = productive_nonterminals(grammar)
        self._sizes = [len(rule.new_nodes) + len(rule.atoms) for rule in grammar.rules]
        self._children = [[child.label for child in rule.children] for rule in grammar.rules]
        self._choices: dict[str, tuple[list[int], list[float]]] = {}
        for name, indices in grammar.alternatives.items():
            if possible := [index for index in indices if grammar.weights[index] > 0]:
                bounds = list(accumulate(grammar.weights[index] for index in possible[:-1]))
                self._choices[name] = possible, bounds

    def __iter__(self) -> Iterator[Derivation]:
        while True:
            yield self.draw()

    def draw(self) -> Derivation:
        return Derivation.from_rules(self.grammar, self.draw_rules())

    def draw_rules(self, attempts: int = _PATIENCE) -> list[int]:
        """The rule indices of one finished derivation, in pre-order."""
        return self._expand([self.grammar.start], attempts)

    def step(self, derivation: Derivation, slot: int | None = None) -> Derivation:
        """Replace ``slot``, or else the first open nonterminal, by a rule drawn by weight."""
        if derivation.finished:
            return derivation
        chosen = derivation.open_slots[0] if slot is None else derivation.slots[slot]
        if chosen.nonterminal not in self._choices:
            raise InputError(f"<{chosen.nonterminal}> has no rules, so it cannot be replaced")
        return derivation.apply(chosen.id, self._choose(chosen.nonterminal))

    def finish(self, derivation: Derivation, attempts: int = _PATIENCE) -> Derivation:
        """Replace every open nonterminal at random."""
        open_slots = derivation.open_slots
        pending = [slot.id for slot in reversed(open_slots)]
        steps, slot_count = list(derivation.steps), len(derivation.slots)
        for rule in self._expand([slot.nonterminal for slot in open_slots], attempts):
            steps.append(Step(pending.pop(), rule))
            first, slot_count = slot_count, slot_count + len(self._children[rule])
            pending += reversed(range(first, slot_count))
        return Derivation(self.grammar, tuple(steps))

    def _choose(self, nonterminal: str) -> int:
        rules, bounds = self._choices[nonterminal]
        return rules[bisect(bounds, self._random())]

    def _expand(self, nonterminals: list[str], attempts: int) -> list[int]:
        for name in nonterminals:
            if name not in self._productive:
                raise InputError(f"<{name}> can never finish, so there is no graph to draw")
        for _ in range(attempts):
            if (rules := self._attempt(nonterminals[::-1])) is not None:
                return rules
            self.redrawn += 1
        raise InputError(
            f"{attempts:,} draws in a row passed the size limit of {self.size_limit:,}. "
            "Raise the limit, or give more weight to rules with fewer nonterminals"
        )

    def _attempt(self, pending: list[str]) -> list[int] | None:
        rules, size = [], self.grammar.ranks[self.grammar.start]
        while pending:
            name = pending.pop()
            if name not in self._productive:
                return None
            rules.append(rule := self._choose(name))
            size += self._sizes[rule]
            if size > self.size_limit:
                return None
            pending += reversed(self._children[rule])
        return rules
