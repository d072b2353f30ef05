from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from core.cli.collector import rare_collections
from core.cli.console import notice, progress_bar, report
from core.cli.inputs import blaming, is_mixture_file, load_grammar, load_graphs
from core.cli.options import INPUT, json_option, part_option, seed_option
from core.cli.parsing import aligned
from core.cli.paths import Written
from core.files import write_text
from core.formats.parts import ALL
from core.grammar.classes import class_grammar
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.rules import Grammar
from core.outliers.api import FEWEST_SAMPLES, find_outliers
from core.outliers.listing import as_csv, as_json_rows, format_p_value, summary
from core.outliers.results import Judgement
from core.outputs import TABLE
from core.progress import Progress, silent

if TYPE_CHECKING:
    from core.mixture.model import MixtureModel


@click.command()
@click.argument("model_path", metavar="MODEL", type=INPUT)
@click.argument("graphs_path", metavar="GRAPHS", type=INPUT)
@click.option("--top", type=click.IntRange(min=1), default=20, show_default=True, help="How many to print.")
@click.option("-o", "--output", metavar="FILE.csv", type=Written(TABLE.require), help="Save the whole list.")
@click.option("--class", "class_name", help="Judge by this class alone.")
@part_option(ALL)
@click.option(
    "-n",
    "samples",
    type=click.IntRange(min=FEWEST_SAMPLES),
    help="Samples of each size.  [default: 1000, or fewer if large]",
)
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    help=f"The work allowed for parsing one graph.  [default: {DEFAULT_BUDGET}]",
)
@seed_option
@json_option
@rare_collections()
def command(
    model_path: Path,
    graphs_path: Path,
    top: int,
    output: Path | None,
    class_name: str | None,
    part: str | None,
    samples: int | None,
    budget: int | None,
    seed: int | None,
    as_json: bool,
) -> None:
    """List the graphs that are odd for their size under a grammar or a mixture, and say why."""
    with blaming(model_path):
        model = _load_model(model_path, class_name)
    graphs = load_graphs(graphs_path, part=part, labels_only=isinstance(model, Grammar))
    with blaming(graphs_path), ExitStack() as bar:

        def stage(name: str) -> Progress:
            bar.close()
            return bar.enter_context(progress_bar(name.capitalize(), "graphs"))

        found = find_outliers(
            model, graphs, samples=samples, class_name=class_name, budget=budget, seed=seed or 0, stage=stage
        )
    names = [str(graph.name) for graph in graphs]
    if output:
        write_text(output, as_csv(found, names))
    report(as_json, {"graphs": as_json_rows(found, graphs)}, "" if as_json else _table(found, names, top))


def _load_model(path: Path, class_name: str | None) -> "Grammar | MixtureModel":
    """A class that the model lacks is refused here, so that the message names the model's file."""
    if not is_mixture_file(path):
        grammar = load_grammar(path)
        if class_name is not None:
            class_grammar(grammar, class_name)
        return grammar
    from core.formats.mixture_file import read_mixture
    from core.mixture.compilation import COMPILING, warm_up

    model = read_mixture(path)
    model.mixture(class_name)
    warm_up(silent, announce=lambda: notice(COMPILING))
    return model


def _table(found: list[Judgement], names: list[str], top: int) -> str:
    rows = [("rank", "graph", "name", "p-value", "reason")]
    rows += [
        (str(own.rank), str(index + 1), names[index], format_p_value(own.p_value), own.reason)
        for index, own in sorted(enumerate(found), key=lambda pair: pair[1].rank)[:top]
    ]
    shown = rows if any(names) else [(*row[:2], *row[3:]) for row in rows]
    return f"{aligned(shown, right=(0, 1))}\n\n{summary(found)}"
