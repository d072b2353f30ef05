"""Chooses bases one at a time. For each choice the parser and EM find which proposed rules pay their way."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from core.grammar.forest.arrays import Values
from core.grammar.forest.build import Parser
from core.grammar.induction.bodies import Bodies, RuleBody, as_grammar
from core.grammar.induction.judging import Frequencies
from core.grammar.induction.options import Meter
from core.grammar.induction.results import Compact, LearnerMove, expected_misses
from core.grammar.induction.substituting.fragments import Fragmenter, Substitutes
from core.grammar.induction.substituting.proposals import ATOM_NATS, RULE_NATS, Bases, Proposer
from core.grammar.parsing.fans import Policy
from core.grammar.rules import Rule
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural
from core.parallel import Jobs, ordered_map, processes_kept

_LARGEST, _MOST_GRAPHS = 45, 80
_REPEATED = 0.25
"""Fragments share contexts only where small graphs recur, so this share of the data must be repeats."""
_CUTTING_WORK = 4e9, 1.5e9
_FEW_STARTS = 2
_RANKS = (1, 2), (3,)
_MOST_WORK = 16
"""No round begins after so many units of work, which leaves some for splitting."""
_TRIED, _BEAM, _MOST_BASES = 24, 2, 4
_MISSED_NATS = 5.0
_TRIAL_BUDGET, _PARSER_NANOSECONDS = 25_000, 2_500
_PLAINLY = Policy(math.inf, math.inf)
"""The graphs are small, so looking for fans does not pay."""


class _Trial(NamedTuple):
    """The rules that pay, with the graphs' ``logs`` under them, and the work that it took to find those."""

    bodies: Bodies
    cost: float
    log_likelihood: float
    logs: Values
    length: float
    work: float


def substitutions(
    graphs: Sequence[Hypergraph], frequencies: Frequencies, simplicity: float, meter: Meter, jobs: Jobs
) -> Iterator[LearnerMove]:
    """A move for each base that is added or exchanged. There is none if too few graphs recur."""
    groups = [
        group
        for group in frequencies.classes
        if 0 < len((graph := graphs[group[0]]).edges) <= _LARGEST
        and len({node for _, nodes in graph.edges for node in nodes}) == graph.node_count
    ]
    meter.spend(200_000 * frequencies.total)
    if len(groups) > 1 and sum(len(group) - 1 for group in groups) >= _REPEATED * frequencies.total:
        with processes_kept(jobs):
            yield from _BeamSearch(graphs, groups[:_MOST_GRAPHS], simplicity, meter, jobs).moves()


class _BeamSearch:
    def __init__(
        self,
        graphs: Sequence[Hypergraph],
        groups: list[list[int]],
        simplicity: float,
        meter: Meter,
        jobs: Jobs,
    ) -> None:
        self._groups, self._meter, self._jobs = groups, meter, jobs
        self._graphs, self._copies = [graphs[group[0]] for group in groups], list(map(len, groups))
        self._judge = partial(_tried, self._graphs, np.array(self._copies), simplicity)
        self._fragmenter, self._last_start = Fragmenter(), meter.spent + _MOST_WORK
        self._trials: dict[frozenset[Hashable], _Trial] = {}
        self._best: tuple[_Trial, Compact] | None = None

    def _charge(self) -> int:
        work, self._fragmenter.work = self._fragmenter.work, 0
        self._meter.spend(work)
        return work

    def moves(self) -> Iterator[LearnerMove]:
        """Wider bases are tried only if the narrower leave graphs unexplained."""
        for ranks, work in zip(_RANKS, _CUTTING_WORK, strict=True):
            proposer = self._proposer(ranks, work)
            beam: list[Bases] = [()]
            bases, shortest = beam[0], math.inf
            while len(beam[0]) < _MOST_BASES and (beam := self._additions(proposer, beam)[:_BEAM]):
                if (trial := self._trials[frozenset(beam[0])]).length < shortest - 1:
                    bases, shortest = beam[0], trial.length
                    yield self._move(f"Found nonterminal {len(bases)}", trial)
                elif len(beam[0]) > len(bases) + 1 or self._is_complete():
                    break
            while len(bases) > 1:
                fewer = [tuple(other for other in bases if other != base) for base in bases]
                best = self._ranked(proposer, [*fewer, *self._additions(proposer, fewer)])[0]
                if (trial := self._trials[frozenset(best)]).length > shortest - 1:
                    break
                move = "Exchanged" if len(best) == len(bases) else "Dropped"
                bases, shortest = best, trial.length
                yield self._move(f"{move} a nonterminal", trial)
            if self._is_complete() or self._meter.spent > self._last_start:
                return

    def _is_complete(self) -> bool:
        """Whether new graphs are unlikely to be missed, and the start symbol does not just list the data."""
        if not self._best:
            return False
        trial, compact = self._best
        return not compact.missed and len(trial.bodies["Start"]) <= _FEW_STARTS

    def _proposer(self, ranks: Sequence[int], work: float) -> Proposer:
        self._trials.clear()
        substitutes, spent = Substitutes(self._fragmenter), 0
        for graph, copies in zip(self._graphs, self._copies, strict=True):
            if spent + 100_000 * math.perm(graph.node_count, max(ranks)) > work:
                break
            substitutes.add(graph, copies, ranks)
            spent += self._charge()
        return Proposer(self._fragmenter, substitutes)

    def _additions(self, proposer: Proposer, beam: list[Bases]) -> list[Bases]:
        """Ways to add a base to each, the best first. Half promise most alone, and half with the others."""
        found = []
        for bases in beam if self._meter.spent <= self._last_start else ():
            options = [(*bases, base) for base in proposer.candidates if base not in bases]
            count = _TRIED // (2 * len(beam))
            found += options[:count] + sorted(options, key=lambda option: -proposer.promise(option))[:count]
        return self._ranked(proposer, found)

    def _ranked(self, proposer: Proposer, options: list[Bases]) -> list[Bases]:
        distinct = {frozenset(option): option for option in options}
        fresh = [key for key in distinct if key not in self._trials]
        proposals = [proposer.rules(distinct[key]) for key in fresh]
        self._charge()
        for key, trial in zip(fresh, ordered_map(self._judge, proposals, self._jobs), strict=True):
            self._trials[key] = trial
            self._meter.spend(trial.work)
        return [distinct[key] for key in sorted(distinct, key=lambda key: self._trials[key].length)]

    def _move(self, move: str, trial: _Trial) -> LearnerMove:
        before = self._best[0].bodies if self._best else {}
        if not self._best or trial.length < self._best[0].length:
            logs = {
                at: log for group, log in zip(self._groups, trial.logs.tolist(), strict=True) for at in group
            }
            uses = [body.uses for options in trial.bodies.values() for body in options if len(options) > 1]
            missed = expected_misses(uses, Counter(logs.values())[-math.inf], len(logs))
            compact = Compact(
                "substituting", trial.bodies.copy, trial.cost, logs, trial.log_likelihood, [*logs], missed
            )
            self._best = trial, compact
        rules = sum(map(len, trial.bodies.values()))
        text = f"{move}, among fragments that stand in for each other. That leaves {plural(rules, 'rule')}."
        changes = partial(_only_in, before, trial.bodies), partial(_only_in, trial.bodies, before)
        return LearnerMove(
            "substitute", text, rules, trial.cost, trial.log_likelihood, None, self._best[1], *changes
        )


def _only_in(bodies: Bodies, others: Bodies, most: int) -> list[Rule]:
    known = {(name, body.atoms) for name, options in others.items() for body in options}
    found = [(name, body) for name, own in bodies.items() for body in own if (name, body.atoms) not in known]
    return [body.as_rule(name) for name, body in sorted(found, key=lambda rule: -rule[1].uses)[:most]]


def _tried(graphs: list[Hypergraph], copies: Values, simplicity: float, bodies: Bodies) -> _Trial:
    """If the proposed rules are too slow to parse all the graphs, those that are kept parse them again."""
    selection = _Selection(graphs, copies, simplicity, bodies)
    first = selection.trial()
    if selection.parsed_all or not first.bodies:
        return first
    second = _Selection(graphs, copies, simplicity, first.bodies).trial()
    return second._replace(work=first.work + second.work)


class _Selection:
    """Parses once with all the proposed rules. A rule is then deleted by giving it no weight."""

    def __init__(self, graphs: list[Hypergraph], copies: Values, simplicity: float, bodies: Bodies) -> None:
        self._copies, self._simplicity = copies, simplicity
        self._rules = [(name, body) for name, options in bodies.items() for body in options]
        self._lefts = np.arange(len(bodies)).repeat(list(map(len, bodies.values())))
        self._costs = np.array([RULE_NATS + ATOM_NATS * len(body.atoms) for _, body in self._rules])
        self._floors = np.array([-_MISSED_NATS - ATOM_NATS * len(graph.edges) for graph in graphs])
        parser = Parser(as_grammar(bodies, graphs[0].directed), graphs, 2 * _TRIAL_BUDGET, _PLAINLY)
        self._forest = parser.parse(graphs, pace=[_TRIAL_BUDGET] * len(graphs))
        self._roots = np.zeros(len(graphs), dtype=np.intp)
        self._roots[: len(self._forest)] = self._forest.roots
        self.parsed_all = len(self._forest) == len(graphs)
        units = 10 * len(self._forest.circuit.steps) if self.parsed_all else _TRIAL_BUDGET
        self._work = 5e5 * (len(self._rules) + len(graphs)) + _PARSER_NANOSECONDS * min(units, _TRIAL_BUDGET)

    def _shared(self, counts: Values) -> Values:
        return counts / np.maximum(np.bincount(self._lefts, counts), 1e-300)[self._lefts]

    def _fit(self, counts: Values, iterations: int, sparsity: float = 0) -> tuple[Values, Values]:
        """EM's counts and log-probabilities. ``sparsity`` starves the rules that are used less than that."""
        forest = self._forest
        for _ in range(iterations):
            weighed = forest.weigh(
                self._shared(counts * counts / (counts + sparsity) if sparsity else counts)
            )
            logs = np.where(self._roots > 0, weighed.logs(self._roots), -np.inf)
            amounts = self._copies * np.exp(logs - np.logaddexp(logs, self._floors - 100))
            uses = weighed.outside(self._roots, amounts).counts
            counts = np.bincount(forest.shape_rules, uses, len(counts) + 1)[:-1].astype(float)
            counts[counts < 1e-3] = 0
            self._work += 100_000 + 20 * len(forest.circuit.steps)
        return counts, logs

    def _length(self, counts: Values, logs: Values) -> float:
        return float(
            self._simplicity * self._costs @ (counts > 0) - self._copies @ np.logaddexp(logs, self._floors)
        )

    def _replaced(self, rule: int, others: Values) -> Iterator[tuple[Values, Values]]:
        """With the shorter rule that best does its work, since EM prefers specific rules to general ones."""
        shorter = (others == 0) & (self._lefts == self._lefts[rule]) & (self._costs < self._costs[rule])
        if shorter.any():
            uses = self._fit(others + shorter, 2)[0] * shorter
            yield self._fit(others + uses * (np.arange(len(uses)) == uses.argmax()), 4)

    def trial(self) -> _Trial:
        counts, logs = self._fit(self._fit(self._fit(1 / self._costs, 10)[0], 15, sparsity=2)[0], 3)
        for rule in np.argsort(counts, kind="stable").tolist():
            if counts[rule]:
                others = counts * (np.arange(len(counts)) != rule)
                options = [(counts, logs), self._fit(others, 4), *self._replaced(rule, others)]
                counts, logs = min(options, key=lambda option: self._length(*option))
        counts, logs = self._fit(counts, 5)
        kept: dict[str, list[RuleBody]] = {}
        for (name, body), weight, uses in zip(self._rules, self._shared(counts), counts, strict=True):
            if uses:
                kept.setdefault(name, []).append(body._replace(weight=float(weight), uses=float(uses)))
        log_likelihood = float(self._copies @ np.logaddexp(logs, self._floors))
        cost = float(self._costs @ (counts > 0))
        length = self._length(counts, logs) if kept else math.inf
        return _Trial(kept, cost, log_likelihood, logs, length, self._work)
