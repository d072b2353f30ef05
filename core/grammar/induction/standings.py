"""Compares grammars that were fitted on different forests, and keeps the best."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from core.grammar.induction.fitting import Fitted, Fitter
from core.grammar.induction.model import Model
from core.grammar.induction.options import InductionOptions
from core.grammar.induction.packing import Numbers
from core.grammar.induction.presenting import HEADING
from core.grammar.induction.results import Draft, Induced
from core.grammar.induction.views import Corpus, View
from core.numbers import plural

_TOLERATED_MISSES = 0.002
"""The fallback is added if more than this share of new graphs is expected to need it."""
_FALLBACK_SHARES = 0.01, 0.25


@dataclass(frozen=True)
class Fallback:
    """The plainest grammar of the data. ``log_probabilities`` is by graph, and minus infinity if unknown."""

    model: Model
    log_probabilities: Numbers


class Standings:
    """``champion`` is the best working grammar, ``leader`` its view, and ``best`` its public form."""

    def __init__(
        self,
        corpus: Corpus,
        views: list[View],
        first: Fitted,
        fallback: Fallback | None,
        options: InductionOptions,
    ) -> None:
        self._corpus, self._fallback, self._options = corpus, fallback, options
        # Its own fitter, so that watching validation graphs changes nothing in the search.
        self._watcher = Fitter(0, lambda: False)
        everyone = np.arange(len(corpus.graphs))
        self._usable = np.isin(everyone, corpus.read) & ~np.isin(everyone, list(corpus.left_out))
        self._training = everyone < corpus.training_count
        self._common = self._usable & self._training
        for view in views:
            self._common &= np.isin(everyone, view.training.graphs[view.training.whole])
        if not self._common.any():
            self._common = self._usable & self._training
        self._settled = False
        self._crown(views[0], first)

    def offer(self, view: View, fitted: Fitted) -> None:
        """Take a view's new best. Across views, only the graphs that all of them hold are compared."""
        improves_leader = view is self.leader and self._settled
        if improves_leader or self.description_length(fitted) < self.best.description_length:
            self._crown(view, fitted)
            self._settled = True

    def glimpse(self, view: View, fitted: Fitted) -> None:
        """Until some round has ended, an unsimplified grammar is better to hand out than the first one."""
        complete = np.array_equal(fitted.forest.graphs, view.training.graphs) and view.small is view.training
        if not self._settled and complete and self.description_length(fitted) < self.best.description_length:
            self._crown(view, fitted)

    def description_length(self, fitted: Fitted) -> float:
        return self._options.simplicity * fitted.model.length - self.log_likelihood(fitted)

    def log_likelihood(self, fitted: Fitted) -> float:
        """Of all the training graphs. Those that its forest lacks are taken to fare as the others do."""
        forest, sizes = fitted.forest, self._corpus.sizes
        counted = forest.whole & self._common[forest.graphs]
        own = np.logaddexp(fitted.log_probabilities, forest.floors)[counted].sum()
        reference = self._reference[forest.graphs[counted]].sum()
        scale = sizes[self._usable & self._training].sum() / sizes[self._common].sum()
        return float(scale * (own * self._reference[self._common].sum() / reference if reference else own))

    def validation_log_likelihood(self, model: Model, view: View) -> float | None:
        forest, sizes = view.validation, self._corpus.sizes
        if not len(forest.graphs):
            return None
        scale = sizes[self._usable & ~self._training].sum() / sizes[forest.graphs].sum()
        return scale * self._watcher.log_likelihood(model.layout, model.weights, forest)

    def insure(self) -> bool:
        """Add the fallback, if that is allowed and not yet done. Returns whether it was."""
        had = self.draft.fallback
        self._crown(self.leader, self.champion, missed=True)
        return self.draft.fallback is not had

    def _crown(self, view: View, fitted: Fitted, *, missed: bool = False) -> None:
        self.leader, self.champion = view, fitted
        corpus, forest = self._corpus, fitted.forest
        graphs, logs = forest.graphs[forest.whole], fitted.log_probabilities[forest.whole]
        self._reference = np.zeros(len(corpus.graphs))
        self._reference[graphs] = np.logaddexp(logs, forest.floors[forest.whole])
        heading = f"{HEADING} {plural(int((self._usable & self._training).sum()), 'graph')}."
        kept = frozenset(view.given_names)
        self.draft = Draft(fitted.model, corpus.graphs[0].directed, heading, kept)
        if self._fallback and (share := self._fallback_share(self._fallback, missed)):
            self.draft = replace(self.draft, fallback=self._fallback.model, fallback_share=share)
            spare = self._fallback.log_probabilities[graphs]
            logs = np.logaddexp(logs + math.log1p(-share), spare + math.log(share))
        self.best = Induced(
            log_likelihood=float(logs[logs > -np.inf].sum()),
            graphs_scored=int((logs > -np.inf).sum()),
            exact=False,
            description_length=self.description_length(fitted),
            left_out={index: why for index, why in sorted(corpus.left_out.items()) if self._training[index]},
            unread=corpus.training_count - int(self._training[corpus.read].sum()),
            _source=self.draft,
        )

    def _fallback_share(self, fallback: Fallback, missed: bool) -> float:
        """New graphs need unseen rules about as often as old ones needed rare ones (after Good 1953)."""
        fitted, validation = self.champion, self.leader.validation
        whole, model = fitted.forest.whole, fitted.model
        lost = int((fitted.log_probabilities < fitted.forest.floors)[whole].sum())
        rare = lost + (1 / np.maximum(model.counts[model.weights < 1], 1)).sum()
        expected = rare / whole.sum()
        held_out = self._watcher.log_probabilities(fitted.model, validation)
        missed |= bool(np.isinf(fitted.log_probabilities[whole]).any())
        missed |= bool(
            (np.isinf(held_out) & np.isfinite(fallback.log_probabilities[validation.graphs])).any()
        )
        wanted = self._options.fallback
        if wanted is None:
            wanted = missed or (rare >= 1 and expected > _TOLERATED_MISSES)
        if not wanted or fitted.model is fallback.model:
            return 0
        return round(float(np.clip(expected, *_FALLBACK_SHARES)), 3)
