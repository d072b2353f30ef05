"""All that the page shows of a parsed graph, for one set of weights and choices."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from core.drawing import Style, TreeNode, draw_tree, rule_colour, to_svg
from core.drawing.palette import ACCENT
from core.grammar.explain.counts import format_derivation_count
from core.grammar.explain.explanation import Explanation, ParsedGraph
from core.grammar.explain.laying import LaidStep, lay_derivation
from core.grammar.explain.ranking import RankedDerivation
from core.grammar.explain.why_not import describe_part
from core.grammar.forest.occurrences import Occurrence
from core.numbers import format_log_probability, format_probability
from core.scores import Score
from workbench.tasks.parse.formula import formula_sheet
from workbench.tasks.parse.opening import unpack
from workbench.tasks.parse.pictures import (
    INSIDE,
    OUTSIDE,
    GraphLayout,
    edge_key,
    made_by_key,
    occurrence_key,
    shades_of,
)

_MOST_OCCURRENCES = 1_000
_MOST_LINKED = 200


@dataclass(frozen=True)
class Choices:
    weights: tuple[float, ...]
    tab: str
    listed: int
    rank: int
    occurrence: Occurrence | None
    suggested: Occurrence | None
    list_occurrences: bool


@dataclass(frozen=True)
class Origins:
    """``chances`` has a row for each edge, and a column for each of ``rules``."""

    edges: list[str]
    rules: list[int]
    chances: np.ndarray


@dataclass(frozen=True)
class OccurrenceRow:
    occurrence: Occurrence
    where: str
    content: str
    log_outside: float
    log_inside: float
    posterior: float


@dataclass
class Screen:
    """``clickable`` says what each click key stands for.

    ``log_total`` is the sum over all derivations, or None if only some are known. ``factors`` says in words
    how sizes and numbers lead from it to the ``score``.
    """

    choices: Choices
    score: Score
    log_total: float | None
    factors: str
    count: str
    uses: list[float]
    derivations: list[RankedDerivation]
    has_more: bool
    rank: int = 0
    svg: str = ""
    tree: str = ""
    occurrence: Occurrence | None = None
    clickable: dict[str, Occurrence] = field(default_factory=dict)
    formula: dict[str, Any] = field(default_factory=dict)
    origins: Origins | None = None
    occurrences: list[OccurrenceRow] = field(default_factory=list)
    all_occurrences: bool = True


def describe(packed: bytes, choices: Choices) -> Screen:
    parsed, layout = unpack(packed)
    explanation = Explanation(parsed, choices.weights)
    found = list(islice(explanation.derivations(), choices.listed + 1))
    score, bounded = explanation.score, bool(parsed.forest.failures)
    log_total = None if bounded else float(parsed.forest.log_probabilities(choices.weights)[0])
    screen = Screen(
        choices,
        score,
        log_total,
        _factors(explanation, log_total),
        format_derivation_count(explanation.derivation_count),
        [] if bounded else explanation.expected_counts.tolist(),
        found[: choices.listed],
        has_more=len(found) > choices.listed,
    )
    if not found:
        screen.svg = layout.svg()
        return screen
    screen.rank = min(choices.rank, len(screen.derivations) - 1)
    steps = lay_derivation(parsed.grammar, found[screen.rank].rules, layout.graph)
    if bounded:
        screen.svg = _graph(layout, steps, {}, None, None, named=False)
        screen.tree = _tree(explanation, steps, None)
        return screen
    occurrence = screen.occurrence = _chosen(parsed, choices, steps) if choices.tab == "inside" else None
    if occurrence:
        screen.formula, screen.clickable = formula_sheet(explanation, layout, occurrence)
    linked = screen.clickable | (
        {occurrence_key(step.occurrence): step.occurrence for step in steps}
        if len(steps) <= _MOST_LINKED
        else {}
    )
    screen.clickable |= {occurrence_key(step.occurrence): step.occurrence for step in steps}
    if choices.tab == "origins" and parsed.origins.complete:
        rules = [rule for rule in parsed.rules if parsed.grammar.rules[rule].terminals]
        names = [layout.edge_name(edge) for edge in range(len(layout.graph.edges))]
        screen.origins = Origins(names, rules, explanation.edge_origins[rules].T)
    screen.svg = _graph(
        layout,
        steps,
        linked,
        occurrence,
        screen.origins,
        named=choices.list_occurrences or bool(screen.origins),
    )
    screen.tree = _tree(explanation, steps, occurrence)
    if choices.list_occurrences:
        screen.occurrences = _occurrences(explanation, layout)
        screen.all_occurrences = parsed.trace.complete and len(parsed.trace.occurrences) <= _MOST_OCCURRENCES
    return screen


def _factors(explanation: Explanation, log_total: float | None) -> str:
    if log_total is None or explanation.score.log_probability is None:
        return ""
    names = "for its size", "for the density of its numbers", "for the symmetries that they break"
    parts = zip(explanation.factors, names, strict=True)
    more = "".join(f" × {format_log_probability(value)} {name}" for value, name in parts if value)
    return more and f"That is {format_log_probability(log_total)} from the rules{more}."


def _chosen(parsed: ParsedGraph, choices: Choices, steps: list[LaidStep]) -> Occurrence:
    """An occurrence that was chosen under an earlier grammar may be gone."""
    occurrence = choices.occurrence
    if (
        occurrence
        and parsed.grammar.ranks.get(occurrence.nonterminal) == len(occurrence.external)
        and (occurrence in parsed.numbers or not parsed.trace.complete)
    ):
        return occurrence
    return choices.suggested or steps[0].occurrence


def _graph(
    layout: GraphLayout,
    steps: list[LaidStep],
    linked: dict[str, Occurrence],
    occurrence: Occurrence | None,
    origins: Origins | None,
    *,
    named: bool,
) -> str:
    """An edge lights up with its rule and with each occurrence that holds it. A click picks its maker."""
    node_keys, edge_keys = defaultdict(list), defaultdict(list)
    for key, other in linked.items():
        for node in (*other.external, *other.nodes):
            node_keys[node].append(key)
        for edge in other.edges:
            edge_keys[edge].append(key)
    edges = {}
    for step in steps:
        for edge in step.edges:
            makers = _makers(origins, edge) if origins else {step.rule: "in this derivation"}
            colour: str | None = rule_colour(next(iter(makers)))
            if occurrence:
                is_label = len(layout.graph.edges[edge].nodes) == 1
                colour = (INSIDE if occurrence.edge_mask >> edge & 1 else OUTSIDE) if is_label else None
            made = "; ".join(f"rule {rule + 1} {chance}" for rule, chance in makers.items())
            edges[edge] = Style(
                stroke=colour,
                size=1 if occurrence else 1.5,
                tooltip=f"{layout.edge_name(edge)}: made by {made}",
                link=(edge_key(edge), *map(made_by_key, makers), *edge_keys[edge]),
                click=occurrence_key(step.occurrence),
            )
    nodes = {
        node: Style(link=(f"node:{node}", *node_keys[node]), tooltip=f"node {name}")
        for node, name in enumerate(layout.names)
    }
    shades = layout.everything(OUTSIDE) | shades_of(occurrence, INSIDE) if occurrence else None
    external = () if origins else (occurrence or steps[0].occurrence).external
    return layout.svg(node_styles=nodes, edge_styles=edges, external=external, shades=shades, named=named)


def _makers(origins: Origins, edge: int) -> dict[int, str]:
    """The rules that may have made an edge, the likeliest first."""
    ranked = sorted(
        zip(origins.chances[edge].tolist(), origins.rules, strict=True), key=lambda pair: -pair[0]
    )
    return {rule: f"with chance {format_probability(chance)}" for chance, rule in ranked if chance > 0}


def _tree(explanation: Explanation, steps: list[LaidStep], occurrence: Occurrence | None) -> str:
    graph, nodes = explanation.parsed.graph, []
    inside = {at for at, step in enumerate(steps) if step.occurrence == occurrence}
    for at, (rule, parent, own, _) in enumerate(steps):
        if parent in inside:
            inside.add(at)
        key, content = occurrence_key(own), describe_part(graph, len(own.nodes), own.edges)
        style = Style(
            fill=(INSIDE if at in inside else OUTSIDE) if inside else None,
            stroke=ACCENT if own == occurrence else None,
            tooltip=f"<{own.nonterminal}> derives {content}, by rule {rule + 1}",
            link=(key, made_by_key(rule)),
            click=key,
        )
        nodes.append(TreeNode(at, parent, own.nonterminal, rule, style))
    return to_svg(draw_tree(explanation.parsed.grammar, nodes))


def _occurrences(explanation: Explanation, layout: GraphLayout) -> list[OccurrenceRow]:
    weighed, rows = explanation.occurrences, []
    likeliest = np.argsort(-weighed.posteriors, kind="stable")[:_MOST_OCCURRENCES]
    for number in np.sort(likeliest).tolist():
        occurrence, posterior = (
            explanation.parsed.trace.occurrences[number],
            float(weighed.posteriors[number]),
        )
        if not math.isnan(posterior):
            where = (
                f"<{occurrence.nonterminal}>({', '.join(layout.names[node] for node in occurrence.external)})"
            )
            content = describe_part(layout.graph, len(occurrence.nodes), occurrence.edges)
            values = float(weighed.log_outside[number]), float(weighed.log_inside[number])
            rows.append(OccurrenceRow(occurrence, where, content, *values, posterior))
    return rows
