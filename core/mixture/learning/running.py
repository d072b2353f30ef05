"""Learning one mixture for each class: all at once, or step by step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import networkx as nx

from core.errors import InputError
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import Plan, plan_learning
from core.mixture.learning.search import Figures, LearningStep, Search, better
from core.mixture.model import MixtureModel
from core.notices import notice
from core.parallel import Jobs, at_most, ordered_map, worker_count
from core.progress import Progress, silent

_USUAL_STEPS = 40


@dataclass(frozen=True, eq=False)
class Round:
    """Each class's latest step, in the order of ``model.mixtures``. Classes that finish early stand still.

    ``advanced`` says which classes took a step. In the last round, ``model`` holds each class's best mixture.
    """

    model: MixtureModel
    steps: tuple[LearningStep, ...]
    advanced: tuple[bool, ...]
    finished: bool


@dataclass(frozen=True, eq=False)
class Learned:
    """By class: the figures of the mixture that was kept, and those of every step."""

    model: MixtureModel
    figures: tuple[Figures, ...]
    traces: tuple[tuple[Figures, ...], ...]


def learning_rounds(plan: Plan) -> Iterator[Round]:
    """Advance every class by one step a round, through all its restarts."""
    runs = [_all_restarts(search) for search in plan.searches]
    latest = [next(run) for run in runs]
    best, advanced = list(latest), [True] * len(runs)
    while True:
        going = [
            step.figures.status == "running" or step.figures.restart + 1 < search.options.restarts
            for step, search in zip(latest, plan.searches, strict=True)
        ]
        model = MixtureModel(tuple(step.mixture for step in (latest if any(going) else best)))
        yield Round(model, tuple(latest), tuple(advanced), not any(going))
        if not any(going):
            return
        latest = [next(run) if more else step for run, step, more in zip(runs, latest, going, strict=True)]
        best, advanced = list(map(better, best, latest)), going


def _all_restarts(search: Search) -> Iterator[LearningStep]:
    for restart in range(search.options.restarts):
        yield from search.steps(restart)


def _never() -> bool:
    return False


def run_plan(
    plan: Plan, *, jobs: Jobs = 1, progress: Progress = silent, should_stop: Callable[[], bool] = _never
) -> Learned:
    """Learn every class. Once ``should_stop``, which must be picklable, each keeps its best so far.

    Progress counts steps. Their total is an estimate, from the restarts that have finished.
    """
    options = plan.searches[0].options
    tasks = [(search, restart) for search in plan.searches for restart in range(options.restarts)]
    workers = at_most(jobs, len(tasks))
    results: list[tuple[LearningStep | None, list[Figures]]] = []

    def show(iteration: int) -> None:
        done = sum(len(trace) for _, trace in results)
        each = done // len(results) if results else min(_USUAL_STEPS, options.iterations)
        to_come = each * (len(tasks) - len(results))
        progress(done + iteration, done + max(to_come, iteration + (len(results) < len(tasks))))

    if isinstance(jobs, int):
        run = partial(_run, threads=jobs // worker_count(workers), should_stop=should_stop)
    else:  # A cluster cannot be asked to stop, so its remaining tasks are dropped.
        run = partial(_run, threads=1, should_stop=_never)
    try:
        for result in ordered_map(partial(run, show=show) if workers == 1 else run, tasks, workers):
            results.append(result)
            show(0)
            if not isinstance(jobs, int) and should_stop():
                break
    except InputError:
        if not should_stop():  # A signal may end the workers too. What they finished still counts.
            raise
    results += [_run(task, threads=1, should_stop=should_stop) for task in tasks[len(results) :]]
    by_class = [results[at : at + options.restarts] for at in range(0, len(tasks), options.restarts)]
    kept = [reduce(better, (step for step, _ in runs if step)) for runs in by_class]
    return Learned(
        MixtureModel(tuple(step.mixture for step in kept)),
        tuple(step.figures for step in kept),
        tuple(tuple(figures for _, trace in runs for figures in trace) for runs in by_class),
    )


def _run(
    task: tuple[Search, int],
    *,
    threads: int,
    should_stop: Callable[[], bool],
    show: Callable[[int], None] | None = None,
) -> tuple[LearningStep | None, list[Figures]]:
    search, restart = task
    best, trace = None, []
    for step in () if restart and should_stop() else search.steps(restart, threads=threads):
        best = better(best, step)
        trace.append(step.figures)
        if show:
            show(step.figures.iteration)
        if should_stop():
            break
    return best, trace


def learn_mixtures(
    graphs: Sequence[nx.Graph],
    options: LearningOptions | None = None,
    *,
    attributes: Mapping[str, str] | None = None,
    resume: MixtureModel | None = None,
    jobs: Jobs = 1,
    progress: Progress = silent,
) -> MixtureModel:
    """Learn one mixture for each ``graph.graph["class"]``, or a single one if there are no classes.

    ``attributes`` overrides attribute models, as in ``{"node.x": "ignore"}``. Whatever is left out unasked
    is named in a warning.
    """
    plan = _announced(plan_learning(graphs, options, attributes=attributes, resume=resume))
    return run_plan(plan, jobs=jobs, progress=progress).model


def learn_steps(
    graphs: Sequence[nx.Graph],
    options: LearningOptions | None = None,
    *,
    attributes: Mapping[str, str] | None = None,
    resume: MixtureModel | None = None,
    validation: Sequence[nx.Graph] = (),
) -> Iterator[Round]:
    """``learn_mixtures``, one step of every class at a time. The last round's ``model`` is its result."""
    plan = plan_learning(graphs, options, attributes=attributes, resume=resume, validation=validation)
    return learning_rounds(_announced(plan))


def _announced(plan: Plan) -> Plan:
    notice(*plan.notices)
    return plan
