"""Pictures that set an induced grammar beside its data."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from core.drawing import Style, draw_graph, rule_colour, to_svg
from core.errors import InputError
from core.grammar.derivation import Derivation
from core.grammar.induction.review import best_derivations, degree_shares, size_shares
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Grammar
from core.grammar.sampling import Sampler
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph
from workbench.state.dataset import Dataset

SHOWN = 12
_MOST_READ, _SAMPLES = 500, 300
_MOST_DRAWN_PARTS, _MOST_WITH_EDGE_LABELS = 100, 10
_FAINT = Style(opacity=0.3)


class Drawn(NamedTuple):
    svg: str
    caption: str
    detail: str


@dataclass(frozen=True)
class Review:
    """``sizes`` and ``degrees`` hold the data's shares, then the samples'. ``derivations`` is by title."""

    grammar: Grammar
    sizes: tuple[list[float], list[float]]
    degrees: tuple[list[float], list[float]]
    samples: list[Drawn]
    derivations: list[tuple[str, tuple[int, ...]]]


def review(text: str, data: Dataset, seconds: float) -> Review:
    """Different graphs of the data are parsed for about ``seconds``."""
    grammar = grammar_from_text(text)
    stride = -(-len(data) // _MOST_READ)
    real = {index: data.hypergraph(index) for index in range(0, len(data), stride)}
    drawn = _samples(grammar)
    samples = [
        _painted(drawn[index], None, f"draw {index + 1}")
        for index in _different({index: sample.hypergraph for index, sample in enumerate(drawn)})[:SHOWN]
    ]
    chosen, derivations, deadline = _different(real), [], time.monotonic() + seconds
    for index, rules in zip(
        chosen, best_derivations(grammar, [real[index] for index in chosen]), strict=True
    ):
        if rules:
            derivations.append((data.title(index), rules))
        if time.monotonic() > deadline and (len(derivations) >= 4 or time.monotonic() > deadline + seconds):
            break
    sampled = [sample.hypergraph for sample in drawn]
    sizes = size_shares(real.values()), size_shares(sampled)
    return Review(
        grammar, sizes, (degree_shares(real.values()), degree_shares(sampled)), samples, derivations
    )


def _samples(grammar: Grammar) -> list[Derivation]:
    sampler = Sampler(grammar, seed=1, size_limit=2_000)
    try:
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
