"""Samples of a grammar, as the Python function and the command both give them."""

from collections.abc import Iterator

import networkx as nx

from core.grammar.classes import classes_of
from core.grammar.sampling import Sampler
from core.progress import Progress, silent


def draws(sampler: Sampler, count: int, progress: Progress = silent) -> Iterator[nx.Graph]:
    """Under a grammar with classes, each graph has the class that its first rule chose."""
    grammar = sampler.grammar
    grammar.require_defined()
    classes = dict(zip(grammar.alternatives[grammar.start], classes_of(grammar), strict=False))
    for number in range(1, count + 1):
        derivation = sampler.draw()
        graph = derivation.to_networkx()
        graph.name = f"sample {number}"
        if classes:
            graph.graph["class"] = classes[derivation.steps[0].rule]
        yield graph
        progress(number, count)
    sampler.give_notices()
