"""Compares grammars that were fitted on different forests, and keeps the best."""

from __future__ import annotations

from functools import partial

import numpy as np

from core.grammar.induction.results import Compact, expected_misses
from core.grammar.induction.splitting.fitting import Fitted, Fitter
from core.grammar.induction.splitting.model import Model
from core.grammar.induction.splitting.terms import TOO_LARGE
from core.grammar.induction.splitting.views import DataView, Examples
from core.grammar.induction.splitting.writing import bodies_of


class Standings:
    """``champion`` is the best working grammar, ``leader`` its view, and ``shortest`` its description."""

    def __init__(self, examples: Examples, views: list[DataView], first: Fitted, simplicity: float) -> None:
        self._examples, self._simplicity = examples, simplicity
        # Its own fitter, so that watching validation graphs changes nothing in the search.
        self._watcher = Fitter(0)
        everyone = np.arange(len(examples.graphs))
        self._usable = np.isin(everyone, examples.read) & ~np.isin(everyone, list(examples.left_out))
        self._training = everyone < examples.training_count
        self._common = self._usable & self._training
        for view in views:
            self._common &= np.isin(everyone, view.training.graphs[view.training.whole])
        if not self._common.any():
            self._common = self._usable & self._training
        self._settled = False
        self._crown(views[0], first)

    def offer(self, view: DataView, fitted: Fitted) -> None:
        """Take a view's new best. Across views, only the graphs that all of them hold are compared."""
        improves_leader = view is self.leader and self._settled
        if improves_leader or self.description_length(fitted) < self.shortest:
            self._crown(view, fitted)
            self._settled = True

    def glimpse(self, view: DataView, fitted: Fitted) -> None:
        """Until some round has ended, an unsimplified grammar is better to hand out than the first one."""
        complete = np.array_equal(fitted.forest.graphs, view.training.graphs) and view.small is view.training
        if not self._settled and complete and self.description_length(fitted) < self.shortest:
            self._crown(view, fitted)

    def description_length(self, fitted: Fitted) -> float:
        return self._simplicity * fitted.model.length - self.log_likelihood(fitted)

    def log_likelihood(self, fitted: Fitted) -> float:
        """Of all the training graphs. Those that its forest lacks are taken to fare as the others do."""
        forest, sizes = fitted.forest, self._examples.sizes
        counted = forest.whole & self._common[forest.graphs]
        own = np.logaddexp(fitted.log_probabilities, forest.floors)[counted].sum()
        reference = self._reference[forest.graphs[counted]].sum()
        scale = sizes[self._usable & self._training].sum() / sizes[self._common].sum()
        return float(scale * (own * self._reference[self._common].sum() / reference if reference else own))

    def validation_log_likelihood(self, model: Model, view: DataView) -> float | None:
        forest, sizes = view.validation, self._examples.sizes
        if not len(forest.graphs):
            return None
        scale = sizes[self._usable & ~self._training].sum() / sizes[forest.graphs].sum()
        return scale * self._watcher.log_likelihood(model.layout, model.weights, forest)

    def _crown(self, view: DataView, fitted: Fitted) -> None:
        self.leader, self.champion = view, fitted
        examples, forest, model = self._examples, fitted.forest, fitted.model
        graphs, logs = forest.graphs[forest.whole], fitted.log_probabilities[forest.whole]
        self._reference = np.zeros(len(examples.graphs))
        self._reference[graphs] = np.logaddexp(logs, forest.floors[forest.whole])
        self.shortest = self.description_length(fitted)
        lost = int((logs < forest.floors[forest.whole]).sum())
        self.best = Compact(
            method="splitting",
            bodies=partial(bodies_of, model),
            cost=model.length,
            log_probabilities=dict(zip(graphs.tolist(), logs.tolist(), strict=True)),
            log_likelihood=self.log_likelihood(fitted),
            standing_for=np.flatnonzero(self._usable & self._training).tolist(),
            missed=expected_misses(model.counts[model.weights < 1].tolist(), lost, len(graphs)),
            keep=frozenset(view.given_names),
            beyond=[
                index
                for index, why in examples.left_out.items()
                if why != TOO_LARGE and self._training[index]
            ],
        )
