"""Parsing once, and then weighing the forest as often as the Learn page asks."""

from __future__ import annotations

import math
import pickle
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.grammar.distributions import Number, Sizes
from core.grammar.em import EMOptions, EMStep, Parameters
from core.grammar.forest import Forest, build_forest
from core.grammar.graph_counts import counts_by_graph
from core.grammar.notation import declaration_from_text, declaration_to_text
from core.grammar.rules import Grammar
from core.grammar.training import HeldOut, Training
from core.graphs.hypergraph import Hypergraph
from core.scores import Score
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.replay import steps_after

_MAY_BE_INFINITE = ("objective", "validation_log_likelihood")


class Forests(NamedTuple):
    """Packed by a worker. The page only holds them, so that any worker can take the next job."""

    training: bytes
    validation: bytes | None


class Parsed(NamedTuple):
    """By graph. A size counts nodes, edges and labels."""

    forests: Forests
    titles: list[str]
    nodes: list[int]
    sizes: list[int]


class GraphFigures(NamedTuple):
    """By graph. ``counts`` has a column for each of ``rules``."""

    log_probabilities: list[float | None]
    failures: dict[int, Score]
    rules: Sequence[int]
    counts: NDArray[np.float64] | None


def parse_data(grammar: Grammar, data: Dataset, validation: Dataset | None, budget: int) -> Parsed:
    graphs, training = _parse(grammar, data, budget, "")
    try:
        held_out = _parse(grammar, validation, budget, " the validation graphs")[1] if validation else None
    except InputError as error:
        raise error.within("the validation data") from None
    titles = [data.title(index) for index in range(len(data))]
    sizes = [graph.node_count + len(graph.edges) for graph in graphs]
    return Parsed(Forests(training, held_out), titles, [graph.node_count for graph in graphs], sizes)


def _parse(grammar: Grammar, data: Dataset, budget: int, which: str) -> tuple[list[Hypergraph], bytes]:
    graphs = list(map(Hypergraph.from_networkx, data.graphs(stage(f"reading{which}"))))
    forest = build_forest(grammar, graphs, budget=budget, progress=stage(f"parsing{which}"))
    return graphs, pickle.dumps(forest)


def begin(
    forests: Forests,
    grammar: Grammar,
    options: EMOptions,
    truth: Grammar | None,
    skip_unusable: bool = False,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A run's first step, and what stays true throughout it. ``truth`` is what generated the data."""
    training, forest, validated = _training(forests, grammar, options)
    if not skip_unusable:
        training.require_most_usable("Choose “Skip them”")
    first, generating, lost = next(training.steps()), None, 0
    if truth:
        parameters = Parameters(np.array(truth.weights), truth.sizes, truth.numbers)
        generating, lost = HeldOut(forest, training.used, np.array(first.weights))(parameters)
    facts = {
        "graphs_used": len(training.used),
        "validation_used": validated,
        "true_log_likelihood": None if lost else generating,
    }
    return _as_json(first), facts


def later_steps(
    forests: Forests, grammar: Grammar, options: EMOptions, known: Sequence[float]
) -> Iterator[dict[str, Any]]:
    """The steps after those with the ``known`` log-likelihoods."""
    steps = _training(forests, grammar, options)[0].steps()
    yield from map(_as_json, steps_after(known, steps, lambda step: step.log_likelihood, "iterating"))


def graph_figures(packed: bytes, stored: Mapping[str, Any], rules: Sequence[int]) -> GraphFigures:
    """Under the weights, sizes and numbers of a stored step."""
    forest: Forest = pickle.loads(packed)
    step = step_from_json(stored)
    weights = step.weights
    forest = replace(forest, grammar=replace(forest.grammar, sizes=step.sizes, numbers=step.numbers))
    scores = forest.scores(weights)
    failures = {graph: score for graph, score in enumerate(scores) if score.log_probability is None}
    counts = counts_by_graph(forest, weights, rules) if rules else None
    return GraphFigures([score.log_probability for score in scores], failures, rules, counts)


def _training(forests: Forests, grammar: Grammar, options: EMOptions) -> tuple[Training, Forest, int]:
    """Also returns the training forest, and how many validation graphs have a probability."""
    forest = replace(pickle.loads(forests.training), grammar=grammar)
    training = Training(forest, options)
    if forests.validation is None:
        return training, forest, 0
    held_out = pickle.loads(forests.validation)
    try:
        training.validate_on(held_out)
    except InputError:  # None has a probability. The page says so, and the run goes on without them.
        return training, forest, 0
    return training, forest, len(held_out) - len(training.skipped_validation)


def _as_json(step: EMStep) -> dict[str, Any]:
    """The step's fields. Its sizes and numbers, if it has any, become ``lines`` of the notation.

    JSON has no minus infinity, so that is None: the objective, under a prior with a starting weight of 0,
    and the validation figure, if a graph has become impossible.
    """
    fields = {name: value for name, value in vars(step).items() if name not in ("sizes", "numbers")}
    fields |= {name: None for name in _MAY_BE_INFINITE if fields[name] == -math.inf}
    lines = [declaration_to_text(each) for each in (step.sizes, *step.numbers) if each]
    return fields | ({"lines": lines} if lines else {})


def step_from_json(stored: Mapping[str, Any]) -> EMStep:
    fields = dict(stored)
    declared = list(map(declaration_from_text, fields.pop("lines", ())))
    if fields["objective"] is None:
        fields["objective"] = -math.inf
    if fields["validation_lost"]:
        fields["validation_log_likelihood"] = -math.inf
    return EMStep(
        **fields,
        sizes=next((each for each in declared if isinstance(each, Sizes)), None),
        numbers=tuple(each for each in declared if isinstance(each, Number)),
    )


def fitted_grammar(grammar: Grammar, stored: Mapping[str, Any]) -> Grammar:
    """The grammar with the weights, sizes and numbers of a stored step."""
    return step_from_json(stored).fitted(grammar)
