"""Classifying graphs with a grammar and painting the rules that decided, for the Debug page."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.classifying.classification import GrammarClassification, classify_with_grammar
from core.classifying.evidence import ClassEvidence, class_evidence
from core.drawing import Style, draw_graph, draw_rule, rule_colour, to_svg
from core.grammar.classes import ClassName
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Grammar
from core.notices import collected
from core.numbers import format_number
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset

COLOURS = rule_colour(0), rule_colour(1)
"""Of the first class and the second."""

_NEUTRAL, _LEAST_SPAN = "#c8ccd2", 0.5
_FAINT = Style(opacity=0.25)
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
    """Each part in the colour of the class that its rule speaks for, or only the ``chosen`` rule's.

    A click on a part reports its rule's place in the evidence.
    """
    structure, rules = graph.hypergraph(0), evidence.rules if evidence else ()
    nodes, edges = dict[int, Style](), dict[int, Style]()
    each = np.nan_to_num([rule.nats / len(rule.uses) for rule in rules], posinf=1e9, neginf=-1e9)
    span = max(_LEAST_SPAN, *abs(each[abs(each) < 1e9]), 0)
    for place in reversed(range(len(rules))) if evidence else ():
        assert evidence
        colour = _blend(COLOURS[int(each[place] < 0)], 1 if place == chosen else abs(each[place]) / span)
        favoured = evidence.classes[int(each[place] < 0)]
        tooltip = f"<{rules[place].rule.left}>: {format_number(abs(each[place]))} nats for {favoured}"
        for use in rules[place].uses:
            if place == chosen or use.direct:
                opacity = 1.0 if chosen in (None, place) else _FAINT.opacity
                made = Style(fill=colour, opacity=opacity, tooltip=tooltip, click=str(place))
                drawn = Style(stroke=colour, size=2.5, opacity=opacity, tooltip=tooltip, click=str(place))
                links = [edge for edge in use.edges if len(structure.edges[edge].nodes) > 1]
                for styles, keys, style in (nodes, use.nodes, made), (edges, links, drawn):
                    styles |= {key: style for key in keys if place == chosen or key not in styles}
    labelled = sum(len(edge.nodes) > 1 for edge in structure.edges) <= _MOST_WITH_EDGE_LABELS
    picture = to_svg(draw_graph(structure, node_styles=nodes, edge_styles=edges, edge_labels=labelled))
    if chosen is None:
        return EvidencePictures(picture, "")
    return EvidencePictures(picture, to_svg(draw_rule(Grammar((rules[chosen].rule,), structure.directed), 0)))


def _blend(colour: str, share: float) -> str:
    """From grey at 0 to the colour at 1. The square root keeps weak evidence visible."""
    grey, full = (np.array(list(bytes.fromhex(each[1:]))) for each in (_NEUTRAL, colour))
    return "#" + bytes((grey + (full - grey) * min(share, 1) ** 0.5).round().astype(np.uint8)).hex()
