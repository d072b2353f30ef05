"""Opens a command's files and passes on their notices."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import networkx as nx

from core.cli.console import progress_bar
from core.errors import InputError
from core.formats.collection import read_collection
from core.formats.grammar_file import read_grammar
from core.formats.parts import ALL
from core.grammar.rules import Grammar
from core.graphs.label_hints import label_hints
from core.notices import notice
from core.numbers import plural

_LISTED_PROBLEMS = 10


class _Unreadable(InputError):
    """Each of its lines names a file already."""

    def __str__(self) -> str:
        return self.cause


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name ``path`` in any input error that names no file."""
    try:
        yield
    except InputError as error:
        raise error.within(path) from None


def is_mixture_file(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def load_grammar(path: Path, class_name: str | None = None, *, allow_undefined: bool = False) -> Grammar:
    """With ``class_name``, only the rules of that class."""
    with blaming(path):
        grammar, notices = _read_any_grammar(path)
        if not allow_undefined:
            grammar.require_defined()
        notice(*notices, *grammar.notices)
        if class_name is not None:
            from core.grammar.classes import class_grammar

            grammar = class_grammar(grammar, class_name)
    return grammar


def _read_any_grammar(path: Path) -> tuple[Grammar, list[str]]:
    if path.suffix.lower() == ".grammar":
        return read_grammar(path), []
    from core.formats.grammar_import import import_grammar

    return import_grammar(path)


def load_graphs(
    path: Path, *, part: str | None = None, role: str = ALL, labels_only: bool = True
) -> list[nx.Graph]:
    """The ``part`` that the user named, or else the one that suits ``role``.

    ``labels_only`` says that the model will see no other attribute, as a grammar does not.
    """
    with progress_bar("Reading", "records") as progress:
        collection = read_collection(path, part=part, role=role, progress=progress)
    refuse_unreadable(collection.problems)
    notice(*collection.notices, *label_hints(collection.graphs if labels_only else ()))
    return collection.graphs


def refuse_unreadable(problems: Sequence[InputError]) -> None:
    """Results are matched to graphs by position, so no command goes on with a graph missing."""
    if problems:
        lines = [str(problem) for problem in problems[:_LISTED_PROBLEMS]]
        lines.append(
            f"{plural(len(problems), 'record')} cannot be read. "
            "`graftwork convert --skip-unreadable` lists them all, and writes the other graphs."
        )
        raise _Unreadable("\n".join(lines))
