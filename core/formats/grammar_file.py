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
    """Read a ``.grammar`` file.

    Parameters
    ----------
    path : path

    Returns
    -------
    Grammar
        There is a notice if its weights or shares had to be scaled.

    Examples
    --------
    >>> import core
    >>> core.read_grammar(core.example_path("series_parallel.grammar")).weights
    (0.6, 0.2, 0.2)
    """
    try:
        text = read_text(path, limits.MODEL_FILE_BYTES)
        refuse_foreign_grammar(str(path), text)
        grammar = grammar_from_text(text)
    except InputError as error:
        raise error.within(path) from None
    notice(*grammar.notices)
    return grammar


def write_grammar(grammar: Grammar, path: PathLike) -> None:
    r"""Write a grammar with its comments, and its weights at full precision.

    Parameters
    ----------
    grammar : Grammar
    path : path
        It ends in ``.grammar``. If writing fails, an earlier file stays whole.

    Examples
    --------
    >>> import core
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
    >>> core.write_grammar(paths, "paths.grammar")
    >>> core.read_grammar("paths.grammar") == paths
    True
    """
    GRAMMAR.require(path)
    write_text(path, grammar_to_text(grammar))
