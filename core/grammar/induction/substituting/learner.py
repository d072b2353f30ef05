"""Chooses bases one at a time by a beam search, and revises the rules that each good choice gives."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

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
_TRIED, _BEAM, _MOST_BASES = 24, 2, 4
_MOST_MISSED, _NEW_BASES = 8, 4
"""A revision learns from so many missed graphs, and tries so many new nonterminals."""
_MOST_REVISIONS, _LEAP_NATS = 6, 30.0
"""Bases are wrong if they need more revisions, or gain less in one while the rules list the data."""
_RARE_USES, _DOUBT_NATS = 12, 8.0
"""A rule with so few uses is generalised even if that lengthens the description by so much."""
_FEW_STARTS = 2
_PROGRESS_NATS = 1.0


def substitutions(
    graphs: Sequence[Hypergraph],
    frequencies: Frequencies,
    simplicity: float,
    meter: Meter,
    jobs: Jobs,
    work: float,
) -> Iterator[LearnerMove]:
    """A move for each choice of bases, and each revision. There is none if too few graphs recur.

    No round begins after so many units of ``work``, which leaves some for splitting.
    """
    groups = [group for group in frequencies.classes if _has_no_lone_node(graphs[group[0]])]
    small = [group for group in groups if len(graphs[group[0]].edges) <= _LARGEST]
    meter.spend(200_000 * frequencies.total)
    if len(small) > 1 and sum(len(group) - 1 for group in small) >= _REPEATED * frequencies.total:
        labelled = all(_is_labelled(graphs[group[0]]) for group in small)
        trials = _Trials(Fragmenter(labelled), simplicity, meter, jobs, work)
        few, many = (
            [_Example(graphs[group[0]], group) for group in own]
            for own in (small[:_MOST_GRAPHS], groups[:_MOST_REVISED_GRAPHS])
        )
        revisions = _Revisions(trials, many, frequencies)
        with processes_kept(jobs):
            for ranks, cutting in zip(_RANKS, _CUTTING_WORK, strict=True):
                if trials.may_go_on() and not revisions.is_complete():
                    for text, bodies in _BeamSearch(trials, few, ranks, cutting).choices(
                        revisions.is_complete
                    ):
                        yield from revisions.moves(text, bodies)
                        if revisions.fits():
                            return


def _has_no_lone_node(graph: Hypergraph) -> bool:
    return 0 < graph.node_count == len({node for _, nodes in graph.edges for node in nodes})


def _is_labelled(graph: Hypergraph) -> bool:
    return graph.node_count == len({nodes for _, nodes in graph.edges if len(nodes) == 1})


class _Example(NamedTuple):
    """A graph, and the ``indices`` of its copies in the data."""

    graph: Hypergraph
    indices: Sequence[int]

    @property
    def hardness(self) -> float:
        """A guess at the parser's work for each copy. It grows fastest with the edges at one node."""
        degrees = Counter(node for _, nodes in self.graph.edges for node in nodes)
        return sum(degree**3 for degree in degrees.values()) / len(self.indices)


class _Trials:
    """Tries proposed rules, and pays for that work and the ``fragmenter``'s."""

    def __init__(
        self, fragmenter: Fragmenter, simplicity: float, meter: Meter, jobs: Jobs, work: float
    ) -> None:
        self.simplicity, self.fragmenter = simplicity, fragmenter
        self._meter, self._jobs, self._last_start = meter, jobs, meter.spent + work

    def may_go_on(self) -> bool:
        return self._meter.spent <= self._last_start

    def charge(self, more: float = 0) -> float:
        work, self.fragmenter.work = self.fragmenter.work + more, 0
        self._meter.spend(work)
        return work

    def run(self, proposals: list[Bodies], examples: list[_Example], budget: int) -> list[Selected]:
        graphs, copies = [each.graph for each in examples], np.array([len(each.indices) for each in examples])
        select, results = partial(selected, graphs, copies, self.simplicity, budget), []
        for result in ordered_map(select, proposals, self._jobs if len(proposals) > 1 else 1):
            self.charge(result.work)
            results.append(result)
        return results


class _BeamSearch:
    """Over bases of these ``ranks``, from as many of the graphs as can be cut up with that ``work``."""

    def __init__(self, trials: _Trials, examples: list[_Example], ranks: Sequence[int], work: float) -> None:
        substitutes, spent = Substitutes(trials.fragmenter), 0.0
        for graph, indices in examples:
            if spent + 100_000 * math.perm(graph.node_count, max(ranks)) > work:
                break
            substitutes.add(graph, len(indices), ranks)
            spent += trials.charge()
        self._trials, self._examples = trials, examples
        self._proposer = Proposer(trials.fragmenter, substitutes)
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
        proposals = [self._proposer.rules(distinct[key]) for key in fresh]
        results = self._trials.run(proposals, self._examples, _BEAM_BUDGET)
        self._results.update(zip(fresh, results, strict=True))
        return sorted(distinct.values(), key=self._length)


class _Revisions:
    """Improves each grammar that it is given, and keeps the best."""

    def __init__(self, trials: _Trials, examples: list[_Example], frequencies: Frequencies) -> None:
        self._trials, self._frequencies, self._directed = trials, frequencies, examples[0].graph.directed
        self._examples = sorted(examples, key=lambda example: example.hardness)
        self._reviser = Reviser(trials.fragmenter, self._directed)
        self._factoriser = Factoriser(trials.fragmenter, self._directed)
        self._best: tuple[Selected, Compact] | None = None

    def is_complete(self) -> bool:
        """Whether new graphs are unlikely to be missed, and the rules do not just list the data."""
        if not self._best:
            return False
        result, compact = self._best
        return not compact.missed and not _lists_the_data(result)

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
        for _ in range(_MOST_REVISIONS):
            if not (revision := self._revision(current)):
                break
            before, (text, current) = current, revision
            yield self._move(text, before.bodies, current)
            if _lists_the_data(current) and not self._is_better(current, before, -_LEAP_NATS):
                break
        if self._best and self._best[0] is current and self.is_complete():
            yield from self._generalised(current)

    def _revision(self, current: Selected) -> tuple[str, Selected] | None:
        """The first that helps."""
        for text, proposal in self._proposals(current) if self._trials.may_go_on() else ():
            if self._is_better(found := self._tried(proposal), current):
                return text, found
        return None

    def _generalised(self, current: Selected) -> Iterator[LearnerMove]:
        """The graphs that are easy to parse favour bases, so a rare rule gets the benefit of the doubt."""
        while current.parsed < len(self._examples):
            options = map(self._tried, self._reviser.generalised(current.bodies, _RARE_USES))
            if not (
                found := next((each for each in options if self._is_better(each, current, _DOUBT_NATS)), None)
            ):
                return
            self._best = None
            yield self._move("Put a nonterminal in the place of its base.", current.bodies, found)
            current = found

    def _missed(self, result: Selected) -> list[Hypergraph]:
        return [self._examples[at].graph for at in np.flatnonzero(result.logs[: result.parsed] == -np.inf)]

    def _proposals(self, current: Selected) -> Iterator[tuple[str, Bodies]]:
        bodies = current.bodies
        revised = partial(self._reviser.rules, bodies, self._missed(current)[:_MOST_MISSED])
        yield "Wrote rare rules and missed graphs with the help of the other rules.", revised()
        for base in self._factoriser.bases(bodies)[:_NEW_BASES]:
            yield "Made a nonterminal of what sets similar rules apart.", revised(base)

    def _tried(self, proposal: Bodies) -> Selected:
        """A nonterminal with one rule is inlined, since it only hides its atoms from the other rules."""
        (result,) = self._trials.run([proposal], self._examples, _REVISION_BUDGET)
        if not result.bodies:
            return result
        keep = [name for name, options in result.bodies.items() if len(options) > 1]
        bodies = tidied(result.bodies, self._directed, keep, movable_start=False)
        cost = sum(rule_nats(body) for options in bodies.values() for body in options)
        return result._replace(bodies=bodies, cost=cost)

    def _is_better(self, one: Selected, other: Selected, allowance: float = -_PROGRESS_NATS) -> bool:
        """On the graphs that both have parsed. A grammar that is much slower to parse is no better."""
        simplicity, graphs = self._trials.simplicity, min(one.parsed, other.parsed)
        shorter = one.length(simplicity, graphs) < other.length(simplicity, graphs) + allowance
        return shorter and 2 * one.parsed > other.parsed

    def _move(self, text: str, before: Bodies, result: Selected) -> LearnerMove:
        if not self._best or self._is_better(result, self._best[0]):
            self._best = result, self._compact(result)
        (best, compact), bodies = self._best, result.bodies
        rules, total = sum(map(len, bodies.values())), -float(result.nats[: best.parsed].sum())
        text += f" That leaves {plural(rules, 'rule')}."
        changes = partial(_only_in, before, bodies), partial(_only_in, bodies, before)
        return LearnerMove("substitute", text, rules, result.cost, total, None, compact, *changes)

    def _compact(self, result: Selected) -> Compact:
        parsed = zip(self._examples, result.logs[: result.parsed].tolist(), strict=False)
        logs = {at: log for example, log in parsed for at in example.indices}
        uses = [body.uses for options in result.bodies.values() for body in options if len(options) > 1]
        missed = expected_misses(uses, Counter(logs.values())[-math.inf], len(logs))
        total = -float(result.nats[: result.parsed].sum())
        return Compact("substituting", result.bodies.copy, result.cost, logs, total, [*logs], missed)


def _lists_the_data(result: Selected) -> bool:
    """In the start symbol's rules, or with a rule for every other graph."""
    return (
        len(result.bodies[START]) > _FEW_STARTS or 2 * sum(map(len, result.bodies.values())) > result.parsed
    )


def _only_in(bodies: Bodies, others: Bodies, most: int) -> list[Rule]:
    known = {(name, body.atoms) for name, options in others.items() for body in options}
    found = [(name, body) for name, own in bodies.items() for body in own if (name, body.atoms) not in known]
    return [body.as_rule(name) for name, body in sorted(found, key=lambda rule: -rule[1].uses)[:most]]
