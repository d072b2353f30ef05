"""Random derivations of graphs with a given number of nodes."""

import random
from functools import lru_cache

import numpy as np

from core.errors import InputError
from core.grammar.derivation import Derivation
from core.grammar.node_counts import MOST_NODES, NOTHING, START, NodeCounts, Option, Values
from core.grammar.rules import Grammar
from core.grammar.sampling import SIZE_LIMIT, Sampler
from core.numbers import plural
from core.progress import Progress, silent

_SIZE_PER_NODE = 100
_PATIENCE = 200
_LOOK_AHEAD = 20


class SizedSampler:
    """Draws from the grammar's distribution given that the graph has exactly ``nodes`` nodes.

    Each choice is weighted by its chance of ending at that size, so no draw is rejected for its node count.
    ``log_probability`` is the log of the chance that an ordinary draw has this many nodes.

    Rules that add no node can still make a derivation of any length. One that passes ``size_limit``, which
    grows with ``nodes`` unless it is given, is drawn again and counted in ``redrawn``.
    """

    def __init__(
        self,
        grammar: Grammar,
        nodes: int,
        *,
        seed: int | None = None,
        size_limit: int | None = None,
        progress: Progress = silent,
    ) -> None:
        if not 0 <= nodes <= MOST_NODES:
            raise InputError(f"the number of nodes must be between 0 and {MOST_NODES:,}")
        self.grammar, self.nodes, self.redrawn = grammar, nodes, 0
        self.size_limit = max(SIZE_LIMIT, _SIZE_PER_NODE * nodes) if size_limit is None else size_limit
        self._random = random.Random(None if seed is None else int(seed)).random
        self._counts = NodeCounts(grammar, nodes + _LOOK_AHEAD, progress)
        self.log_probability = float(self._counts.log_probabilities[nodes])
        if self.log_probability == -np.inf:
            raise InputError(self._why_impossible())
        self._options: dict[int, list[Option]] = {}
        for option in self._counts.options:
            self._options.setdefault(option.left, []).append(option)
        self._bounds = lru_cache(maxsize=4096)(self._cumulative_chances)

    def draw(self) -> Derivation:
        return Derivation.from_rules(self.grammar, self.draw_rules())

    def draw_rules(self) -> list[int]:
        """The rule indices of one finished derivation, in pre-order."""
        for _ in range(_PATIENCE):
            if (rules := self._attempt()) is not None:
                return rules
            self.redrawn += 1
        raise InputError(
            f"{_PATIENCE} draws of {plural(self.nodes, 'node')} in a row passed the size limit of "
            f"{self.size_limit:,}. Raise the limit"
        )

    def _attempt(self) -> list[int] | None:
        rules, size = [], self.nodes
        pending = [(START, self.nodes - self.grammar.ranks[self.grammar.start])]
        while pending:
            symbol, nodes = pending.pop()
            bounds = self._bounds(symbol, nodes)
            choice = int(bounds.searchsorted(self._random(), side="right"))
            if pair := self._counts.pairs.get(symbol):
                pending += (pair[1], nodes - choice), (pair[0], choice)
                continue
            option = self._options[symbol][choice]
            rules.append(option.rule)
            size += len(self.grammar.rules[option.rule].atoms)
            if size > self.size_limit:
                return None
            if option.body != NOTHING:
                pending.append((option.body, nodes - option.new_nodes))
        return rules

    def _cumulative_chances(self, symbol: int, nodes: int) -> Values:
        """Over a nonterminal's rules, or over how many of the nodes go to the first of a pair."""
        table = self._counts.table
        if pair := self._counts.pairs.get(symbol):
            logs = table[pair[0], : nodes + 1] + table[pair[1], nodes::-1]
        else:
            options = self._options[symbol]
            logs = np.log([self.grammar.weights[option.rule] for option in options])
            logs += [table[o.body, nodes - o.new_nodes] if o.new_nodes <= nodes else -np.inf for o in options]
        sums = np.exp(logs - logs.max()).cumsum()
        return sums / sums[-1]

    def _why_impossible(self) -> str:
        if not self._counts.options:
            return f"<{self.grammar.start}> can never finish, so there is no graph to draw"
        possible = np.flatnonzero(self._counts.log_probabilities > -np.inf)
        nearest = [*possible[possible < self.nodes][-1:], *possible[possible > self.nodes][:1]]
        hint = f". Try {' or '.join(map(str, nearest))}" if nearest else ""
        return f"this grammar makes no graph with exactly {plural(self.nodes, 'node')}{hint}"


def sampler_for(
    grammar: Grammar,
    *,
    nodes: int | None = None,
    seed: int | None = None,
    size_limit: int | None = None,
    progress: Progress = silent,
) -> Sampler | SizedSampler:
    """A sampler of graphs with this many nodes, or of any size if ``nodes`` is None."""
    grammar.require_defined()
    if nodes is None:
        return Sampler(grammar, seed=seed, size_limit=SIZE_LIMIT if size_limit is None else size_limit)
    return SizedSampler(grammar, nodes, seed=seed, size_limit=size_limit, progress=progress)
