"""Cross-validation between the pruned model and the ensembles.

Each fold learns every candidate without a third of each class, and classifies that third. Counting mistakes
says little on a few dozen graphs, so a candidate's *merit* is the mean posterior of the true class, after its
posteriors have been softened or sharpened as fits the held-out graphs best. With the merits

    none 0.90    coarse 0.90    fine 0.95    full 0.94

the fine ensemble wins, if its lead of 0.05 is more than half a point and more than half its standard error.
Otherwise the candidates are level, and the pruned model stays.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from core.mixture.data.batch import GraphBatch, encode, stream
from core.mixture.learning import ensemble
from core.mixture.learning.em import Trainer
from core.mixture.learning.ensemble import BEAM, COARSE, ENSEMBLES, FINE, learn_families
from core.mixture.learning.plan import LearningPlan
from core.mixture.learning.search import LearningStep, Search, better
from core.mixture.matching.samplers import log_sum, normalised
from core.mixture.model import Mixture, MixtureModel
from core.numbers import plural
from core.parallel import Jobs, at_most, ordered_map
from core.progress import Progress, silent

FOLDS = 3
ENOUGH = 250
"""No further fold is made once so many graphs have been held out."""
LEVEL = 0.005
_POWERS = (3.0, 2.0, 1.4, 1.0, 0.7, 0.5, 0.35, 0.25, 0.15, 0.1)
_SLIP = 0.01  # The chance of a wrong label, so that no single graph sets the power.
_FEWEST_ANCHORS = 3
_COARSE_COMPONENTS = 6


@dataclass(frozen=True, eq=False)
class EnsembleChoice:
    """The ``ensemble`` that was taken ("none" is the pruned model) and, unless it is that, each class's step.

    ``accuracies`` are those of the candidates that were tried, on ``held_out`` training graphs.
    """

    ensemble: str
    reason: str
    accuracies: dict[str, float] = field(default_factory=dict)
    held_out: int = 0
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


class _StoppedError(Exception):
    pass


def will_choose(plan: LearningPlan) -> bool:
    """Whether anything follows the pruning. Options that set the model's size leave nothing to choose."""
    options = plan.options
    if options.ensemble != "auto":
        return options.ensemble != "none"
    sized = options.components or options.nodes is not None or not options.prune or options.best_match
    resumed = any(search.initial.components for search in plan.searches)
    return len(plan.searches) > 1 and not (sized or resumed)


def choose_model(
    plan: LearningPlan,
    pruned: MixtureModel,
    *,
    jobs: Jobs = 1,
    progress: Progress = silent,
    should_stop: Callable[[], bool] = bool,
) -> EnsembleChoice:
    """Choose among the candidates, unless the options name one, and learn it from all the graphs."""
    room = ensemble.affordable_components(plan.searches) - _COARSE_COMPONENTS
    anchors, asked = min(room // len(FINE), ensemble.MOST_ANCHORS), plan.options.ensemble
    rounds = [COARSE] * (room >= 0) + [FINE] * (anchors >= _FEWEST_ANCHORS)
    folds = list(_folds(plan)) if asked == "auto" and rounds else []
    done, total = 0, (len(folds) * len(rounds) + 1) * len(plan.searches)

    def each(function: Callable[[Any], Any], tasks: Sequence[Any]) -> list[Any]:
        nonlocal done
        results = []
        with closing(ordered_map(function, tasks, at_most(jobs, len(tasks)))) as found:  # type: ignore[type-var]
            for result in found:
                if should_stop():
                    raise _StoppedError
                results.append(result)
                progress(done := done + 1, total)
        return results

    try:
        if asked != "auto":
            choice = EnsembleChoice(asked, "it was asked for")
        elif not rounds:
            choice = EnsembleChoice("none", "an ensemble of graphs this large would be too large")
        elif not folds:
            choice = EnsembleChoice("none", "there are too few graphs to cross-validate")
        else:
            choice = _cross_validate(plan, folds, rounds, anchors, each)
        if choice.ensemble != "none":
            learn = partial(_ensemble_step, choice.ensemble, max(anchors, _FEWEST_ANCHORS))
            steps = each(learn, list(zip(plan.searches, pruned.mixtures, strict=True)))
            choice = replace(choice, steps=tuple(steps))
    except _StoppedError:
        return EnsembleChoice("none", "learning was interrupted")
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
            searches.append(replace(search, batch=encode(kept, schema), validation=None))
            held += [members[g] for g in np.flatnonzero(number == fold)]
            labels += [k] * (len(members) - len(kept))
        if held:
            yield _Fold(searches, encode(held, schema), np.array(labels))
        if (count := count + len(held)) >= ENOUGH:
            return


def _cross_validate(
    plan: LearningPlan,
    folds: Sequence[_Fold],
    rounds: Sequence[Sequence[str]],
    anchors: int,
    each: Callable[..., list],
) -> EnsembleChoice:
    labels = np.concatenate([fold.labels for fold in folds])
    tasks = [(search, fold.held_out) for fold in folds for search in fold.searches]
    log_priors, classes = np.log([search.initial.prior for search in plan.searches]), len(plan.searches)
    by_family: dict[str, list[np.ndarray]] = defaultdict(list)
    for names in rounds:
        for scores in each(partial(_held_out_scores, names, anchors), tasks):
            for name, column in scores.items():
                by_family[name].append(column)
        tables = {  # [held-out graph, class]
            name: np.column_stack([np.concatenate(columns[k::classes]) for k in range(classes)])
            for name, columns in by_family.items()
        }
        candidates = {
            name: log_sum(np.stack([tables[family] for family in families], axis=-1))
            for name, families in ENSEMBLES.items()
            if set(families) <= set(tables)
        }
        merits = {name: true_posteriors(table, log_priors, labels) for name, table in candidates.items()}
        if merits["none"].mean() > 1 - LEVEL:
            break
    accuracies = {n: float(((t + log_priors).argmax(1) == labels).mean()) for n, t in candidates.items()}
    winner = best_candidate(merits, accuracies)
    reason = "no ensemble is clearly better" if winner == "none" else "it did best in cross-validation"
    return EnsembleChoice(winner, reason, accuracies, len(labels))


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


def _held_out_scores(
    names: Sequence[str], anchors: int, task: tuple[Search, GraphBatch]
) -> dict[str, np.ndarray]:
    """By family: log P(g | that family of this class), for each held-out graph."""
    search, held_out = task
    families = learn_families(search, names, anchors)
    if "pruned" in names:
        families["pruned"] = reduce(better, search.all_steps()).mixture.components
    scorer = Trainer(held_out, held_out.uniforms(search.options.seed), BEAM)
    return {
        name: scorer.expect(search.initial.with_components(list(components))).log_probabilities
        for name, components in families.items()
    }


def _ensemble_step(name: str, anchors: int, task: tuple[Search, Mixture]) -> LearningStep:
    search, pruned = task
    mixture = ensemble.summed(pruned, learn_families(search, ENSEMBLES[name], anchors), name)
    step = next(replace(search, initial=mixture).steps())
    return replace(step, figures=replace(step.figures, status="converged"))
