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
from core.grammar.forest.shards import ShardedForest
from core.grammar.graph_counts import counts_by_graph
from core.grammar.notation import declaration_from_text, declaration_to_text
from core.grammar.rules import Grammar
from core.grammar.supervised import SupervisedForest, supervised
from core.grammar.training import HeldOut, Training
from core.grammar.training_record import TrainingRecord, is_worth_keeping, with_record
from core.graphs.fingerprints import fingerprint
from core.graphs.hypergraph import Hypergraph
from core.outliers.grammars.assessing import GrammarTests, TrainingCounts
from core.outliers.grammars.reference import Effort
from core.outliers.results import p_value
from core.progress import silent
from core.scores import Score
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.replay import steps_after

_MAY_BE_INFINITE = ("objective", "validation_log_likelihood")
_QUICK = Effort(samples=300, nodes=40_000, work=50_000, fewest=50)


class Forests(NamedTuple):
    """Packed by a worker. The page only holds them, so that any worker can take the next job."""

    training: bytes
    validation: bytes | None
    classes: Sequence[object]
    validation_classes: Sequence[object]


class Parsed(NamedTuple):
    """By graph, but for the ``record``. That is of the graphs that parse, and lacks the rules' counts."""

    forests: Forests
    titles: list[str]
    nodes: list[int]
    record: TrainingRecord


class GraphFigures(NamedTuple):
    """By graph. ``counts`` has a column for each of ``rules``."""

    log_probabilities: list[float | None]
    failures: dict[int, Score]
    rules: Sequence[int]
    counts: NDArray[np.float64] | None


def parse_data(grammar: Grammar, data: Dataset, validation: Dataset | None, budget: int) -> Parsed:
    graphs, classes, forest = _parse(grammar, data, budget, "")
    forests = Forests(pickle.dumps(forest), None, classes, ())
    if validation:
        try:
            _, classes, held_out = _parse(grammar, validation, budget, " the validation graphs")
        except InputError as error:
            raise error.within("the validation data") from None
        forests = forests._replace(validation=pickle.dumps(held_out), validation_classes=classes)
    used = np.flatnonzero(forest.roots).tolist()
    record = TrainingRecord(
        [fingerprint(graphs[at], graphs[at].name) for at in used], (), _value_counts(forest, used)
    )
    titles = [data.title(index) for index in range(len(data))]
    return Parsed(forests, titles, [graph.node_count for graph in graphs], record)


def _parse(
    grammar: Grammar, data: Dataset, budget: int, which: str
) -> tuple[list[Hypergraph], list[object], Forest]:
    """The graphs, their classes and their forest."""
    opened = data.graphs(stage(f"reading{which}"))
    graphs = list(map(Hypergraph.from_networkx, opened))
    forest = build_forest(grammar, graphs, budget=budget, progress=stage(f"parsing{which}"))
    return graphs, [graph.graph.get("class") for graph in opened], forest


def _value_counts(forest: Forest, graphs: Sequence[int]) -> list[int]:
    """By ``number`` line."""
    return [
        sum(len(forest.observations[graph].values.get(number.key, ())) for graph in graphs)
        for number in forest.grammar.numbers
    ]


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


def graph_p_values(packed: bytes, stored: Mapping[str, Any], options: EMOptions) -> list[float | None]:
    """As ``outliers`` gives them under a stored step, from fewer samples."""
    forest: Forest = pickle.loads(packed)
    forest, counts = replace(forest, grammar=step_from_json(stored).fitted(forest.grammar)), None
    if rule_counts := _rule_counts(stored, options):
        used = np.flatnonzero(forest.roots).tolist()
        counts = TrainingCounts((forest.roots > 0).tolist(), rule_counts, _value_counts(forest, used))
    tests = GrammarTests(forest, counts, _QUICK, options.seed, lambda name: silent)
    return [p_value(own.whole) for own in tests.assessments]


def _rule_counts(stored: Mapping[str, Any], options: EMOptions) -> list[float]:
    """What a step's weights were made from. Empty if no one graph matters, as before the first M step."""
    counts = [0 if at in options.frozen else own + options.prior for at, own in enumerate(stored["counts"])]
    return counts if stored["iteration"] and is_worth_keeping(counts) else []


def _training(
    forests: Forests, grammar: Grammar, options: EMOptions
) -> tuple[Training, Forest | ShardedForest | SupervisedForest, int]:
    """Also returns the training forest, and how many validation graphs have a probability."""
    forest = supervised(replace(pickle.loads(forests.training), grammar=grammar), forests.classes)
    training = Training(forest, options)
    if forests.validation is None:
        return training, forest, 0
    held_out = pickle.loads(forests.validation)
    try:
        training.validate_on(supervised(held_out, forests.validation_classes))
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


def remembering(fitted: Grammar, stored: Mapping[str, Any], options: EMOptions, parsed: Parsed) -> Grammar:
    """A ``fitted_grammar`` with the training record that ``fit`` would give it."""
    if not stored["iteration"]:
        return fitted
    counts = _rule_counts(stored, options)
    return with_record(fitted, parsed.record._replace(rule_counts=counts) if counts else None)
