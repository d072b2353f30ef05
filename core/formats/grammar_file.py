"""``.grammar`` files."""

from core import limits
from core.errors import InputError
from core.files import PathLike, read_text, write_text
from core.grammar.notation import grammar_from_text, grammar_to_text
from core.grammar.rules import Grammar


def read_grammar(path: PathLike) -> Grammar:
    """Read a ``.grammar`` file."""
    try:
        return grammar_from_text(read_text(path, limits.MODEL_FILE_BYTES))
    except InputError as error:
        raise error.within(path) from None


def write_grammar(grammar: Grammar, path: PathLike) -> None:
    """Write a ``.grammar`` file, or leave the earlier one whole."""
    write_text(path, grammar_to_text(grammar))
