"""Samples of a grammar, as the Python function and the command both give them."""

from collections.abc import Iterator

import networkx as nx

from core.grammar.sampling import Sampler
from core.grammar.sized import SizedSampler
from core.notices import notice
from core.numbers import plural
from core.progress import Progress, silent


def draws(sampler: Sampler | SizedSampler, count: int, progress: Progress = silent) -> Iterator[nx.Graph]:
    for number in range(1, count + 1):
        graph = sampler.draw().to_networkx()
        graph.name = f"sample {number}"
        yield graph
        progress(number, count)
    if sampler.redrawn:
        limit = f"the size limit of {sampler.size_limit:,}"
        notice(f"{plural(sampler.redrawn, 'draw')} redrawn for passing {limit}.")
