"""The whole search: read the graphs, share the work among the views, and check the winner exactly."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from core.errors import InputError
from core.grammar.forest import failures
from core.grammar.induction.checking import checked
from core.grammar.induction.climbing import GAIN, Climber
from core.grammar.induction.fitting import Fitted, Fitter, OutOfTime
from core.grammar.induction.given import given_view
from core.grammar.induction.model import Model
from core.grammar.induction.moves import Move
from core.grammar.induction.narration import narrate
from core.grammar.induction.options import InductionOptions
from core.grammar.induction.packing import UNDERIVED, Numbers, PackedForest
from core.grammar.induction.presenting import without_fallback
from core.grammar.induction.results import Draft, Induced, InductionStep
from core.grammar.induction.starts import plain_model
from core.grammar.induction.views import Corpus, View
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural

_MISS = 8.0
"""The nats that a missed graph costs, on top of its cost under the fallback."""
_FIRST_WORK = 1.5e9
_TOLERATED_MISSES = 0.005
"""The fallback is added if more than this share of new graphs is expected to need it."""


class Search:
    def __init__(
        self,
        graphs: Sequence[Hypergraph],
        validation: Sequence[Hypergraph],
        start: Grammar | None,
        options: InductionOptions,
        elapsed: Callable[[], float],
    ) -> None:
        self._options, self._elapsed = options, elapsed
        if not graphs:
            raise InputError("there are no graphs to learn from")
        self._directed = graphs[0].directed
        self._corpus = Corpus([*graphs, *validation], len(graphs))
        if any(graph.directed != self._directed for graph in self._corpus.graphs):
            raise InputError(
                "some graphs are directed and some are not. `graftwork convert --undirected` makes them all alike"
            )
        if start:
            start.require_defined()
            failures.require_same_direction(start, graphs)
        self._start = start and without_fallback(start)
        self._random = np.random.default_rng(options.seed)
        self._fitter = Fitter(options.simplicity, lambda: False)
        self._fallback: Fitted | None = None
        self._attempt = 0

    def _past(self, share: float) -> Callable[[], bool]:
        return lambda: self._elapsed() > share * self._options.seconds

    def steps(self) -> Iterator[InductionStep]:
        views = self._read()
        view = views[0]
        first = self._fitter.fit(view.given, view.training, 1) if view.given else self._fallback
        assert first is not None
        self._crown(view, replace(first, forest=view.training))
        yield (step := self._step(view, Move("start", first.model, self._champion), "Read the graphs."))
        seconds = self._options.seconds
        self._fitter.expired = self._past(1 - min(0.1, 4 / seconds) if seconds else 0)
        climbers = [Climber(view, self._fitter, self._random) for view in views]
        try:
            for step in self._explore(climbers):
                yield step
            ending = "More tries stopped helping"
        except OutOfTime:
            ending = "Time is up"
        self._fitter.expired = lambda: False
        best = self._check()
        text = f"{ending}. The best grammar has {plural(len(best.grammar.rules), 'rule')}."
        last = self._step(self._leader, Move("finish", self._champion.model, self._champion), text)
        yield replace(last, best=best)

    def _read(self) -> list[View]:
        corpus, start = self._corpus, self._start
        floors = -5.0 * corpus.sizes
        views = []
        if peeled := corpus.peeled(self._random, self._past(0.15 if start else 0.3)):
            plain = plain_model(peeled.training, peeled.vocabulary)
            self._fallback = self._fitter.fit(plain, peeled.training, 20)
            for forest in (peeled.training, peeled.validation):
                logs = self._fitter.log_probabilities(self._fallback.model, forest)
                floors[forest.graphs] = np.where(logs > -np.inf, logs, floors[forest.graphs])
            views.append(peeled)
        given = start and given_view(start, corpus, corpus.read, self._past(0.5))
        if given:
            derived = given.training.graphs[given.training.roots != UNDERIVED].tolist()
            beyond = [corpus.left_out.pop(index) for index in derived if index in corpus.left_out]
            if beyond or len(derived) == len(given.training.graphs):
                views.clear()
        if views and (halved := corpus.halved(self._past(0.7 if start else 0.45))):
            views.append(halved)
        views = [given, *views] if given else views
        if not views:
            raise InputError(
                f"there is nothing to learn from, since every graph is left out (graph 1: {corpus.left_out[0]})"
            )
        self._floors = floors
        self._common = np.ones(len(corpus.graphs), dtype=bool)
        for view in views:
            held = [forest.graphs[forest.whole] for forest in (view.training, view.validation)]
            self._common &= np.isin(np.arange(len(corpus.graphs)), np.concatenate(held))
        self._usable = np.zeros(len(corpus.graphs), dtype=bool)
        self._usable[corpus.read] = True
        self._usable[list(corpus.left_out)] = False
        return [view.with_floors(floors - _MISS) for view in views]

    def _explore(self, climbers: list[Climber]) -> Iterator[InductionStep]:
        """Each view has two tries. After that the one that leads has most of them."""
        idle, shortest = 0, math.inf
        for self._attempt in count(1):
            leader = next(climber for climber in climbers if climber.view is self._leader)
            trailing = [climber for climber in climbers if climber is not leader]
            spent = {climber: climber.work for climber in climbers}
            if self._attempt <= 2 * len(climbers):
                climber = climbers[(self._attempt - 1) % len(climbers)]
            else:
                climber = min(climbers, key=lambda c: spent[c] * (self._handicap(c) if c in trailing else 1))
            for move in climber.attempt(max(_FIRST_WORK, climber.work / 2) if trailing else math.inf):
                if move.after is climber.best and move.after is not self._champion:
                    own = climber.view is self._leader and self._champion.model is not self._first_model
                    if own or self._description_length(move.after) < self._description_length(self._champion):
                        self._crown(climber.view, move.after)
                yield self._step(climber.view, move, narrate(move, climber.view.description))
            length = self._description_length(self._champion)
            idle = 0 if length < shortest - 2 * GAIN else idle + 1
            shortest = min(length, shortest)
            if idle >= self._options.patience:
                return

    def _handicap(self, climber: Climber) -> float:
        """A view that is far behind gets less work."""
        if climber.best is None:
            return 1
        behind = self._description_length(climber.best) / max(self._description_length(self._champion), 1) - 1
        return 1.5 + min(10, 100 * max(behind, 0))

    def _scaled(self, logs: Numbers, forest: PackedForest, everything: slice) -> float:
        """A log-likelihood of all usable graphs, from those that every view has."""
        sizes = self._corpus.sizes
        counted = forest.whole & self._common[forest.graphs]
        if not counted.any():
            counted = forest.whole
        scale = sizes[everything][self._usable[everything]].sum() / sizes[forest.graphs[counted]].sum()
        return float(scale * np.logaddexp(logs, forest.floors)[counted].sum())

    def _log_likelihood(self, fitted: Fitted) -> float:
        return self._scaled(fitted.log_probabilities, fitted.forest, slice(self._corpus.training_count))

    def _description_length(self, fitted: Fitted) -> float:
        return self._options.simplicity * fitted.model.length - self._log_likelihood(fitted)

    def _held_out(self, model: Model, view: View) -> Numbers:
        # Its own fitter, so that watching validation graphs does not change how the work is shared.
        return Fitter(0, lambda: False).log_probabilities(model, view.validation)

    def _crown(self, view: View, fitted: Fitted, *, missed: bool = False) -> None:
        corpus, logs, forest = self._corpus, fitted.log_probabilities, view.training
        if not self._attempt:
            self._first_model = fitted.model
        self._leader, self._champion = view, fitted
        graphs, logs = forest.graphs[forest.whole], logs[forest.whole]
        lost = int((logs < self._floors[graphs] - _MISS).sum())
        # Good and Turing: new graphs need unseen rules about as often as old ones needed a rule seen once.
        expected = (lost + (fitted.model.counts < 1.5).sum() * (len(graphs) > 1)) / len(graphs)
        held_out_lost = np.isinf(self._held_out(fitted.model, view)) & (
            view.validation.floors > -5.0 * corpus.sizes[view.validation.graphs] - _MISS
        )
        needed = missed or np.isinf(logs).any() or held_out_lost.any() or expected > _TOLERATED_MISSES
        wanted = needed if self._options.fallback is None else self._options.fallback
        heading = f"# Induced from {plural(int(self._usable[: corpus.training_count].sum()), 'graph')}."
        keep = frozenset(self._start.ranks if self._start and view.given else ())
        self._draft = Draft(fitted.model, self._directed, heading, keep)
        if wanted and self._fallback and fitted.model is not self._fallback.model:
            share = round(float(np.clip(expected, 0.005, 0.25)), 3)
            self._draft = replace(self._draft, fallback=self._fallback.model, fallback_share=share)
            spare = np.where(np.isin(graphs, self._fallback.forest.graphs), self._floors[graphs], -np.inf)
            logs = np.logaddexp(logs + math.log1p(-share), spare + math.log(share))
        self._best = Induced(
            log_likelihood=float(logs[logs > -np.inf].sum()),
            graphs_scored=int((logs > -np.inf).sum()),
            exact=False,
            description_length=self._description_length(fitted),
            left_out={
                index: why for index, why in sorted(corpus.left_out.items()) if index < corpus.training_count
            },
            unread=corpus.training_count - sum(index < corpus.training_count for index in corpus.read),
            _source=self._draft,
        )

    def _step(self, view: View, move: Move, text: str) -> InductionStep:
        fitted, validation = move.after, None
        if len(view.validation.graphs):
            held_out = slice(self._corpus.training_count, None)
            validation = self._scaled(self._held_out(fitted.model, view), view.validation, held_out)
        return InductionStep(
            action=move.action,
            text=text,
            attempt=self._attempt,
            seconds=self._elapsed(),
            working_rules=len(fitted.model),
            description_length=self._description_length(fitted),
            log_likelihood=self._log_likelihood(fitted),
            validation_log_likelihood=validation,
            best=self._best,
            _before=move.before,
            _after=fitted.model,
        )

    def _check(self) -> Induced:
        """Parse with the exact parser, if there is time. It may meet graphs that the search's forest lacked."""
        corpus = self._corpus
        graphs = [
            graph
            for index, graph in enumerate(corpus.graphs[: corpus.training_count])
            if index not in corpus.left_out
        ]

        def check() -> Induced:
            return checked(
                self._best,
                graphs,
                lambda: self._options.seconds - self._elapsed(),
                refit=not self._draft.fallback,
            )

        best = check()
        if best.exact and best.graphs_scored < len(graphs) and not self._draft.fallback:
            self._crown(self._leader, self._champion, missed=True)
            if self._draft.fallback:
                return check()
        return best
