"""Inducing grammars from NetworkX graphs."""

from __future__ import annotations

import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from core.errors import InputError
from core.grammar.induction.contest import Contest
from core.grammar.induction.inputs import search_inputs
from core.grammar.induction.options import InductionOptions
from core.grammar.induction.results import Induced, InductionStep
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.notices import notice
from core.numbers import plural
from core.parallel import Jobs, resolve_jobs
from core.progress import Progress, silent

if TYPE_CHECKING:
    import networkx as nx

_MOST_LISTED = 8


def induce(
    graphs: Iterable[nx.Graph],
    options: InductionOptions | None = None,
    *,
    start: Grammar | None = None,
    validation: Iterable[nx.Graph] = (),
    jobs: Jobs = 1,
) -> Induced:
    """Learn a grammar's rules and weights from graphs, or refine the grammar ``start``.

    Parameters
    ----------
    graphs
        The data, all directed or all undirected. One graph is enough.
    options
        The limits of the search, its seed, and how much a rule costs.
    start
        A grammar whose rules are refitted, deleted and split.
    validation
        Other graphs, whose log-likelihood is followed. They affect only whether there is a fallback.
    jobs
        How many processes to use, or a Dask client. The result does not depend on it.

    Returns
    -------
    Induced
        The ``grammar``, its ``log_likelihood``, and whether the search ``converged``.

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = [nx.path_graph(size, nx.DiGraph) for size in (2, 2, 2, 2, 3, 3, 4, 5) * 10]
    >>> found = core.induce(paths, core.InductionOptions(patience=1, seed=1))
    >>> found.converged, core.score(found.grammar, [nx.path_graph(9, nx.DiGraph)])[0].status
    (True, 'exact')
    """
    steps = induce_steps(graphs, options, start=start, validation=validation, jobs=jobs)
    best = deque(steps, maxlen=1).pop().best
    notice_unused(best)
    return best


def notice_unused(best: Induced) -> None:
    """Say which graphs the grammar was not learned from, and why."""
    by_reason = defaultdict(list)
    for index, reason in best.left_out.items():
        by_reason[reason].append(str(index + 1))
    for reason, numbers in by_reason.items():
        listed = ", ".join(numbers[:_MOST_LISTED]) + ", …" * (len(numbers) > _MOST_LISTED)
        notice(f"Left out {plural(len(numbers), 'graph')} (number {listed}): {reason}.")


def induce_steps(
    graphs: Iterable[nx.Graph],
    options: InductionOptions | None = None,
    *,
    start: Grammar | None = None,
    validation: Iterable[nx.Graph] = (),
    jobs: Jobs = 1,
    progress: Progress = silent,
) -> Iterator[InductionStep]:
    """As ``induce``, but each move is made when it is asked for.

    Parameters
    ----------
    graphs, options, start, validation, jobs
        As for ``induce``.
    progress
        Is told how far the counting has got, which comes before the first step.

    Yields
    ------
    InductionStep
        Each move, with its ``text`` and the ``best`` grammar so far. The last has the ``action`` "finish".

    Examples
    --------
    >>> import core, networkx as nx
    >>> steps = core.induce_steps([nx.cycle_graph(size) for size in (3, 4, 5)], core.InductionOptions(work=0))
    >>> [(step.action, step.best.method) for step in steps]
    [('count', 'counting'), ('finish', 'counting')]
    """
    began = time.monotonic()
    options = options or InductionOptions()
    inputs = search_inputs(_hypergraphs(graphs), _hypergraphs(validation), start, options.numbers)
    return Contest(inputs, options, lambda: time.monotonic() - began, resolve_jobs(jobs), progress).steps()


def _hypergraphs(graphs: Iterable[nx.Graph]) -> list[Hypergraph]:
    if hasattr(graphs, "is_directed"):
        raise InputError("this needs a list of graphs; put a single graph in one: [graph]")
    return [Hypergraph.from_networkx(graph) for graph in graphs]
