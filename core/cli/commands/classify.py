"""``graftwork classify``"""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core.cli.collector import rare_collections
from core.cli.options import INPUT, json_option, part_option, seed_option, workers_options
from core.errors import InputError
from core.formats.parts import TEST
from core.notices import notice
from core.numbers import format_probability, plural
from core.parallel import Jobs

if TYPE_CHECKING:
    from core.classifying.classification import GrammarClassification
    from core.mixture.classification import Classification
    from core.mixture.model import Mixture


@click.command("classify")
@click.argument("model_path", metavar="MODEL", type=INPUT)
@click.argument("graphs_path", metavar="GRAPHS", type=INPUT)
@click.option(
    "--samples",
    type=click.IntRange(1, 4096),
    help="For a mixture: correspondences kept for each graph and component.  [default: 32]",
)
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    help="For a grammar: the work allowed for one parse of one graph.  [default: 1000000]",
)
@click.option("--exact", is_flag=True, help="For a large grammar: always parse with all its rules. Slow.")
@part_option(TEST)
@seed_option
@workers_options
@json_option
@rare_collections()
def command(
    model_path: Path,
    graphs_path: Path,
    part: str | None,
    seed: int | None,
    jobs: Jobs,
    as_json: bool,
    **options: Any,
) -> None:
    """Give each graph its most probable class, under a model from `learn` or `induce --by-class`.

    A mixture also gives each graph's component, and one without classes gives clusters.
    """
    from core.classifying.api import classify_graphs
    from core.cli.console import progress_bar, report
    from core.cli.inputs import blaming, is_mixture_file, load_grammar, load_graphs
    from core.cli.mixtures import compiled_work, load_mixture
    from core.grammar.classes import require_classes
    from core.mixture.classification import Classification
    from core.mixture.model import MixtureModel

    model = load_mixture(model_path) if is_mixture_file(model_path) else load_grammar(model_path)
    mixture = model if isinstance(model, MixtureModel) else None
    with blaming(model_path):
        for name in ("budget", "exact") if mixture else ("samples",):
            if options[name]:
                kinds = ("grammars", "mixture") if mixture else ("mixtures", "grammar")
                raise InputError(f"--{name} is for {kinds[0]}, but this is a {kinds[1]}")
        if not isinstance(model, MixtureModel):
            require_classes(model)
    graphs = load_graphs(graphs_path, part=part, role=TEST, labels_only=not mixture)
    work = compiled_work("Classifying", "graphs", jobs) if mixture else progress_bar("Classifying", "graphs")
    with blaming(graphs_path), work as progress:
        result = classify_graphs(model, graphs, seed=seed or 0, jobs=jobs, progress=progress, **options)
    names = [str(name) for name in result.classes if name is not None]
    details = (
        _mixture_details(result, names) if isinstance(result, Classification) else _parse_details(result)
    )
    rows = [
        {
            "name": str(graph.graph.get("name", g + 1)),
            "class": result.predicted[g],
            "actual": result.actual[g],
            "posteriors": dict(zip(names, result.posteriors[g].tolist(), strict=False)),
            "uncertain": bool(result.uncertain[g]),
        }
        | details[g]
        for g, graph in enumerate(graphs)
    ]
    fields: dict[str, Any] = {"graphs": rows}
    lines = _cluster_lines(rows, mixture.mixtures[0]) if mixture and not names else _class_lines(rows, result)
    if result.accuracy is not None:
        fields["accuracy"] = result.accuracy
        if result.accuracy < 1:
            serve = shlex.join(["graftwork", "serve", str(model_path), str(graphs_path)])
            lines.append(f"To see why, open the Debug page of: {serve}")
    report(as_json, fields, "\n".join(lines))


def _mixture_details(result: "Classification", names: list[str]) -> list[dict[str, Any]]:
    shares = [result.responsibilities(k) for k in range(len(result.classes))]
    return [
        {
            "standard_errors": dict(zip(names, result.errors[g].tolist(), strict=False)),
            "component": result.components[g],
            "component_posterior": float(shares[k][g].max()),
        }
        for g, k in enumerate(result.posteriors.argmax(1))
    ]


def _parse_details(result: "GrammarClassification") -> list[dict[str, Any]]:
    """A graph that was not classified has no posteriors."""
    return [
        {"status": status, "reason": reason} | ({} if classified else {"posteriors": {}})
        for status, reason, classified in zip(result.statuses, result.reasons, result.classified, strict=True)
    ]


def _class_lines(rows: list[dict[str, Any]], result: "Classification | GrammarClassification") -> list[str]:
    if unknown := [name for name in result.confusion.actual[len(result.classes) :] if name is not None]:
        notice(f"The model has no class {', '.join(map(str, unknown))}, so those graphs count as errors.")
    if count := int(result.uncertain.sum()):
        notice(f"For {plural(count, 'graph')}, the best classes are too close to be told apart.")
    lines = []
    for row, wrong in zip(rows, result.actual_columns != result.posteriors.argmax(1), strict=True):
        if row["class"] is None:
            lines.append(f"{row['name']}: no class ({row['status']}: {row['reason']})")
            continue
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
