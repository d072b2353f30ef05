"""An inspection as a matrix, curves, a table and words."""

import math
from collections.abc import Sequence
from typing import Any

from core.drawing.mixture import matrix_links
from core.mixture.correspondences import Cell
from core.mixture.matching.samplers import Method
from core.numbers import format_log_probability, format_number, format_probability
from core.scores import Score
from workbench.tasks.correspondences import Inspection
from workbench.widgets.heatmap import Axis, Matrix
from workbench.widgets.plot import REFERENCE, TRAINING, VALIDATION, Curve
from workbench.widgets.table import Column

METHODS: dict[str, Method] = {
    "exact": "exact",
    "guided sampling": "beam",
    "plain sampling": "slides",
    "best match": "best",
}
_ROUGH = 0.5  # A standard error, in nats.
_COLOURS = {"exact": REFERENCE, "beam": TRAINING, "slides": VALIDATION, "best": "#cc79a7"}


def matrix_of(found: Inspection, pinned: Sequence[Cell], forbidden: Sequence[Cell]) -> Matrix:
    m, n = len(found.model_nodes), len(found.graph_nodes)
    values = found.matrix.copy()
    values[m, n] = math.nan
    marks: dict[Any, Any] = {cell: "outlined" for cell, _ in found.draw if cell}
    marks |= dict.fromkeys(pinned, "pinned") | dict.fromkeys(forbidden, "forbidden")
    row_links, column_links = matrix_links(m, n)
    rows = Axis("model node", [*found.model_nodes, "external"], row_links, apart=1)
    columns = Axis("graph node", [*found.graph_nodes, "absent"], column_links, apart=1)
    return Matrix(values, rows, columns, "chance of the match", marks=marks)


def headline(found: Inspection) -> str:
    score = found.score
    if score.log_probability is None:
        return "P = 0" if score.status == "impossible" else "P is unknown"
    relation = "≥" if found.method == "best" else "="
    error = "" if score.standard_error is None else f" ± {_error(score.standard_error)}"
    return f"log P {relation} {format_number(score.log_probability, 3)}{error}"


def _error(value: float) -> str:
    return "<0.001" if value < 0.0005 else format_number(value, 3)


def remark(found: Inspection, asked: str) -> str:
    """What the headline means here."""
    if found.score.log_probability is None:
        return f"{found.score.reason}{', with these pins' * bool(found.free)}.".capitalize()
    if found.free and found.free.log_probability is not None:
        return _pin_effect(found.score, found.free, summed=found.method != "best")
    if found.heaviest_share is not None:
        return f"Summed over all correspondences. The best one holds {found.heaviest_share:.1%} of P."
    if found.method == "best":
        return "A lower bound: only the best correspondence counts."
    bound = f"It is certainly at least {format_number(found.score.at_least or 0.0, 3)}."
    if found.method == "slides":
        return f"Drawn with no look-ahead, so it may be far too low. {bound}"
    if (found.score.standard_error or 0) > _ROUGH:
        return f"A rough estimate: the runs still disagree. {bound}"
    if asked != found.method:
        return f"There are too many correspondences to list, so this is sampled. {bound}"
    return f"An estimate, ± its standard error. {bound}"


def _pin_effect(pinned: Score, free: Score, *, summed: bool) -> str:
    before, after = free.log_probability or 0.0, pinned.log_probability or 0.0
    share = f" A share of {format_log_probability(min(0, after - before))} obeys them." * summed
    return f"Without the pins it is {format_number(before, 3)}.{share}"


def narration(found: Inspection, asked: str) -> str:
    if not found.draw:
        way = "model nodes in random order" if asked == "slides" else "graph nodes in connected order"
        return f"Step draws one correspondence, taking {way}. After each match, M is conditioned on it."
    cell, chance = found.draw[-1]
    if cell is None:
        return "A first guess at M, from each node's own attributes. Only its rows add up to 1."
    (i, h), model, graph = cell, found.model_nodes, found.graph_nodes
    if h == len(graph):
        match = f"Model node {model[i]} is absent"
    else:
        match = f"Graph node {graph[h]} is " + (f"model node {model[i]}" if i < len(model) else "external")
    ending = (
        "The draw ends here."
        if len(found.draw) == found.draw_length
        else "M is now given the framed matches."
    )
    return f"{match}, drawn with chance {format_probability(chance)}. {ending}"


def curves_of(found: Inspection) -> list[Curve]:
    """Each sampler's running estimate, the chosen one's error, and the exact and best values as lines."""
    sampled = [p.samples for method, points in found.convergence.items() if method != "exact" for p in points]
    span = [min(sampled), max(sampled)] if sampled else [found.convergence[found.method][0].samples]
    curves = []
    for name, method in METHODS.items():
        if (points := found.convergence.get(method)) is None:
            continue
        xs = span if len(points) == 1 else [point.samples for point in points]
        ys = [point.log_probability for point in points] * (len(xs) // len(points))
        curves.append(Curve(name, ys, _COLOURS[method], xs, dashed=method in ("exact", "best"), legend=True))
        for sign in (1, -1) * (method == found.method and method in ("beam", "slides")):
            band = [
                None if p.standard_error is None else p.log_probability + sign * p.standard_error
                for p in points
            ]
            curves.append(
                Curve(f"{name} {'+' if sign > 0 else '−'} error", band, _COLOURS[method], xs, faint=True)
            )
    return curves


def term_columns(found: Inspection) -> list[Column]:
    return [
        Column("Part", [term.part for term in found.terms]),
        Column("Taken as", [term.role for term in found.terms]),
        Column(
            "Adds",
            [term.value for term in found.terms],
            format_number,
            True,
            "What it adds to log P, in nats",
        ),
    ]
