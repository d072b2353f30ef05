from pathlib import Path

import click

from core.cli.console import report
from core.cli.inputs import blaming, is_mixture_file, load_grammar, load_graphs
from core.cli.options import INPUT, json_option, output_option
from core.drawing.figures import PICTURE, Drawable, export
from core.drawing.looks import BASES, LabelStyle, read_style, using_style
from core.drawing.sheets import rule_sheet
from core.errors import InputError
from core.files import read_text
from core.formats.mixture_file import FORMAT, read_mixture
from core.grammar.derivation import Derivation
from core.mixture.model import MixtureModel

_MOST_GRAPHS = 100


def _numbers(_context: click.Context, _option: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(part) - 1 for part in text.replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter("give numbers separated by commas, such as 2,1,1") from None


@click.command()
@click.argument("source", metavar="MODEL|GRAPHS", type=INPUT)
@click.option(
    "--only", callback=_numbers, metavar="N,N,…", help="Draw these rules, classes or graphs, from 1."
)
@click.option("--derive", callback=_numbers, metavar="N,N,…", help="Draw the derivation by these rules.")
@click.option("--last-stage", is_flag=True, help="Of the derivation, draw only its graph and open boxes.")
@click.option(
    "--style",
    default="auto",
    show_default=True,
    metavar="NAME|FILE.json",
    help=f"How labels look: {', '.join(BASES)}, or a style of your own.",
)
@output_option(PICTURE)
@json_option
def command(
    source: Path,
    only: list[int] | None,
    derive: list[int] | None,
    last_stage: bool,
    style: str,
    output: Path,
    as_json: bool,
) -> None:
    """Draw a grammar's rules, a derivation, a mixture or graphs, as SVG or TikZ."""
    if last_stage and derive is None:
        raise click.UsageError("--last-stage needs --derive.")
    if only is not None and derive is not None:
        raise click.UsageError("give --only or --derive, not both.")
    with using_style(_style(style)), blaming(source):
        export(_chosen(source, only, derive), output, last_stage=last_stage)
    report(as_json, {"written": 1}, f"Wrote {output}.")


def _style(given: str) -> LabelStyle:
    if given in BASES:
        return given
    if not Path(given).suffix:
        raise click.BadParameter(f"give {', '.join(BASES)}, or a .json file", param_hint="--style")
    return read_style(given)


def _holds_mixture(source: Path) -> bool:
    """Graphs come in .json files too."""
    if not (is_mixture_file(source) and source.is_file()):
        return False
    return f'"{FORMAT}"' in read_text(source)


def _chosen(source: Path, only: list[int] | None, derive: list[int] | None) -> Drawable:
    if derive is not None:
        return Derivation.from_rules(load_grammar(source), derive)
    if source.suffix.lower() == ".grammar":
        grammar = load_grammar(source, allow_undefined=True)
        return rule_sheet(grammar, _among(only, len(grammar.rules), "rule") if only else None)
    if _holds_mixture(source):
        model = read_mixture(source)
        return MixtureModel(tuple(model.mixtures[at] for at in _among(only, len(model.mixtures), "class")))
    graphs = load_graphs(source)
    chosen = [graphs[index] for index in _among(only, len(graphs), "graph")]
    if len(chosen) > _MOST_GRAPHS:
        raise InputError(f"one sheet holds at most {_MOST_GRAPHS} graphs; choose some with --only")
    return chosen[0] if len(chosen) == 1 else chosen


def _among(only: list[int] | None, count: int, noun: str) -> list[int]:
    for index in only or ():
        if not 0 <= index < count:
            raise InputError(f"there is no {noun} {index + 1}; the last is {count:,}")
    return only or list(range(count))
