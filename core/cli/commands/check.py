from dataclasses import asdict
from pathlib import Path

import click

from core.cli.console import report
from core.cli.inputs import load_grammar
from core.cli.options import INPUT, json_option
from core.grammar.analysis import Analysis, analyse
from core.grammar.notation import declaration_to_text, declarations
from core.grammar.rules import Grammar
from core.numbers import format_probability, plural


@click.command()
@click.argument("grammar_path", metavar="GRAMMAR", type=INPUT)
@json_option
def command(grammar_path: Path, as_json: bool) -> None:
    """List a grammar's problems, its chance of ending and its expected size."""
    grammar = load_grammar(grammar_path, allow_undefined=True)
    analysis = analyse(grammar)
    report(as_json, asdict(analysis), _describe(grammar, analysis))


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
