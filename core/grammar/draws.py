"""Samples of a grammar, as the Python function and the command both give them."""

from collections.abc import Iterator

import networkx as nx

from core.grammar.sampling import Sampler
from core.progress import Progress, silent


def draws(sampler: Sampler, count: int, progress: Progress = silent) -> Iterator[nx.Graph]:
    sampler.grammar.require_defined()
    for number in range(1, count + 1):
        graph = sampler.draw().to_networkx()
        graph.name = f"sample {number}"
        yield graph
        progress(number, count)
    sampler.give_notices()
