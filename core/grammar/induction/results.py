"""What the search hands out: its steps, and the best grammar so far."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core.grammar.induction.bodies import Bodies
from core.grammar.induction.presenting import is_fallback
from core.grammar.rules import Grammar, Rule

Action = Literal[
    "count", "substitute", "start", "split", "add", "merge", "delete", "keep", "undo", "grow", "finish"
]
Method = Literal["counting", "substituting", "splitting"]
Changes = Callable[[int], list[Rule]]
"""Gives at most so many rules."""


def no_rules(most: int) -> list[Rule]:
    return []


class Compact(NamedTuple):
    """A learner's best grammar, which is written out only when ``bodies`` is called.

    ``cost`` is the nats that its rules take. ``log_probabilities`` has the training graphs that the learner
    looked at, and ``log_likelihood`` is over the graphs in ``standing_for``, with a floor under each. So many
    graphs in 1 are expected to be ``missed``. The nonterminals to ``keep`` are the user's. The graphs that
    are ``beyond`` its kind of rule must be left to a fallback.
    """

    method: Method
    bodies: Callable[[], Bodies]
    cost: float
    log_probabilities: Mapping[int, float]
    log_likelihood: float
    standing_for: Sequence[int]
    missed: float
    keep: frozenset[str] = frozenset()
    beyond: Sequence[int] = ()


class LearnerMove(NamedTuple):
    """A learner's move. Its figures are those of the working grammar, over the graphs of ``best``."""

    action: Action
    text: str
    working_rules: int
    cost: float
    log_likelihood: float
    validation_log_likelihood: float | None
    best: Compact
    removed: Changes = no_rules
    added: Changes = no_rules


@dataclass(frozen=True, eq=False)
class Induced:
    """A ``grammar``, with its ``log_likelihood`` summed over ``graphs_scored`` of the training graphs.

    Unless it is ``exact``, that sum counts only the derivations that the search looked at, so it may be low.
    ``converged`` is false if a limit cut the search short, or if it is still going on. ``method`` names the
    learner. ``left_out`` gives the reason for each graph that could not be used, by index, and no graph is
    ``unread``. A counted grammar has ``derivations``: one for each graph, as rule indices in pre-order.
    """

    log_likelihood: float
    graphs_scored: int
    exact: bool
    description_length: float
    method: Method
    left_out: Mapping[int, str] = field(repr=False)
    _source: Grammar | Callable[[], Grammar] = field(repr=False)
    derivations: Mapping[int, Sequence[int]] = field(default_factory=dict, repr=False)
    converged: bool = False
    unread: int = 0

    @property
    def grammar(self) -> Grammar:
        return self._source if isinstance(self._source, Grammar) else self._source()

    @property
    def fallback_rules(self) -> int:
        return sum(map(is_fallback, self.grammar.rules))


@dataclass(frozen=True, eq=False)
class InductionStep:
    """One move of try number ``attempt``, which ``text`` describes, and the ``best`` grammar up to it.

    ``work`` and ``seconds`` have been spent so far. The other figures are those of the working grammar after
    the move, in nats, without ``sizes`` and numbers. While a learner looks at only some graphs, they are
    scaled up to all. A graph that the working grammar misses counts as very unlikely.
    """

    action: Action
    text: str
    attempt: int
    work: float
    seconds: float
    working_rules: int
    description_length: float
    log_likelihood: float
    validation_log_likelihood: float | None
    best: Induced
    _removed: Changes = field(default=no_rules, repr=False)
    _added: Changes = field(default=no_rules, repr=False)

    def removed_rules(self, most: int = 6) -> list[Rule]:
        """The most used of the rules that the move took away."""
        return self._removed(most)

    def added_rules(self, most: int = 6) -> list[Rule]:
        """The most used of the rules that the move brought."""
        return self._added(most)


def expected_misses(rule_uses: Sequence[float], lost: int, graphs: int) -> float:
    """New graphs need unseen rules about as often as old ones needed rare ones (after Good, 1953)."""
    rare = lost + sum(1 / max(uses, 1) for uses in rule_uses)
    return rare / graphs if rare >= 1 else 0.0
