"""Reads the graphs, and shares the tries among the views."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from core.grammar.induction.options import InductionOptions, Meter
from core.grammar.induction.results import LearnerMove
from core.grammar.induction.splitting.climbing import GAIN, Climber
from core.grammar.induction.splitting.fitting import Fitted, Fitter
from core.grammar.induction.splitting.given import given_view
from core.grammar.induction.splitting.moves import SearchMove
from core.grammar.induction.splitting.narration import narrate
from core.grammar.induction.splitting.packing import UNDERIVED
from core.grammar.induction.splitting.standings import Standings
from core.grammar.induction.splitting.starts import plain_model
from core.grammar.induction.splitting.views import DataView, Examples
from core.grammar.induction.splitting.writing import only_in
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph

MOST_GIVEN_RULES = 5_000

_MISS = 8.0
"""The nats that a missed graph costs, on top of its cost under the plainest grammar."""
_NATS_PER_PART = 5.0
"""The cost of each node, label and edge of a graph that the plainest grammar misses too."""
_FIRST_WORK = 1.5e9


class Splitter:
    """It ``stays_with_start`` if that is the user's ``own`` grammar and derives the graphs."""

    def __init__(
        self,
        graphs: Sequence[Hypergraph],
        validation: Sequence[Hypergraph],
        start: Grammar | None,
        own: bool,
        options: InductionOptions,
        meter: Meter,
        random: np.random.Generator,
    ) -> None:
        self._options, self._random = options, random
        self._examples = examples = Examples([*graphs, *validation], len(graphs))
        self._fitter = fitter = Fitter(options.simplicity, meter)
        peeled = examples.peeled(random, meter.spend)
        floors = -_NATS_PER_PART * examples.sizes
        plain = (
            fitter.fit(plain_model(peeled.training, peeled.vocabulary), peeled.training, 20)
            if peeled
            else None
        )
        if peeled and plain:
            for forest in (peeled.training, peeled.validation):
                logs = Fitter(0).log_probabilities(plain.model, forest)
                floors[forest.graphs] = np.where(logs > -np.inf, logs, floors[forest.graphs])
        floors -= _MISS * max(1, options.simplicity)
        given = start and given_view(start, examples, meter.spend)
        self.stays_with_start = bool(given and self._derives_all(given) and own)
        if self.stays_with_start:
            peeled = None
        halved = peeled and examples.halved(meter.spend)
        self._views = [view.with_floors(floors) for view in (given, peeled, halved) if view]
        if self._views:
            first = self._first(self._views[0], plain)
            self._standings = Standings(examples, self._views, first, options.simplicity)

    def _first(self, view: DataView, plain: Fitted | None) -> Fitted:
        if view.given:
            fitted = self._fitter.fit(view.given, view.training.unfloored, 1)
            return self._fitter.fit(fitted.model, view.training, 1)
        assert plain
        return self._fitter.weigh(plain.model, view.training)

    def _derives_all(self, given: DataView) -> bool:
        derived = given.training.graphs[given.training.roots != UNDERIVED].tolist()
        for index in derived:
            self._examples.left_out.pop(index, None)
        return len(derived) == len(given.training.graphs)

    def tries(self) -> Iterator[Iterator[LearnerMove]]:
        """Each view has two tries. After that the one that leads has most of the work."""
        climbers = [Climber(view, self._fitter, self._random) for view in self._views]
        done, idle, shortest = 0, 0, math.inf
        while climbers and idle < self._options.patience:
            if done < 2 * len(climbers):
                climber = climbers[done % len(climbers)]
            else:
                climber = min(climbers, key=lambda climber: climber.work * self._handicap(climber))
            yield self._try(climber, first=not done)
            length, done = self._standings.shortest, done + 1
            idle = 0 if length < shortest - 2 * GAIN else idle + 1
            shortest = min(length, shortest)

    def _try(self, climber: Climber, first: bool) -> Iterator[LearnerMove]:
        standings, view = self._standings, climber.view
        if first and view.given:
            champion = standings.champion
            yield self._report(view, SearchMove("start", champion.model, champion), "Read the given grammar.")
        for move in climber.attempt(max(_FIRST_WORK, climber.work / 2)):
            if move.action == "keep" and move.after is climber.best:
                standings.offer(view, move.after)
            else:
                standings.glimpse(view, move.after)
            yield self._report(view, move, narrate(move, view.description))

    def _handicap(self, climber: Climber) -> float:
        standings = self._standings
        if climber.best is None or climber.view is standings.leader:
            return 1
        behind = standings.description_length(climber.best) / max(standings.shortest, 1) - 1
        return 1.5 + min(10, 100 * max(behind, 0))

    def _report(self, view: DataView, move: SearchMove, text: str) -> LearnerMove:
        standings, model = self._standings, move.after.model
        return LearnerMove(
            move.action,
            text,
            len(model),
            model.length,
            standings.log_likelihood(move.after),
            standings.validation_log_likelihood(model, view),
            standings.best,
            partial(only_in, move.before, model),
            partial(only_in, model, move.before),
        )
