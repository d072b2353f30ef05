"""The whole search: which learner has its turn, and when to stop.

Counting comes first, and gives the grammar to beat. Splitting has two tries, and substituting has its turn.
Splitting then goes on until it is far behind, or its tries stop helping.
"""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from core.errors import InputError
from core.grammar.induction.counting.blocks import Blocks
from core.grammar.induction.counting.learner import counted
from core.grammar.induction.finishing import Finisher
from core.grammar.induction.inputs import SearchInputs
from core.grammar.induction.judging import Judge
from core.grammar.induction.options import InductionOptions, Meter, Stopped
from core.grammar.induction.presenting import is_induced, with_ending, without_fallback
from core.grammar.induction.results import Action, Compact, InductionStep, LearnerMove
from core.grammar.induction.splitting.search import Splitter
from core.grammar.induction.substituting.learner import substitutions
from core.grammar.rules import Grammar, Rule
from core.numbers import plural
from core.parallel import Jobs
from core.progress import Progress

_FIRST_TRIES = 2
_FAR_BEHIND = {2: 1.15, 4: 1.04}
"""From so many tries on, splitting is given up if its description is so many times as long as the best."""
_PATIENCE_IF_FITTING = 5
"""Enough if substituting has a grammar that fits. Splitting's may fit and still have rules to spare."""
_WORK, _WORK_IF_FITTING = 22, 7
"""Substituting's units. It needs fewer to find a shorter form of a grammar that fits."""
_PROGRESS_NATS = 1.0


class Contest:
    """``elapsed`` gives the seconds since the start. ``progress`` follows the counting."""

    def __init__(
        self,
        inputs: SearchInputs,
        options: InductionOptions,
        elapsed: Callable[[], float],
        jobs: Jobs,
        progress: Progress,
    ) -> None:
        self._inputs, self._options, self._jobs, self._progress = inputs, options, jobs, progress
        self._meter = Meter(options, elapsed)
        self._seed = random.getrandbits(32) if options.seed is None else options.seed
        self._split_best: Compact | None = None
        self._substituted_best: Compact | None = None
        self._attempt = self._last_helpful_attempt = self._splitting_tries = 0

    def steps(self) -> Iterator[InductionStep]:
        counting = self._count()
        splitter, limit = None, None
        try:
            if self._inputs.start:
                splitter = self._splitter()
            if splitter and splitter.stays_with_start:
                self._judge.shortest = math.inf
            else:
                yield counting
            splitter = splitter or self._splitter()
            tries = splitter.tries()
            yield from self._split(islice(tries, _FIRST_TRIES))
            if not splitter.stays_with_start:
                yield from self._substitute()
            yield from self._split(tries)
        except Stopped as stop:
            limit = str(stop)
        yield self._finish(limit, counting)

    def _count(self) -> InductionStep:
        inputs, options, progress = self._inputs, self._options, self._progress
        blocks = Blocks(inputs.graphs, lambda done, total: progress(done // 4, total))
        if not blocks.trees:
            raise InputError(f"every graph is left out (graph 1: {blocks.left_out[0]})")
        found = counted(
            blocks,
            simplicity=options.simplicity,
            fallback=options.fallback is not False,
            seed=self._seed,
            progress=lambda done, total: progress((total + 3 * done) // 8, total // 2),
        )
        self._judge = Judge(inputs.graphs, found.held_out, options.simplicity)
        self._finisher = Finisher(inputs, blocks.left_out, options, self._seed, self._meter, self._jobs)
        self._best = self._finisher.counted_draft(found, self._judge.counted_length)
        grammar = self._best.grammar
        text = f"Counted {plural(len(grammar.rules), 'rule')} in the graphs. This is the grammar to beat."
        figures = math.fsum(found.held_out.values()), self._finisher.validation_log_likelihood(grammar)
        step = self._step("count", text, len(grammar.rules), *figures)
        return replace(step, _added=partial(_most_used, grammar, self._best.derivations))

    def _splitter(self) -> Splitter:
        _, graphs, validation, start, _ = self._inputs
        own, draw = bool(start and not is_induced(start)), np.random.default_rng(self._seed)
        given = start and without_fallback(start)
        return Splitter(graphs, validation, given, own, self._options, self._meter, draw)

    def _split(self, tries: Iterator[Iterable[LearnerMove]]) -> Iterator[InductionStep]:
        while not self._has_split_enough() and (moves := next(tries, None)):
            self._attempt += 1
            self._splitting_tries += 1
            for move in moves:
                self._split_best = move.best
                yield self._judged(move)

    def _has_split_enough(self) -> bool:
        judge, best = self._judge, self._split_best
        if not best:
            return False
        behind = judge.length(best) / judge.to_beat(best)
        if any(self._splitting_tries >= tries and behind > most for tries, most in _FAR_BEHIND.items()):
            return True
        return self._attempt - self._last_helpful_attempt >= _PATIENCE_IF_FITTING and judge.fits(
            self._substituted_best
        )

    def _substitute(self) -> Iterator[InductionStep]:
        graphs, simplicity, judge = self._inputs.graphs, self._options.simplicity, self._judge
        work = _WORK_IF_FITTING if judge.fits(judge.leader) else _WORK
        for move in substitutions(graphs, judge.frequencies, simplicity, self._meter, self._jobs, work):
            self._attempt += 1
            self._substituted_best = move.best
            yield self._judged(move)

    def _judged(self, move: LearnerMove) -> InductionStep:
        judge, before = self._judge, self._judge.shortest
        if judge.offer(move.best):
            self._best = self._finisher.compact_draft(move.best, judge.shortest)
            if judge.shortest < before - _PROGRESS_NATS:
                self._last_helpful_attempt = self._attempt
        log_likelihood = judge.scaled(move.log_likelihood, move.best)
        step = self._step(
            move.action, move.text, move.working_rules, log_likelihood, move.validation_log_likelihood
        )
        length = self._options.simplicity * move.cost - log_likelihood
        return replace(step, description_length=length, _removed=move.removed, _added=move.added)

    def _step(
        self, action: Action, text: str, rules: int, log_likelihood: float, validation: float | None
    ) -> InductionStep:
        spent = self._attempt, self._meter.spent, self._meter.elapsed()
        length = self._best.description_length
        return InductionStep(action, text, *spent, rules, length, log_likelihood, validation, self._best)

    def _finish(self, limit: str | None, counting: InductionStep) -> InductionStep:
        compact = self._judge.leader
        try:
            self._best = self._finisher.confirmed(self._best, compact)
        except Stopped as stop:
            limit = str(stop)
        grammar = with_ending(self._best.grammar, limit and f"by its {limit}")
        self._best = replace(self._best, _source=grammar, converged=not limit)
        text = f"The search was cut short by its {limit}." if limit else "More tries stopped helping."
        text += f" The best grammar has {plural(len(grammar.rules), 'rule')}, found by {self._best.method}."
        if self._inputs.start and not (compact and compact.keep):
            text += " It is a new one, which describes the graphs better than the given grammar does."
        if compact:
            log_likelihood = self._judge.scaled(compact.log_likelihood, compact)
            figures = log_likelihood, self._finisher.validation_log_likelihood(grammar)
        else:
            figures = counting.log_likelihood, counting.validation_log_likelihood
        return self._step("finish", text, len(grammar.rules), *figures)


def _most_used(grammar: Grammar, derivations: Mapping[int, Sequence[int]], most: int) -> list[Rule]:
    """Those that make the most labels and edges of the data."""
    uses = Counter(rule for own in derivations.values() for rule in own)
    ranked = sorted(uses, key=lambda rule: -uses[rule] * len(grammar.rules[rule].terminals))
    return [grammar.rules[rule] for rule in ranked[:most]]
