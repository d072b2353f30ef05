from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from core.cli.console import notice, progress_bar, report
from core.cli.options import INPUT, NonNegative, json_option, part_option, seed_option, workers_options
from core.errors import InputError
from core.evaluation.methods import MATCHER_TITLES, MODEL_TITLES, format_seconds, format_share, method_title
from core.formats.collection import Collection
from core.formats.parts import ALL, TEST, TRAIN, VALIDATION
from core.numbers import plural
from core.progress import Progress

_NONE = "none"


@click.command()
@click.argument("graphs_path", metavar="GRAPHS", type=INPUT)
@click.option("--test", metavar="GRAPHS", type=INPUT, help="Test on these, not on a third of each class.")
@click.option("--splits", type=click.IntRange(1, 100), help="Random splits.  [default: 5, or 1 with --test]")
@click.option(
    "--folds", type=click.IntRange(2, 100), help="Cross-validate in so many folds, in place of splits."
)
@click.option(
    "--sizes",
    type=click.IntRange(1, 12),
    default=1,
    show_default=True,
    help="Training sizes to try, each half the last.",
)
@click.option("--per-class", type=click.IntRange(min=2), help="Use at most this many graphs of each class.")
@click.option(
    "--method",
    "methods",
    type=click.Choice(list(MODEL_TITLES), case_sensitive=False),
    multiple=True,
    help="A method that needs no matcher. Repeatable.  [default: all that suit the graphs]",
)
@click.option(
    "--matcher",
    "matchers",
    type=click.Choice([*MATCHER_TITLES, _NONE], case_sensitive=False),
    multiple=True,
    help="A matcher for the baselines. Repeatable.  [default: all]",
)
@click.option(
    "--attribute",
    "attributes",
    metavar="NAME=KIND",
    multiple=True,
    help="As for `learn`, and for the matchers.",
)
@click.option(
    "--tune-mixture/--no-tune-mixture",
    default=True,
    help="Test the model that `learn` gives, or that of `learn --ensemble none`.",
)
@click.option(
    "--work", type=NonNegative(), default=0, show_default=True, help="The grammars' search, as for `induce`."
)
@part_option("each in its role")
@seed_option
@workers_options
@json_option
def command(
    graphs_path: Path,
    test: Path | None,
    part: str | None,
    methods: tuple[str, ...],
    matchers: tuple[str, ...],
    attributes: tuple[str, ...],
    seed: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare mixtures and grammars with a graph kernel and nearest neighbours, on graphs with classes."""
    from core.cli.inputs import blaming, load_graphs
    from core.evaluation.comparison import evaluate
    from core.mixture.data.batch import require_usable

    graphs = load_graphs(graphs_path, part=part, role=TRAIN if test else ALL, labels_only=False)
    held_out = load_graphs(test, role=TEST, labels_only=False) if test else []
    if not (test or part or options["folds"]) and (parts := Collection(graphs).by_part()):
        if TRAIN not in parts:
            raise InputError(f"it has no {TRAIN} part; name one with --part", source=str(graphs_path))
        tested = TEST if TEST in parts else VALIDATION
        graphs, held_out = parts[TRAIN], parts[tested]
        notice(f"The {TRAIN} part is learned from, and the {tested} part is tested on.")
    with blaming(test or graphs_path):
        require_usable(held_out, training=graphs)
    kinds = dict(pair.rpartition("=")[::2] for pair in attributes)
    with blaming(graphs_path), ExitStack() as bars:

        def stage(title: str) -> Progress:
            bars.close()
            return bars.enter_context(progress_bar(title, "done"))

        result = evaluate(
            graphs,
            test=held_out,
            methods=methods or None,
            matchers=[name for name in matchers if name != _NONE] if matchers else None,
            attributes=kinds,
            seed=seed or 0,
            stage=stage,
            **options,
        )
    figures, last = result.summary(), result.trials[-1]
    fields = {
        "methods": figures,
        "majority": result.majority,
        "classes": result.classes,
        "attributes": result.attributes,
        "splits": last.split + 1,
        "training": len(last.training),
        "test": len(last.test),
    }
    count = plural(last.split + 1, "fold" if options["folds"] else "split")
    heading = (
        f"{count} of {len(last.training):,} training and {len(last.test):,} test "
        f"graphs in {len(result.classes)} classes. Attributes: {', '.join(result.attributes) or 'none'}."
    )
    majority = f"Always naming the commonest class would get {result.majority:.1%}."
    tables = [_figures(figures), *([_curves(figures)] if len(result.sizes) > 1 else [])]
    report(as_json, fields, "\n\n".join([heading, *tables, majority]))


def _figures(methods: Sequence[dict[str, Any]]) -> str:
    rows = [
        [
            method_title(method["name"]),
            *(_share(method, name) for name in ("accuracy", "precision", "recall", "average_precision")),
            format_seconds(method["seconds_per_graph"]),
        ]
        for method in methods
    ]
    return _aligned([["Method", "Accuracy", "Precision", "Recall", "Avg. precision", "CPU a graph"], *rows])


def _curves(methods: Sequence[dict[str, Any]]) -> str:
    header = ["Accuracy by graphs in a class", *(str(point["size"]) for point in methods[0]["curve"])]
    rows = [[method_title(m["name"]), *(_share(point, "accuracy") for point in m["curve"])] for m in methods]
    return _aligned([header, *rows])


def _share(figures: dict[str, Any], name: str) -> str:
    return format_share(figures[name], figures[f"{name}_spread"])


def _aligned(rows: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]) for row in rows)
