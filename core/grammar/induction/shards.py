"""Parses the graphs with the ordinary parser, in shards, until a limit on the work is reached."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from core.grammar.forest import Forest
from core.grammar.forest.arrays import Values
from core.grammar.forest.build import Parser, without_copies
from core.grammar.observations import as_parsed
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.parallel import Jobs, ordered_map

_SHARDS, _SHARD_GRAPHS, _SHARD_RULES = 4, 50, 100
"""Each shard compiles the grammar again, which pays for over so many graphs and under so many rules."""


class ParsedShards(NamedTuple):
    """The ``forests`` hold the first graphs of each shard, and ``graphs`` are their indices, in turn."""

    forests: list[Forest]
    graphs: list[int]

    def log_probabilities(self, weights: Sequence[float] | Values | None = None) -> dict[int, float]:
        """Minus infinity for an impossible graph. Those that are too hard are left out."""
        logs = [log for forest in self.forests for log in forest.log_probabilities(weights).tolist()]
        hard = [
            at in forest.failures and forest.failures[at].status == "too_hard"
            for forest in self.forests
            for at in range(len(forest))
        ]
        return {index: log for index, log, skip in zip(self.graphs, logs, hard, strict=True) if not skip}


def parsed(
    grammar: Grammar,
    graphs: Sequence[Hypergraph],
    work: int,
    jobs: Jobs = 1,
    watch: Callable[[], None] | None = None,
) -> ParsedShards:
    """Parse the smallest graphs first, until the ``work`` is spent. ``watch`` may raise, to stop it."""
    distinct, copies = without_copies([as_parsed(grammar, graph) for graph in graphs])
    order = sorted(range(len(distinct)), key=lambda at: len(distinct[at].edges))
    count = _SHARDS if len(grammar.rules) < _SHARD_RULES and len(order) > _SHARD_GRAPHS * _SHARDS else 1
    shards = [order[first::count] for first in range(count)]
    task = partial(_parse, grammar.rules_alone, work // count, watch if jobs == 1 or count == 1 else None)
    forests, indices = [], []
    results = ordered_map(
        task, [[distinct[at] for at in shard] for shard in shards], jobs if count > 1 else 1
    )
    for shard, forest in zip(shards, results, strict=True):
        place = {at: turn for turn, at in enumerate(shard[: len(forest)])}
        own = [index for index, at in enumerate(copies.tolist()) if at in place]
        forests.append(forest.select(np.array([place[copies[index]] for index in own], dtype=np.intp)))
        indices += own
    return ParsedShards(forests, indices)


def _parse(grammar: Grammar, work: int, watch: Callable[[], None] | None, graphs: list[Hypergraph]) -> Forest:
    """The budget for one graph is never reached, so none is searched by a beam."""
    parser = Parser(grammar, graphs, 2 * work)
    return parser.parse(graphs, lambda *_: watch() if watch else None, [work] * len(graphs))
