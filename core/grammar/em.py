"""Expectation-maximisation (EM) for a grammar's weights, one iteration at a time.

The E step finds how often each rule is expected to have been used, from inside and outside probabilities
(``core.grammar.forest``). The M step divides each count by its nonterminal's total. These are equation 1 of
Oates, Doshi and Huang (2003) and the update that follows it, which their section 4 carries over to graphs.

Below, one edge has two derivations: the first rule, with probability 0.2, or the second and third, with 0.6.
So the first rule is used 0.2 / 0.8 times, and that is its next weight.

>>> import core, networkx as nx
>>> grammar = core.grammar_from_text('''
... <S>(a, b) -> edge(a, b) [0.2]
... <S>(a, b) -> <T>(a, b)  [0.6]
... <S>(a, b) -> loop(a, a) [0.2]
... <T>(a, b) -> edge(a, b)''')
>>> start, first, *_ = core.fit_steps(grammar, [nx.DiGraph([(0, 1)])])
>>> [round(count, 4) for count in start.counts]
[0.25, 0.75, 0.0, 0.75]
>>> [round(weight, 4) for weight in first.weights]
[0.25, 0.75, 0.0, 1.0]
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from core.arguments import checked
from core.errors import InputError
from core.grammar.distributions import Number, Sizes
from core.grammar.rules import Grammar

if TYPE_CHECKING:
    from core.grammar.refitting import Refitter

Vector = NDArray[np.float64]
Start = Literal["current", "uniform", "random"]
State = Literal["running", "converged", "capped"]


class ExpectedCounts(NamedTuple):
    """Sums over the graphs that have a probability. ``lost`` counts the graphs that have none."""

    log_likelihood: float
    counts: Vector
    lost: int = 0


EStep = Callable[[Vector], ExpectedCounts]
"""All that EM needs from the data. ``Forest.e_step`` makes one."""


class Parameters(NamedTuple):
    """All that EM changes in a grammar."""

    weights: Vector
    sizes: Sizes | None
    numbers: tuple[Number, ...]


Validation = Callable[[Parameters], tuple[float, int]]
"""The log-likelihood of the held-out graphs, and how many of them have become impossible."""


@checked
@dataclass(frozen=True, kw_only=True)
class EMOptions:
    r"""How EM runs.

    Parameters
    ----------
    iterations : int
        The most in one run.
    tolerance : float
        A run stops when an iteration gains less log-likelihood than this. With 0 it never stops early.
    start : {"current", "uniform", "random"}
        The first run's weights.
    restarts : int
        How many more runs follow, from random weights. The best run is kept.
    prior : float
        Added to the expected count of each rule, and of each share of a ``sizes`` line. That is a symmetric
        Dirichlet prior with parameter 1 + ``prior``.
    frozen : collection of int
        The indices of rules that keep the grammar's weights. The others share what is left.
    seed : int, optional
        Makes random weights repeatable.

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
    >>> fit = core.fit(paths, [nx.path_graph(4, nx.DiGraph)], core.EMOptions(prior=2))
    >>> fit.grammar.weights  # (3 + 2) / 8 and (1 + 2) / 8
    (0.625, 0.375)
    """

    iterations: int = 100
    tolerance: float = 1e-6
    start: Start = "current"
    restarts: int = 0
    prior: float = 0.0
    frozen: Collection[int] = ()
    seed: int | None = None

    def __post_init__(self) -> None:
        for name in ("iterations", "tolerance", "restarts", "prior"):
            if not 0 <= getattr(self, name) < math.inf:
                raise InputError(f"{name} must be a finite number, 0 or more")
        if self.start not in get_args(Start):
            raise InputError(f"start must be one of {', '.join(get_args(Start))}")


@dataclass(frozen=True)
class EMStep:
    r"""The weights after some iterations, with the counts and likelihoods of those same weights.

    Attributes
    ----------
    restart, iteration : int
        The run, and the number of updates in it. Both count from 0.
    weights, counts : tuple of float
        Each rule's probability, and its expected uses in all the graphs.
    log_likelihood : float
        The sum over the graphs in use.
    objective : float
        What EM raises: the log-likelihood plus the log of the prior, up to a constant.
    validation_log_likelihood : float or None
        None without validation graphs, and minus infinity if any is lost.
    validation_lost : int
        How many validation graphs these weights have made impossible.
    state : {"running", "converged", "capped"}
        A run is capped when it has used all its iterations.
    sizes, numbers
        The grammar's ``sizes`` and ``number`` lines, refitted along with the weights.

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
    >>> step = next(core.fit_steps(paths, [nx.path_graph(4, nx.DiGraph)]))
    >>> step.weights, [round(count) for count in step.counts]
    ((0.25, 0.75), [3, 1])
    """

    restart: int
    iteration: int
    weights: tuple[float, ...]
    counts: tuple[float, ...]
    log_likelihood: float
    objective: float
    validation_log_likelihood: float | None
    validation_lost: int
    state: State
    sizes: Sizes | None = None
    numbers: tuple[Number, ...] = ()

    def fitted(self, grammar: Grammar) -> Grammar:
        """The grammar that was being fitted, with this step's weights, sizes and numbers."""
        return replace(grammar.with_weights(self.weights), sizes=self.sizes, numbers=self.numbers)


class Maximiser:
    """The M step: each nonterminal's free weight is shared in proportion to its rules' counts.

    Every array is by rule. ``left`` numbers the rule's nonterminal, ``free`` says that it is not frozen, and
    ``room`` is the weight that its nonterminal's free rules have between them.
    """

    def __init__(self, grammar: Grammar, options: EMOptions) -> None:
        for index in options.frozen:
            if not 0 <= index < len(grammar.rules):
                raise InputError(f"cannot freeze rule {index + 1}: the rules are 1 to {len(grammar.rules)}")
        number = {name: index for index, name in enumerate(grammar.ranks)}
        self.prior = options.prior
        self.given = np.array(grammar.weights)
        self.left = np.array([number[rule.left] for rule in grammar.rules])
        self.free = np.ones(len(grammar.rules), dtype=bool)
        self.free[list(options.frozen)] = False
        self.room = self.totals(self.given * self.free) if options.frozen else np.ones(len(self.given))

    def totals(self, values: Vector) -> Vector:
        return np.bincount(self.left, values)[self.left].astype(float)

    def share(self, amounts: Vector, otherwise: Vector) -> Vector:
        totals = self.totals(amounts * self.free)
        shared = self.free & (totals > 0)
        return np.divide(amounts * self.room, totals, out=otherwise.copy(), where=shared)

    def update(self, weights: Vector, counts: Vector) -> Vector:
        """A nonterminal that no graph uses keeps its weights."""
        return self.share(counts + self.prior * (self.totals(counts) > 0) if self.prior else counts, weights)

    def log_prior(self, weights: Vector, used: NDArray[np.bool_]) -> float:
        if not self.prior:
            return 0.0
        with np.errstate(divide="ignore"):
            return float(self.prior * np.log(weights[self.free & used & (self.room > 0)]).sum())

    def in_use(self, counts: Vector) -> NDArray[np.bool_]:
        return self.totals(counts) > 0


def starting_weights(grammar: Grammar, options: EMOptions) -> Iterator[Vector]:
    """Where each run begins. Restarts leave a weight of 0 at 0, so that all runs use the same graphs."""
    maximiser = Maximiser(grammar, options)
    random = np.random.default_rng(options.seed) if options.restarts or options.start == "random" else None
    first = maximiser.given
    if options.start == "uniform":
        first = maximiser.share(np.ones(len(first)), first)
    elif random and options.start == "random":
        first = maximiser.share(random.exponential(size=len(first)), first)
    yield first
    for _ in range(options.restarts):
        assert random
        yield maximiser.share(random.exponential(size=len(first)) * (first > 0), first)


def em_steps(
    grammar: Grammar,
    e_step: EStep,
    options: EMOptions,
    *,
    validation: Validation | None = None,
    refitter: Refitter | None = None,
) -> Iterator[EMStep]:
    """Yield each run's starting point (iteration 0), then each of its iterations.

    Without a ``refitter``, the likelihood is that of the rules alone, and only the weights change.
    """
    maximiser = Maximiser(grammar, options)
    for restart, weights in enumerate(starting_weights(grammar, options)):
        previous, sizes, numbers = -math.inf, grammar.sizes, grammar.numbers
        for iteration in range(options.iterations + 1):
            log_likelihood, counts, _ = e_step(weights)
            used = maximiser.in_use(counts)
            if not iteration and (restart or options.start != "current"):
                weights = np.where(used, weights, maximiser.given)
            parameters, log_prior = Parameters(weights, sizes, numbers), maximiser.log_prior(weights, used)
            if refitter:
                log_likelihood += refitter.log_factor(parameters)
                log_prior += refitter.log_prior(sizes)
            objective = log_likelihood + log_prior
            converged = iteration and options.tolerance and objective - previous < options.tolerance
            held_out, lost = validation(parameters) if validation else (None, 0)
            yield EMStep(
                restart,
                iteration,
                tuple(weights.tolist()),
                tuple(counts.tolist()),
                log_likelihood,
                objective,
                held_out,
                lost,
                "converged" if converged else "capped" if iteration == options.iterations else "running",
                sizes,
                numbers,
            )
            if converged or iteration == options.iterations:
                break
            previous = objective
            if refitter:
                weights, sizes, numbers = refitter.update(parameters, counts)
            else:
                weights = maximiser.update(weights, counts)


def best_run(steps: Iterable[EMStep]) -> list[EMStep]:
    """The steps of the run whose latest weights are best. The earliest run wins a tie."""
    runs: dict[int, list[EMStep]] = {}
    for step in steps:
        runs.setdefault(step.restart, []).append(step)
    return max(runs.values(), key=lambda run: run[-1].objective)
