from pathlib import Path

import click

from core.cli.console import report
from core.cli.inputs import blaming, load_grammar, load_graphs
from core.cli.options import INPUT, json_option, output_option
from core.drawing.figures import PICTURE, Drawable, export
from core.drawing.sheets import rule_sheet
from core.errors import InputError
from core.grammar.derivation import Derivation

_MOST_GRAPHS = 100


def _numbers(_context: click.Context, _option: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(part) - 1 for part in text.replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter("give numbers separated by commas, such as 2,1,1") from None


@click.command()
@click.argument("source", metavar="GRAMMAR|GRAPHS", type=INPUT)
@click.option("--only", callback=_numbers, metavar="N,N,…", help="Draw these rules or graphs, from 1.")
@click.option("--derive", callback=_numbers, metavar="N,N,…", help="Draw the derivation by these rules.")
@output_option(PICTURE)
@json_option
def command(
    source: Path, only: list[int] | None, derive: list[int] | None, output: Path, as_json: bool
) -> None:
    """Draw a .grammar file's rules, a derivation, or graphs, as SVG or TikZ."""
    with blaming(source):
        export(_chosen(source, only, derive), output)
    report(as_json, {"written": 1}, f"Wrote {output}.")


def _chosen(source: Path, only: list[int] | None, derive: list[int] | None) -> Drawable:
    if derive is not None:
        return Derivation.from_rules(load_grammar(source), derive)
    if source.suffix.lower() == ".grammar":
        grammar = load_grammar(source, allow_undefined=True)
        return rule_sheet(grammar, _among(only, len(grammar.rules), "rule"))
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
