"""Cross-validation between the pruned model and the ensembles.

Each fold learns every candidate without a third of each class, and classifies that third. Counting mistakes
says little on a few dozen graphs, so a candidate's *merit* is the mean posterior of the true class, after its
posteriors have been softened or sharpened as fits the held-out graphs best. With the merits

    none 0.90    coarse 0.90    fine 0.95    full 0.94

the fine ensemble wins, if its lead of 0.05 is more than half a point and more than half its standard error.
Otherwise the candidates are level, and the pruned model stays. The fine ensemble's merit also picks the
bandwidth.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from core.mixture.data.batch import GraphBatch, encode, stream
from core.mixture.learning import ensemble
from core.mixture.learning.deviations import BANDWIDTHS, narrowed
from core.mixture.learning.ensemble import (
    BEAM,
    COARSE,
    ENSEMBLES,
    FEWEST_ANCHORS,
    FINE,
    Families,
    learn_families,
)
from core.mixture.learning.plan import LearningPlan
from core.mixture.learning.search import LearningStep, Search, better
from core.mixture.matching import samplers
from core.mixture.matching.factors import factors_of
from core.mixture.matching.samplers import log_sum, normalised
from core.mixture.model import Mixture, MixtureModel
from core.numbers import plural
from core.parallel import Jobs, at_most, ordered_map
from core.progress import Progress, silent

FOLDS = 3
ENOUGH = 250
"""No further fold is made once so many graphs have been held out."""
LEVEL = 0.005  # A lead in merit that is too small to count.
_POWERS = (3.0, 2.0, 1.4, 1.0, 0.7, 0.5, 0.35, 0.25, 0.15, 0.1)
_SLIP = 0.01  # The chance of a wrong label, so that no single graph sets the power.
_FEWEST_RIVALS = 5  # A fine family weighs a held-out graph under this many classes, or a third of them.
_COARSE_COMPONENTS = 6  # The room that is set aside for the coarse families of a class.


@dataclass(frozen=True, eq=False)
class EnsembleChoice:
    """The ``ensemble`` that was taken ("none" is the pruned model) and, unless it is that, each class's step.

    ``accuracies`` are those of the candidates that were tried, on ``held_out`` training graphs.
    """

    ensemble: str
    reason: str
    accuracies: dict[str, float] = field(default_factory=dict)
    held_out: int = 0
    bandwidth: float = BANDWIDTHS[0]
    steps: tuple[LearningStep, ...] = ()

    @property
    def description(self) -> str:
        text = (
            f"{'Kept' if self.ensemble == 'none' else 'Took'} the {title_of(self.ensemble)}: {self.reason}."
        )
        if not self.accuracies:
            return text
        figures = ", ".join(f"{title_of(name)} {value:.1%}" for name, value in self.accuracies.items())
        return f"{text} Accuracy on {plural(self.held_out, 'held-out graph')}: {figures}."


def title_of(name: str) -> str:
    return "pruned model" if name == "none" else f"{name} ensemble"


class _Fold(NamedTuple):
    searches: list[Search]
    held_out: GraphBatch
    labels: np.ndarray


class _Candidate(NamedTuple):
    """Families of one class, to be summed for the ``wanted`` ones of the ``held_out`` graphs."""

    empty: Mixture
    families: Families
    held_out: GraphBatch
    wanted: np.ndarray


def will_choose(plan: LearningPlan) -> bool:
    """Whether anything follows the pruning. Options that set the model's size leave nothing to choose."""
    options = plan.options
    if options.ensemble != "auto":
        return options.ensemble != "none"
    sized = options.components or options.nodes is not None or not options.prune or options.best_match
    return len(plan.searches) > 1 and not (sized or plan.resumes_finished)


def choose_model(
    plan: LearningPlan,
    pruned: MixtureModel,
    *,
    jobs: Jobs = 1,
    progress: Progress = silent,
    should_stop: Callable[[], bool] = bool,
) -> EnsembleChoice:
    """Choose among the candidates, unless the options name one, and learn it from all the graphs.

    It raises InterruptedError once ``should_stop``.
    """
    room = ensemble.affordable_components(plan.searches) - _COARSE_COMPONENTS
    anchors, asked = min(room // len(FINE), ensemble.MOST_ANCHORS), plan.options.ensemble
    rounds = (room >= 0) + (anchors >= FEWEST_ANCHORS)  # The coarse families, and then the fine ones.
    folds = list(_folds(plan)) if asked == "auto" and rounds else []
    # The pruned model, each round and the final ensemble are learned and then scored, class by class.
    done, total = 0, 2 * (len(folds) * (1 + rounds) + 1) * len(plan.searches)

    def each(function: Callable[[Any], Any], tasks: Sequence[Any]) -> list[Any]:
        nonlocal done
        results = []
        with closing(ordered_map(function, tasks, at_most(jobs, len(tasks)))) as found:  # type: ignore[type-var]
            for result in found:
                if should_stop():
                    raise InterruptedError
                results.append(result)
                progress(done := done + 1, total)
        return results

    if asked != "auto":
        choice = EnsembleChoice(asked, "it was asked for")
    elif not rounds:
        choice = EnsembleChoice("none", "an ensemble of graphs this large would be too large")
    elif not folds:
        choice = EnsembleChoice("none", "there are too few graphs to cross-validate")
    else:
        choice = _cross_validate(plan, folds, anchors, each)
    if choice.ensemble != "none":
        searches = [search.afresh(plan.ensemble_schema) for search in plan.searches]
        learn = partial(_families, ENSEMBLES[choice.ensemble], max(anchors, FEWEST_ANCHORS))
        learned = each(learn, list(zip(searches, pruned.mixtures, strict=True)))
        summed = [
            replace(search, initial=ensemble.summed(search.initial, own, choice.ensemble, choice.bandwidth))
            for search, own in zip(searches, ensemble.pooled(learned, plan.ensemble_schema), strict=True)
        ]
        choice = replace(choice, steps=tuple(each(_measured, summed)))
    progress(total, total)
    return choice


def _folds(plan: LearningPlan) -> Iterator[_Fold]:
    """Stratified. The only graph of a class is never held out."""
    seed, schema = plan.options.seed, plan.searches[0].batch.schema
    sizes = np.array([len(members) for members in plan.members])
    if sizes.max() < FOLDS:
        return
    parts = max(FOLDS, int(sizes.sum()) // (2 * ENOUGH))
    orders = [stream(seed, s.initial.class_name, "folds").permutation(len(s.batch)) for s in plan.searches]
    numbers = [
        (order + first) % parts if len(order) > 1 else order - 1
        for order, first in zip(orders, sizes.cumsum() - sizes, strict=True)
    ]
    count = 0
    for fold in range(parts):
        searches, held, labels = [], [], []
        for k, (search, members, number) in enumerate(zip(plan.searches, plan.members, numbers, strict=True)):
            kept = [members[g] for g in np.flatnonzero(number != fold)]
            searches.append(replace(search, batch=encode(kept, schema), validation=None).afresh(schema))
            held += [members[g] for g in np.flatnonzero(number == fold)]
            labels += [k] * (len(members) - len(kept))
        if held:
            yield _Fold(searches, encode(held, schema), np.array(labels))
        if (count := count + len(held)) >= ENOUGH:
            return


def _cross_validate(
    plan: LearningPlan, folds: Sequence[_Fold], anchors: int, each: Callable[..., list]
) -> EnsembleChoice:
    """Tables hold log P(g | class) under one candidate, as [held-out graph, class]."""
    labels = np.concatenate([fold.labels for fold in folds])
    log_priors, classes = np.log([search.initial.prior for search in plan.searches]), len(plan.searches)

    searches = [search for fold in folds for search in fold.searches]
    rich = [search.afresh(plan.ensemble_schema) for search in searches]
    pruned_mixtures = each(_pruned, searches)

    def learned(names: Sequence[str]) -> list[Families]:
        found = each(partial(_families, names, anchors), list(zip(rich, pruned_mixtures, strict=True)))
        by_fold = (found[first : first + classes] for first in range(0, len(found), classes))
        return [own for part in by_fold for own in ensemble.pooled(part, plan.ensemble_schema)]

    def tables(
        owners: list[Search], families: list[Families], wanted: np.ndarray, bandwidths: Sequence[float] = (1,)
    ) -> np.ndarray:
        by_fold = np.split(wanted, np.cumsum([len(fold.labels) for fold in folds])[:-1])
        graphs = [
            (fold.held_out, np.flatnonzero(column))
            for fold, rows in zip(folds, by_fold, strict=True)
            for column in rows.T
        ]
        parts = zip(owners, families, graphs, strict=True)
        tasks = [_Candidate(search.initial, own, *held_out) for search, own, held_out in parts]
        found = each(partial(_scores, plan.options.seed, bandwidths), tasks)
        return np.stack([np.hstack(found[k::classes]) for k in range(classes)], axis=-1)

    def merit(table: np.ndarray) -> np.ndarray:
        return true_posteriors(table, log_priors, labels)

    everything = np.ones((len(labels), classes), bool)
    (pruned,) = tables(searches, [{"pruned": mixture.components} for mixture in pruned_mixtures], everything)
    candidates, best = {"none": pruned}, 0
    if can_be_beaten := merit(pruned).mean() <= 1 - LEVEL:
        (candidates["coarse"],) = tables(rich, learned(COARSE), everything)
    if can_be_beaten and anchors >= FEWEST_ANCHORS:
        coarse, schema = candidates["coarse"], plan.ensemble_schema
        rivals = coarse >= np.sort(coarse)[:, -min(max(_FEWEST_RIVALS, classes // 3 + 1), classes), None]
        bandwidths = BANDWIDTHS if schema.nodes.numeric or schema.edges.numeric else BANDWIDTHS[:1]
        fine = tables(rich, learned(FINE), rivals, bandwidths)
        best = int(np.argmax([merit(table).mean() for table in fine]))
        candidates |= {"fine": fine[best], "full": np.logaddexp(coarse, fine[best])}
    accuracies = {n: float(((t + log_priors).argmax(1) == labels).mean()) for n, t in candidates.items()}
    winner = best_candidate({name: merit(table) for name, table in candidates.items()}, accuracies)
    reason = "no ensemble is clearly better" if winner == "none" else "it did best in cross-validation"
    return EnsembleChoice(winner, reason, accuracies, len(labels), BANDWIDTHS[best])


def true_posteriors(log_likelihoods: np.ndarray, log_priors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each graph's posterior of its own class, with the likelihoods raised to the power that fits best."""
    own = np.arange(len(labels)), labels
    tempered = (normalised(power * log_likelihoods + log_priors)[own] for power in _POWERS)
    return max(tempered, key=lambda posteriors: np.log(posteriors + _SLIP).sum())


def best_candidate(merits: dict[str, np.ndarray], accuracies: dict[str, float]) -> str:
    """The best of those that clearly lead the pruned model, and make no more mistakes than it."""

    def leads(name: str) -> bool:
        gains = merits[name] - merits["none"]
        error = gains.std() / math.sqrt(len(gains))
        return gains.mean() > max(LEVEL, error / 2) and accuracies[name] >= accuracies["none"]

    return max(filter(leads, merits), key=lambda name: merits[name].mean(), default="none")


def _pruned(search: Search) -> Mixture:
    return reduce(better, search.all_steps()).mixture


def _families(names: Sequence[str], anchors: int, task: tuple[Search, Mixture]) -> Families:
    search, pruned = task
    return learn_families(search, names, anchors) | (
        {"pruned": ensemble.pruned_family(search, pruned)} if "pruned" in names else {}
    )


def _scores(seed: int, bandwidths: Sequence[float], candidate: _Candidate) -> np.ndarray:
    """log Σ P(g | family), as [bandwidth, held-out graph]. The bandwidths share their correspondences."""
    empty, families, held_out, wanted = candidate
    batch, uniforms = replace(held_out, schema=empty.schema), held_out.uniforms(seed)
    totals = np.full((len(bandwidths), len(batch)), -np.inf)
    for family in families.values():
        for component in empty.with_components(list(family)).components:
            found = None
            for total, bandwidth in zip(totals, bandwidths, strict=True):
                factors = factors_of(narrowed(component, batch.schema, bandwidth), batch.schema)
                if found is None:
                    found = samplers.beam(batch, factors.tables(batch), uniforms, BEAM, chosen=wanted)
                else:
                    found = samplers.reweighed(found, batch, factors.tables(batch))
                offset = factors.constant + math.log(component.weight)
                total[wanted] = np.logaddexp(total[wanted], log_sum(found.log_weights[wanted]) + offset)
    return totals - held_out.log_symmetries


def _measured(search: Search) -> LearningStep:
    """The search's initial mixture, with its figures."""
    step = next(search.steps())
    return replace(step, figures=replace(step.figures, status="converged"))
