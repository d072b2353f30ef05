"""Turns a learner's rules into a result: a readable grammar, with its fallback and its log-likelihood.

While the search goes on, a result is a *draft*, whose figures are the learner's own. The winner is
*confirmed*: the ordinary parser reads the graphs with it, and its weights are refitted.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np

from core.grammar.distributions import Number
from core.grammar.em import EMOptions, EStep, ExpectedCounts, Vector, em_steps
from core.grammar.induction.bodies import Bodies
from core.grammar.induction.counting.blocks import Blocks
from core.grammar.induction.counting.learner import Counted, counted
from core.grammar.induction.declarations import chosen_numbers, helpful_sizes
from core.grammar.induction.inputs import SearchInputs
from core.grammar.induction.judging import TOLERATED_MISSES, graph_sizes
from core.grammar.induction.options import InductionOptions, Meter, Stopped
from core.grammar.induction.presenting import (
    HEADING,
    is_fallback,
    named_by_labels,
    presented,
    with_ending,
    with_fallback,
)
from core.grammar.induction.results import Compact, Induced
from core.grammar.induction.shards import ParsedShards, parsed
from core.grammar.induction.tidying import tidied
from core.grammar.observations import factors, observe
from core.grammar.rules import Grammar
from core.grammar.training_record import with_training_record
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural
from core.parallel import Jobs

_FALLBACK_SHARES = 0.01, 0.25
"""The least and the most of the start symbol's weight that a fallback gets."""
_COMPACT_BUDGET, _COUNTED_BUDGET, _VALIDATION_BUDGET = 1_000_000, 200_000, 500_000
"""The parser's budgets, each for all the graphs."""
_MOST_CONFIRMED = 2e6
"""A counted grammar is confirmed only if its rules times the data's labels and edges are no more."""
_REFIT = EMOptions(iterations=10, tolerance=0.01, prior=0.01)
_UNFINISHED = "before it had finished"


class Finisher:
    """``left_out`` has the reason for each graph that no learner can use."""

    def __init__(
        self,
        inputs: SearchInputs,
        left_out: Mapping[int, str],
        options: InductionOptions,
        seed: int,
        meter: Meter,
        jobs: Jobs,
    ) -> None:
        self._inputs, self._left_out, self._fallback = inputs, left_out, options.fallback
        self._seed, self._meter, self._jobs = seed, meter, jobs
        self._used = [graph for index, graph in enumerate(inputs.originals) if index not in left_out]
        self._heading = f"{HEADING} {plural(len(self._used), 'graph')}"
        self._numbers: tuple[Number, ...] = ()

    def counted_draft(self, found: Counted, description_length: float) -> Induced:
        """It comes first, and settles the ``number`` lines for all later drafts."""
        inputs, heading = self._inputs, f"{self._heading}, by counting."
        grammar, places = presented(
            found.bodies, inputs.directed, heading, found.notes, found.derivations.values()
        )
        self._numbers = chosen_numbers(grammar, self._used, inputs.numbers)
        counts = np.bincount(places, found.counts, len(places)).tolist()
        grammar = with_training_record(self._declared(grammar), self._used, counts)
        return Induced(
            log_likelihood=self._total(grammar, found.log_probabilities()),
            graphs_scored=len(self._used),
            exact=False,
            description_length=description_length,
            method="counting",
            left_out=self._left_out,
            _source=cache(partial(with_ending, grammar, _UNFINISHED)),
            derivations={index: [places[rule] for rule in own] for index, own in found.derivations.items()},
        )

    def compact_draft(self, compact: Compact, description_length: float) -> Induced:
        """Its grammar is written out only if it is asked for."""
        share = self._share(compact, missed=False)
        logs = [log + math.log1p(-share) for log in compact.log_probabilities.values() if log > -math.inf]
        return Induced(
            log_likelihood=math.fsum(logs),
            graphs_scored=len(logs),
            exact=False,
            description_length=description_length,
            method=compact.method,
            left_out=self._left_out,
            _source=cache(lambda: with_ending(self._written(compact, share), _UNFINISHED)),
        )

    def confirmed(self, draft: Induced, compact: Compact | None) -> Induced:
        """``compact`` is what the draft was made of, unless it was counted. Raises ``Stopped``."""
        self._watch()
        graphs = self._inputs.graphs
        if compact:
            return self._with_logs(draft, *self._confirmed_compact(compact))
        if len(draft.grammar.rules) * sum(len(graph.edges) for graph in graphs) > _MOST_CONFIRMED:
            return draft
        logs = self._parsed(draft.grammar, graphs, _COUNTED_BUDGET).log_probabilities()
        return self._with_logs(draft, draft.grammar, logs) if len(logs) == len(graphs) else draft

    def validation_log_likelihood(self, grammar: Grammar) -> float | None:
        """Scaled up from the graphs that there is work for, by their sizes."""
        if graphs := self._inputs.validation:
            with suppress(Stopped):
                logs = self._parsed(grammar, graphs, _VALIDATION_BUDGET).log_probabilities()
                if logs := _possible(logs):
                    sizes = graph_sizes(graphs)
                    return math.fsum(logs.values()) * float(sizes.sum() / sizes[list(logs)].sum())
        return None

    def _confirmed_compact(self, compact: Compact) -> tuple[Grammar, dict[int, float]]:
        """The parser may find a graph that the learner did not look at, and that needs a fallback."""
        count, everything = len(self._inputs.graphs), [*self._inputs.graphs, *self._inputs.validation]
        share = self._share(compact, missed=False)
        while True:
            grammar = self._written(compact, share)
            found = self._parsed(grammar, everything, _COMPACT_BUDGET)
            logs = found.log_probabilities()
            needed = self._share(compact, missed=-math.inf in logs.values())
            if share >= needed:
                break
            share = needed
        expect = _e_step(found, count)
        if not share and len(logs) == len(everything):  # EM would take a fallback's weight away.
            *_, last = em_steps(grammar.rules_alone, expect, _REFIT)
            grammar = grammar.with_weights(last.weights)
        logs = {at: log for at, log in found.log_probabilities(grammar.weights).items() if at < count}
        counts = expect(np.array(grammar.weights)).counts * len(self._used) / max(len(logs), 1)
        counts[list(map(is_fallback, grammar.rules))] = 0
        declared = grammar if compact.keep else self._declared(grammar)
        return with_training_record(declared, self._used, counts.tolist()), logs

    def _share(self, compact: Compact, missed: bool) -> float:
        """The fallback's."""
        wanted = self._fallback
        if wanted is None:
            missed |= bool(compact.beyond) or -math.inf in compact.log_probabilities.values()
            wanted = missed or compact.missed > TOLERATED_MISSES
        return round(float(np.clip(compact.missed, *_FALLBACK_SHARES)), 3) if wanted else 0

    def _written(self, compact: Compact, share: float) -> Grammar:
        directed = self._inputs.directed
        bodies = named_by_labels(tidied(compact.bodies(), directed, compact.keep), compact.keep)
        if share:
            bodies = with_fallback(bodies, self._small_rules, share)
        grammar, _ = presented(bodies, directed, f"{self._heading}, by {compact.method}.")
        made = {label for label, _ in grammar.terminals}
        return replace(grammar, numbers=tuple(number for number in self._numbers if number.label in made))

    @cached_property
    def _small_rules(self) -> Bodies:
        found = counted(Blocks(self._inputs.graphs, whole=False), seed=self._seed)
        return tidied(found.bodies, self._inputs.directed, movable_start=False)

    def _declared(self, grammar: Grammar) -> Grammar:
        sizes = helpful_sizes(grammar, [graph.node_count for graph in self._inputs.graphs])
        return replace(grammar, sizes=sizes, numbers=grammar.numbers or self._numbers)

    def _total(self, grammar: Grammar, logs: Mapping[int, float]) -> float:
        """Of training graphs, from their log-probabilities under the rules alone."""
        _, seen = observe(grammar, [self._inputs.originals[index] for index in logs])
        return math.fsum(logs.values()) + math.fsum(map(sum, factors(grammar, seen)))

    def _with_logs(self, draft: Induced, grammar: Grammar, logs: Mapping[int, float]) -> Induced:
        logs = _possible(logs)
        total = self._total(grammar, logs)
        return replace(draft, log_likelihood=total, graphs_scored=len(logs), exact=True, _source=grammar)

    def _parsed(self, grammar: Grammar, graphs: Sequence[Hypergraph], budget: int) -> ParsedShards:
        return parsed(grammar, graphs, budget, self._jobs, self._watch)

    def _watch(self) -> None:
        if self._meter.seconds_left < 0:
            raise Stopped("time limit")


def _possible(logs: Mapping[int, float]) -> dict[int, float]:
    return {index: log for index, log in logs.items() if log > -math.inf}


def _e_step(found: ParsedShards, training_count: int) -> EStep:
    """Over the training graphs, which come first."""
    e_steps, done = [], 0
    for forest in found.forests:
        own = np.array(found.graphs[done : done + len(forest)]) < training_count
        e_steps.append(forest.e_step(graphs=np.flatnonzero(own)))
        done += len(forest)

    def expect(weights: Vector) -> ExpectedCounts:
        totals, counts, lost = zip(*(step(weights) for step in e_steps), strict=True)
        return ExpectedCounts(sum(totals), np.sum(counts, axis=0), sum(lost))

    return expect
