"""Learning mixtures step by step, and editing them.

A step is JSON: ``classes`` has an entry for each class, or None where that class stood still, and ``origin``
says what the user did, if the step is an edit or an opened model. An entry has the class's ``part``, its
``weights`` by component id and ``presences`` by "component id.node id", and its ``figures`` (the fields of
``Figures``, with ``move`` in words and likelihoods as means over graphs), which may be empty. The last
step may have a ``choice``, which says what cross-validation chose. Its entries are those of the ensemble.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core.errors import InputError
from core.mixture import edits
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import LearningPlan, plan_learning
from core.mixture.learning.running import run_plan, search_rounds
from core.mixture.learning.search import LearningStep, Search, better
from core.mixture.learning.selection import choose_model, will_choose
from core.mixture.model import Mixture
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.mixture_models import Parts, load_samplers, mixture_of, model_of, part_of
from workbench.tasks.replay import steps_after

RunStep = dict[str, Any]
KEPT_BEST = "went back to the shortest message"
_CHOOSING = "cross-validating the pruned model against ensembles"
_MOST_FOLLOWED = 12  # Components whose nodes have curves.


@dataclass(frozen=True)
class Setup:
    """``options`` are those of ``LearningOptions``, and ``attributes`` overrides attribute models."""

    dataset: Dataset
    validation: Dataset | None = None
    options: dict[str, Any] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)

    def plan(self, resume: Parts | None = None) -> LearningPlan:
        load_samplers()
        graphs, options = self.dataset.graphs(stage("reading the graphs")), LearningOptions(**self.options)
        return plan_learning(
            graphs,
            replace(options, restarts=1) if resume else options,
            attributes=None if resume else self.attributes,
            resume=model_of(resume) if resume else None,
            validation=self.validation.graphs() if self.validation else (),
        )


def parts_at(steps: Sequence[RunStep], position: int) -> Parts:
    """The model as it stood at a step."""
    return tuple(entry["part"] for entry in entries_at(steps, position))


def entries_at(steps: Sequence[RunStep], position: int) -> list[dict[str, Any]]:
    """Each class's latest entry at a step."""
    earlier = steps[position::-1]
    return [
        next(step["classes"][k] for step in earlier if step["classes"][k])
        for k in range(len(earlier[0]["classes"]))
    ]


def _entry(mixture: Mixture, figures: dict[str, Any]) -> dict[str, Any]:
    return {
        "part": part_of(mixture),
        "weights": {str(c.id): c.weight for c in mixture.components},
        "presences": {
            f"{c.id}.{node}": presence
            for c in mixture.components[:_MOST_FOLLOWED]
            for node, presence in zip(c.node_ids, c.presence.tolist(), strict=False)
        },
        "figures": figures,
    }


def _step_entry(search: Search, step: LearningStep, **changes: str) -> dict[str, Any]:
    move = step.figures.move
    figures: dict[str, Any] = {**vars(step.figures), "move": move and move.description, **changes}
    figures["log_likelihood"] /= len(search.batch)
    if search.validation:
        figures["validation_log_likelihood"] /= len(search.validation)
    finite = {name: v for name, v in figures.items() if not isinstance(v, float) or math.isfinite(v)}
    return _entry(step.mixture, finite)


def _steps(plan: LearningPlan) -> Iterator[RunStep]:
    best: list[LearningStep | None] = [None] * len(plan.searches)
    for found in search_rounds(plan):
        best = list(map(better, best, found.steps))
        moves = zip(plan.searches, found.steps, found.advanced, strict=True)
        yield {"classes": [_step_entry(search, step) if moved else None for search, step, moved in moves]}
    kept = [
        _step_entry(search, step, status=last.figures.status, move=KEPT_BEST)
        if step and step is not last
        else None
        for search, step, last in zip(plan.searches, best, found.steps, strict=True)
    ]
    if any(kept):
        yield {"classes": kept}
    if will_choose(plan):
        choice = choose_model(plan, found.model, progress=stage(_CHOOSING))
        entries = [_step_entry(*pair) for pair in zip(plan.searches, choice.steps, strict=False)]
        for entry in entries:
            entry["figures"].pop("message_length", None)
        yield {"classes": [*entries] if entries else [None for _ in kept], "choice": choice.description}


def step_figure(step: RunStep) -> float:
    return float(sum(entry["figures"].get("log_likelihood", 0) for entry in step["classes"] if entry))


def learning_steps(setup: Setup, resume: Parts | None, known: Sequence[float]) -> Iterator[RunStep]:
    """The steps after those with the ``known`` figures."""
    yield from steps_after(known, _steps(setup.plan(resume)), step_figure, "fitting")


def learned_parts(setup: Setup) -> Parts:
    """Learn in one go."""
    learned = run_plan(setup.plan(), progress=stage("fitting"), choosing=lambda: stage(_CHOOSING))
    return tuple(map(part_of, learned.model.mixtures))


def origin_step(setup: Setup, parts: Parts, origin: str) -> RunStep:
    """A step from which learning can resume, with its figures if the data suits the model."""
    try:
        step = next(_steps(setup.plan(parts)))
    except InputError:
        step = {"classes": [_entry(mixture_of(part), {}) for part in parts]}
    return step | {"origin": origin}


@dataclass(frozen=True)
class Edit:
    """``nodes`` are positions: none for the component itself, one for a node, two for a pair.

    ``parameter`` is ("weight",), ("presence",), an attribute's name and parameter, or () to delete. In a
    model of multigraphs it may be ("repeat",) for a pair, or ("loop",) for the external nodes.
    """

    component: int
    nodes: tuple[int, ...]
    parameter: tuple[str, ...] = ()
    value: tuple[float, ...] = ()

    def apply(self, mixture: Mixture) -> Mixture:
        if not self.parameter:
            if self.nodes:
                return edits.delete_node(mixture, self.component, self.nodes[0])
            return edits.delete_component(mixture, self.component)
        if len(self.parameter) == 1 and len(self.value) != 1:
            raise InputError(f"the {self.parameter[0]} is one number from 0 to 1, such as 0.5")
        if not self.nodes:
            return edits.set_weight(mixture, self.component, self.value[0])
        place = self.nodes[0] if len(self.nodes) == 1 else (self.nodes[0], self.nodes[1])
        if self.parameter == ("loop",):
            return edits.set_external_loop(mixture, self.component, self.value[0])
        if self.parameter == ("repeat",) and isinstance(place, tuple):
            return edits.set_repeat(mixture, self.component, place, self.value[0])
        if len(self.parameter) == 1:
            return edits.set_presence(mixture, self.component, place, self.value[0])
        name, parameter = self.parameter
        return edits.set_attribute(mixture, self.component, place, name, parameter, list(self.value))


def edited_step(setup: Setup, parts: Parts, k: int, edit: Edit, origin: str) -> RunStep:
    edited = part_of(edit.apply(mixture_of(parts[k])))
    return origin_step(setup, (*parts[:k], edited, *parts[k + 1 :]), origin)
