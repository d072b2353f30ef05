"""Learning one mixture for each class: all at once, or step by step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

import networkx as nx

from core.errors import InputError
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import LearningPlan, plan_learning
from core.mixture.learning.search import Figures, LearningStep, Search, better
from core.mixture.learning.selection import EnsembleChoice, choose_model, will_choose
from core.mixture.model import MixtureModel
from core.notices import notice
from core.parallel import Jobs, at_most, ordered_map, processes_kept, resolve_jobs, worker_count
from core.progress import Progress, silent

_USUAL_STEPS = 40


@dataclass(frozen=True, eq=False)
class Round:
    """Each class's latest step, in the order of ``model.mixtures``. Classes that finish early stand still.

    ``advanced`` says which classes took a step. In the last round, ``model`` is the result, and ``choice``
    says how cross-validation went, if there was any.
    """

    model: MixtureModel
    steps: tuple[LearningStep, ...]
    advanced: tuple[bool, ...]
    finished: bool
    choice: EnsembleChoice | None = None


@dataclass(frozen=True, eq=False)
class Learned:
    """By class: the figures of the mixture that was kept, and those of every step."""

    model: MixtureModel
    figures: tuple[Figures, ...]
    traces: tuple[tuple[Figures, ...], ...]
    choice: EnsembleChoice | None = None


def learning_rounds(plan: LearningPlan) -> Iterator[Round]:
    """Advance every class by one step a round. Any choice of a model is one more round."""
    choosing = will_choose(plan)
    for last in search_rounds(plan):
        yield replace(last, finished=last.finished and not choosing)
    if choosing:
        choice = choose_model(plan, last.model)
        model = MixtureModel(tuple(step.mixture for step in choice.steps)) if choice.steps else last.model
        yield Round(model, choice.steps or last.steps, (bool(choice.steps),) * len(last.steps), True, choice)


def search_rounds(plan: LearningPlan) -> Iterator[Round]:
    """The rounds of EM and pruning alone."""
    runs = [search.all_steps() for search in plan.searches]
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


def run_plan(
    plan: LearningPlan,
    *,
    jobs: Jobs = 1,
    progress: Progress = silent,
    choosing: Callable[[], Progress] = lambda: silent,
    should_stop: Callable[[], bool] = bool,
) -> Learned:
    """Learn every class. Once ``should_stop``, which must be picklable, each keeps its best so far.

    ``progress`` counts the steps of EM and pruning. ``choosing`` is called when cross-validation begins.
    """
    jobs = resolve_jobs(jobs)
    with processes_kept(jobs):
        pruned = _run_searches(plan, jobs, progress, should_stop)
        if not will_choose(plan):
            return pruned
        interrupted = replace(pruned, model=replace(pruned.model, interrupted=True))
        if should_stop():
            return interrupted
        try:
            choice = choose_model(plan, pruned.model, jobs=jobs, progress=choosing(), should_stop=should_stop)
        except (InputError, InterruptedError):  # A signal may end the workers too.
            if not should_stop():
                raise
            return interrupted
    if not choice.steps:
        return replace(pruned, choice=choice)
    model = MixtureModel(tuple(step.mixture for step in choice.steps))
    pairs = zip(choice.steps, pruned.figures, strict=True)
    figures = tuple(replace(step.figures, restart=kept.restart) for step, kept in pairs)
    return Learned(model, figures, pruned.traces, choice)


def _run_searches(
    plan: LearningPlan, jobs: Jobs, progress: Progress, should_stop: Callable[[], bool]
) -> Learned:
    """The total of steps that ``progress`` hears is an estimate, from the restarts that have finished."""
    options = plan.options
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
        run = partial(_run, threads=1, should_stop=bool)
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

    Parameters
    ----------
    graphs : list of NetworkX graphs
    options : LearningOptions, optional
    attributes : dict, optional
        Overrides attribute models, as in ``{"node.x": "ignore"}``. A notice names what is left out unasked.
    resume : MixtureModel, optional
        Start from this model, and keep its attribute models.
    jobs : int or Dask client
        Shares out the classes. It does not change the result.
    progress : callable, optional
        Hears how many steps of EM and pruning are done, and of about how many.

    Returns
    -------
    MixtureModel
        The pruned model or, where cross-validation finds that it classifies better, an ensemble.

    Examples
    --------
    >>> import networkx as nx
    >>> learn_mixtures([nx.path_graph(3)] * 20).mixture().component_sizes
    [3]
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
    """``learn_mixtures``, one step of every class at a time. The last round's ``model`` is its result.

    Parameters
    ----------
    graphs, options, attributes, resume
        As in ``learn_mixtures``.
    validation : list of NetworkX graphs, optional
        Each step reports their likelihood too.

    Yields
    ------
    Round
        The ``model`` so far, each class's latest of the ``steps``, and whether learning has ``finished``.

    Examples
    --------
    >>> import networkx as nx
    >>> [turn.model.mixture().component_sizes for turn in learn_steps([nx.path_graph(3)] * 8)][-1]
    [3]
    """
    plan = plan_learning(graphs, options, attributes=attributes, resume=resume, validation=validation)
    return learning_rounds(_announced(plan))


def _announced(plan: LearningPlan) -> LearningPlan:
    notice(*plan.notices)
    return plan
