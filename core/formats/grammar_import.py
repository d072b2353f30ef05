"""A grammar from a file in any notation that can be read: Graftwork's, Bolinas's or NLTK's."""

import re
from pathlib import PurePath

from core import limits
from core.errors import InputError
from core.files import PathLike, decode, read_bytes
from core.formats.bolinas import read_bolinas_grammar
from core.formats.foreign_grammars import refuse_foreign_grammar
from core.formats.nltk_grammar import PRINTED, read_nltk_grammar
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Grammar

_BY_ENDING = {".grammar": "graftwork", ".hrg": "bolinas", ".shrg": "bolinas", ".pcfg": "nltk", ".cfg": "nltk"}
GRAMMAR_ENDINGS = (*_BY_ENDING, ".txt")


def grammar_from_file(name: str, content: bytes) -> tuple[Grammar, list[str]]:
    """The grammar, and notices of what the import changed. ``Grammar.notices`` are not among them.

    The notation follows from the name's ending, or else from the first rule.
    """
    try:
        if len(content) > limits.MODEL_FILE_BYTES:
            raise InputError(f"the file is larger than the limit of {limits.MODEL_FILE_BYTES // 2**20} MB")
        text = decode(content, name)
        refuse_foreign_grammar(name, text)
        notation = _BY_ENDING.get(PurePath(name).suffix.lower()) or _notation_of(text)
        if notation == "graftwork":
            return grammar_from_text(text), []
        return read_bolinas_grammar(text) if notation == "bolinas" else read_nltk_grammar(text)
    except InputError as error:
        raise error.within(name) from None


def import_grammar(path: PathLike) -> tuple[Grammar, list[str]]:
    """Read a Bolinas grammar, or a string grammar in NLTK's notation.

    Parameters
    ----------
    path : path
        The notation follows from its ending (``.hrg``, ``.shrg``, ``.pcfg``, ``.cfg``), or else from the
        first rule.

    Returns
    -------
    grammar : Grammar
        A string grammar derives paths, as ``sentence_graph`` makes them.
    notices : list of str
        What the import had to change.

    Examples
    --------
    >>> import core, pathlib
    >>> _ = pathlib.Path("echo.pcfg").write_text("S -> 'ha' S [0.5] | 'ha' [0.5]")
    >>> grammar, notices = core.import_grammar("echo.pcfg")
    >>> round(core.score(grammar, [core.sentence_graph("ha ha")])[0].log_probability, 4)  # log 0.25
    -1.3863
    """
    return grammar_from_file(str(path), read_bytes(path, limits.MODEL_FILE_BYTES))


def _notation_of(text: str) -> str:
    if PRINTED.match(text):
        return "nltk"
    first = re.match(
        r"(?:\s*+#[^\r\n]*+)*+\s*+(?:%[^\r\n]*+\s*+)?[\w/][^\s(]*?\s*+->\s*+(?P<graph>[(.])?", text
    )
    return "graftwork" if first is None else "bolinas" if first["graph"] else "nltk"
