"""``sizes`` and ``number`` lines read off the data, for the Grammar page."""

from collections.abc import Iterator

from core.grammar.declaring import numbers_like, sizes_like
from core.grammar.distributions import Number, Sizes
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset


def sizes_in(grammar: Grammar, data: Dataset) -> Sizes:
    return sizes_like(grammar, (graph.node_count for graph in _graphs(data)))


def numbers_in(grammar: Grammar, data: Dataset) -> list[Number]:
    return numbers_like(grammar, _graphs(data))


def _graphs(data: Dataset) -> Iterator[Hypergraph]:
    progress = stage("reading")
    for index in range(len(data)):
        yield data.hypergraph(index)
        progress(index + 1, len(data))
