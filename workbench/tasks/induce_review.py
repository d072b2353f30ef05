"""Pictures that set an induced grammar beside its data."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.checking.api import FEWEST_SAMPLES, check_model
from core.checking.wording import percent
from core.drawing import Style, draw_graph, rule_colour, to_svg
from core.errors import InputError
from core.grammar.derivation import Derivation
from core.grammar.explain.ranking import Ranking
from core.grammar.forest.build import Parser
from core.grammar.notation import grammar_from_text
from core.grammar.observations import as_parsed
from core.grammar.rules import Grammar
from core.grammar.sampling import Sampler
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph
from workbench.state.dataset import Dataset

SHOWN = 12
_MOST_READ, _SAMPLES, _CHECKED = 1_000, 60, 500
_BUDGET, _AT_ONCE = 200_000, 4
_HASTY_SECONDS, _THOROUGH_SECONDS = 0.2, 2.5
_MOST_DRAWN_PARTS, _MOST_WITH_EDGE_LABELS = 250, 10
_FAINT = Style(opacity=0.3)


class Drawn(NamedTuple):
    svg: str
    caption: str
    detail: str


@dataclass(frozen=True)
class Review:
    """``differences`` and their ``basis`` are a check's, in words. ``derivations`` is by title."""

    grammar: Grammar
    differences: list[str]
    basis: str
    samples: list[Drawn]
    derivations: list[tuple[str, tuple[int, ...]]]


def review(text: str, data: Dataset, hasty: bool) -> Review:
    """Different graphs of the data are parsed for a moment. A ``hasty`` review has fewer of everything."""
    grammar, seconds = grammar_from_text(text), _HASTY_SECONDS if hasty else _THOROUGH_SECONDS
    stride = -(-len(data) // _MOST_READ)
    real = {index: data.hypergraph(index) for index in range(0, len(data), stride)}
    drawn = _samples(grammar)
    samples = [
        _painted(drawn[index], None, f"draw {index + 1}")
        for index in _different({index: sample.hypergraph for index, sample in enumerate(drawn)})[:SHOWN]
    ]
    chosen, derivations, began = _different(real), [], None
    for index, rules in zip(
        chosen, _best_derivations(grammar, [real[index] for index in chosen]), strict=True
    ):
        if rules:
            derivations.append((data.title(index), rules))
        began = began or time.monotonic()  # A large grammar takes a while to make ready.
        if time.monotonic() - began > seconds * (1 if len(derivations) >= SHOWN else 2):
            break
    count = FEWEST_SAMPLES if hasty else _CHECKED
    return Review(grammar, *_checked(grammar, list(real.values())[: 2 * count], count), samples, derivations)


def _checked(grammar: Grammar, real: list[Hypergraph], count: int) -> tuple[list[str], str]:
    try:
        check = check_model(grammar, (graph.to_networkx() for graph in real), count=count, scored=0)
    except InputError as error:
        return [], f"It cannot be checked: {error.cause}."
    valid = "" if check.valid is None else f"{percent(check.valid)} valid, "
    return check.largest(3), f"{check.basis}: {valid}{percent(check.distinct_and_new)} distinct and new."


def _best_derivations(grammar: Grammar, graphs: Sequence[Hypergraph]) -> Iterator[tuple[int, ...] | None]:
    """Each graph's most probable derivation, as rules in pre-order. None if none is found quickly."""
    graphs = [as_parsed(grammar, graph) for graph in graphs]
    parser = Parser(grammar.rules_alone, graphs, _BUDGET)
    for first in range(0, len(graphs), _AT_ONCE):
        ranking = Ranking(parser.parse(batch := graphs[first : first + _AT_ONCE]))
        for place in range(len(batch)):
            yield next((derivation.rules for derivation in ranking.derivations(place)), None)


def _samples(grammar: Grammar) -> list[Derivation]:
    try:
        sampler = Sampler(grammar, seed=1)
        return [sampler.draw() for _ in range(_SAMPLES)]
    except InputError:
        return []


def _different(graphs: dict[int, Hypergraph]) -> list[int]:
    """The first of each isomorphism class that is small enough to draw."""
    firsts: dict[object, int] = {}
    for index, graph in graphs.items():
        if graph.node_count + len(graph.edges) <= _MOST_DRAWN_PARTS:
            firsts.setdefault(canonical_key(graph), index)
    return list(firsts.values())


def paint(grammar: Grammar, derivations: list[tuple[str, tuple[int, ...]]], rule: int | None) -> list[Drawn]:
    """Graphs in the colours of the rules that made them, or those that use ``rule``, with its work alone."""
    using = [entry for entry in derivations if rule is None or rule in entry[1]]
    return [_painted(Derivation.from_rules(grammar, rules), rule, title) for title, rules in using[:SHOWN]]


def _painted(derivation: Derivation, chosen: int | None, title: str) -> Drawn:
    graph = derivation.hypergraph
    nodes = {} if chosen is None else dict.fromkeys(range(graph.node_count), _FAINT)
    edges = {} if chosen is None else dict.fromkeys(range(len(graph.edges)), _FAINT)
    for step in derivation.applications.values():
        if chosen not in (None, step.rule):
            continue
        colour, link, name = rule_colour(step.rule), f"rule:{step.rule}", f"rule {step.rule + 1}"
        rank = len(derivation.grammar.rules[step.rule].external)
        if chosen is not None:
            outline = Style(stroke=colour, tooltip=f"{name} was applied here")
            nodes |= {node: outline for node in step.nodes[:rank] if nodes[node] is _FAINT}
        made = Style(fill=colour, link=link, tooltip=f"made by {name}")
        nodes |= dict.fromkeys(step.nodes[rank:], made)
        for edge in step.edges:
            if len(ends := graph.edges[edge].nodes) == 1:
                nodes[ends[0]], edges[edge] = made, Style()
            else:
                edges[edge] = Style(stroke=colour, size=2, link=link, tooltip=made.tooltip)
    labelled = sum(len(edge.nodes) > 1 for edge in graph.edges) <= _MOST_WITH_EDGE_LABELS
    scene = draw_graph(graph, node_styles=nodes, edge_styles=edges, edge_labels=labelled)
    uses = Counter(step.rule for step in derivation.steps)
    return Drawn(to_svg(scene), title, "" if chosen is None else f"{uses[chosen]}×")
