"""Comparing classifiers, with the results in a form that the Evaluate page can keep."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from core.drawing.graphs import draw_graph
from core.drawing.svg import to_svg
from core.evaluation.outcomes import Decision, Evaluation
from core.evaluation.splits import Trial
from core.notices import collected
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset

MOST_SHOWN = 120
"""A distance matrix is thinned to this many rows and columns."""


def evaluation_steps(
    dataset: Dataset, test: Dataset | None, options: dict[str, Any], known: bool = False
) -> Iterator[dict[str, Any]]:
    """One step, unless it is ``known``: the report, and the graphs that it knows by their positions."""
    from core.evaluation.comparison import evaluate

    if known:
        return
    graphs = dataset.graphs(stage("Reading graphs"))
    with collected():  # The report keeps them.
        result = evaluate(graphs, test=test.graphs() if test else (), stage=stage, **options)
    used = np.unique(np.concatenate([[*trial.training, *trial.test] for trial in result.trials]))
    lines = dataset.lines + (test.lines if test else ())
    report = {
        "name": dataset.name,
        "folds": "folds" in options,
        "total": len(lines),
        "first_held_out": int(used.searchsorted(len(dataset))),
        "classes": list(map(str, result.classes)),
        "labels": result.labels[used].tolist(),
        "attributes": list(result.attributes),
        "notices": list(result.notices),
        "sizes": [_at_size(result, size, used) for size in result.sizes],
    }
    yield {"report": report, "lines": [lines[g] for g in used]}


def _at_size(result: Evaluation, size: int, used: np.ndarray) -> dict[str, Any]:
    def numbered(graphs: np.ndarray | None) -> list[int] | None:
        return None if graphs is None else used.searchsorted(graphs).tolist()

    methods = {}
    for name in result.decisions:
        runs = result.runs(name, size)
        rows, columns, values = _matrix(*runs[0])
        methods[name] = {
            "figures": result.figures(name, size),
            "predicted": [decision.predicted.tolist() for _, decision in runs],
            "nearest": [numbered(decision.nearest) for _, decision in runs],
            "matrix": {"rows": numbered(rows), "columns": numbered(columns), "values": values},
        }
    trials = [trial for trial in result.trials if trial.size == size]
    return {
        "size": size,
        "training": numbered(trials[0].training),
        "tests": [numbered(trial.test) for trial in trials],
        "methods": methods,
    }


def _matrix(trial: Trial, decision: Decision) -> tuple[np.ndarray, np.ndarray | None, list[list[float]]]:
    """Test graphs against a baseline's references, or against the classes for a model."""
    rows, values, references = _thinned(len(trial.test)), decision.costs, None
    if decision.references is not None and decision.distances is not None:
        columns = _thinned(len(decision.references))
        values, references = decision.distances[:, columns], decision.references[columns]
    return (
        trial.test[rows],
        references,
        np.nan_to_num(values[rows].astype(float), posinf=1e9).round(3).tolist(),
    )


def _thinned(count: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, MOST_SHOWN)).round().astype(int)


def draw_graphs(graphs: Dataset, images: Sequence[str | None]) -> list[str]:
    """A graph that was extracted from an image is drawn over it or, without the image, as it lay there."""
    pictures = []
    for graph, image in zip(graphs.graphs(), images, strict=True):
        with suppress(TypeError, ValueError):  # "places" may be something else in a user's own file.
            for node, (x, y) in zip(graph, () if image else graph.graph.get("places", ()), strict=False):
                graph.nodes[node].update(x=x, y=-y)
        pictures.append(to_svg(draw_graph(graph, edge_labels=False, image=image)))
    return pictures
