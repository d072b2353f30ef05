"""Classifying graphs with a grammar and painting the rules that decided, for the Debug page."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.classifying.classification import GrammarClassification, classify_with_grammar
from core.classifying.evidence import ClassEvidence, class_evidence
from core.drawing import Style, draw_graph, draw_rule, rule_colour, to_svg
from core.grammar.classes import ClassName
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.notices import collected
from core.numbers import format_number
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset

COLOURS = rule_colour(0), rule_colour(1)
"""Of the first class and the second."""

_KINDS = "node", "edge"
_NEUTRAL, _FAINT = "#c8ccd2", 0.35
_LEAST_SPAN, _CERTAIN = 0.1, 1000.0
"""In nats: the least that gets a full colour, and what stands for a weight of 0."""
_MOST_WITH_EDGE_LABELS = 12
_grammar = lru_cache(maxsize=1)(grammar_from_text)


@dataclass(frozen=True, eq=False)
class GrammarVerdicts:
    """The view that the grammar with this ``text`` has of some graphs."""

    text: str
    dataset: Dataset
    titles: list[str]
    found: GrammarClassification


class EvidencePictures(NamedTuple):
    graph: str
    rule: str


def classify(text: str, dataset: Dataset) -> GrammarVerdicts:
    graphs = dataset.graphs(stage("reading the graphs"))
    with collected():  # The page lists the graphs that were not classified.
        found = classify_with_grammar(_grammar(text), graphs, progress=stage("parsing each graph"))
    return GrammarVerdicts(text, dataset, list(map(dataset.title, range(len(dataset)))), found)


def weigh_rules(text: str, graph: Dataset, first: ClassName, second: ClassName) -> ClassEvidence:
    return class_evidence(_grammar(text), graph.graph(0), first, second)


def paint(graph: Dataset, evidence: ClassEvidence | None, chosen: int | None) -> EvidencePictures:
    """The graph, and the ``chosen`` rule. A click on a part reports the place of the rule that made it."""
    structure = graph.hypergraph(0)
    styles = _styles(structure, evidence, chosen) if evidence else {}
    nodes, edges = ({at: style for (own, at), style in styles.items() if own == kind} for kind in _KINDS)
    labelled = sum(len(edge.nodes) > 1 for edge in structure.edges) <= _MOST_WITH_EDGE_LABELS
    picture = to_svg(draw_graph(structure, node_styles=nodes, edge_styles=edges, edge_labels=labelled))
    if evidence is None or chosen is None:
        return EvidencePictures(picture, "")
    alone = Grammar((evidence.rules[chosen].rule,), structure.directed)
    return EvidencePictures(picture, to_svg(draw_rule(alone, 0)))


def _styles(graph: Hypergraph, evidence: ClassEvidence, chosen: int | None) -> dict[tuple[str, int], Style]:
    """Each use of a rule spreads its nats evenly over its nodes and edges. With ``chosen``, only those do."""
    nats, makers = defaultdict[tuple[str, int], float](float), dict[tuple[str, int], int]()
    for place, rule in enumerate(evidence.rules):
        for use in rule.uses:
            parts = [("node", node) for node in use.nodes]
            parts += [("edge", edge) for edge in use.edges if len(graph.edges[edge].nodes) > 1]
            for part in parts:
                if use.direct:
                    makers.setdefault(part, place)
                if chosen in (None, place):
                    nats[part] += min(max(rule.nats / len(rule.uses), -_CERTAIN), _CERTAIN) / len(parts)
    span, styles = max([_LEAST_SPAN, *map(abs, nats.values())]), {}
    for part, place in makers.items():
        side, size = int(nats.get(part, 0) < 0), abs(nats.get(part, 0))
        strength = size / span if chosen is None else float(size > 0)
        tooltip = f"Made by <{evidence.rules[place].rule.left}>"
        tooltip += f". {format_number(size)} nats for “{evidence.classes[side]}”" * (size > 0)
        style = Style(opacity=1 if part in nats else _FAINT, tooltip=tooltip, click=str(place))
        colour = _blend(COLOURS[side], strength) if part in nats else None
        styles[part] = (
            replace(style, fill=colour) if part[0] == "node" else replace(style, stroke=colour, size=2.5)
        )
    return styles


def _blend(colour: str, share: float) -> str:
    """From grey at 0 to the colour at 1. The square root keeps weak evidence visible."""
    grey, full = (np.array(list(bytes.fromhex(each[1:]))) for each in (_NEUTRAL, colour))
    return "#" + bytes((grey + (full - grey) * min(share, 1) ** 0.5).round().astype(np.uint8)).hex()
