from dataclasses import asdict
from pathlib import Path

import click

from core.cli.console import report
from core.cli.inputs import load_grammar
from core.cli.options import INPUT, json_option
from core.grammar.comparison import RulePair, compare_grammars
from core.numbers import format_probability

_SIGNS = {"same": " ", "reweighted": "~", "removed": "-", "added": "+"}


@click.command()
@click.argument("first", type=INPUT)
@click.argument("second", type=INPUT)
@json_option
def command(first: Path, second: Path, as_json: bool) -> None:
    """Compare two grammars rule by rule."""
    found = compare_grammars(*(load_grammar(path, allow_undefined=True) for path in (first, second)))
    fields = {
        "rules": [asdict(pair) | {"change": pair.change} for pair in found.rules],
        "others": found.others,
    }
    report(as_json, fields, "\n".join([*map(_line, found.rules), found.summary]))


def _line(pair: RulePair) -> str:
    first, second = (
        "" if w is None else format_probability(w) for w in (pair.first_weight, pair.second_weight)
    )
    return f"{_SIGNS[pair.change]} {first:>8} {second:>8}  {pair.rule}"
