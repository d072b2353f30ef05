"""Opens a command's files and passes on their notices."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import networkx as nx

from core.cli.console import notice
from core.errors import InputError
from core.formats.collection import read_collection
from core.formats.grammar_file import read_grammar
from core.grammar.rules import Grammar


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name ``path`` in any input error that names no file."""
    try:
        yield
    except InputError as error:
        raise error.within(path) from None


def is_mixture_file(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def load_grammar(path: Path, *, allow_undefined: bool = False) -> Grammar:
    with blaming(path):
        if is_mixture_file(path):
            raise InputError("this command needs a .grammar file, not a mixture")
        grammar = read_grammar(path)
        if not allow_undefined:
            grammar.require_defined()
    for message in grammar.notices:
        notice(message)
    return grammar


def load_graphs(path: Path) -> list[nx.Graph]:
    collection = read_collection(path)
    if collection.problems:
        raise collection.problems[0]
    for message in collection.notices:
        notice(message)
    return collection.graphs
