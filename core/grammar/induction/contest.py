"""The whole search: count large rules, then let the compact learners try to do better.

All are judged by a description length in nats. For a compact grammar it is the cost of its rules, times the
simplicity, plus the graphs' −log-likelihood. A counted grammar has a rule for much of what it saw, so each
graph is charged what it would cost had it not been seen. Its rules cost a flat sum, which is what makes a
grammar of some twenty rules win if it fits as well.
"""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice

import numpy as np

from core.errors import InputError
from core.grammar.em import EMOptions, ExpectedCounts, Vector, em_steps
from core.grammar.forest import failures
from core.grammar.induction.bodies import Bodies
from core.grammar.induction.counting.blocks import Blocks
from core.grammar.induction.counting.learner import counted
from core.grammar.induction.finishing import chosen_numbers, helpful_sizes, parsed, with_unknown_labels
from core.grammar.induction.options import InductionOptions, Meter, Stopped
from core.grammar.induction.presenting import (
    HEADING,
    is_induced,
    named_by_labels,
    presented,
    with_fallback,
    without_fallback,
)
from core.grammar.induction.results import Action, Compact, Induced, InductionStep, Report
from core.grammar.induction.splitting.search import MOST_GIVEN_RULES, Splitter
from core.grammar.induction.substituting.learner import substitutions
from core.grammar.induction.tidying import tidied
from core.grammar.observations import as_parsed, factors, observe
from core.grammar.rules import Grammar, Rule
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural
from core.parallel import Jobs
from core.progress import Progress

_COUNTED_NATS = 400
_CLEAR_WIN = 0.95
_FAR_BEHIND, _TRIES_BEHIND = 1.04, 4
"""Splitting is given up if its description is still so many times as long after so many tries."""
_MOST_RESUMED_RULES = 300
"""A larger induced grammar is not refined: counting makes it again."""
_FALLBACK_COST = 1.5
"""How many times as much a graph costs under the fallback as under the counted grammar."""
_TOLERATED_MISSES = 0.002
_FALLBACK_SHARES = 0.01, 0.25
_CHECKING_WORK, _VALIDATING_WORK, _MOST_CHECKED = 1_000_000, 500_000, 2e6
_REFIT = EMOptions(iterations=10, tolerance=0.01, prior=0.01)
_UNFINISHED = "# The search was cut short"


class Contest:
    """``elapsed`` gives the seconds since the start. ``progress`` follows the counting."""

    def __init__(
        self,
        graphs: Sequence[Hypergraph],
        validation: Sequence[Hypergraph],
        start: Grammar | None,
        options: InductionOptions,
        elapsed: Callable[[], float],
        jobs: Jobs,
        progress: Progress,
    ) -> None:
        if not graphs:
            raise InputError("there are no graphs to learn from")
        self._directed = graphs[0].directed
        if any(graph.directed != self._directed for graph in (*graphs, *validation)):
            raise InputError(
                "some graphs are directed and some are not. `graftwork convert --undirected` makes them alike"
            )
        self._number_names = options.numbers
        if start:
            start.require_defined()
            failures.require_same_direction(start, graphs)
            self._number_names = self._number_names or sorted({number.attribute for number in start.numbers})
            start = (
                None if is_induced(start) and len(start.rules) > _MOST_RESUMED_RULES else start.rules_alone
            )
        if start and len(start.rules) > MOST_GIVEN_RULES:
            raise InputError(f"a grammar to refine may have {MOST_GIVEN_RULES:,} rules at most")
        if start and not is_induced(start):
            structures = [as_parsed(start, graph) for graph in (*graphs, *validation)]
        else:
            structures = with_unknown_labels([*graphs, *validation], len(graphs))
        self._given, self._graphs, self._validation = (
            graphs,
            structures[: len(graphs)],
            structures[len(graphs) :],
        )
        self._start, self._options, self._jobs, self._progress = start, options, jobs, progress
        self._meter = Meter(options, elapsed)
        self._seed = random.Random(options.seed).getrandbits(32) if options.seed is None else options.seed
        self._best: Induced
        self._compact: Compact | None = None
        self._split_best: Compact | None = None
        self._attempt = 0
        self._sizes = np.array([1 + graph.node_count + len(graph.edges) for graph in graphs])

    def steps(self) -> Iterator[InductionStep]:
        counting = self._count()
        splitter, limit = None, None
        try:
            if self._start:
                splitter = self._splitter()
            if splitter and splitter.stays_with_start:
                self._best = replace(self._best, description_length=math.inf)
            else:
                yield counting
            splitter = splitter or self._splitter()
            tries = splitter.tries()
            yield from self._split(islice(tries, _TRIES_BEHIND))
            if not splitter.stays_with_start:
                yield from self._substitute()
            if not self._is_far_behind():
                yield from self._split(tries, until=self._is_far_behind)
        except Stopped as stop:
            limit = str(stop)
        yield self._finish(limit)

    def _count(self) -> InductionStep:
        options, progress = self._options, self._progress
        blocks = Blocks(self._graphs, lambda done, total: progress(done // 4, total))
        self._left_out, used = blocks.left_out, list(blocks.trees)
        if not used:
            raise InputError(f"every graph is left out (graph 1: {blocks.left_out[0]})")
        found = counted(
            blocks,
            simplicity=options.simplicity,
            fallback=options.fallback is not False,
            seed=self._seed,
            progress=lambda done, total: progress((total + 3 * done) // 8, total // 2),
        )
        self._heading = f"{HEADING} {plural(len(used), 'graph')}"
        grammar, places = presented(
            found.bodies,
            self._directed,
            f"{self._heading}, by counting.",
            found.notes,
            found.derivations.values(),
        )
        self._numbers = chosen_numbers(grammar, [self._given[index] for index in used], self._number_names)
        grammar = self._declared(grammar)
        self._held_out = found.held_out
        held_out = math.fsum(found.held_out.values())
        self._best = self._counted = Induced(
            log_likelihood=self._total(grammar, found.log_probabilities()),
            graphs_scored=len(used),
            exact=False,
            description_length=options.simplicity * _COUNTED_NATS - held_out,
            method="counting",
            left_out=self._left_out,
            _source=cache(partial(_noted, grammar, "before it had finished")),
            derivations={index: [places[rule] for rule in own] for index, own in found.derivations.items()},
        )
        text = f"Counted {plural(len(grammar.rules), 'rule')} in the graphs. This is the grammar to beat."
        self._counting = self._plain_step(
            "count", text, len(grammar.rules), held_out, self._validated(grammar)
        )
        return replace(self._counting, _added=partial(_most_used, grammar, self._counted.derivations))

    def _splitter(self) -> Splitter:
        start = self._start and without_fallback(self._start)
        closed = bool(self._start and not is_induced(self._start))
        random = np.random.default_rng(self._seed)
        return Splitter(self._graphs, self._validation, start, closed, self._options, self._meter, random)

    def _split(
        self, tries: Iterator[Iterator[Report]], until: Callable[[], bool] = lambda: False
    ) -> Iterator[InductionStep]:
        for reports in tries:
            self._attempt += 1
            for report in reports:
                self._split_best = report.best
                yield self._step(report)
            if until():
                break

    def _is_far_behind(self) -> bool:
        best = self._split_best
        return not best or self._length(best) > _FAR_BEHIND * self._to_beat(best)

    def _substitute(self) -> Iterator[InductionStep]:
        """It is slow, and not needed if a short grammar has been found that misses nothing and fits."""
        best = self._compact
        known = best.log_probabilities if best and not best.missed and best.cost < _COUNTED_NATS else {}
        for report in substitutions(self._graphs, known, self._options.simplicity, self._meter, self._jobs):
            self._attempt += 1
            yield self._step(report)

    def _scaled(self, log_likelihood: float, compact: Compact) -> float:
        """To all the graphs, by their sizes. Those that are left to a fallback cost more than counting's."""
        beyond = [index for index in compact.beyond if index in self._held_out]
        within = self._sizes[list(self._held_out)].sum() - self._sizes[beyond].sum()
        scale = within / self._sizes[list(compact.standing_for)].sum()
        return float(scale * log_likelihood) + _FALLBACK_COST * math.fsum(
            self._held_out[at] - 1 for at in beyond
        )

    def _length(self, compact: Compact) -> float:
        return self._options.simplicity * compact.cost - self._scaled(compact.log_likelihood, compact)

    def _to_beat(self, compact: Compact) -> float:
        """A grammar with many rare rules is no simpler than a counted one, and its samples are worse."""
        handicapped = not self._compact and compact.missed > _TOLERATED_MISSES
        return self._best.description_length * (_CLEAR_WIN if handicapped else 1)

    def _step(self, report: Report) -> InductionStep:
        compact = report.best
        if compact is not self._compact and self._length(compact) < self._to_beat(compact):
            self._compact = compact
            self._best = self._drafted(compact, self._share(compact, missed=False))
        log_likelihood = self._scaled(report.log_likelihood, compact)
        step = self._plain_step(
            report.action, report.text, report.working_rules, log_likelihood, report.validation_log_likelihood
        )
        length = self._options.simplicity * report.cost - log_likelihood
        return replace(step, description_length=length, _removed=report.removed, _added=report.added)

    def _plain_step(
        self, action: Action, text: str, rules: int, log_likelihood: float, validation: float | None
    ) -> InductionStep:
        spent = self._attempt, self._meter.spent, self._meter.elapsed()
        length = self._best.description_length
        return InductionStep(action, text, *spent, rules, length, log_likelihood, validation, self._best)

    def _share(self, compact: Compact, missed: bool) -> float:
        """The fallback's."""
        wanted = self._options.fallback
        if wanted is None:
            missed |= bool(compact.beyond) or -math.inf in compact.log_probabilities.values()
            wanted = missed or compact.missed > _TOLERATED_MISSES
        return round(float(np.clip(compact.missed, *_FALLBACK_SHARES)), 3) if wanted else 0

    def _drafted(self, compact: Compact, share: float) -> Induced:
        logs = [log + math.log1p(-share) for log in compact.log_probabilities.values() if log > -math.inf]
        return Induced(
            log_likelihood=math.fsum(logs),
            graphs_scored=len(logs),
            exact=False,
            description_length=self._length(compact),
            method=compact.method,
            left_out=self._left_out,
            _source=cache(lambda: _noted(self._written(compact, share), "before it had finished")),
        )

    def _written(self, compact: Compact, share: float) -> Grammar:
        bodies = named_by_labels(tidied(compact.bodies(), self._directed, compact.keep), compact.keep)
        if share:
            bodies = with_fallback(bodies, self._small_rules, share)
        grammar, _ = presented(bodies, self._directed, f"{self._heading}, by {compact.method}.")
        made = {label for label, _ in grammar.terminals}
        return replace(grammar, numbers=tuple(number for number in self._numbers if number.label in made))

    @cached_property
    def _small_rules(self) -> Bodies:
        return tidied(
            counted(Blocks(self._graphs, whole=False), seed=self._seed).bodies,
            self._directed,
            movable_start=False,
        )

    def _declared(self, grammar: Grammar) -> Grammar:
        sizes = helpful_sizes(grammar, [graph.node_count for graph in self._graphs])
        return replace(grammar, sizes=sizes, numbers=grammar.numbers or self._numbers)

    def _total(self, grammar: Grammar, logs: Mapping[int, float]) -> float:
        """Of training graphs, from their log-probabilities under the rules alone."""
        _, seen = observe(grammar, [self._given[index] for index in logs])
        return math.fsum(logs.values()) + math.fsum(map(sum, factors(grammar, seen)))

    def _watch(self) -> None:
        if self._meter.seconds_left < 0:
            raise Stopped("time limit")

    def _validated(self, grammar: Grammar) -> float | None:
        """Scaled up from the graphs that there is work for, by their sizes."""
        if not self._validation:
            return None
        sizes = [1 + graph.node_count + len(graph.edges) for graph in self._validation]
        with suppress(Stopped):
            logs = parsed(
                grammar, self._validation, _VALIDATING_WORK, self._jobs, self._watch
            ).log_probabilities()
            if logs := {index: log for index, log in logs.items() if log > -math.inf}:
                return math.fsum(logs.values()) * sum(sizes) / sum(sizes[index] for index in logs)
        return None

    def _finish(self, limit: str | None) -> InductionStep:
        try:
            self._watch()
            self._best = self._checked(self._compact) if self._compact else self._checked_counts()
        except Stopped as stop:
            limit = str(stop)
        if not self._compact:
            self._best = replace(self._best, description_length=self._counted.description_length)
        grammar = _noted(self._best.grammar, limit and f"by its {limit}")
        self._best = replace(self._best, _source=grammar, converged=not limit)
        text = f"The search was cut short by its {limit}." if limit else "More tries stopped helping."
        text += f" The best grammar has {plural(len(grammar.rules), 'rule')}, found by {self._best.method}."
        if self._start and not (self._compact and self._compact.keep):
            text += " It is a new one, which describes the graphs better than the given grammar does."
        if compact := self._compact:
            figures = self._scaled(compact.log_likelihood, compact), self._validated(grammar)
        else:
            figures = self._counting.log_likelihood, self._counting.validation_log_likelihood
        return self._plain_step("finish", text, len(grammar.rules), *figures)

    def _checked_counts(self) -> Induced:
        best = self._best
        if len(best.grammar.rules) * sum(len(graph.edges) for graph in self._graphs) > _MOST_CHECKED:
            return best
        logs = parsed(
            best.grammar, self._graphs, _CHECKING_WORK // 5, self._jobs, self._watch
        ).log_probabilities()
        return self._with_logs(best, best.grammar, logs) if len(logs) == len(self._graphs) else best

    def _checked(self, compact: Compact) -> Induced:
        """The parser may find a graph that the learner did not look at, and that needs a fallback."""
        share = self._share(compact, missed=False)
        while True:
            grammar = self._written(compact, share)
            everything = [*self._graphs, *self._validation]
            found = parsed(grammar, everything, _CHECKING_WORK, self._jobs, self._watch)
            needed = self._share(compact, missed=-math.inf in found.log_probabilities().values())
            if share >= needed:
                break
            share = needed
        if not share:  # EM would take the fallback's weight away.
            chosen, done = [], 0
            for forest in found.forests:
                own = np.array(found.graphs[done : done + len(forest)]) < len(self._graphs)
                chosen.append(forest.e_step(graphs=np.flatnonzero(own)))
                done += len(forest)

            def expect(weights: Vector) -> ExpectedCounts:
                totals, counts, lost = zip(*(step(weights) for step in chosen), strict=True)
                return ExpectedCounts(sum(totals), np.sum(counts, axis=0), sum(lost))

            if len(found.log_probabilities()) == len(everything):
                *_, last = em_steps(grammar.rules_alone, expect, _REFIT)
                grammar = grammar.with_weights(last.weights)
        logs = found.log_probabilities(grammar.weights)
        logs = {index: log for index, log in logs.items() if index < len(self._graphs)}
        declared = grammar if compact.keep else self._declared(grammar)
        return self._with_logs(self._drafted(compact, share), declared, logs)

    def _with_logs(self, best: Induced, grammar: Grammar, logs: Mapping[int, float]) -> Induced:
        possible = {index: log for index, log in logs.items() if log > -math.inf}
        total = self._total(grammar, possible)
        return replace(best, log_likelihood=total, graphs_scored=len(possible), exact=True, _source=grammar)


def _most_used(grammar: Grammar, derivations: Mapping[int, Sequence[int]], most: int) -> list[Rule]:
    """Those that make the most labels and edges of the data."""
    uses = Counter(rule for own in derivations.values() for rule in own)
    ranked = sorted(uses, key=lambda rule: -uses[rule] * len(grammar.rules[rule].terminals))
    return [grammar.rules[rule] for rule in ranked[:most]]


def _noted(grammar: Grammar, cut_short: str | None) -> Grammar:
    """With a line under the heading that says how the search was cut short, or without one."""
    first, *others = grammar.rules
    heading, *lines = (line for line in first.lines_above if not line.startswith(_UNFINISHED))
    note = [f"{_UNFINISHED} {cut_short}, so a better grammar may exist."] if cut_short else []
    return replace(grammar, rules=(replace(first, lines_above=(heading, *note, *lines)), *others))
