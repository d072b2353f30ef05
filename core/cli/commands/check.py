from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core.cli.console import report
from core.cli.inputs import is_mixture_file, load_grammar
from core.cli.options import INPUT, jobs_option, json_option, part_option, seed_option
from core.errors import InputError
from core.grammar.analysis import Analysis, analyse
from core.grammar.notation import declaration_to_text, declarations
from core.grammar.rules import Grammar
from core.numbers import format_probability, plural

if TYPE_CHECKING:
    from core.mixture.model import MixtureModel


@click.command()
@click.argument("model", type=INPUT)
@click.option(
    "--against", metavar="GRAPHS", type=INPUT, help="Compare the model's samples with these graphs."
)
@part_option("train, with test held out")
@click.option("--held-out", metavar="GRAPHS", type=INPUT, help="Measure the coverage on these graphs.")
@click.option(
    "-n", "count", type=click.IntRange(min=100), help="How many samples.  [default: 1000, or fewer if large]"
)
@click.option(
    "--scored",
    type=click.IntRange(min=0),
    help="Score at most so many graphs for the coverage.  [default: 200, or 50 past 1000 rules]",
)
@click.option(
    "--budget", type=click.IntRange(min=1), help="The work allowed for parsing one graph.  [default: 1000000]"
)
@seed_option
@jobs_option
@json_option
def command(model: Path, against: Path | None, jobs: int, as_json: bool, **options: Any) -> None:
    """List a grammar's problems, or say where a model's samples differ from data."""
    given = {name: value for name, value in options.items() if value is not None}
    if against is None and given:
        raise InputError("these options need graphs to check against; add --against GRAPHS")
    checked: Grammar | MixtureModel
    fields: dict[str, Any] = {}
    paragraphs = []
    if is_mixture_file(model):
        from core.formats.mixture_file import read_mixture

        checked = read_mixture(model)
        if against is None:
            raise InputError("a mixture needs graphs to check against; add --against GRAPHS")
    else:
        checked = load_grammar(model, allow_undefined=True)
        analysis = analyse(checked)
        fields, paragraphs = asdict(analysis), [_describe(checked, analysis)]
        if against and not (analysis.termination_probability and all(checked.alternatives.values())):
            fields["differences"], against = None, None
            paragraphs.append("This grammar cannot be sampled, so it is not compared with the data.")
    if against:
        from core.cli.checking import check_against, describe_check

        check = check_against(checked, against, jobs=jobs, **given)
        fields |= check.as_json()
        paragraphs.append(describe_check(check))
    report(as_json, fields, "\n\n".join(paragraphs))


def _describe(grammar: Grammar, analysis: Analysis) -> str:
    unbounded = "infinite" if analysis.termination_probability == 1 else "none, as a derivation may never end"
    nodes, edges = (
        unbounded if size is None else f"{size:.6g}"
        for size in (analysis.expected_nodes, analysis.expected_edges)
    )
    return "\n".join(
        [
            f"{plural(len(grammar.rules), 'rule')}, {plural(len(grammar.ranks), 'nonterminal')}, "
            f"start symbol <{grammar.start}>, {'directed' if grammar.directed else 'undirected'}",
            *(declaration_to_text(declaration, digits=4) for declaration in declarations(grammar)),
            f"Termination probability: {format_probability(analysis.termination_probability, 6)}",
            f"Expected nodes: {nodes}",
            f"Expected edges: {edges}",
            *([f"Problem: {problem.message}" for problem in analysis.problems] or ["No problems."]),
        ]
    )
