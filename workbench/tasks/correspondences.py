"""One graph against one component, for the Correspondences page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import networkx as nx
import numpy as np

from core.drawing import to_svg
from core.drawing.costs import likeliest_role
from core.drawing.mixture import draw_matching
from core.errors import InputError
from core.mixture.attributes import label_key
from core.mixture.classification import classify_graphs
from core.mixture.correspondences import Cell, Correspondences, RunningEstimate, correspond
from core.mixture.costs import Split, split_correspondences
from core.mixture.data.batch import require_usable
from core.mixture.data.strays import without_strays
from core.mixture.data.suitability import require_suitable
from core.mixture.examples import demonstrate_bias
from core.mixture.matching.samplers import EXACT_LIMIT, Method, can_enumerate, correspondence_count
from core.mixture.matching.stepping import MatchStep, sampler_steps
from core.mixture.model import Mixture
from core.scores import Score
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.mixture_models import Parts, class_title, load_samplers, model_of

_MOST_COMPARED_CELLS = 3600
_LEAST_LISTED_GAP = 0.05


@dataclass(frozen=True)
class Query:
    """``line`` is the graph. An unknown class or component gives way to the graph's own or likeliest."""

    parts: Parts
    line: str
    class_key: str | None
    component_id: int | None
    method: Method
    pinned: tuple[Cell, ...]
    forbidden: tuple[Cell, ...]
    samples: int
    runs: int
    seed: int


@dataclass(frozen=True)
class CostTerm:
    """One share of log P. ``links`` light its nodes in the pictures."""

    part: str
    role: str
    value: float
    links: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Inspection:
    """``components`` maps each id to the component's responsibility for the graph, largest first.

    ``free`` is the score without pins, if there are any. ``draw`` lists the matches of one draw of the
    sampler up to the step on show, each with its chance, and ``matrix`` is then M given those.
    """

    classes: dict[str, str]
    class_key: str
    components: dict[int, float]
    component_id: int
    model_nodes: list[str]
    graph_nodes: list[str]
    graph_class: str | None
    method: Method
    score: Score
    free: Score | None
    heaviest_share: float | None
    convergence: dict[Method, tuple[RunningEstimate, ...]]
    terms: list[CostTerm]
    matrix: np.ndarray
    draw_length: int
    draw: tuple[tuple[Cell | None, float], ...] = ()
    pictures: tuple[str, ...] = ()


def inspect(query: Query, position: int, image: str | None = None) -> Inspection:
    """Position 0 is the result of the query's method, and later ones step through a draw.

    ``image`` is the picture that the graph was extracted from.
    """
    result, mixture, c, graph = _solved(query)
    if position and (steps := _draw(query)):
        shown = steps[:position]
        draw = tuple((step.cell, step.chance) for step in shown)
        result = replace(result, matrix=shown[-1].matrix, draw=draw, draw_length=len(steps))
    scenes = draw_matching(mixture, c, graph, result.matrix, image=image)
    return replace(result, pictures=tuple(map(to_svg, scenes)))


@lru_cache(maxsize=4)
def _solved(query: Query) -> tuple[Inspection, Mixture, int, nx.Graph]:
    load_samplers()
    graph, model = Dataset("", (query.line,)).graph(0), model_of(query.parts)
    try:
        require_usable([graph])
        require_suitable([graph], model)
    except InputError as error:
        raise InputError(error.cause) from None
    (graph,) = without_strays([graph], model.schema, model.mixtures)
    stage("weighing the components")
    verdict = classify_graphs(model, [graph])
    keys, own = list(map(label_key, verdict.classes)), int(verdict.actual_columns[0])
    k = keys.index(query.class_key) if query.class_key in keys else own
    k = k if k >= 0 else int(verdict.posteriors[0].argmax())
    mixture, shares = model.mixtures[k], verdict.responsibilities(k)[0]
    ids = [component.id for component in mixture.components]
    c = ids.index(query.component_id) if query.component_id in ids else int(shares.argmax())
    m, n = mixture.components[c].size, len(graph)

    def solve(method: Method, pinned: Sequence[Cell] = (), forbidden: Sequence[Cell] = ()) -> Correspondences:
        effort = {"samples": query.samples, "runs": query.runs, "seed": query.seed}
        # The default method is the beam that widens by itself, as in a score.
        widening = method == "beam" and correspondence_count(n, m) > EXACT_LIMIT
        return correspond(
            mixture,
            c,
            graph,
            method=None if widening else method,
            pinned=pinned,
            forbidden=forbidden,
            **effort,
        )

    method: Method = "beam" if query.method == "exact" and not can_enumerate(n, m) else query.method
    methods: list[Method] = ["beam", "slides", "best"] if m * n <= _MOST_COMPARED_CELLS else [method]
    methods += ["exact"] if can_enumerate(n, m) and "exact" not in methods else []
    progress, solved = stage("summing over correspondences"), {}
    for done, each in enumerate(methods):
        progress(done, len(methods))
        solved[each] = solve(each, query.pinned, query.forbidden)
    found = solved[method]
    possible = found.score.log_probability is not None
    result = Inspection(
        classes={key: class_title(name) for key, name in zip(keys, verdict.classes, strict=True)},
        class_key=keys[k],
        components=dict(sorted(zip(ids, shares.tolist(), strict=True), key=lambda item: -item[1])),
        component_id=ids[c],
        model_nodes=[str(node + 1) for node in mixture.components[c].node_ids],
        graph_nodes=list(map(str, graph)),
        graph_class=None if verdict.actual[0] is None else str(verdict.actual[0]),
        method=method,
        score=found.score,
        free=solve(method).score if query.pinned or query.forbidden else None,
        heaviest_share=float(found.shares[0]) if possible and method == "exact" else None,
        convergence={each: item.convergence for each, item in solved.items()},
        terms=terms_of(mixture, graph, split_correspondences(mixture, c, graph, found)) if possible else [],
        matrix=found.matrix,
        draw_length=(m + 1 if method == "slides" else n) * possible,
    )
    return result, mixture, c, graph


@lru_cache(maxsize=2)
def _draw(query: Query) -> list[MatchStep]:
    result, mixture, c, graph = _solved(query)
    slides, progress, steps = query.method == "slides", stage("drawing a correspondence"), []
    constraints = {"pinned": query.pinned, "forbidden": query.forbidden}
    for step in sampler_steps(
        mixture, c, graph, method="slides" if slides else "beam", seed=query.seed, **constraints
    ):
        steps.append(step)
        progress(len(steps), result.draw_length)
    return steps if slides else steps[1:]  # The beam starts from the M that is already on show.


def terms_of(mixture: Mixture, graph: nx.Graph, split: Split) -> list[CostTerm]:
    """Every term of a split, in words. They add up to its total."""
    names, ids = list(graph), mixture.components[split.component].node_ids
    links = {name: f"graph:{h}" for h, name in enumerate(names)}
    terms = [
        CostTerm(f"node {name}", likeliest_role(mixture, split, h), split.nodes[h], (links[name],))
        for h, name in enumerate(names)
    ]
    dash = "→" if graph.is_directed() else "–"
    for (a, b), value in zip(graph.edges(), split.edges, strict=True):
        part = f"loop at {a}" if a == b else f"edge {a}{dash}{b}"
        terms.append(CostTerm(part, "present", value, (links[a], links[b])))
    gaps = np.triu(split.gaps)
    for h, k in np.argwhere(gaps < -_LEAST_LISTED_GAP).tolist():
        ends = (f"graph:{h}", f"graph:{k}")
        terms.append(CostTerm(f"edge {_missing(graph, names[h], names[k])}", "missing", gaps[h, k], ends))
    terms.append(CostTerm("other pairs", "no edge", gaps[gaps >= -_LEAST_LISTED_GAP].sum()))
    for i, value in enumerate(split.absent):
        role = f"absent ({split.correspondences.matrix[i, -1]:.0%})"
        terms.append(CostTerm(f"model node {ids[i] + 1}", role, value, (f"model:{i}",)))
    terms += [CostTerm(name, "", value) for name, value in split.other.items()]
    return [
        replace(term, value=float(term.value))
        for term in terms
        if not math.isclose(term.value, 0, abs_tol=1e-9)
    ]


def _missing(graph: nx.Graph, a: object, b: object) -> str:
    """Which way the edges between two nodes are missing."""
    if not graph.is_directed():
        return f"{a}–{b}"
    return f"{b}→{a}" if graph.has_edge(a, b) else f"{a}→{b}" if graph.has_edge(b, a) else f"{a}⇄{b}"


def bias_paths(presences: tuple[float, float]) -> dict[str, list]:
    """The ``truth``, and both presences by iteration of EM when ``summed`` and with the ``best`` match."""
    load_samplers()
    shown = demonstrate_bias(presences, iterations=10)
    return {"truth": list(shown.truth), "summed": shown.summed.tolist(), "best": shown.best_match.tolist()}
