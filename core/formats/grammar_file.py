"""``.grammar`` files."""

from core import limits
from core.errors import InputError
from core.files import PathLike, read_text, write_text
from core.formats.foreign_grammars import refuse_foreign_grammar
from core.grammar.notation import grammar_from_text, grammar_to_text
from core.grammar.rules import Grammar
from core.notices import notice
from core.outputs import GRAMMAR


def read_grammar(path: PathLike) -> Grammar:
    """Read a ``.grammar`` file. There is a notice if its weights or shares had to be scaled."""
    try:
        text = read_text(path, limits.MODEL_FILE_BYTES)
        refuse_foreign_grammar(str(path), text)
        grammar = grammar_from_text(text)
    except InputError as error:
        raise error.within(path) from None
    notice(*grammar.notices)
    return grammar


def write_grammar(grammar: Grammar, path: PathLike) -> None:
    """Write a ``.grammar`` file, or leave the earlier one whole."""
    GRAMMAR.require(path)
    write_text(path, grammar_to_text(grammar))
