"""The whole search: read the graphs, share the work among the views, and check the winner exactly."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.grammar.forest import failures
from core.grammar.induction.checking import checked
from core.grammar.induction.climbing import GAIN, Climber
from core.grammar.induction.fitting import Fitter, OutOfTime
from core.grammar.induction.given import given_view
from core.grammar.induction.moves import Action, Move
from core.grammar.induction.narration import narrate
from core.grammar.induction.options import InductionOptions
from core.grammar.induction.packing import UNDERIVED
from core.grammar.induction.presenting import is_induced, without_fallback
from core.grammar.induction.results import Induced, InductionStep
from core.grammar.induction.standings import Fallback, Standings
from core.grammar.induction.starts import plain_model
from core.grammar.induction.views import Corpus, View
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural

_MISS = 8.0
"""The nats that a missed graph costs, on top of its cost under the fallback."""
_NATS_PER_PART = 5.0
"""The cost of each node, label and edge of a graph that the fallback misses too."""
_MOST_GIVEN_RULES = 5_000
_FIRST_WORK = 1.5e9
_CLOSING_SHARE, _CLOSING_SECONDS = 0.12, 4
"""The lesser of these is kept for tidying and checking."""


class Search:
    """``elapsed`` gives the seconds since the start. Only the cut-offs depend on it."""

    def __init__(
        self,
        graphs: Sequence[Hypergraph],
        validation: Sequence[Hypergraph],
        start: Grammar | None,
        options: InductionOptions,
        elapsed: Callable[[], float],
    ) -> None:
        if not graphs:
            raise InputError("there are no graphs to learn from")
        self._corpus = Corpus([*graphs, *validation], len(graphs))
        if any(graph.directed != graphs[0].directed for graph in self._corpus.graphs):
            raise InputError(
                "some graphs are directed and some are not. `graftwork convert --undirected` makes them alike"
            )
        if start:
            start = start.rules_alone
            start.require_defined()
            if len(start.rules) > _MOST_GIVEN_RULES:
                raise InputError(f"a grammar to refine may have {_MOST_GIVEN_RULES:,} rules at most")
            failures.require_same_direction(start, graphs)
        self._start, self._options, self._elapsed = start, options, elapsed
        self._random = np.random.default_rng(options.seed)
        self._fitter = Fitter(options.simplicity, lambda: False)
        self._attempt = 0

    def steps(self) -> Iterator[InductionStep]:
        views = self._read()
        yield self._step_at_best("start", "Read the graphs. This is the grammar to beat.")
        seconds = self._options.seconds
        self._fitter.expired = self._past(1 - min(_CLOSING_SHARE, _CLOSING_SECONDS / max(seconds, 1)))
        try:
            yield from self._explore([Climber(view, self._fitter, self._random) for view in views])
            ending = "More tries stopped helping"
        except OutOfTime:
            ending = "Time is up"
        best = self._check()
        text = f"{ending}. The best grammar has {plural(len(best.grammar.rules), 'rule')}."
        if self._start and not self._standings.leader.given:
            text += " It is a new one, which describes the graphs better than the given grammar does."
        yield replace(self._step_at_best("finish", text), best=best)

    def _past(self, share: float) -> Callable[[], bool]:
        return lambda: self._elapsed() >= share * self._options.seconds

    def _read(self) -> list[View]:
        corpus, fitter, start = self._corpus, self._fitter, self._start
        peeled = corpus.peeled(self._random, self._past(0.25 if start else 0.45))
        fallback = self._fit_fallback(peeled) if peeled else None
        given = start and given_view(without_fallback(start), corpus, self._past(0.55))
        if start and given and self._stays_with(start, given):
            peeled = None
        halved = peeled and corpus.halved(self._past(0.65 if start else 0.55))
        logs = fallback.log_probabilities if fallback else np.full(len(corpus.graphs), -np.inf)
        floors = np.where(logs > -np.inf, logs, -_NATS_PER_PART * corpus.sizes)
        floors -= _MISS * max(1, self._options.simplicity)
        views = [view.with_floors(floors) for view in (given, peeled, halved) if view]
        if not views:
            reason = corpus.left_out[0]
            raise InputError(f"there is nothing to learn from: every graph is left out (graph 1: {reason})")
        if fallback and not given:
            first = fitter.weigh(fallback.model, views[0].training)
        else:
            assert views[0].given
            first = fitter.fit(views[0].given, views[0].training.unfloored, 1)
            first = fitter.fit(first.model, views[0].training, 1)
        self._standings = Standings(corpus, views, first, fallback, self._options)
        return views

    def _fit_fallback(self, view: View) -> Fallback:
        model = self._fitter.fit(plain_model(view.training, view.vocabulary), view.training, 20).model
        logs = np.full(len(self._corpus.graphs), -np.inf)
        for forest in (view.training, view.validation):
            logs[forest.graphs] = self._fitter.log_probabilities(model, forest)
        return Fallback(model, logs)

    def _stays_with(self, start: Grammar, given: View) -> bool:
        """New grammars compete with the user's only if it misses graphs, or came from a search itself."""
        derived = given.training.graphs[given.training.roots != UNDERIVED].tolist()
        left_out = self._corpus.left_out
        beyond_new_rules = [left_out.pop(index) for index in derived if index in left_out]
        return bool(beyond_new_rules) or (
            len(derived) == len(given.training.graphs) and not is_induced(start)
        )

    def _explore(self, climbers: list[Climber]) -> Iterator[InductionStep]:
        """Each view has two tries. After that the one that leads has most of the work."""
        standings, idle, shortest = self._standings, 0, math.inf
        while idle < self._options.patience:
            if self._attempt < 2 * len(climbers):
                climber = climbers[self._attempt % len(climbers)]
            else:
                climber = min(climbers, key=lambda climber: climber.work * self._handicap(climber))
            self._attempt += 1
            most_work = max(_FIRST_WORK, climber.work / 2) if len(climbers) > 1 else math.inf
            for move in climber.attempt(most_work):
                if move.action == "keep" and move.after is climber.best:
                    standings.offer(climber.view, move.after)
                else:
                    standings.glimpse(climber.view, move.after)
                yield self._step(climber.view, move, narrate(move, climber.view.description))
            length = standings.best.description_length
            idle = 0 if length < shortest - 2 * GAIN else idle + 1
            shortest = min(length, shortest)

    def _handicap(self, climber: Climber) -> float:
        standings = self._standings
        if climber.best is None or climber.view is standings.leader:
            return 1
        behind = standings.description_length(climber.best) / max(standings.best.description_length, 1) - 1
        return 1.5 + min(10, 100 * max(behind, 0))

    def _step(self, view: View, move: Move, text: str) -> InductionStep:
        standings, fitted = self._standings, move.after
        return InductionStep(
            action=move.action,
            text=text,
            attempt=self._attempt,
            seconds=self._elapsed(),
            working_rules=len(fitted.model),
            description_length=standings.description_length(fitted),
            log_likelihood=standings.log_likelihood(fitted),
            validation_log_likelihood=standings.validation_log_likelihood(fitted.model, view),
            best=standings.best,
            _before=move.before,
            _after=fitted.model,
        )

    def _step_at_best(self, action: Action, text: str) -> InductionStep:
        champion = self._standings.champion
        return self._step(self._standings.leader, Move(action, champion.model, champion), text)

    def _check(self) -> Induced:
        """The exact parser may meet graphs that were too large for the winner's forest."""
        corpus, standings = self._corpus, self._standings
        graphs = [
            corpus.graphs[index] for index in range(corpus.training_count) if index not in corpus.left_out
        ]

        def seconds_left() -> float:
            return self._options.seconds - self._elapsed()

        best = checked(standings.best, graphs, seconds_left)
        if best.exact and best.graphs_scored < len(graphs) and standings.insure():
            return checked(standings.best, graphs, seconds_left)
        return best
