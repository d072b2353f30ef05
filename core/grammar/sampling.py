"""Random derivations: each nonterminal draws one of its rules (Oates, Doshi and Huang 2003, section 2).

Under ``<S>(a) -> edge(a, b) <S>(b) [0.25]`` and ``<S>(a) -> [0.75]``, the rules (0, 0, 1) give a path of two
edges, with chance 0.25² · 0.75. Two kinds of condition change the chances of the rules, so that no draw has
to be rejected for them: ``termination`` gives those under which a derivation ends, and ``size_draws`` those
under which it has a given number of nodes.
"""

from __future__ import annotations

import math
import random
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from core.arguments import checked
from core.errors import InputError
from core.grammar.derivation import Derivation, Step
from core.grammar.distributions import MOST_NODES
from core.grammar.node_counts import NodeCounts
from core.grammar.observations import log_size_factors
from core.grammar.rules import Grammar
from core.grammar.size_draws import SizeDraws, cumulative
from core.grammar.termination import Termination
from core.notices import notice
from core.numbers import format_probability, plural
from core.progress import Progress, silent

SIZE_LIMIT = 10_000
"""The default size limit. A draw's size is the number of nodes, terminals and nonterminals that it makes."""

_SIZE_PER_NODE = 100
_ATTEMPTS = 2_000
_ATTEMPTS_AT_ONE_SIZE = 200
_LOOK_AHEAD = 20  # Larger sizes are counted too, so that an error can suggest the next possible one.

_Choices = dict[str, tuple[list[int], list[float]]]
_SizeChoices = tuple[list[int | None], list[float]]


@checked
class Sampler:
    r"""Draws derivations from one seeded stream, exactly from those that end.

    Parameters
    ----------
    grammar : Grammar
    seed : int, optional
        Makes the draws repeatable.
    size_limit : int, optional
        A draw that makes more nodes, terminals and nonterminals is drawn again, and counted in ``redrawn``.
        The default is 10,000, or 100 for each node that ``nodes`` or ``sizes`` asks for, if that is more.
    nodes : int, optional
        Draw only from the derivations whose graph has exactly this many nodes.
    progress : callable
        Called with (done, total) while the chance of each size is worked out.

    Examples
    --------
    >>> import core
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
    >>> core.Sampler(paths, nodes=4, seed=1).draw().rules
    (0, 0, 0, 1)
    """

    def __init__(
        self,
        grammar: Grammar,
        *,
        seed: int | None = None,
        size_limit: int | None = None,
        nodes: int | None = None,
        progress: Progress = silent,
    ) -> None:
        if nodes is not None and not 0 <= nodes <= MOST_NODES:
            raise InputError(f"the number of nodes must be between 0 and {MOST_NODES:,}")
        self.grammar, self.nodes, self.redrawn = grammar, nodes, 0
        self._shares = {nodes: 1.0} if nodes is not None else grammar.sizes.listed if grammar.sizes else {}
        self._plain_share = 0.0 if nodes is not None else grammar.sizes.scaled.any if grammar.sizes else 1.0
        largest = max(self._shares, default=0)
        self.size_limit = max(SIZE_LIMIT, _SIZE_PER_NODE * largest) if size_limit is None else size_limit
        self._progress = progress
        self._stream = random.Random(None if seed is None else int(seed))
        self._sizes = [len(rule.new_nodes) + len(rule.atoms) for rule in grammar.rules]
        self._children = [[child.label for child in rule.children] for rule in grammar.rules]
        if nodes is not None and self.log_condition == -math.inf:
            raise InputError(f"the `sizes` line gives no share to {plural(nodes, 'node')} or to `any`")

    def __iter__(self) -> Iterator[Derivation]:
        while True:
            yield self.draw()

    def draw(self) -> Derivation:
        """Draw the next derivation.

        Returns
        -------
        Derivation
            A finished one.

        Examples
        --------
        >>> import core
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> len(core.Sampler(grammar, nodes=5, seed=1).draw().to_networkx())
        5
        """
        return self.derivation(self.draw_rules())

    def draw_rules(self, attempts: int = _ATTEMPTS) -> list[int]:
        """The rule indices of one finished derivation, in pre-order."""
        return self._expand([self.grammar.start], self.grammar.ranks[self.grammar.start], attempts)

    def derivation(self, rules: Sequence[int]) -> Derivation:
        """The derivation of these rules, with fresh numbers."""
        return Derivation.from_rules(self.grammar, rules, self._seed_for_numbers())

    def step(self, derivation: Derivation, slot: int | None = None) -> Derivation:
        """Replace one nonterminal by a rule drawn by weight.

        Under ``sizes`` or ``nodes``, the rule is the one that ``finish`` would draw.

        Parameters
        ----------
        derivation : Derivation
        slot : int, optional
            By default, the first open one.

        Returns
        -------
        Derivation
            One step further, unless it was finished.

        Examples
        --------
        >>> import core
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> len(core.Sampler(grammar, seed=1).step(core.Derivation(grammar)).rules)
        1
        """
        if derivation.finished:
            return derivation
        chosen = derivation.open_slots[0] if slot is None else derivation.slots[slot]
        if chosen.nonterminal not in self._by_weight:
            raise InputError(f"<{chosen.nonterminal}> has no rules, so it cannot be replaced")
        if self._shares:
            rule = self.finish(derivation).applications[chosen.id].rule
        else:
            rule = self._choose(self._by_weight, chosen.nonterminal)
        return replace(derivation.apply(chosen.id, rule), seed=derivation.seed or self._seed_for_numbers())

    def finish(self, derivation: Derivation, attempts: int = _ATTEMPTS) -> Derivation:
        r"""Replace every open nonterminal at random.

        Parameters
        ----------
        derivation : Derivation
            If it can reach none of the sizes that were asked for, it may end at any size.
        attempts : int
            So many draws in a row past the size limit raise ``InputError``.

        Returns
        -------
        Derivation
            A finished one.

        Examples
        --------
        >>> import core
        >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
        >>> core.Sampler(paths, nodes=3).finish(core.Derivation(paths).apply(0, 0)).rules
        (0, 0, 1)
        """
        if derivation.finished:
            return derivation
        open_slots = derivation.open_slots
        pending = [slot.id for slot in reversed(open_slots)]
        steps, slot_count = list(derivation.steps), len(derivation.slots)
        for rule in self._expand([slot.nonterminal for slot in open_slots], derivation.node_count, attempts):
            steps.append(Step(pending.pop(), rule))
            first, slot_count = slot_count, slot_count + len(self._children[rule])
            pending += reversed(range(first, slot_count))
        return Derivation(self.grammar, tuple(steps), derivation.seed or self._seed_for_numbers())

    @cached_property
    def log_condition(self) -> float:
        """The log of the chance that a draw has ``nodes`` nodes, or else that it ends.

        A graph's probability divided by that chance is its probability here.
        """
        if self.nodes is None:
            if not self._plain_share or not self._termination.endless[self.grammar.start]:
                return 0.0
            ends = sum(self._shares.values()) + self._plain_share * self._termination.ends[self.grammar.start]
            return math.log(ends) if ends else -math.inf
        chances, sizes = self._by_size.counts.log_probabilities, self.grammar.sizes
        return float(
            chances[self.nodes] + (log_size_factors(sizes, chances, [self.nodes])[0] if sizes else 0)
        )

    def give_notices(self) -> None:
        """After drawing, say how the draws differ from the grammar as it is written."""
        notice(*self.grammar.notices)
        if self._plain_share and self._termination.endless[self.grammar.start]:
            endless = format_probability(self._plain_share * self._termination.endless[self.grammar.start])
            notice(
                f"A derivation goes on for ever with chance {endless}, so the samples are of those that end."
            )
        if self.redrawn:
            notice(
                f"{plural(self.redrawn, 'draw')} redrawn for passing the size limit of {self.size_limit:,}."
            )

    @cached_property
    def _termination(self) -> Termination:
        return Termination(self.grammar)

    @cached_property
    def _by_weight(self) -> _Choices:
        return _choices(self.grammar, self.grammar.weights)

    @cached_property
    def _by_ending(self) -> _Choices:
        return _choices(self.grammar, self._termination.weights)

    @cached_property
    def _by_size(self) -> SizeDraws:
        counts = NodeCounts(self.grammar, max(self._shares) + _LOOK_AHEAD, self._progress)
        for nodes in self._shares:
            if counts.log_probabilities[nodes] == -np.inf:
                asked = "the `sizes` line cannot be followed: " if self.nodes is None else ""
                raise InputError(asked + _why_impossible(counts, nodes))
        return SizeDraws(counts, self._stream.random)

    def _seed_for_numbers(self) -> int:
        return self._stream.getrandbits(52) if self.grammar.numbers else 0

    def _choose(self, choices: _Choices, nonterminal: str) -> int:
        rules, bounds = choices[nonterminal]
        return rules[bisect(bounds, self._stream.random())]

    def _expand(self, nonterminals: list[str], nodes: int, attempts: int) -> list[int]:
        """Finish these nonterminals, in a graph that has ``nodes`` nodes so far."""
        attempts = attempts if self._plain_share else min(attempts, _ATTEMPTS_AT_ONE_SIZE)
        for _ in range(attempts):
            total = self._choose_size(nonterminals, nodes)
            drawn = (
                self._plain(nonterminals)
                if total is None
                else self._by_size.rules(nonterminals, total - nodes)
            )
            rules, size = [], self.grammar.ranks[self.grammar.start]
            for rule in drawn:
                rules.append(rule)
                if (size := size + self._sizes[rule]) > self.size_limit:
                    break
            else:
                return rules
            self.redrawn += 1
        raise InputError(
            f"{attempts:,} draws in a row passed the size limit of {self.size_limit:,}. "
            "Raise the limit, or give more weight to rules with fewer nonterminals"
        )

    def _choose_size(self, nonterminals: list[str], nodes: int) -> int | None:
        """The finished graph's number of nodes, or None for a plain draw."""
        if not self._shares:
            return None
        fresh = nonterminals == [self.grammar.start] and nodes == self.grammar.ranks[self.grammar.start]
        totals, bounds = self._sizes_from_start if fresh else self._sizes_from(nonterminals, nodes)
        return totals[bisect(bounds, self._stream.random()) if bounds else 0]

    @cached_property
    def _sizes_from_start(self) -> _SizeChoices:
        return self._sizes_from([self.grammar.start], self.grammar.ranks[self.grammar.start])

    def _sizes_from(self, nonterminals: list[str], nodes: int) -> _SizeChoices:
        """What ``_choose_size`` can give, and the bounds between them if there is a choice."""
        whole, rest = self._by_size.counts.log_probabilities, self._by_size.log_chances(nonterminals)
        logs: dict[int | None, float] = {
            total: math.log(share) + rest[total - nodes] - whole[total]
            for total, share in self._shares.items()
            if total >= nodes and rest[total - nodes] > -np.inf
        }
        if self._plain_share and (ends := math.prod(self._termination.ends[name] for name in nonterminals)):
            logs[None] = math.log(self._plain_share) + math.log(ends)
        if len(logs) < 2:
            return list(logs) or [None], []
        return list(logs), cumulative(np.array(list(logs.values())))

    def _plain(self, nonterminals: list[str]) -> Iterator[int]:
        for name in nonterminals:
            if not self._termination.ends[name]:
                raise InputError(f"<{name}> can never finish, so there is no graph to draw")
        pending, choices = nonterminals[::-1], self._by_ending
        while pending:
            yield (rule := self._choose(choices, pending.pop()))
            pending += reversed(self._children[rule])


def _choices(grammar: Grammar, weights: Sequence[float]) -> _Choices:
    """Each nonterminal's possible rules, and the bounds between them."""
    found = {}
    for name, indices in grammar.alternatives.items():
        if possible := [index for index in indices if weights[index] > 0]:
            found[name] = possible, list(accumulate(weights[index] for index in possible[:-1]))
    return found


def _why_impossible(counts: NodeCounts, nodes: int) -> str:
    if not len(counts.symbols.options.rules):
        return f"<{counts.symbols.grammar.start}> can never finish, so there is no graph to draw"
    possible = np.flatnonzero(counts.log_probabilities > -np.inf)
    nearest = [*possible[possible < nodes][-1:], *possible[possible > nodes][:1]]
    hint = f". Try {' or '.join(map(str, nearest))}" if nearest else ""
    return f"this grammar makes no graph with exactly {plural(nodes, 'node')}{hint}"
