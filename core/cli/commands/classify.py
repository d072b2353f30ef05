"""``graftwork classify``"""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core.cli.collector import rare_collections
from core.cli.options import INPUT, json_option, part_option, seed_option, workers_options
from core.formats.parts import TEST
from core.notices import notice
from core.numbers import format_probability, plural
from core.parallel import Jobs

if TYPE_CHECKING:
    from core.mixture.classification import Classification
    from core.mixture.model import Mixture


@click.command("classify")
@click.argument("model_path", metavar="MODEL.json", type=INPUT)
@click.argument("graphs_path", metavar="GRAPHS", type=INPUT)
@click.option(
    "--samples",
    type=click.IntRange(1, 4096),
    default=32,
    show_default=True,
    help="Correspondences kept for each graph and component.",
)
@part_option(TEST)
@seed_option
@workers_options
@json_option
@rare_collections()
def command(
    model_path: Path,
    graphs_path: Path,
    part: str | None,
    samples: int,
    seed: int | None,
    jobs: Jobs,
    as_json: bool,
) -> None:
    """Give each graph its most probable class and component. A model without classes gives clusters."""
    from core.cli.console import report
    from core.cli.inputs import blaming, load_graphs
    from core.cli.mixtures import compiled_work, load_mixture
    from core.mixture.classification import classify_graphs

    model = load_mixture(model_path)
    graphs = load_graphs(graphs_path, part=part, role=TEST, labels_only=False)
    with blaming(graphs_path), compiled_work("Classifying", "graphs", jobs) as progress:
        result = classify_graphs(model, graphs, samples=samples, seed=seed or 0, jobs=jobs, progress=progress)
    shares = [result.responsibilities(k) for k in range(len(result.classes))]
    rows = [
        {
            "name": str(graph.graph.get("name", g + 1)),
            "class": result.predicted[g],
            "actual": result.actual[g],
            "posteriors": dict(zip(map(str, model.classes), result.posteriors[g].tolist(), strict=False)),
            "standard_errors": dict(zip(map(str, model.classes), result.errors[g].tolist(), strict=False)),
            "uncertain": bool(result.uncertain[g]),
            "component": result.components[g],
            "component_posterior": float(shares[k][g].max()),
        }
        for g, (graph, k) in enumerate(zip(graphs, result.posteriors.argmax(1), strict=True))
    ]
    fields: dict[str, Any] = {"graphs": rows}
    lines = _class_lines(rows, result) if model.classes else _cluster_lines(rows, model.mixtures[0])
    if result.accuracy is not None:
        fields["accuracy"] = result.accuracy
        if result.accuracy < 1:
            serve = shlex.join(["graftwork", "serve", str(model_path), str(graphs_path)])
            lines.append(f"To see why, open the Debug page of: {serve}")
    report(as_json, fields, "\n".join(lines))


def _class_lines(rows: list[dict[str, Any]], result: "Classification") -> list[str]:
    if unknown := [name for name in result.confusion.actual[len(result.classes) :] if name is not None]:
        notice(f"The model has no class {', '.join(map(str, unknown))}, so those graphs count as errors.")
    if count := int(result.uncertain.sum()):
        notice(
            f"For {plural(count, 'graph')}, the best classes are closer than the error of their estimates."
        )
    lines = []
    for row, wrong in zip(rows, result.actual_columns != result.posteriors.argmax(1), strict=True):
        remark = f"  but it is {row['actual']}" if row["actual"] is not None and wrong else ""
        remark += "  (uncertain)" * row["uncertain"]
        lines.append(
            f"{row['name']}: {row['class']} ({format_probability(max(row['posteriors'].values()))}){remark}"
        )
    if result.accuracy is not None:
        known = sum(name is not None for name in result.actual)
        lines.append(f"Accuracy: {result.accuracy:.1%} of {plural(known, 'graph')}")
    return lines


def _cluster_lines(rows: list[dict[str, Any]], mixture: "Mixture") -> list[str]:
    """People know a component by its id plus 1, as on the pages."""
    titles: dict[int | None, str] = {
        c: f"component {item.id + 1}" for c, item in enumerate(mixture.components)
    }
    titles[None] = "no component"
    lines = [
        f"{r['name']}: {titles[r['component']]} ({format_probability(r['component_posterior'])})"
        for r in rows
    ]
    counts = Counter(row["component"] for row in rows)
    return [*lines, "Clusters: " + ", ".join(f"{counts[c]:,} in {titles[c]}" for c in titles if counts[c])]
