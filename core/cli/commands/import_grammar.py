from pathlib import Path

import click

from core.cli.console import notice, report
from core.cli.options import INPUT, json_option, output_option
from core.formats.grammar_file import write_grammar
from core.formats.grammar_import import import_grammar
from core.numbers import plural
from core.outputs import GRAMMAR


@click.command()
@click.argument("source", type=INPUT)
@output_option(GRAMMAR)
@json_option
def command(source: Path, output: Path, as_json: bool) -> None:
    """Import a Bolinas or NLTK grammar.

    SOURCE is a graph grammar in Bolinas's notation (.hrg, .shrg) or a string grammar in NLTK's (.pcfg, .cfg).
    A string grammar becomes a grammar of paths, whose data is a file of sentences, one a line.
    """
    grammar, notices = import_grammar(source)
    notices += grammar.notices
    write_grammar(grammar.with_weights(grammar.weights) if grammar.notices else grammar, output)
    for message in notices:
        notice(message)
    count = len(grammar.rules)
    report(as_json, {"rules": count, "notices": notices}, f"Wrote {plural(count, 'rule')} to {output}.")
