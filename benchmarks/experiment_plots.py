"""One figure for each experiment: precision, recall, distances and confusion."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from core.evaluation.methods import method_colour, method_title
from core.evaluation.outcomes import Evaluation

PRUNED = "pruned"


def title_of(name: str) -> str:
    return "Mixture, pruned" if name == PRUNED else method_title(name)


def plot_experiment(title: str, result: Evaluation, path: Path) -> None:
    figure = Figure(figsize=(13, 4.1), layout="constrained")
    figure.suptitle(title)
    precision, recall, distances, confusion = figure.subplots(1, 4)
    methods = result.summary()
    for axes, measure in ((precision, "precision"), (recall, "recall")):
        _curves(axes, methods, measure)
    figure.legend(*precision.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)

    trial, decision = result.runs("nn-rrwm", result.sizes[-1])[0]
    image = distances.imshow(decision.distances, aspect="auto", cmap="cividis_r", interpolation="nearest")
    distances.set(title="RRWM edit distance, split 1", xlabel="training graphs", ylabel="test graphs")
    _name_classes(distances, result, result.labels[trial.test], result.labels[trial.training])
    figure.colorbar(image)
    image = confusion.imshow(result.confusion("mixture"), aspect="auto", cmap="Blues")
    confusion.set(title="Mixture's confusion, all splits", xlabel="predicted class", ylabel="true class")
    _name_classes(confusion, result, *[np.arange(len(result.classes))] * 2)
    figure.colorbar(image)
    figure.savefig(path, dpi=90)


def _curves(axes: Axes, methods: list[dict], measure: str) -> None:
    for position, method in enumerate(methods):
        name, curve = method["name"], method["curve"]
        sizes = np.array([point["size"] for point in curve])
        axes.errorbar(
            sizes * (1 + 0.012 * (position - len(methods) / 2)),  # Side by side, so that the bars show.
            [100 * point[measure] for point in curve],
            [100 * point[f"{measure}_spread"] for point in curve],
            color=method_colour("mixture" if name == PRUNED else name),
            linestyle=":" if name == PRUNED else "--" if name.startswith("np-") else "-",
            linewidth=2.4 if name == "mixture" else 1.2,
            elinewidth=0.6,
            label=title_of(name),
        )
    axes.set(title=f"{measure.capitalize()}, %", xlabel="training graphs a class", xscale="log")
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
    axes.grid(alpha=0.25)


def _name_classes(axes: Axes, result: Evaluation, rows: np.ndarray, columns: np.ndarray) -> None:
    for axis, labels, turn in ((axes.yaxis, rows, 0), (axes.xaxis, columns, 90)):
        middles = [np.flatnonzero(labels == k).mean() for k in range(len(result.classes))]
        axis.set_ticks(middles, map(str, result.classes), fontsize=7, rotation=turn)
