"""``graftwork classify``"""

import shlex
from pathlib import Path
from typing import Any

import click

from core.cli.collector import rare_collections
from core.cli.options import INPUT, json_option, part_option, seed_option, workers_options
from core.formats.parts import TEST
from core.parallel import Jobs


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
    """Give each graph its most probable class, under a model from `learn`."""
    from core.cli.console import notice, report
    from core.cli.inputs import blaming, load_graphs
    from core.cli.mixtures import compiled_work, load_mixture
    from core.errors import InputError
    from core.mixture.classification import classify_graphs
    from core.numbers import format_probability, plural

    model = load_mixture(model_path)
    if not model.classes:
        cause = "this model has no classes; learn it from graphs that have a class, or use `graftwork score`"
        raise InputError(cause, source=str(model_path))
    graphs = load_graphs(graphs_path, part=part, role=TEST, labels_only=False)
    with blaming(graphs_path), compiled_work("Classifying", "graphs", jobs) as progress:
        result = classify_graphs(model, graphs, samples=samples, seed=seed or 0, jobs=jobs, progress=progress)
    if unknown := [name for name in result.confusion.actual[len(model.classes) :] if name is not None]:
        notice(f"The model has no class {', '.join(map(str, unknown))}, so those graphs count as errors.")

    rows, lines = [], []
    wrong = result.actual_columns != result.posteriors.argmax(1)
    for g, (graph, posteriors) in enumerate(zip(graphs, result.posteriors.tolist(), strict=True)):
        name, predicted, actual = str(graph.graph.get("name", g + 1)), result.predicted[g], result.actual[g]
        by_class = dict(zip(map(str, model.classes), posteriors, strict=True))
        rows.append({"name": name, "class": predicted, "actual": actual, "posteriors": by_class})
        mistake = f"  but it is {actual}" if actual is not None and wrong[g] else ""
        lines.append(f"{name}: {predicted} ({format_probability(max(posteriors))}){mistake}")
    fields: dict[str, Any] = {"graphs": rows}
    if result.accuracy is not None:
        fields["accuracy"] = result.accuracy
        known = sum(name is not None for name in result.actual)
        lines.append(f"Accuracy: {result.accuracy:.1%} of {plural(known, 'graph')}")
        if result.accuracy < 1:
            serve = shlex.join(["graftwork", "serve", str(model_path), str(graphs_path)])
            lines.append(f"To see why, open the Debug page of: {serve}")
    report(as_json, fields, "\n".join(lines))
