"""Judging a collection's graphs, and the pictures of an oddity."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from core.drawing import Style, draw_graph, to_svg
from core.drawing.mixture import draw_component
from core.drawing.palette import DANGER
from core.drawing.rules import draw_thumbnail
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.mixture.attributes import Label
from core.mixture.model import MixtureModel
from core.outliers.api import find_outliers
from core.outliers.results import Judgement, Oddity
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.checking import FAINT, MARKED_EDGE, MARKED_NODE, MOST_LABELLED_EDGES, opened
from workbench.tasks.mixture_models import Parts, load_samplers, model_of

ODD_PART = "odd"
"""What a click on the painted part reports."""


class ComponentPlace(NamedTuple):
    """The positions of a mixture in its model and of a component in that, with the names that pages use."""

    mixture: int
    position: int
    class_name: Label | None
    id: int


class OutlierList(NamedTuple):
    """By graph, but for ``components``, which ``Judgement.component`` indexes."""

    judgements: list[Judgement]
    titles: list[str]
    nodes: list[int]
    components: list[ComponentPlace]


def judge(
    model: Grammar | Parts, data: Dataset, class_name: str | None, samples: int | None, seed: int
) -> OutlierList:
    if not isinstance(model, Grammar):
        load_samplers()
    graphs, whole = data.graphs(stage("reading")), opened(model)
    found = find_outliers(whole, graphs, samples=samples, class_name=class_name, seed=seed, stage=stage)
    components = [] if isinstance(whole, Grammar) else _components(whole, class_name)
    return OutlierList(found, list(map(data.title, range(len(data)))), list(map(len, graphs)), components)


def _components(model: MixtureModel, class_name: str | None) -> list[ComponentPlace]:
    return [
        ComponentPlace(k, position, mixture.class_name, component.id)
        for k, mixture in enumerate(model.mixtures)
        if class_name is None or k == model.find(class_name)
        for position, component in enumerate(mixture.components)
    ]


def oddity_pictures(
    model: Grammar | Parts, data: Dataset, oddity: Oddity | None, component: ComponentPlace | None
) -> tuple[str, str]:
    """The one graph of ``data`` with the oddity painted, and the rule or the component behind it, if any."""
    graph, cause = data.graph(0), None
    draw = partial(draw_graph, graph, names=True, edge_labels=graph.number_of_edges() <= MOST_LABELLED_EDGES)
    if oddity is None or not oddity.nodes:
        scene = draw()
    else:
        node, edge = (replace(s, click=ODD_PART, tooltip=oddity.text) for s in (MARKED_NODE, MARKED_EDGE))
        edges = [at for at, each in enumerate(Hypergraph.from_networkx(graph).edges) if each.nodes[1:]]
        scene = draw(
            node_styles={name: node if name in oddity.nodes else FAINT for name in graph},
            edge_styles={at: edge if turn in oddity.edges else FAINT for turn, at in enumerate(edges)},
        )
    if isinstance(model, Grammar):
        if oddity and oddity.rule is not None:
            cause = draw_thumbnail(model, oddity.rule)
    elif component:
        marked = partial(_marked, oddity.model_nodes if oddity else ())
        cause = draw_component(
            model_of(model).mixtures[component.mixture], component.position, restyle=marked
        )
    return to_svg(scene), to_svg(cause) if cause else ""


def _marked(chosen: tuple[int, ...], node: int, style: Style) -> Style:
    return replace(style, fill=DANGER, opacity=1, size=1.3) if node in chosen else style
