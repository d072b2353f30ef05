"""What an EM run is started on."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from core.grammar.em import EMOptions
from core.grammar.notation import grammar_from_text
from core.grammar.reweighting import carried_weights, structure
from core.grammar.rules import Grammar
from workbench.state.dataset import Dataset

EDITED = "edited"

read_grammar_text = lru_cache(maxsize=16)(grammar_from_text)


@dataclass(frozen=True)
class Plan:
    """The options of a run's origin.

    ``start`` is "current", "uniform", "random" or "edited". ``weights`` are where "current" and "edited"
    start, and what the ``frozen`` rules keep. ``truth`` holds the weights that generated the data, if known.
    The data are named by their fingerprints. The last three fields are found when the run begins.
    """

    grammar_text: str
    data_name: str
    data: str
    validation: str | None
    start: str
    weights: list[float]
    frozen: list[int]
    truth: list[float] | None
    iterations: int
    tolerance: float
    restarts: int
    prior: float
    seed: int
    budget: int
    graphs: int
    validation_graphs: int
    graphs_used: int = field(default=0, compare=False)
    validation_used: int = field(default=0, compare=False)
    true_log_likelihood: float | None = field(default=None, compare=False)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def grammar(self) -> Grammar:
        return read_grammar_text(self.grammar_text)

    @cached_property
    def weighted(self) -> Grammar:
        return self.grammar.with_weights(self.weights)

    @cached_property
    def structure(self) -> Hashable:
        return structure(self.grammar)

    @property
    def forest_key(self) -> Hashable:
        return self.structure, self.data, self.validation, self.budget

    @property
    def options(self) -> EMOptions:
        start: Any = "current" if self.start == EDITED else self.start
        return EMOptions(
            iterations=self.iterations,
            tolerance=self.tolerance,
            start=start,
            restarts=self.restarts,
            prior=self.prior,
            frozen=self.frozen,
            seed=self.seed,
        )


def generating_weights(grammar: Grammar, dataset: Dataset) -> list[float] | None:
    return carried_weights(read_grammar_text(dataset.generator), grammar) if dataset.generator else None


def generating_grammar(grammar: Grammar, dataset: Dataset) -> Grammar | None:
    """The grammar with the weights that generated the data, and with the true values in the lines it has."""
    if (weights := generating_weights(grammar, dataset)) is None:
        return None
    source = read_grammar_text(dataset.generator or "")
    true = {number.key: number for number in source.numbers}
    numbers = tuple(true.get(number.key, number) for number in grammar.numbers)
    return replace(grammar.with_weights(weights), sizes=grammar.sizes and source.sizes, numbers=numbers)


def start_worth_watching(grammar: Grammar, truth: list[float] | None) -> str:
    """The current weights, unless they made the data: a run that starts at the answer shows nothing."""
    if truth != list(grammar.weights):
        return "current"
    varied = any(len({truth[index] for index in own}) > 1 for own in grammar.alternatives.values())
    return "uniform" if varied else "random"
