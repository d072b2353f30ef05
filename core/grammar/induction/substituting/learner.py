"""Chooses bases one at a time by a beam search, and revises the rules that each good choice gives."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

import numpy as np

from core.grammar.induction.bodies import Bodies
from core.grammar.induction.judging import Frequencies
from core.grammar.induction.options import Meter
from core.grammar.induction.results import Compact, LearnerMove, expected_misses
from core.grammar.induction.substituting.factoring import Factoriser
from core.grammar.induction.substituting.fragments import Fragmenter, Substitutes
from core.grammar.induction.substituting.proposals import START, Bases, Proposer
from core.grammar.induction.substituting.revising import Reviser
from core.grammar.induction.substituting.selection import Selected, rule_nats, selected
from core.grammar.induction.tidying import tidied
from core.grammar.parsing.fans import QUICK, Policy
from core.grammar.rules import Rule
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural
from core.parallel import Jobs, ordered_map, processes_kept

_LARGEST, _MOST_GRAPHS, _MOST_REVISED_GRAPHS = 45, 80, 300
"""The beam search reads so many graphs of so many labels and edges, and a revision more of any size."""
_BEAM_BUDGET, _REVISION_BUDGET = 25_000, 200_000
"""The parser's, for all the graphs."""
_REPEATED = 0.25
"""Fragments share contexts only where small graphs recur, so this share of the data must be repeats."""
_RANKS, _CUTTING_WORK = ((1, 2), (3,)), (4e9, 1.5e9)
_MOST_WORK = 24
"""No round begins after so many units of work, which leaves some for splitting."""
_TRIED, _BEAM, _MOST_BASES = 24, 2, 4
_MOST_MISSED, _NEW_BASES = 8, 4
"""A revision learns from so many missed graphs, and tries so many new nonterminals."""
_FEW_STARTS = 2
_PROGRESS_NATS = 1.0


def substitutions(
    graphs: Sequence[Hypergraph], frequencies: Frequencies, simplicity: float, meter: Meter, jobs: Jobs
) -> Iterator[LearnerMove]:
    """A move for each choice of bases, and each revision. There is none if too few graphs recur."""
    groups = [group for group in frequencies.classes if _has_no_lone_node(graphs[group[0]])]
    small = [group for group in groups if len(graphs[group[0]].edges) <= _LARGEST]
    meter.spend(200_000 * frequencies.total)
    if len(small) > 1 and sum(len(group) - 1 for group in small) >= _REPEATED * frequencies.total:
        fragmenter = Fragmenter()
        groups.sort(key=lambda group: _hardness(graphs[group[0]]) / len(group))
        few = _Trials(graphs, small[:_MOST_GRAPHS], simplicity, _BEAM_BUDGET, fragmenter, meter, jobs)
        many = _Trials(
            graphs, groups[:_MOST_REVISED_GRAPHS], simplicity, _REVISION_BUDGET, fragmenter, meter, jobs
        )
        revisions = _Revisions(many, frequencies)
        with processes_kept(jobs):
            for ranks, work in zip(_RANKS, _CUTTING_WORK, strict=True):
                if few.may_go_on():
                    for text, bodies in _BeamSearch(few, ranks, work).choices(revisions.is_complete):
                        yield from revisions.moves(text, bodies)
                        if revisions.fits():
                            return
                if revisions.is_complete():
                    return


def _has_no_lone_node(graph: Hypergraph) -> bool:
    return 0 < graph.node_count == len({node for _, nodes in graph.edges for node in nodes})


def _hardness(graph: Hypergraph) -> int:
    """A guess at the parser's work, which grows fastest with the edges at one node."""
    return sum(degree**3 for degree in Counter(node for _, nodes in graph.edges for node in nodes).values())


class _Trials:
    """Tries proposed rules on one graph of each of the ``groups``, and pays for the work."""

    def __init__(
        self,
        graphs: Sequence[Hypergraph],
        groups: list[list[int]],
        simplicity: float,
        budget: int,
        fragmenter: Fragmenter,
        meter: Meter,
        jobs: Jobs,
    ) -> None:
        self.groups, self.fragmenter, self.simplicity = groups, fragmenter, simplicity
        self.graphs, self.copies = [graphs[group[0]] for group in groups], list(map(len, groups))
        self._select = partial(selected, self.graphs, np.array(self.copies), simplicity, budget)
        self._meter, self._jobs, self._last_start = meter, jobs, meter.spent + _MOST_WORK

    def may_go_on(self) -> bool:
        return self._meter.spent <= self._last_start

    def charge(self) -> int:
        work, self.fragmenter.work = self.fragmenter.work, 0
        self._meter.spend(work)
        return work

    def run(self, proposals: list[Bodies]) -> list[Selected]:
        self.charge()
        results = []
        for result in ordered_map(self._select, proposals, self._jobs):
            self._meter.spend(result.work)
            results.append(result)
        return results


class _BeamSearch:
    """Over bases of these ``ranks``, from as many of the graphs as can be cut up with that ``work``."""

    def __init__(self, trials: _Trials, ranks: Sequence[int], work: float) -> None:
        substitutes, spent = Substitutes(trials.fragmenter), 0
        for graph, copies in zip(trials.graphs, trials.copies, strict=True):
            if spent + 100_000 * math.perm(graph.node_count, max(ranks)) > work:
                break
            substitutes.add(graph, copies, ranks)
            spent += trials.charge()
        self._trials, self._proposer = trials, Proposer(trials.fragmenter, substitutes)
        self._results: dict[frozenset[Hashable], Selected] = {}

    def choices(self, is_complete: Callable[[], bool]) -> Iterator[tuple[str, Bodies]]:
        """Each choice of bases that is better than all before it, in words and as rules."""
        beam: list[Bases] = [()]
        bases, shortest = beam[0], math.inf
        while len(beam[0]) < _MOST_BASES and (beam := self._additions(beam)[:_BEAM]):
            if self._length(beam[0]) < shortest - _PROGRESS_NATS:
                bases, shortest = beam[0], self._length(beam[0])
                yield f"Found {plural(len(bases), 'nonterminal')}", self._results[frozenset(bases)].bodies
            elif len(beam[0]) > len(bases) + 1 or is_complete():
                break

    def _length(self, bases: Bases) -> float:
        return self._results[frozenset(bases)].length(self._trials.simplicity)

    def _additions(self, beam: list[Bases]) -> list[Bases]:
        """Ways to add a base to each, the best first. Half promise most alone, and half with the others."""
        found, proposer = [], self._proposer
        for bases in beam if self._trials.may_go_on() else ():
            options = [(*bases, base) for base in proposer.candidates if base not in bases]
            count = _TRIED // (2 * len(beam))
            found += options[:count] + sorted(options, key=lambda option: -proposer.promise(option))[:count]
        return self._ranked(found)

    def _ranked(self, options: list[Bases]) -> list[Bases]:
        distinct = {frozenset[Hashable](option): option for option in options}
        fresh = [key for key in distinct if key not in self._results]
        results = self._trials.run([self._proposer.rules(distinct[key]) for key in fresh])
        self._results.update(zip(fresh, results, strict=True))
        return sorted(distinct.values(), key=self._length)


class _Revisions:
    """Improves each grammar that it is given, and keeps the best."""

    def __init__(self, trials: _Trials, frequencies: Frequencies) -> None:
        self._trials, self._frequencies, self._directed = trials, frequencies, trials.graphs[0].directed
        self._reviser = Reviser(trials.fragmenter, self._directed)
        self._factoriser = Factoriser(trials.fragmenter, self._directed)
        self._best: tuple[Selected, Compact] | None = None

    def is_complete(self) -> bool:
        """Whether new graphs are unlikely to be missed, and the start symbol does not just list the data."""
        if not self._best:
            return False
        result, compact = self._best
        return not compact.missed and len(result.bodies[START]) <= _FEW_STARTS

    def fits(self) -> bool:
        return bool(
            self._best
            and self.is_complete()
            and self._frequencies.agree_with(self._best[1].log_probabilities)
        )

    def moves(self, text: str, bodies: Bodies) -> Iterator[LearnerMove]:
        current = self._tried(bodies)
        if not current.bodies:
            return
        yield self._move(f"{text}, among fragments that stand in for each other.", {}, current)
        while self._trials.may_go_on():
            for text, proposal in self._proposals(current):
                if self._is_better(found := self._tried(proposal), current):
                    yield self._move(text, current.bodies, found)
                    current = found
                    break
            else:
                break

    def _proposals(self, current: Selected) -> Iterator[tuple[str, Bodies]]:
        bodies, graphs = current.bodies, self._trials.graphs
        missed = [
            graphs[at] for at in np.flatnonzero(current.logs[: current.parsed] == -np.inf)[:_MOST_MISSED]
        ]
        revised = partial(self._reviser.rules, bodies, missed)
        yield "Wrote rare rules and missed graphs with the help of the other rules.", revised()
        for base in self._factoriser.bases(bodies)[:_NEW_BASES]:
            yield "Made a nonterminal of what sets similar rules apart.", revised(base)

    def _tried(self, proposal: Bodies) -> Selected:
        """A nonterminal with one rule is inlined, since it only hides its atoms from the other rules."""
        (result,) = self._trials.run([proposal])
        if not result.bodies:
            return result
        keep = [name for name, options in result.bodies.items() if len(options) > 1]
        bodies = tidied(result.bodies, self._directed, keep, movable_start=False)
        cost = sum(rule_nats(body) for options in bodies.values() for body in options)
        return result._replace(bodies=bodies, cost=cost)

    def _is_better(self, one: Selected, other: Selected) -> bool:
        """On the graphs that both have parsed. A grammar that is much slower to parse is no better."""
        simplicity, graphs = self._trials.simplicity, min(one.parsed, other.parsed)
        shorter = one.length(simplicity, graphs) < other.length(simplicity, graphs) - _PROGRESS_NATS
        return shorter and 2 * one.parsed > other.parsed

    def _move(self, text: str, before: Bodies, result: Selected) -> LearnerMove:
        bodies = result.bodies
        if not self._best or self._is_better(result, self._best[0]):
            by_group = zip(self._trials.groups, result.logs[: result.parsed].tolist(), strict=False)
            logs = {at: log for group, log in by_group for at in group}
            uses = [body.uses for options in bodies.values() for body in options if len(options) > 1]
            missed = expected_misses(uses, Counter(logs.values())[-math.inf], len(logs))
            total = -float(result.nats[: result.parsed].sum())
            self._best = (
                result,
                Compact("substituting", bodies.copy, result.cost, logs, total, [*logs], missed),
            )
        best, compact = self._best
        rules, total = sum(map(len, bodies.values())), -float(result.nats[: best.parsed].sum())
        text += f" That leaves {plural(rules, 'rule')}."
        changes = partial(_only_in, before, bodies), partial(_only_in, bodies, before)
        return LearnerMove("substitute", text, rules, result.cost, total, None, compact, *changes)


def _only_in(bodies: Bodies, others: Bodies, most: int) -> list[Rule]:
    known = {(name, body.atoms) for name, options in others.items() for body in options}
    found = [(name, body) for name, own in bodies.items() for body in own if (name, body.atoms) not in known]
    return [body.as_rule(name) for name, body in sorted(found, key=lambda rule: -rule[1].uses)[:most]]
