"""The moves of the search: split and add to make a grammar richer, merge and delete to make it simpler.

Splitting follows Petrov, Barrett, Thibaux and Klein (2006); judging by description length, Stolcke and
Omohundro (1994).
"""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from core.grammar.induction.results import Action
from core.grammar.induction.splitting import kernels
from core.grammar.induction.splitting.fitting import Fitted, Fitter
from core.grammar.induction.splitting.model import LEFT, PARENT, RIGHT, SHAPE, Model
from core.grammar.induction.splitting.packing import Numbers, PackedForest
from core.grammar.induction.splitting.shapes import ROOT

_NOISE = 1.0
_MOST_RULES = 2_500
"""A split is made no wider than would give this many rules."""
_ADDING_WORK = 2e8
_FAILED_MERGES = 8
_RECOVERABLE = 0.6
"""The share of a change's first loss that refitting can be hoped to win back."""


@dataclass(frozen=True, eq=False)
class SearchMove:
    """A pair is a nonterminal and its new twin in ``after``, or one and what it absorbed in ``before``."""

    action: Action
    before: Model
    after: Fitted
    pairs: tuple[tuple[int, int], ...] = ()


Moves = Generator[SearchMove, None, Fitted]


def _covers_most(fitted: Fitted) -> bool:
    """However much rules cost, a grammar may not leave the work to the fallback."""
    return bool((fitted.log_probabilities > fitted.forest.floors).mean() > 0.5)


class Mover:
    def __init__(self, fitter: Fitter, random: np.random.Generator) -> None:
        self._fitter, self._random = fitter, random

    def settle(self, model: Model, forest: PackedForest, *, opening: int = 4) -> Fitted:
        """Fit on the whole forest just long enough to see which part of it matters, and then on that part."""
        fitter = self._fitter
        fitted = fitter.fit(model, forest.unfloored, opening, tolerance=0)
        fitted = fitter.fit(fitted.model, replace(fitted.focus(), floors=forest.floors), 16, tolerance=0.002)
        fitted = fitter.fit(fitted.model, fitted.focus(), 16)
        return fitter.fit(fitted.model, fitted.focus(), 12, sparsity=0.5)

    def split(self, model: Model, forest: PackedForest, share: float) -> Moves:
        """Split about that share of the nonterminals."""
        chosen = self._neighbourhood(model, share)
        richer, numbers, twins = model.split(chosen, _NOISE, self._random)
        fitted = self.settle(richer, forest)
        yield SearchMove(
            "split", model, fitted, tuple(zip(numbers[chosen].tolist(), twins.tolist(), strict=True))
        )
        return fitted

    def _neighbourhood(self, model: Model, share: float) -> Numbers:
        """Nonterminals that call each other, since one twin alone has no way to pass on what it knows."""
        table, uses = model.layout.table, model.uses
        open_to_split = uses > 0
        open_to_split[: ROOT + 1] = False
        chosen = np.zeros(len(uses), dtype=bool)
        for _ in range(max(1, round(share * open_to_split.sum()))):
            touching = chosen[table[:, LEFT:]].any(axis=1)
            nearness = np.bincount(
                table[touching, LEFT:].ravel(), model.counts[touching].repeat(3), len(uses)
            )
            appeal = np.sqrt(nearness + 1e-4 * uses) * (open_to_split & ~chosen)
            chosen[self._random.choice(len(uses), p=appeal / appeal.sum())] = True
            if (2 ** chosen[table[:, LEFT:]].sum(axis=1)).sum() > _MOST_RULES:
                break
        return np.flatnonzero(chosen)

    def add(self, model: Model, forest: PackedForest) -> Moves:
        """Offer many new rules at a small weight, and keep those that EM takes up."""
        tries = int(np.clip(_ADDING_WORK / len(forest.steps), 200, _MOST_RULES))
        shapes = np.flatnonzero(np.bincount(forest.steps[:, SHAPE]))
        richer = model.renumbered().loosened(shapes, tries, self._random.choice([0.03, 0.3]), self._random)
        fitted = self.settle(richer, forest, opening=2)
        yield SearchMove("add", model.renumbered(), fitted)
        return fitted

    def simplify(self, fitted: Fitted) -> Moves:
        """Merge and delete while that shortens the description."""
        fitted = self._fitter.fit(fitted.model, fitted.focus(), 3)
        for _ in range(2):
            fitted = yield from self._merge(fitted)
            before = fitted.model
            fitted = self._delete_singly(self._starve(fitted))
            if len(fitted.model) == len(before):
                return fitted
            yield SearchMove("delete", before, fitted)
        return (yield from self._merge(fitted))

    def _attempt(self, fitted: Fitted, model: Model, iterations: int) -> Fitted | None:
        """The changed model, refitted, if it is better. Hopeless ones are given up early."""
        fitter = self._fitter
        target, previous = fitter.length(fitted), np.inf
        for _ in range(iterations):
            trial = fitter.fit(model, fitted.forest, 1)
            length, model = fitter.length(trial), trial.model
            if length < target and _covers_most(trial):
                return trial
            if length - target > 5 * (previous - length):
                break
            previous = length
        return None

    def _merge(self, fitted: Fitted) -> Moves:
        before, merged = fitted.model, []
        failed: set[tuple[int, int]] = set()
        while True:
            touched: set[int] = set()
            for kept, gone in self._merge_candidates(fitted.model):
                if (kept, gone) in failed or kept in touched or gone in touched:
                    continue
                if trial := self._attempt(fitted, fitted.model.merged(kept, gone), 8):
                    fitted = trial
                    merged.append((kept, gone))
                    touched |= {kept, gone}
                else:
                    failed.add((kept, gone))
                    if len(failed) >= _FAILED_MERGES + len(merged):
                        break
            if not touched:
                break
        if merged:
            yield SearchMove("merge", before, fitted, tuple(merged))
        return fitted

    def _merge_candidates(self, model: Model) -> list[list[int]]:
        """Pairs of one kind, by what merging would cost if the derivations stayed as they are."""
        layout, uses = model.layout, model.uses
        live = np.flatnonzero(uses > 0)
        pairs = live[np.argwhere(np.triu(layout.kinds[live, None] == layout.kinds[live], 1))]
        results = np.zeros((len(pairs), 2))
        kernels.pool(
            layout.table, model.counts, pairs, np.empty(len(model), np.int64), np.empty(len(model)), results
        )
        self._fitter.spend(5 * len(pairs) * len(model))
        each = uses[pairs]
        loss = (each * np.log(each.sum(axis=1, keepdims=True) / each)).sum(axis=1) - results[:, 0]
        saving = self._fitter.simplicity * model.length / len(model) * (results[:, 1] + 0.5)
        return pairs[np.argsort((loss + 0.1) / (saving + 0.1), kind="stable")].tolist()

    def _starve(self, fitted: Fitted) -> Fitted:
        """Delete many rules at once, by making rarely used ones pay."""
        fitter = self._fitter
        for sparsity in (2, 8):
            trial = fitter.fit(
                fitted.model, fitted.forest, 8, tolerance=0, sparsity=sparsity * fitter.simplicity
            )
            trial = fitter.fit(trial.model, fitted.forest, 5)
            if fitter.length(trial) >= fitter.length(fitted) or not _covers_most(trial):
                break
            fitted = trial
        return fitted

    def _delete_singly(self, fitted: Fitted) -> Fitted:
        fitter, model = self._fitter, fitted.model
        for row in model.layout.table[np.argsort(model.counts, kind="stable")]:
            model, layout = fitted.model, fitted.model.layout
            others = (layout.table != row).any(axis=1)
            if others.all() or layout.rule_counts[row[PARENT]] < 2:
                continue
            rule = int(others.argmin())
            if self._is_needed(model, rule):
                continue
            saving = fitter.simplicity * (layout.spelling[rule] + model.precision[row[PARENT]])
            without = fitter.log_likelihood(layout, layout.normalised(model.counts * others), fitted.forest)
            if fitted.log_likelihood - without < 2 * saving + _RECOVERABLE * model.counts[rule]:
                fitted = self._attempt(fitted, model.only(others), 10) or fitted
        return fitted

    @staticmethod
    def _is_needed(model: Model, rule: int) -> bool:
        """Whether it is the only rule that makes some label, which saves trying to delete it."""
        table = model.layout.table
        shape, leaf = table[rule, SHAPE], not table[rule, [LEFT, RIGHT]].any()
        return bool(leaf and (table[:, SHAPE] == shape).sum() == 1 and model.counts[rule] > 20)
