"""What the search hands out: its steps, and the best grammar so far."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.grammar.induction.model import PARENT, Model
from core.grammar.induction.moves import Action
from core.grammar.induction.presenting import is_fallback, presented, with_fallback
from core.grammar.induction.shapes import ROOT
from core.grammar.induction.tidying import is_called, tidied
from core.grammar.induction.writing import Body, Piece, bodies_of, body_of, nonterminal_names
from core.grammar.rules import Grammar, Rule

_MOST_DRAWN_PIECES = 8


@dataclass(frozen=True, eq=False)
class Draft:
    """A working grammar with all that it takes to write it out, which is done only when asked."""

    model: Model
    directed: bool
    heading: str
    keep: frozenset[str] = frozenset()
    fallback: Model | None = None
    fallback_share: float = 0

    @cached_property
    def grammar(self) -> Grammar:
        model = self.model.renumbered()
        names = nonterminal_names(model)
        bodies, spare = tidied(bodies_of(model, names), self.directed, self.keep), {}
        if self.fallback:
            fallback = self.fallback.renumbered()
            spare = bodies_of(fallback, nonterminal_names(fallback, "Any", names))
            spare = tidied(spare, self.directed, movable_start=False)
            start, options = next(iter(bodies.items()))
            if (rank := options[0].rank) or is_called(bodies, start):
                call = Piece(start, tuple(range(rank)), True)
                bodies = {names[ROOT]: [Body(0, rank, (call,), 1, float(model.uses[ROOT]))]} | bodies
            bodies = with_fallback(bodies, spare, self.fallback_share)
        return presented(bodies, self.directed, self.heading, set(spare))


@dataclass(frozen=True, eq=False)
class Induced:
    """A grammar, with its ``log_likelihood`` summed over ``graphs_scored`` of the training graphs.

    Unless it is ``exact``, that sum counts only the derivations that the search looked at, so it may be low.
    ``left_out`` gives the reason for each graph that could not be used, by index. ``unread`` graphs did not
    fit in the time or the memory.
    """

    log_likelihood: float
    graphs_scored: int
    exact: bool
    description_length: float
    left_out: Mapping[int, str] = field(repr=False)
    unread: int
    _source: Draft | Grammar = field(repr=False)

    @property
    def grammar(self) -> Grammar:
        return self._source if isinstance(self._source, Grammar) else self._source.grammar

    @property
    def fallback_rules(self) -> int:
        return sum(map(is_fallback, self.grammar.rules))


@dataclass(frozen=True, eq=False)
class InductionStep:
    """One move of try number ``attempt``, which ``text`` describes, and the ``best`` grammar up to it.

    The other figures are those of the working grammar after the move, in nats. While the search looks at only
    some graphs, they are scaled up to all. A graph that the working grammar misses counts as very unlikely.
    """

    action: Action
    text: str
    attempt: int
    seconds: float
    working_rules: int
    description_length: float
    log_likelihood: float
    validation_log_likelihood: float | None
    best: Induced
    _before: Model = field(repr=False)
    _after: Model = field(repr=False)

    def removed_rules(self, most: int = 6) -> list[Rule]:
        """The most used of the rules that the move took away."""
        return _only_in(self._before, self._after, most)

    def added_rules(self, most: int = 6) -> list[Rule]:
        """The most used of the rules that the move brought."""
        return _only_in(self._after, self._before, most)


def _keys(model: Model, names: list[str]) -> list[tuple[int, str, str, str]]:
    return [
        (shape, names[left], names[right], names[parent])
        for shape, left, right, parent in model.layout.table.tolist()
    ]


def _only_in(model: Model, other: Model, most: int) -> list[Rule]:
    if model is other:
        return []
    names = nonterminal_names(model)
    known = set(_keys(other, nonterminal_names(other)))
    changed = [rule for rule, key in enumerate(_keys(model, names)) if key not in known]
    changed.sort(key=lambda rule: (model.weights[rule] > 0.999, -model.counts[rule]))
    layout = model.layout
    helpers = {
        names[layout.parents[rule]]: int(rule)
        for rule in np.flatnonzero(layout.rule_counts[layout.parents] == 1)
    }
    rules = []
    for rule in changed[:most]:
        body, place = body_of(model, rule, names), 0
        for _ in range(4 * _MOST_DRAWN_PIECES):
            if place == len(body.pieces) or len(body.pieces) >= _MOST_DRAWN_PIECES:
                break
            label, _, nonterminal = body.pieces[place]
            if nonterminal and label in helpers:
                body = body.replaced(place, body_of(model, helpers[label], names))
            else:
                place += 1
        rules.append(body.as_rule(names[layout.table[rule, PARENT]]))
    return rules
