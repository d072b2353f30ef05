"""One view's search: tries from fresh starts, each a series of rounds that enrich and then simplify."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from core.grammar.induction.splitting.fitting import Fitted, Fitter
from core.grammar.induction.splitting.model import Model
from core.grammar.induction.splitting.moves import Mover, Moves, SearchMove
from core.grammar.induction.splitting.packing import PackedForest
from core.grammar.induction.splitting.starts import random_model
from core.grammar.induction.splitting.views import DataView

GAIN = 0.5
"""A description must be this many nats shorter to count as progress."""
_LARGE_FOREST = 25_000
_GO_ON = (0, 1, 2)
_PLAN = ((), (), (0, 1), _GO_ON, (), (0,), (), (1,), (), _GO_ON)
"""The groups of extra shapes that each try uses, in turn. Some tries go on from the best so far, with all."""
_PROMISING = 15
"""A try is grown to all the graphs if on the small ones it is within this many nats of the best."""


class Climber:
    """``best`` is the shortest description so far of the view's training graphs."""

    def __init__(self, view: DataView, fitter: Fitter, random: np.random.Generator) -> None:
        self.view, self._fitter, self._random = view, fitter, random
        self._mover = Mover(fitter, random)
        self.best: Fitted | None = None
        self.tries, self.work = 0, 0
        self._limit, self._unfinished = 0.0, False
        self._best_small: Fitted | None = None
        self._grown: list[float] = []
        self._with_extras = cache(view.with_extras)
        self._current = view

    def attempt(self, most_work: float) -> Iterator[SearchMove]:
        """One try. If the last was cut short while it led, this one goes on with it."""
        length, began = self._fitter.length, self._fitter.work
        self._limit = began + most_work
        extras = _PLAN[self.tries % len(_PLAN)]
        if not self._unfinished:
            self.tries += 1
            self._current = self._with_extras(extras)
        view = self._current
        if self._best_small and (self._unfinished or extras is _GO_ON):
            fitted = self._best_small
            yield SearchMove("start", fitted.model, fitted)
        else:
            fitted = yield from (self._from_given(view.given) if view.given else self._fresh())
        fitted = yield from self._climb(fitted, view.small)
        if self._best_small is None or length(fitted) < length(self._best_small):
            self._best_small = fitted
        self._unfinished = self._fitter.work > self._limit and fitted is self._best_small
        new = all(abs(length(fitted) - other) > GAIN for other in self._grown)
        if view.small is not view.training and new and length(fitted) < length(self._best_small) + _PROMISING:
            self._grown.append(length(fitted))
            yield from self._grow(fitted.model)
        self.work += self._fitter.work - began

    def _from_given(self, given: Model) -> Moves:
        forest = self.view.training
        fitted = self._fitter.fit(given, forest.unfloored, 30)
        fitted = self._fitter.fit(fitted.model, forest, 1)
        yield SearchMove("start", given, fitted)
        yield from self._offer(fitted)
        fitted = self._conclude((yield from self._mover.simplify(fitted)), forest)
        yield from self._offer(fitted)
        return fitted

    def _fresh(self) -> Moves:
        """Split well past what is needed, then simplify: EM meets fewer local optima in a roomy grammar."""
        view, random, mover = self._current, self._random, self._mover
        forest = view.distinct if view.distinct and random.random() < 0.6 else view.small
        doublings = int(random.integers(1, 3))
        model = random_model(view.small, view.vocabulary, doublings, random)
        fitted = mover.settle(model, forest)
        yield SearchMove("start", model, fitted)
        hasty = self.tries == 1 and len(forest.steps) > _LARGE_FOREST  # Have something to show soon.
        for _ in range(1 if hasty else 4 - doublings):
            fitted = yield from mover.split(fitted.model, forest, 1)
        fitted = self._conclude((yield from mover.simplify(fitted)), view.small)
        if forest is not view.small:
            fitted = self._conclude((yield from mover.simplify(fitted)), view.small)
        yield from self._offer(fitted)
        return fitted

    def _grow(self, model: Model) -> Iterator[SearchMove]:
        forest = self._current.training
        fitted = self._fitter.fit(model, forest, 3)
        yield SearchMove("grow", model, fitted)
        if (fitted.log_probabilities < forest.floors).any():
            fitted = yield from self._mover.add(fitted.model, forest)
        fitted = self._conclude((yield from self._mover.simplify(fitted)), forest)
        previous = self.best
        yield from self._offer(fitted)
        if previous is None or self._fitter.length(fitted) < self._fitter.length(previous) - GAIN:
            yield from self._climb(fitted, forest, patience=2)

    def _climb(self, fitted: Fitted, forest: PackedForest, patience: int = 3) -> Moves:
        """Larger grammars get more rounds without progress, since a round touches only part of them."""
        length, failures = self._fitter.length, 0
        while failures < patience + len(fitted.model) // 20 and self._fitter.work <= self._limit:
            trial = yield from self._round(fitted.model, forest)
            failures = 0 if length(trial) < length(fitted) - GAIN else failures + 1
            if length(trial) < length(fitted):
                fitted = trial
                yield from self._offer(fitted)
            else:
                yield SearchMove("undo", trial.model, fitted)
        return fitted

    def _round(self, model: Model, forest: PackedForest) -> Moves:
        mover, draw = self._mover, self._random.random()
        if draw < 0.7:
            fitted = yield from mover.split(model, forest, self._random.choice([0.3, 0.6, 1]))
            if draw < 0.15:
                fitted = yield from mover.add(fitted.model, forest)
        else:
            fitted = yield from mover.add(model, forest)
        return self._conclude((yield from mover.simplify(fitted)), forest)

    def _conclude(self, fitted: Fitted, forest: PackedForest) -> Fitted:
        fitted = self._fitter.fit(fitted.model, fitted.forest, 10)
        return self._fitter.fit(fitted.model.renumbered(), forest, 2)

    def _offer(self, fitted: Fitted) -> Iterator[SearchMove]:
        length = self._fitter.length
        complete = fitted.forest is self._current.training
        if complete and (self.best is None or length(fitted) < length(self.best)):
            self.best = fitted
        yield SearchMove("keep", fitted.model, fitted)
