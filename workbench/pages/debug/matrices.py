"""The confusion and responsibility matrices, and the cards of the graphs in them."""

from collections.abc import Sequence

import numpy as np

from core.drawing import draw_graph, to_svg
from core.mixture.classification import Confusion
from core.numbers import format_number
from workbench.canvas import Card
from workbench.tasks.mixture_debugging import Verdicts
from workbench.tasks.mixture_views import thumbnail
from workbench.widgets.heatmap import Axis, Matrix

MOST_COLUMNS = 1000
_FEW_COMPONENTS, _LEAST_PART = 12, 0.1


def has_classes(verdicts: Verdicts) -> bool:
    return verdicts.found.classes != (None,)


def wrong_graphs(verdicts: Verdicts) -> list[int]:
    found = verdicts.found
    wrong = np.flatnonzero(found.actual_columns != found.posteriors.argmax(1)).tolist()
    return [g for g in wrong if found.actual[g] is not None] if has_classes(verdicts) else []


def uncertain_graphs(verdicts: Verdicts) -> list[int]:
    return np.flatnonzero(verdicts.found.uncertain).tolist()


def worst_first(verdicts: Verdicts, graphs: Sequence[int]) -> list[int]:
    wanted = set(graphs)
    return [g for g in verdicts.found.worst_first if g in wanted]


def true_names(confusion: Confusion) -> list[str]:
    return ["no class" if name is None else str(name) for name in confusion.actual]


def confusion_matrix(confusion: Confusion) -> Matrix:
    """Mistakes are framed, since one among many right answers would be too pale to see."""
    counts = confusion.counts
    mistakes = (
        (row, column)
        for row, column in np.argwhere(counts).tolist()
        if confusion.actual[row] not in (None, confusion.predicted[column])
    )
    return Matrix(
        counts,
        Axis("true class", true_names(confusion)),
        Axis("predicted class", ["none" if name is None else str(name) for name in confusion.predicted]),
        "graphs",
        "count",
        marks=dict.fromkeys(mistakes, "wrong"),
    )


def class_members(verdicts: Verdicts, k: int) -> list[int]:
    """The graphs of class k, and classless ones sent to it, grouped by their likeliest component."""
    found = verdicts.found
    column = np.where(found.actual_columns >= 0, found.actual_columns, found.posteriors.argmax(1))
    members = np.array(worst_first(verdicts, np.flatnonzero(column == k).tolist())[:MOST_COLUMNS], int)
    shares = found.responsibilities(k)[members]
    return members[np.lexsort((-shares.max(1), shares.argmax(1)))].tolist()


def used_components(verdicts: Verdicts, k: int, members: Sequence[int]) -> list[int]:
    """The positions of class k's components. Of many, only those that have a part in one of these graphs."""
    largest = verdicts.found.responsibilities(k)[list(members)].max(0, initial=0)
    least = min(_LEAST_PART, largest.max()) if len(largest) > _FEW_COMPONENTS else 0
    return np.flatnonzero(largest >= least).tolist()


def responsibility_matrix(verdicts: Verdicts, k: int, members: Sequence[int]) -> Matrix:
    title = "graph" if len(members) < MOST_COLUMNS else f"graph, of the {MOST_COLUMNS:,} that fit worst"
    used, ids = used_components(verdicts, k, members), verdicts.component_ids[k]
    rows = "component" if len(used) == len(ids) else f"component ({len(used)} of {len(ids)} are in use)"
    return Matrix(
        verdicts.found.responsibilities(k)[np.ix_(members, used)].T,
        Axis(rows, [str(ids[c] + 1) for c in used]),
        Axis(title, [verdicts.titles[g] for g in members], [f"member:{g}" for g in members]),
        "responsibility",
    )


def graph_card(verdicts: Verdicts, g: int, figure: float, image: str | None) -> Card:
    found, graph = verdicts.found, verdicts.dataset.graph(g)
    right = found.actual_columns[g] == found.posteriors[g].argmax()
    wrong = has_classes(verdicts) and not right and found.actual[g] is not None
    note = (
        f"{found.actual[g]} → {found.predicted[g]}"
        if wrong
        else str(found.predicted[g]) * has_classes(verdicts)
    )
    return Card(
        to_svg(draw_graph(graph, edge_labels=False, image=image)) if image else thumbnail(graph),
        verdicts.titles[g],
        detail=format_number(figure, 1),
        tooltip=f"{verdicts.titles[g]}: log P = {format_number(found.own_log_likelihoods[g])}, "
        f"a misfit of {format_number(found.misfit[g], 1)} nats for each node and edge",
        note=note + "?" * bool(found.uncertain[g]),
        tone="danger" if wrong else "muted",
        link=f"member:{g}",
    )
