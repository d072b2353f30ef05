"""Inside and outside at one occurrence, term by term: equations 4 and 5 of Oates, Doshi and Huang (2003).

In a path of three edges under the series-parallel grammar, take the ``<S>`` that derives the middle edge. Its
inside has one term, the edge rule's 0.6. Its outside has a term for each pair of edges that holds it: the
pair's outside 0.12 × the series rule's 0.2 × the other edge's inside 0.6. Twice that is 0.0288, and the
posterior is 0.0288 × 0.6 / 0.01728 = 1. ``core.grammar.forest`` has the formulas.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from core.grammar.explain.explanation import Explanation
from core.grammar.explain.replacing import OccurrenceForests
from core.grammar.forest import Forest
from core.grammar.forest.occurrences import Occurrence

_MOST_TERMS = 20_000


class Factor(NamedTuple):
    """Another occurrence's inside or outside value. ``occurrence`` is None if the trace does not reach it."""

    log_value: float
    occurrence: Occurrence | None


class Summand(NamedTuple):
    """outside × the rule's weight × each inside ÷ copies.

    ``copies`` counts the symmetric ways to lay the same step on the graph, which share its probability.
    The term with no ``rule`` stands for being the start symbol.
    """

    log_value: float
    rule: int | None
    outside: Factor | None
    insides: tuple[Factor, ...]
    copies: int = 1


@dataclass(frozen=True)
class InsideOutside:
    """posterior = outside × inside / P(graph). It is an expected count, which cycles can take past 1.

    The terms add up to their value, largest first. In a very large trace or a fan, some are missing.
    """

    occurrence: Occurrence
    log_inside: float
    log_outside: float
    posterior: float
    inside_terms: tuple[Summand, ...]
    outside_terms: tuple[Summand, ...]


def _traced(explanation: Explanation, occurrence: Occurrence) -> bool:
    number = explanation.parsed.numbers.get(occurrence)
    return number is not None and not math.isnan(explanation.occurrences.posteriors[number])


def inside_outside(explanation: Explanation, occurrence: Occurrence) -> InsideOutside | None:
    """None if no derivation has this occurrence, or if it lies beyond the trace and is too hard to parse."""
    parsed, weighed = explanation.parsed, explanation.occurrences
    if not _traced(explanation, occurrence):
        return (
            None
            if parsed.trace.complete
            else _from_forests(explanation, occurrence, parsed.occurrence_forests[occurrence])
        )
    number = parsed.numbers[occurrence]
    return InsideOutside(
        occurrence,
        float(weighed.log_inside[number]),
        float(weighed.log_outside[number]),
        float(weighed.posteriors[number]),
        _largest_first(_inside_terms(explanation, number)),
        _largest_first(_outside_terms(explanation, number)),
    )


def log_remainder(log_total: float, terms: tuple[Summand, ...]) -> float:
    """What these terms leave of a total. Rounding errors count as nothing."""
    left = 1 - math.fsum(math.exp(term.log_value - log_total) for term in terms)
    return log_total + math.log(left) if left > 1e-9 else -math.inf


def _largest_first(terms: Iterator[Summand]) -> tuple[Summand, ...]:
    return tuple(
        sorted((term for term in terms if term.log_value > -math.inf), key=lambda term: -term.log_value)
    )


def _product(explanation: Explanation, rule: int, factors: tuple[Factor, ...]) -> float:
    weight = explanation.weights[rule]
    return math.log(weight) + sum(factor.log_value for factor in factors) if weight else -math.inf


def _inside_terms(explanation: Explanation, number: int) -> Iterator[Summand]:
    parsed = explanation.parsed
    inside, item_of = parsed.forest.inside(explanation.weights), parsed.trace.items
    placed = {
        (a.rule, tuple(item_of[child] for child in a.children)): a.children
        for a in reversed(parsed.trace.applications)
        if a.parent == number
    }
    for rule, items in islice(parsed.forest.steps(item_of[number]), _MOST_TERMS):
        children = placed.get((rule, items))
        factors = tuple(
            Factor(float(inside[child]), parsed.trace.occurrences[children[at]] if children else None)
            for at, child in enumerate(items)
        )
        yield Summand(_product(explanation, rule, factors), rule, None, factors)


def _outside_terms(explanation: Explanation, number: int) -> Iterator[Summand]:
    parsed, weighed = explanation.parsed, explanation.occurrences
    trace = parsed.trace
    if not weighed.posteriors[number]:
        return
    if number in trace.starts:
        copies = sum(trace.items[start] == trace.items[number] for start in trace.starts)
        yield Summand(-math.log(copies), None, None, (), copies)
    for application, posterior in zip(
        trace.applications, weighed.application_posteriors.tolist(), strict=True
    ):
        if number not in application.children or not posterior > 0:
            continue
        value = math.log(posterior) + weighed.log_probability - float(weighed.log_inside[number])
        parent = Factor(
            float(weighed.log_outside[application.parent]), parsed.trace.occurrences[application.parent]
        )
        siblings = list(application.children)
        siblings.remove(number)
        insides = tuple(
            Factor(float(weighed.log_inside[other]), parsed.trace.occurrences[other]) for other in siblings
        )
        copies = round(math.exp(_product(explanation, application.rule, (parent, *insides)) - value))
        # An empty occurrence can be more than one child of the same step.
        yield from [Summand(value, application.rule, parent, insides, copies)] * application.children.count(
            number
        )


def _from_forests(
    explanation: Explanation, occurrence: Occurrence, forests: OccurrenceForests
) -> InsideOutside | None:
    if forests.too_hard or not (forests.within.roots[0] and forests.around.roots[0]):
        return None
    inside, outside = forests.weigh(explanation.weights)
    total = explanation.occurrences.log_probability
    posterior = math.exp(inside + outside - total) if total > -math.inf else 0.0
    terms = _largest_first(_first_terms(explanation, forests.within))
    return InsideOutside(occurrence, inside, outside, posterior, terms, ())


def _first_terms(explanation: Explanation, within: Forest) -> Iterator[Summand]:
    """The forest has one more rule, which comes first and leads to the occurrence's item."""
    inside = within.inside([1, *explanation.weights])
    items = (item for start in within.starts(0) for _, (item,) in within.steps(start))
    for rule, children in islice((step for item in items for step in within.steps(item)), _MOST_TERMS):
        factors = tuple(Factor(float(inside[child]), None) for child in children)
        yield Summand(_product(explanation, rule - 1, factors), rule - 1, None, factors)
