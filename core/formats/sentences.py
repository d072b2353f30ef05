"""Sentences, one a line, as paths whose edges are labelled by the words."""

from collections.abc import Iterator

import networkx as nx

from core.formats.records import Item, assemble, attempt, check_size, lines_of


def read_sentences(text: str) -> Iterator[Item]:
    for number, line in enumerate(lines_of(text), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield attempt(sentence_graph, line, line=number)


def sentence_graph(sentence: str) -> nx.Graph:
    """Make the directed path that spells a sentence.

    Parameters
    ----------
    sentence : str
        Words are separated by spaces.

    Returns
    -------
    NetworkX graph
        Each word labels an edge.

    Examples
    --------
    >>> import core
    >>> list(core.sentence_graph("time flies").edges(data="label"))
    [(0, 1, 'time'), (1, 2, 'flies')]
    """
    words = sentence.split()
    check_size(len(words) + 1, len(words))
    return assemble(
        ((position, {}) for position in range(len(words) + 1)),
        ((position, position + 1, {"label": word}) for position, word in enumerate(words)),
        directed=True,
        about={"name": " ".join(words)},
    )
