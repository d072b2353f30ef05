"""Checks what the search is given, and puts it in the form that the learners read."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from core.errors import InputError
from core.grammar.classes import classes_of
from core.grammar.forest import failures
from core.grammar.induction.declarations import with_unknown_labels
from core.grammar.induction.presenting import is_induced
from core.grammar.induction.splitting.search import MOST_GIVEN_RULES
from core.grammar.observations import as_parsed
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph

_MOST_RESUMED_RULES = 300
"""A larger induced grammar is not refined: counting makes it again."""


class SearchInputs(NamedTuple):
    """``graphs`` and ``validation`` have structure and labels only, and ``originals`` keeps the attributes.

    ``start`` is the grammar to refine, and ``numbers`` names the attributes to model.
    """

    originals: Sequence[Hypergraph]
    graphs: Sequence[Hypergraph]
    validation: Sequence[Hypergraph]
    start: Grammar | None
    numbers: Collection[str]

    @property
    def directed(self) -> bool:
        return self.graphs[0].directed


def search_inputs(
    graphs: Sequence[Hypergraph],
    validation: Sequence[Hypergraph],
    start: Grammar | None,
    numbers: Collection[str],
) -> SearchInputs:
    """Without ``numbers``, those of ``start`` are modelled again."""
    if not graphs:
        raise InputError("there are no graphs to learn from")
    everything = [*graphs, *validation]
    if any(graph.directed != graphs[0].directed for graph in everything):
        raise InputError(
            "some graphs are directed and some are not. `graftwork convert --undirected` makes them alike"
        )
    if start:
        if classes_of(start):
            raise InputError(
                "refining a grammar with classes would merge them. Start from one without classes"
            )
        start.require_defined()
        failures.require_same_direction(start, graphs)
        numbers = numbers or sorted({number.attribute for number in start.numbers})
        start = None if is_induced(start) and len(start.rules) > _MOST_RESUMED_RULES else start.rules_alone
    if start and len(start.rules) > MOST_GIVEN_RULES:
        raise InputError(f"a grammar to refine may have {MOST_GIVEN_RULES:,} rules at most")
    if start and not is_induced(start):
        structures = [as_parsed(start, graph) for graph in everything]
    else:
        structures = with_unknown_labels(everything, len(graphs))
    return SearchInputs(graphs, structures[: len(graphs)], structures[len(graphs) :], start, numbers)
