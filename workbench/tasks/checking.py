"""Checking a model against data, and the pictures of a difference."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import networkx as nx

from core.checking.api import check_model
from core.checking.motifs import Anatomy, Motif, Scope
from core.checking.results import Cause, Check, Coverage
from core.checking.shares import coverage
from core.checking.specimens import Model, specimen
from core.drawing import Style, draw_graph, to_svg
from core.drawing.mixture import draw_component
from core.drawing.palette import DANGER
from core.drawing.rules import draw_thumbnail
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.mixture_models import Parts, load_samplers, model_of

MARKED_NODE, MARKED_EDGE = Style(stroke=DANGER, size=1.15), Style(stroke=DANGER, size=2)
FAINT = Style(opacity=0.4)
MOST_LABELLED_EDGES = 60


@dataclass(frozen=True)
class CheckReport:
    """A check whose samples are kept as text. ``derivations`` hold their rules and seeds."""

    check: Check
    basis: str
    samples: Dataset
    derivations: Sequence[tuple[Sequence[object], int]]


def opened(model: Grammar | Parts) -> Model:
    return model if isinstance(model, Grammar) else model_of(model)


def compare(model: Grammar | Parts, data: Dataset, count: int | None, seed: int) -> CheckReport:
    graphs = data.graphs(stage("reading"))
    check = check_model(opened(model), graphs, count=count, scored=0, seed=seed, stage=stage)
    samples = Dataset.from_graphs("samples", check.each_sample())
    derivations = [(each.makers, each.seed) for each in check.specimens if isinstance(model, Grammar)]
    return CheckReport(replace(check, specimens=()), check.basis, samples, derivations)


def cover(model: Grammar | Parts, graphs: Dataset, held_out: bool, scored: int | None, seed: int) -> Coverage:
    if not isinstance(model, Grammar):
        load_samplers()
    chosen = graphs.graphs(stage("reading"))
    return coverage(
        opened(model), chosen, held_out=held_out, scored=scored, seed=seed, progress=stage("scoring")
    )


def marked_graphs(model: Grammar | Parts, scope: Scope, motif: Motif | None, graphs: Dataset) -> list[str]:
    """Each graph's picture, in which the motif stands out."""
    return [_marked(opened(model), scope, motif, graph) for graph in graphs.graphs()]


def _marked(model: Model, scope: Scope, motif: Motif | None, graph: nx.Graph) -> str:
    draw = partial(draw_graph, graph, edge_labels=graph.number_of_edges() <= MOST_LABELLED_EDGES)
    if motif is None:
        return to_svg(draw())
    seen = specimen(model, graph)
    places = Anatomy(seen, scope).places(motif)
    nodes = {node for own, _ in places for node in own}
    ends = {seen.graph.edges[at].nodes for _, own in places for at in own}
    node_styles = {name: MARKED_NODE if at in nodes else FAINT for at, name in enumerate(graph)}
    edge_styles = {
        at: MARKED_EDGE if edge.nodes in ends else FAINT
        for at, edge in enumerate(Hypergraph.from_networkx(graph).edges)
        if len(edge.nodes) > 1
    }
    return to_svg(draw(node_styles=node_styles, edge_styles=edge_styles))


def cause_pictures(model: Grammar | Parts, causes: Sequence[Cause]) -> list[str]:
    """Each rule, or each model node in its component."""
    pictures = []
    for cause in causes:
        if isinstance(model, Grammar):
            assert cause.rule is not None
            scene = draw_thumbnail(model, cause.rule)
        else:
            assert cause.node
            mixture, component, node = cause.node
            scene = draw_component(model_of(model).mixtures[mixture], component, restyle=partial(_only, node))
        pictures.append(to_svg(scene))
    return pictures


def _only(chosen: int, node: int, style: Style) -> Style:
    return replace(style, fill=DANGER, opacity=1, size=1.3) if node == chosen else style
